//! What each attribute of a kernel or parameter adds to the contract.

use hrx_contract::expression::Expression;

use super::state::Parser;
use super::values::within;
use crate::dialect::attribute::{Attribute, KERNEL_ATTRIBUTES, POINTER_ATTRIBUTES, listed};
use crate::dialect::cursor::Cursor;
use crate::interface::{Buffer, Geometry, Kernel, Parameter, Type};
use crate::source::{Place, Problem};

const MAX_WORKGROUP_ITEMS: u64 = 1024;

/// Sets `slot`, which another declaration may have set to the same.
pub(super) fn agree<T: PartialEq>(
    slot: &mut Option<T>,
    value: T,
    attribute: &Attribute<'_>,
) -> Result<(), Problem> {
    if slot.as_ref().is_some_and(|earlier| *earlier != value) {
        return Err(attribute.at.problem(format!(
            "`{}` is given twice, with different values",
            attribute.name
        )));
    }
    *slot = Some(value);
    Ok(())
}

/// As [`agree`], for an expression on each axis. Even a faulty attribute sets the slot, so that
/// `launch` exists and no other error follows.
fn agree_on_axes(
    slot: &mut Vec<Expression>,
    axes: Result<Vec<Expression>, Problem>,
    attribute: &Attribute<'_>,
) -> Result<(), Problem> {
    let earlier = std::mem::replace(slot, vec![Expression::Constant(1)]);
    *slot = axes?;
    agree(
        &mut Some(earlier).filter(|it| !it.is_empty()),
        slot.clone(),
        attribute,
    )
}

pub(super) fn check_workgroup(size: [u32; 3], at: Place) -> Result<(), Problem> {
    let items = size
        .iter()
        .fold(1u64, |items, &axis| items.saturating_mul(axis.into()));
    if items > MAX_WORKGROUP_ITEMS {
        return Err(at.problem(format!(
            "a workgroup has at most {MAX_WORKGROUP_ITEMS} work-items"
        )));
    }
    Ok(())
}

/// Refuses attributes that contradict each other.
pub(super) fn check_geometry(kernel: &Kernel) -> Result<(), Problem> {
    let geometry = &kernel.geometry;
    if geometry.any_grid && (geometry.groups.is_some() || !geometry.group_counts.is_empty()) {
        return Err(kernel.at.problem("`any_grid` leaves the workgroup count open, which this kernel also fixes; drop one of the two"));
    }
    Ok(())
}

fn axes(numbers: &[u32]) -> [u32; 3] {
    [0, 1, 2].map(|axis| numbers.get(axis).copied().unwrap_or(1))
}

fn arguments<'a>(
    attribute: &Attribute<'a>,
    least: usize,
    most: usize,
) -> Result<Vec<Cursor<'a>>, Problem> {
    let arguments = Cursor::new(attribute.arguments, attribute.at).parts(false);
    if arguments.len() < least || arguments.len() > most {
        let count = if least == most {
            least.to_string()
        } else {
            format!("{least} to {most}")
        };
        return Err(attribute
            .at
            .problem(format!("`{}` takes {count} argument(s)", attribute.name)));
    }
    Ok(arguments)
}

fn symbol(attribute: &Attribute<'_>) -> Result<String, Problem> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_$.-".contains(c);
    let quoted = attribute.arguments.first();
    match quoted.and_then(|name| name.text.strip_prefix('"')?.strip_suffix('"')) {
        Some(name) if !name.is_empty() && name.chars().all(is_plain) => Ok(name.into()),
        _ => Err(attribute
            .at
            .problem("a symbol is a string of letters, digits and `_$.-`")),
    }
}

