//! The geometry that `[[loom::kernel(function)]]` gives a kernel.
//!
//! Loom calls that function with a workload at each launch. hrx reads it once instead: what is constant
//! becomes part of the contract, and the rest is left to the grid.

use super::Parser;
use super::contracts::{agree, check_workgroup};
use super::scope::Entity;
use crate::dialect::attribute::Attribute;
use crate::dialect::cursor::{Cursor, split};
use crate::frontend::cpp::expression::{self, Expression};
use crate::interface::{Kernel, Scalar, Type};
use crate::source::Problem;

const SHAPE: &str =
    "expected `{{x, y, z}, {x, y, z}}`: the workgroup count, then the workgroup size";

/// The items of a list in braces, which may follow a type's name. Each may have its one of `names`.
fn items<'a, const N: usize>(
    mut cursor: Cursor<'a>,
    names: [&str; N],
) -> Result<[Cursor<'a>; N], Problem> {
    let wrong = cursor.at().problem(SHAPE);
    while cursor.eat("::") || cursor.name().is_some() {}
    let list = cursor
        .group("{")
        .filter(|_| cursor.rest.is_empty())
        .ok_or_else(|| wrong.clone())?;
    let items = split(list, false)
        .into_iter()
        .zip(0..)
        .map(|(tokens, index)| {
            let mut item = cursor.within(tokens);
            if item.peek() == "." && names.get(index) == Some(&item.look(1)) {
                item.skip(2);
                item.eat("=");
            }
            item
        });
    Vec::from_iter(items).try_into().map_err(|_| wrong)
}

/// Fixes the axes that are constants.
fn fix(
    axes: &[Expression],
    (exact, range): (&mut Option<[u32; 3]>, &mut Option<[[u32; 2]; 3]>),
    attribute: &Attribute<'_>,
) -> Result<(), Problem> {
    let mut bounds = [[1, u32::MAX]; 3];
    for (bound, axis) in bounds.iter_mut().zip(axes) {
        if let Expression::Constant(value) = *axis {
            let fitting = u32::try_from(value).ok().filter(|&value| value > 0);
            *bound = [fitting
                .ok_or_else(|| attribute.at.problem(format!("an axis cannot be {value}")))?;
                2];
        }
    }
    match bounds
        .iter()
        .filter(|[least, greatest]| least == greatest)
        .count()
    {
        0 => Ok(()),
        3 => agree(exact, bounds.map(|bound| bound[0]), attribute),
        _ => agree(range, bounds, attribute),
    }
}

impl<'a> Parser<'a> {
    /// The last of a kernel's attributes to be read, since `hrx::items` overrides it.
    pub(super) fn configuration(
        &mut self,
        kernel: &mut Kernel,
        attribute: &Attribute<'a>,
        scope: usize,
    ) -> Result<(), Problem> {
        let mut name = Cursor::new(attribute.arguments, attribute.at);
        let Entity::Function(function) = self.name(&mut name, scope)? else {
            return Err(attribute
                .at
                .problem("`loom::kernel` takes the name of a configuration function"));
        };
        let workload = function
            .parameters
            .iter()
            .map(|&name| Expression::Parameter(name.into()));
        let (result, inner) = self.enter(&function, &Vec::from_iter(workload))?;
        self.attribute_tokens.extend(
            function
                .body
                .rest
                .iter()
                .map(|token| (token.at.file, token.at.offset)),
        );
        let mut axes = Vec::new();
        for triple in items(result, ["workgroup_count", "workgroup_size"])? {
            for axis in items(triple, ["x", "y", "z"])? {
                axes.push(self.expression(axis, inner)?);
            }
        }

        let ((count, size), geometry) = (axes.split_at(3), &mut kernel.geometry);
        fix(
            count,
            (&mut geometry.groups, &mut geometry.groups_range),
            attribute,
        )?;
        fix(
            size,
            (&mut geometry.workgroup, &mut geometry.workgroup_range),
            attribute,
        )?;
        let Some(size) = geometry.workgroup else {
            return Ok(());
        };
        check_workgroup(size, attribute.at)?;

        // A workload that the kernel takes too, under the same names, is known at each launch.
        let is_taken = |name: &str| {
            let mut scalars = kernel.parameters.iter().filter(|it| it.buffer.is_none());
            scalars.any(|it| {
                it.name == name
                    && matches!(it.ty, Type::Scalar(Scalar::Integer { bytes: ..=8, .. }))
            })
        };
        let is_open = geometry.groups.is_none() && geometry.items.is_empty();
        if is_open && count.iter().all(|axis| axis.uses_only(&is_taken)) {
            let items = count.iter().zip(size).map(|(count, size)| match size {
                1 => Ok(count.clone()),
                _ => expression::bounded(
                    Expression::binary("*", count.clone(), Expression::Constant(size.into())),
                    &result,
                ),
            });
            geometry.items = items.collect::<Result<_, _>>()?;
        }
        Ok(())
    }
}
