//! An expression of a contract, tied to where its variables lie among the packed arguments.

use std::ops::Range;

use hrx_contract::expression::Expression;
use hrx_contract::parameter::find_integer;
use hrx_contract::{IntegerType, Parameter};

pub(crate) struct Formula {
    pub(crate) text: String,
    expression: Expression<Integer>,
}

/// An integer argument, or an integer field of one.
struct Integer {
    name: String,
    offset: usize,
    ty: IntegerType,
}

impl Integer {
    #[inline]
    fn read(&self, packed: &[u8]) -> Option<i128> {
        let bytes = packed.get(self.offset..)?;
        let bits = match self.ty.bits {
            32 => u64::from(u32::from_ne_bytes(*bytes.first_chunk()?)),
            64 => u64::from_ne_bytes(*bytes.first_chunk()?),
            16 => u64::from(u16::from_ne_bytes(*bytes.first_chunk()?)),
            _ => u64::from(*bytes.first()?),
        };
        let unused = 64 - self.ty.bits;
        Some(if self.ty.signed {
            ((bits << unused).cast_signed() >> unused).into()
        } else {
            bits.into()
        })
    }
}

impl Formula {
    /// `places` says where each of `parameters` is packed.
    pub(crate) fn parse(
        text: &str,
        parameters: &[Parameter],
        places: &[Range<usize>],
    ) -> Result<Self, String> {
        let resolve = |name: &str| {
            parameters
                .iter()
                .zip(places)
                .find_map(|(parameter, place)| {
                    let (offset, ty) = find_integer(parameter, name)?;
                    Some(Integer {
                        name: name.to_owned(),
                        offset: place.start + offset as usize,
                        ty,
                    })
                })
        };
        match Expression::parse(text, &resolve) {
            Ok(expression) => Ok(Self {
                text: text.to_owned(),
                expression,
            }),
            Err(cause) => Err(format!("in `{text}`: {cause}")),
        }
    }

    /// The exact value, or `None` past 128 bits or on a division by zero.
    #[inline]
    pub(crate) fn evaluate(&self, packed: &[u8]) -> Option<i128> {
        self.expression.evaluate(&|integer| integer.read(packed))
    }

    /// The value of each part of it that has one. With no arguments, those are its constants.
    #[cfg(feature = "emulator")]
    pub(crate) fn term_values(&self, packed: &[u8]) -> Vec<i128> {
        let terms = self.expression.terms();
        terms
            .filter_map(|term| term.evaluate(&|integer| integer.read(packed)))
            .collect()
    }

    #[cfg(feature = "emulator")]
    pub(crate) fn uses(&self, name: &str) -> bool {
        self.expression
            .variables()
            .any(|integer| integer.name == name)
    }

    /// The values of its variables, as `n = 3, m = 4`, in the order of the arguments.
    pub(crate) fn values(&self, packed: &[u8]) -> String {
        let mut used: Vec<&Integer> = Vec::new();
        for integer in self.expression.variables() {
            if let Err(index) = used.binary_search_by_key(&integer.offset, |known| known.offset) {
                used.insert(index, integer);
            }
        }
        let values: Vec<String> = used
            .iter()
            .filter_map(|integer| Some(format!("{} = {}", integer.name, integer.read(packed)?)))
            .collect();
        if values.is_empty() {
            "these constants".into()
        } else {
            values.join(", ")
        }
    }
}