impl<'a> Parser<'a> {
    /// As [`arguments`], but a comma between a template's arguments does not count.
    fn contract_arguments(
        &mut self,
        attribute: &Attribute<'a>,
        least: usize,
        most: usize,
        scope: usize,
    ) -> Result<Vec<Cursor<'a>>, Problem> {
        let whole = Cursor::new(attribute.arguments, attribute.at);
        let joined = whole.parts(true);
        let is_value = |parser: &mut Self, part: &Cursor<'a>| {
            !parser.starts_type(*part, scope) && parser.tree(*part, scope).is_ok()
        };
        if joined.len() < whole.parts(false).len()
            && (least..=most).contains(&joined.len())
            && joined.iter().all(|part| is_value(self, part))
        {
            return Ok(joined);
        }
        arguments(attribute, least, most)
    }

    /// The arguments, each a constant from 1 to `greatest`.
    fn numbers(
        &mut self,
        attribute: &Attribute<'a>,
        least: usize,
        most: usize,
        scope: usize,
    ) -> Result<Vec<u32>, Problem> {
        let mut numbers = Vec::new();
        for argument in self.contract_arguments(attribute, least, most, scope)? {
            let value = self.contract_integer(argument, scope)?;
            numbers.push(within(value, 1, u32::MAX.into(), argument.at())? as u32);
        }
        Ok(numbers)
    }

    /// The arguments, each a length or a count.
    fn amounts(
        &mut self,
        attribute: &Attribute<'a>,
        most: usize,
        scope: usize,
    ) -> Result<Vec<Expression>, Problem> {
        let mut amounts = Vec::new();
        for argument in self.contract_arguments(attribute, 1, most, scope)? {
            amounts.push(self.contract_value(argument, scope)?.into_amount());
        }
        Ok(amounts)
    }

    fn range(&mut self, attribute: &Attribute<'a>, scope: usize) -> Result<[[u32; 2]; 3], Problem> {
        let bounds = self.numbers(attribute, 6, 6, scope)?;
        if bounds.chunks(2).any(|pair| pair[0] > pair[1]) {
            return Err(attribute
                .at
                .problem("each axis takes its least value, then its greatest"));
        }
        Ok([0, 2, 4].map(|at| [bounds[at], bounds[at + 1]]))
    }

    pub(super) fn kernel_attribute(
        &mut self,
        kernel: &mut Kernel,
        attribute: &Attribute<'a>,
        scope: usize,
    ) -> Result<(), Problem> {
        let geometry = &mut kernel.geometry;
        match (attribute.namespace, attribute.name) {
            ("loom", "workgroup_size") | ("", "reqd_work_group_size") => {
                let size = axes(&self.numbers(attribute, 1, 3, scope)?);
                agree(&mut geometry.workgroup, size, attribute)?;
                check_workgroup(size, attribute.at)?;
            }
            ("loom", "workgroup_count") => {
                let count = axes(&self.numbers(attribute, 1, 3, scope)?);
                agree(&mut geometry.groups, count, attribute)?;
            }
            ("loom", "workgroup_size_range") => agree(
                &mut geometry.workgroup_range,
                self.range(attribute, scope)?,
                attribute,
            )?,
            ("loom", "workgroup_count_range") => agree(
                &mut geometry.groups_range,
                self.range(attribute, scope)?,
                attribute,
            )?,
            ("loom", "symbol") => kernel.symbol = symbol(attribute)?,
            ("", "launch_bounds") => {
                let first = self.contract_arguments(attribute, 1, 3, scope)?[0];
                let items = self.contract_integer(first, scope)?;
                geometry.most_items =
                    Some(within(items, 1, MAX_WORKGROUP_ITEMS, first.at())? as u32);
            }
            (_, "amdgpu_flat_work_group_size") => {
                geometry.most_items = self.numbers(attribute, 2, 2, scope)?.pop()
            }
            (_, "amdgpu_waves_per_eu") => geometry.waves = self.numbers(attribute, 1, 2, scope)?,
            ("hrx", "items") => agree_on_axes(
                &mut geometry.items,
                self.amounts(attribute, 3, scope),
                attribute,
            )?,
            ("hrx", "groups") => self.groups(geometry, attribute, scope)?,
            ("hrx", "any_grid") => {
                arguments(attribute, 0, 0)?;
                geometry.any_grid = true;
            }
            ("hrx", "shared_bytes") => self.amount(&mut geometry.shared_bytes, attribute, scope)?,
            ("hrx", "require") => {
                let condition = self.contract_arguments(attribute, 1, 1, scope)?[0];
                kernel
                    .requires
                    .extend(self.contract_value(condition, scope)?.into_conditions());
            }
            ("hrx", other) => {
                let known = listed(&KERNEL_ATTRIBUTES);
                return Err(attribute.at.problem(format!(
                    "`hrx::{other}` is no attribute of a kernel; those are {known}"
                )));
            }
            _ => {}
        }
        Ok(())
    }

    /// With constants alone, `hrx::groups` is `loom::workgroup_count`.
    fn groups(
        &mut self,
        geometry: &mut Geometry,
        attribute: &Attribute<'a>,
        scope: usize,
    ) -> Result<(), Problem> {
        let counts = self.amounts(attribute, 3, scope);
        if counts
            .as_ref()
            .is_ok_and(|counts| counts.iter().all(|count| count.constant().is_some()))
        {
            let count = axes(&self.numbers(attribute, 1, 3, scope)?);
            return agree(&mut geometry.groups, count, attribute);
        }
        agree_on_axes(&mut geometry.group_counts, counts, attribute)
    }

    /// Sets `slot` to the one argument. Even a faulty one sets it, so that no other error follows.
    fn amount(
        &mut self,
        slot: &mut Option<Expression>,
        attribute: &Attribute<'a>,
        scope: usize,
    ) -> Result<(), Problem> {
        let mut earlier = slot.replace(Expression::Constant(0));
        let amount = self.amounts(attribute, 1, scope)?.remove(0);
        *slot = Some(amount.clone());
        agree(&mut earlier, amount, attribute)
    }

    pub(super) fn parameter_attribute(
        &mut self,
        parameter: &mut Parameter,
        attribute: &Attribute<'a>,
        scope: usize,
    ) -> Result<(), Problem> {
        let Attribute {
            namespace,
            name,
            at,
            ..
        } = *attribute;
        if !matches!(
            (namespace, name),
            ("hrx", _) | ("loom", "noalias" | "assume_aligned")
        ) {
            return Ok(());
        }
        match &mut parameter.buffer {
            Some(buffer) => self.buffer_attribute(buffer, attribute, scope),
            None if matches!(parameter.ty, Type::Invalid(_)) => Ok(()),
            None => Err(at.problem(format!(
                "`{namespace}::{name}` does not apply to `{}`, which is no pointer",
                parameter.name
            ))),
        }
    }

    fn buffer_attribute(
        &mut self,
        buffer: &mut Buffer,
        attribute: &Attribute<'a>,
        scope: usize,
    ) -> Result<(), Problem> {
        let at = attribute.at;
        match (attribute.namespace, attribute.name) {
            ("hrx", "len") => self.amount(&mut buffer.len, attribute, scope)?,
            ("hrx", "optional") => buffer.optional = true,
            ("hrx", "write_only") if buffer.constant => {
                return Err(at.problem("a pointer to const cannot be `write_only`"));
            }
            ("hrx", "write_only") => buffer.write_only = true,
            ("loom", "noalias") => buffer.unaliased = true,
            ("loom", "assume_aligned") => match self.numbers(attribute, 1, 1, scope)?[0] {
                align if align.is_power_of_two() => agree(&mut buffer.align, align, attribute)?,
                align => {
                    return Err(at.problem(format!("the alignment {align} is not a power of two")));
                }
            },
            (_, other) => {
                let known = listed(&POINTER_ATTRIBUTES);
                return Err(at.problem(format!(
                    "`hrx::{other}` is no attribute of a pointer; those are {known}"
                )));
            }
        }
        Ok(())
    }
}
