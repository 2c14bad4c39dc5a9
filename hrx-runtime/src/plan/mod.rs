//! A contract made ready for launches: validated, with its expressions parsed.

mod formula;

use std::ops::Range;

use hrx_contract::{MAX_ARGUMENT_BYTES, MAX_PARAMETERS};

pub(crate) use self::formula::Formula;
use crate::order::Intent;
use crate::{Access, Contract, Error, Parameter, Result};

pub(crate) struct Plan {
    pub(crate) contract: Contract,
    pub(crate) slots: Vec<Slot>,
    /// The offsets of the arguments that the kernel receives, ascending.
    pub(crate) offsets: Vec<usize>,
    /// The bytes that the kernel receives. Dropped and converted parameters lie after them.
    pub(crate) sent: usize,
    pub(crate) size: usize,
    /// The bytes of each widened constant's word that lie after its own.
    pub(crate) extensions: Vec<Range<usize>>,
    /// Each integer that the kernel receives with another size than its own, and where.
    pub(crate) conversions: Vec<(Formula, Range<usize>)>,
    pub(crate) items: Vec<Formula>,
    pub(crate) group_counts: Vec<Formula>,
    pub(crate) shared_bytes: Option<Formula>,
    pub(crate) requires: Vec<Formula>,
    pub(crate) has_tables: bool,
}

pub(crate) struct Slot {
    pub(crate) offset: usize,
    pub(crate) intent: Intent,
    pub(crate) align: usize,
    pub(crate) extent: Option<Formula>,
}

impl Plan {
    pub(crate) fn new(contract: Contract) -> Result<Self> {
        let kernel = contract.name.clone();
        Self::build(contract).map_err(|reason| Error::InvalidContract { kernel, reason })
    }

    fn build(contract: Contract) -> Result<Self, String> {
        if contract.items.len() > 3 || contract.group_counts.len() > 3 {
            return Err("`items` or `group_counts` has more than three axes".into());
        }
        let parameters = &contract.parameters;
        let sent = parameters
            .iter()
            .filter_map(sent_bytes)
            .map(|bytes| bytes.end)
            .max()
            .unwrap_or(0);
        let places = place(parameters, sent)?;
        check_members(parameters)?;

        let parse = |text: &String| Formula::parse(text, parameters, &places);
        let parse_all = |texts: &[String]| texts.iter().map(parse).collect::<Result<Vec<_>, _>>();
        let mut slots = Vec::new();
        let mut extensions = Vec::new();
        let mut conversions = Vec::new();
        let mut offsets = Vec::new();
        for (parameter, place) in parameters.iter().zip(&places) {
            let buffer = parameter.buffer.as_ref();
            let align = buffer.map_or(1, |buffer| buffer.align as usize);
            if !align.is_power_of_two() {
                return Err(format!(
                    "the alignment of `{}` is {align}, not a power of two",
                    parameter.name
                ));
            }
            if let Some(bytes) = parameter.passed_as {
                if !matches!(bytes, 4 | 8) {
                    return Err(format!(
                        "`{}` is passed as {bytes} bytes, not 4 or 8",
                        parameter.name
                    ));
                }
                let value = parse(&parameter.name)?;
                conversions.extend(sent_bytes(parameter).map(|bytes| (value, bytes)));
            } else if buffer.is_none() && parameter.size() > parameter.layout.size {
                extensions.push(place.start + parameter.layout.size as usize..place.end);
            }
            if let Some(Range { start, .. }) = sent_bytes(parameter)
                && !parameter.continues
            {
                offsets.insert(offsets.partition_point(|&offset| offset < start), start);
            }
            let writes = buffer.is_some_and(|buffer| buffer.access != Access::Read);
            let extent = buffer.and_then(|buffer| buffer.extent.as_ref());
            slots.push(Slot {
                offset: place.start,
                intent: if writes { Intent::Write } else { Intent::Read },
                align,
                extent: extent.map(parse).transpose()?,
            });
        }
        Ok(Self {
            slots,
            offsets,
            sent,
            size: places.iter().map(|place| place.end).max().unwrap_or(0),
            extensions,
            conversions,
            items: parse_all(&contract.items)?,
            group_counts: parse_all(&contract.group_counts)?,
            shared_bytes: contract.shared_bytes.as_ref().map(parse).transpose()?,
            requires: parse_all(&contract.requires)?,
            has_tables: parameters.iter().any(|parameter| parameter.table),
            contract,
        })
    }

    /// The value of a length or a count, which cannot be negative.
    #[inline]
    pub(crate) fn amount(&self, formula: &Formula, packed: &[u8]) -> Result<i128> {
        match formula.evaluate(packed) {
            Some(amount @ 0..) => Ok(amount),
            _ => Err(self.arithmetic_error(formula, packed)),
        }
    }

    #[cold]
    pub(crate) fn arithmetic_error(&self, formula: &Formula, packed: &[u8]) -> Error {
        Error::Arithmetic {
            kernel: self.contract.name.clone(),
            expression: formula.text.clone(),
            values: formula.values(packed),
        }
    }
}

/// Checks that the members of a struct ascend, and are all passed or all dropped.
fn check_members(parameters: &[Parameter]) -> Result<(), String> {
    for (index, parameter) in parameters.iter().enumerate() {
        let follows = |before: &Parameter| match (before.offset, parameter.offset) {
            (Some(before), Some(offset)) => before < offset,
            (before, offset) => before == offset,
        };
        if parameter.continues && !parameters[..index].last().is_some_and(follows) {
            return Err(format!(
                "`{}` continues a struct, but does not lie after the parameter before it",
                parameter.name
            ));
        }
    }
    Ok(())
}

/// Where the kernel receives `parameter`, unless the compiler dropped it.
fn sent_bytes(parameter: &Parameter) -> Option<Range<usize>> {
    let start = parameter.offset? as usize;
    Some(start..start + parameter.size() as usize)
}

/// Where each parameter is packed. Those that the kernel does not receive as they are go after the `sent` bytes.
fn place(parameters: &[Parameter], sent: usize) -> Result<Vec<Range<usize>>, String> {
    if parameters.len() > MAX_PARAMETERS {
        let count = parameters.len();
        return Err(format!(
            "it has {count} parameters, and the limit is {MAX_PARAMETERS}"
        ));
    }
    let mut places: Vec<Range<usize>> = Vec::new();
    let mut size = sent;
    for parameter in parameters {
        let received = sent_bytes(parameter);
        let spare_bytes = parameter
            .passed_as
            .map_or(parameter.size(), |_| parameter.layout.size);
        let spare = size..size + spare_bytes as usize;
        let own = received
            .clone()
            .filter(|_| parameter.passed_as.is_none())
            .unwrap_or(spare);
        for other in &parameters[..places.len()] {
            let both = received.clone().zip(sent_bytes(other));
            if other.name == parameter.name
                || both.is_some_and(|(a, b)| a.start < b.end && b.start < a.end)
            {
                return Err(format!(
                    "`{}` and `{}` share a name or overlap",
                    other.name, parameter.name
                ));
            }
        }
        size = size.max(own.end);
        places.push(own);
    }
    if size > MAX_ARGUMENT_BYTES {
        return Err(format!(
            "its arguments take {size} bytes, and the limit is {MAX_ARGUMENT_BYTES}"
        ));
    }
    Ok(places)
}
