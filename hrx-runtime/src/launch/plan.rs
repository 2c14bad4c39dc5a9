//! A contract made ready for launches: validated, with its expressions parsed.

use crate::contract::expression::{Expression, Integer, is_name_character};
use crate::order::Intent;
use crate::{Access, Contract, Error, Parameter, Result};

/// What both vendors' drivers take.
pub(crate) const MAX_ARGUMENT_BYTES: usize = 4096;
pub(crate) const MAX_PARAMETERS: usize = 256;

pub(crate) struct Plan {
    pub(crate) contract: Contract,
    pub(super) slots: Vec<Slot>,
    /// The offsets of the arguments that the kernel receives, ascending.
    pub(crate) offsets: Vec<usize>,
    /// The bytes that the kernel receives. Dropped parameters lie after them, for expressions to read.
    pub(super) sent: usize,
    pub(super) size: usize,
    /// Where each widened constant's own bytes end, and where its word does.
    pub(super) extensions: Vec<(usize, usize)>,
    pub(super) items: Vec<Expression>,
    pub(super) requires: Vec<Expression>,
}

pub(super) struct Slot {
    pub(super) offset: usize,
    pub(super) intent: Intent,
    pub(super) align: usize,
    pub(super) extent: Option<Expression>,
}

fn integer(parameter: &Parameter, offset: usize) -> Option<Integer> {
    let (size, signed) = match &*parameter.layout.name {
        "u8" | "bool" => (1, false),
        "u16" => (2, false),
        "u32" => (4, false),
        "u64" => (8, false),
        "i8" => (1, true),
        "i16" => (2, true),
        "i32" => (4, true),
        "i64" => (8, true),
        _ => return None,
    };
    (parameter.buffer.is_none() && parameter.layout.size as usize == size).then_some(Integer {
        offset,
        size,
        signed,
    })
}

impl Plan {
    pub(crate) fn new(contract: Contract) -> Result<Self> {
        let kernel = contract.name.clone();
        Self::build(contract).map_err(|reason| Error::InvalidContract { kernel, reason })
    }

    fn build(contract: Contract) -> Result<Self, String> {
        let parameters = &contract.parameters;
        if parameters.len() > MAX_PARAMETERS {
            return Err(format!(
                "it has {} parameters, and the limit is {MAX_PARAMETERS}",
                parameters.len()
            ));
        } else if contract.items.len() > 3 {
            return Err("`items` has more than three axes".into());
        }
        let range = |parameter: &Parameter| {
            parameter
                .offset
                .map(|at| at as usize..at as usize + parameter.size() as usize)
        };
        let sent = parameters
            .iter()
            .filter_map(range)
            .map(|range| range.end)
            .max()
            .unwrap_or(0);
        let (mut size, mut places, mut offsets) = (sent, Vec::new(), Vec::new());
        for (index, parameter) in parameters.iter().enumerate() {
            let own = range(parameter).unwrap_or(size..size + parameter.size() as usize);
            let overlaps = |other| {
                range(other).is_some_and(|other| other.start < own.end && own.start < other.end)
            };
            if let Some(other) = parameters[..index]
                .iter()
                .find(|&other| other.name == parameter.name || overlaps(other))
            {
                return Err(format!(
                    "`{}` and `{}` share a name or overlap",
                    other.name, parameter.name
                ));
            }
            if parameter.offset.is_some() {
                offsets.insert(
                    offsets.partition_point(|&offset| offset < own.start),
                    own.start,
                );
            }
            size = size.max(own.end);
            places.push(own.start);
        }
        if size > MAX_ARGUMENT_BYTES {
            return Err(format!(
                "its arguments take {size} bytes, and the limit is {MAX_ARGUMENT_BYTES}"
            ));
        }

        let lookup = |name: &str| {
            let index = parameters
                .iter()
                .position(|parameter| parameter.name == name)?;
            integer(&parameters[index], places[index])
        };
        let parse = |text: &String| {
            Expression::parse(text, &lookup).map_err(|cause| format!("in `{text}`: {cause}"))
        };
        let (mut slots, mut extensions) = (Vec::new(), Vec::new());
        for (parameter, &offset) in parameters.iter().zip(&places) {
            let buffer = parameter.buffer.as_ref();
            let align = buffer.map_or(1, |buffer| buffer.align as usize);
            if !align.is_power_of_two() {
                return Err(format!(
                    "the alignment of `{}` is {align}, not a power of two",
                    parameter.name
                ));
            }
            if buffer.is_none() && parameter.size() > parameter.layout.size {
                extensions.push((
                    offset + parameter.layout.size as usize,
                    offset + parameter.size() as usize,
                ));
            }
            let writes = buffer.is_some_and(|buffer| buffer.access != Access::Read);
            let extent = buffer
                .and_then(|buffer| buffer.extent.as_ref())
                .map(parse)
                .transpose()?;
            slots.push(Slot {
                offset,
                intent: if writes { Intent::Write } else { Intent::Read },
                align,
                extent,
            });
        }
        let parse_all = |texts: &[String]| texts.iter().map(parse).collect::<Result<Vec<_>, _>>();
        let (items, requires) = (parse_all(&contract.items)?, parse_all(&contract.requires)?);
        Ok(Self {
            contract,
            slots,
            offsets,
            sent,
            size,
            extensions,
            items,
            requires,
        })
    }

    /// The values of the arguments that `expression` names, as `n = 3, m = 4`.
    pub(super) fn values(&self, expression: &str, packed: &[u8]) -> String {
        let mut values = Vec::new();
        for (parameter, slot) in self.contract.parameters.iter().zip(&self.slots) {
            if expression
                .split(|character| !is_name_character(character))
                .any(|word| word == parameter.name)
                && let Some(value) =
                    integer(parameter, slot.offset).and_then(|integer| integer.read(packed))
            {
                values.push(format!("{} = {value}", parameter.name));
            }
        }
        if values.is_empty() {
            "these constants".into()
        } else {
            values.join(", ")
        }
    }

    #[cold]
    pub(super) fn arithmetic_error(&self, expression: &str, packed: &[u8]) -> Error {
        let (kernel, values) = (self.contract.name.clone(), self.values(expression, packed));
        Error::Arithmetic {
            kernel,
            expression: expression.into(),
            values,
        }
    }
}
