//! The geometry that `[[loom::kernel(function)]]` gives a kernel.
//!
//! Loom calls that function with a workload at each launch. hrx reads it once instead: what is constant
//! becomes part of the contract, and the rest is left to the grid.

use hrx_contract::IntegerType;
use hrx_contract::arithmetic::Typed;
use hrx_contract::expression::{BinaryOperator, Expression};

use super::contracts::{agree, check_workgroup};
use super::functions::parameter_name;
use super::scope::{Entity, Function};
use super::state::Parser;
use super::values::Asking;
use crate::dialect::attribute::Attribute;
use crate::dialect::cursor::Cursor;
use crate::interface::{Kernel, Parameter, Scalar, Type};
use crate::source::Problem;

/// The members of the function's result, in their order.
const AXES: [&str; 6] = [
    ".workgroup_count.x",
    ".workgroup_count.y",
    ".workgroup_count.z",
    ".workgroup_size.x",
    ".workgroup_size.y",
    ".workgroup_size.z",
];

impl<'a> Parser<'a> {
    pub(super) fn configuration(
        &mut self,
        kernel: &mut Kernel,
        attribute: &Attribute<'a>,
        scope: usize,
    ) -> Result<(), Problem> {
        let found = self.name(&mut Cursor::new(attribute.arguments, attribute.at), scope)?;
        let function = match &found {
            Entity::Functions(overloads) if overloads.len() == 1 => &overloads[0],
            _ => {
                return Err(attribute
                    .at
                    .problem("`loom::kernel` takes the name of one configuration function"));
            }
        };
        self.attribute_tokens
            .extend(function.body.rest.iter().map(|token| token.at));
        let workload = self.workload(function, kernel);
        let axes = self.axes(function, &workload)?;

        let (count, size) = axes.split_at(3);
        let geometry = &mut kernel.geometry;
        fix(
            count,
            &mut geometry.groups,
            &mut geometry.groups_range,
            attribute,
        )?;
        fix(
            size,
            &mut geometry.workgroup,
            &mut geometry.workgroup_range,
            attribute,
        )?;
        if let Some(size) = geometry.workgroup {
            check_workgroup(size, attribute.at)?;
            let counts: Vec<Expression> = count.iter().cloned().map(Typed::into_amount).collect();
            // A workload that the kernel takes too, under the same names, is known at each launch.
            let is_known = counts
                .iter()
                .flat_map(Expression::variables)
                .all(|name| integer_parameter(&kernel.parameters, name).is_some());
            if is_known && !geometry.has_count() {
                geometry.items = counts.into_iter().zip(size).map(items).collect();
            }
        }

        let results: Vec<(&str, Typed)> = AXES.into_iter().zip(axes).collect();
        self.confirm_by_samples(
            attribute.arguments,
            &workload,
            &results,
            |parser, samples| parser.axes(function, samples),
        )
    }

    /// A variable for each of the function's parameters, with the kernel's type for it if it has one.
    fn workload(&mut self, function: &Function<'a>, kernel: &Kernel) -> Vec<Typed> {
        let mut workload = Vec::new();
        for parameter in &function.parameters {
            let name = parameter_name(parameter).unwrap_or_default();
            let ty = integer_parameter(&kernel.parameters, name)
                .or(self.integer_type(*parameter, function.scope));
            workload.push(Typed::variable(name, ty.unwrap_or(IntegerType::U32)));
        }
        workload
    }

    /// What `function` returns for `workload`, in the order of [`AXES`].
    fn axes(&mut self, function: &Function<'a>, workload: &[Typed]) -> Result<Vec<Typed>, Problem> {
        let result = self.enter(function, workload, Asking::Names)?;
        let mut axes = Vec::new();
        for triple in braced(result.value, ["workgroup_count", "workgroup_size"])? {
            for axis in braced(triple, ["x", "y", "z"])? {
                axes.push(self.expression(axis, result.scope, Asking::Names)?);
            }
        }
        Ok(axes)
    }
}

fn integer_parameter(parameters: &[Parameter], name: &str) -> Option<IntegerType> {
    let parameter = parameters
        .iter()
        .find(|it| it.name == name && it.buffer.is_none())?;
    match parameter.ty {
        Type::Scalar(scalar @ Scalar::Integer { bytes: ..=8, .. }) => scalar.integer(),
        _ => None,
    }
}

/// The work-items of `count` workgroups of `size`, on one axis.
fn items((count, size): (Expression, u32)) -> Expression {
    match size {
        1 => count,
        _ => Expression::binary(
            BinaryOperator::Multiply,
            count,
            Expression::Constant(size.into()),
        ),
    }
}

/// The items of a list in braces, which may follow a type's name. Each may have its one of `names`.
fn braced<'a, const N: usize>(
    mut cursor: Cursor<'a>,
    names: [&str; N],
) -> Result<[Cursor<'a>; N], Problem> {
    let wrong = cursor
        .at()
        .problem("expected `{{x, y, z}, {x, y, z}}`: the workgroup count, then the workgroup size");
    while cursor.eat("::") || cursor.name().is_some() {}
    let Some(list) = cursor.enter("{").filter(|_| cursor.rest.is_empty()) else {
        return Err(wrong);
    };
    let mut items = list.parts(false);
    for (item, name) in items.iter_mut().zip(names) {
        if item.peek() == "." && item.look(1) == name {
            item.skip(2);
            item.eat("=");
        }
    }
    items.try_into().map_err(|_| wrong)
}

/// Puts the `axes` that are constants into `exact` if all are, and otherwise into `range`.
fn fix(
    axes: &[Typed],
    exact: &mut Option<[u32; 3]>,
    range: &mut Option<[[u32; 2]; 3]>,
    attribute: &Attribute<'_>,
) -> Result<(), Problem> {
    let mut bounds = [[1, u32::MAX]; 3];
    for (bound, axis) in bounds.iter_mut().zip(axes) {
        match axis.value().map(|value| (value, u32::try_from(value))) {
            Some((_, Ok(fitting @ 1..))) => *bound = [fitting; 2],
            Some((value, _)) => {
                return Err(attribute.at.problem(format!("an axis cannot be {value}")));
            }
            None => {}
        }
    }
    match bounds
        .iter()
        .filter(|[least, greatest]| least == greatest)
        .count()
    {
        0 => Ok(()),
        3 => agree(exact, bounds.map(|[least, _]| least), attribute),
        _ => agree(range, bounds, attribute),
    }
}
