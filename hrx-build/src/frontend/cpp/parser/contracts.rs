//! What each attribute of a kernel or parameter adds to the contract.

use super::Parser;
use crate::dialect::attribute::Attribute;
use crate::dialect::cursor::{Cursor, split};
use crate::frontend::cpp::expression::Expression;
use crate::interface::{Kernel, Parameter, Type};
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

pub(super) fn check_workgroup(size: [u32; 3], at: Place) -> Result<(), Problem> {
    if size
        .iter()
        .fold(1u64, |items, &axis| items.saturating_mul(axis.into()))
        > MAX_WORKGROUP_ITEMS
    {
        return Err(at.problem(format!(
            "a workgroup has at most {MAX_WORKGROUP_ITEMS} work-items"
        )));
    }
    Ok(())
}

fn axes(numbers: &[u32]) -> [u32; 3] {
    [0, 1, 2].map(|axis| numbers.get(axis).copied().unwrap_or(1))
}

impl<'a> Parser<'a> {
    fn arguments(
        &self,
        attribute: &Attribute<'a>,
        least: usize,
        most: usize,
    ) -> Result<Vec<Cursor<'a>>, Problem> {
        let arguments = split(attribute.arguments, false);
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
        Ok(arguments
            .into_iter()
            .map(|tokens| Cursor::new(tokens, attribute.at))
            .collect())
    }

    fn numbers(
        &mut self,
        attribute: &Attribute<'a>,
        least: usize,
        most: usize,
        scope: usize,
    ) -> Result<Vec<u32>, Problem> {
        let arguments = self.arguments(attribute, least, most)?.into_iter();
        arguments
            .map(|argument| Ok(self.bounded(argument, scope, 1, u32::MAX.into())? as u32))
            .collect()
    }

    fn expressions(
        &mut self,
        attribute: &Attribute<'a>,
        most: usize,
        scope: usize,
    ) -> Result<Vec<Expression>, Problem> {
        self.arguments(attribute, 1, most)?
            .into_iter()
            .map(|argument| self.expression(argument, scope))
            .collect()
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
        let (geometry, at) = (&mut kernel.geometry, attribute.at);
        match (attribute.namespace, attribute.name) {
            ("loom", "workgroup_size") | ("", "reqd_work_group_size") => {
                let size = axes(&self.numbers(attribute, 1, 3, scope)?);
                agree(&mut geometry.workgroup, size, attribute)?;
                check_workgroup(size, at)?;
            }
            ("loom", "workgroup_count") => agree(
                &mut geometry.groups,
                axes(&self.numbers(attribute, 1, 3, scope)?),
                attribute,
            )?,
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
            ("loom", "symbol") => {
                let name = attribute
                    .arguments
                    .first()
                    .and_then(|name| name.text.strip_prefix('"')?.strip_suffix('"'));
                let is_plain = |name: &&str| {
                    !name.is_empty()
                        && name
                            .chars()
                            .all(|c| c.is_ascii_alphanumeric() || "_$.-".contains(c))
                };
                kernel.symbol = name
                    .filter(is_plain)
                    .ok_or_else(|| {
                        at.problem("a symbol is a string of letters, digits and `_$.-`")
                    })?
                    .into();
            }
            ("", "launch_bounds") => {
                let first = self.arguments(attribute, 1, 3)?[0];
                geometry.most_items =
                    Some(self.bounded(first, scope, 1, MAX_WORKGROUP_ITEMS)? as u32);
            }
            (_, "amdgpu_flat_work_group_size") => {
                geometry.most_items = self.numbers(attribute, 2, 2, scope)?.pop()
            }
            (_, "amdgpu_waves_per_eu") => geometry.waves = self.numbers(attribute, 1, 2, scope)?,
            ("hrx", "items") => {
                // Even a faulty attribute makes `launch` exist, so that no error follows from this one.
                let mut earlier = Some(std::mem::replace(
                    &mut geometry.items,
                    vec![Expression::Constant(1)],
                ))
                .filter(|it| !it.is_empty());
                geometry.items = self.expressions(attribute, 3, scope)?;
                agree(&mut earlier, geometry.items.clone(), attribute)?;
            }
            ("hrx", "require") => kernel
                .requires
                .extend(self.expressions(attribute, 1, scope)?),
            ("hrx", other) => {
                return Err(at.problem(format!(
                    "`hrx::{other}` is no attribute of a kernel; those are `items` and `require`"
                )));
            }
            _ => {}
        }
        Ok(())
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
        let buffer = match &mut parameter.buffer {
            _ if !matches!(
                (namespace, name),
                ("hrx", _) | ("loom", "noalias" | "assume_aligned")
            ) =>
            {
                return Ok(());
            }
            Some(buffer) => buffer,
            None if matches!(parameter.ty, Type::Invalid(_)) => return Ok(()),
            None => {
                return Err(at.problem(format!(
                    "`{namespace}::{name}` does not apply to `{}`, which is no pointer",
                    parameter.name
                )));
            }
        };
        match name {
            "len" => {
                // Even a faulty length counts as one, so that no error follows from this one.
                let mut earlier = buffer.len.replace(Expression::Constant(0));
                let len = self.expressions(attribute, 1, scope)?.remove(0);
                buffer.len = Some(len.clone());
                agree(&mut earlier, len, attribute)?;
            }
            "optional" => buffer.optional = true,
            "write_only" if buffer.constant => {
                return Err(at.problem("a pointer to const cannot be `write_only`"));
            }
            "write_only" => buffer.write_only = true,
            "noalias" if namespace == "loom" => buffer.unaliased = true,
            "assume_aligned" if namespace == "loom" => match self.numbers(attribute, 1, 1, scope)?
                [0]
            {
                align if align.is_power_of_two() => agree(&mut buffer.align, align, attribute)?,
                align => {
                    return Err(at.problem(format!("the alignment {align} is not a power of two")));
                }
            },
            _ => {
                return Err(at.problem(format!(
                    "`hrx::{name}` is no attribute of a pointer; those are `len`, `optional` and `write_only`"
                )));
            }
        }
        Ok(())
    }
}
