//! A kernel's grid, from its `kernel.launch.config`.
//!
//! Loom compiles a kernel for the grids that its config can give, and any other is undefined behaviour. So
//! what hrx can derive is the only grid allowed, and the rest is kept within the config's bounds.

use hrx_contract::expression::{BinaryOperator, Expression};

use super::evaluator::Findings;
use super::value::Value;
use crate::interface::{Geometry, Kernel};

/// `kernel` comes with the geometry of its Rust signature, if it has one, which must agree with the IR's.
pub(super) fn derive(
    kernel: &mut Kernel,
    findings: &Findings,
    open_workload: &[&str],
) -> Result<(), String> {
    let Kernel {
        geometry,
        requires,
        comment,
        ..
    } = kernel;
    let (Ok(size), Ok(groups)) = (
        <&[Value; 3]>::try_from(&findings.workgroup_size[..]),
        <&[Value; 3]>::try_from(&findings.groups[..]),
    ) else {
        return Err(
            "expected `kernel.launch.config workgroups(%x, %y, %z) workgroup_size(%x, %y, %z)`"
                .into(),
        );
    };
    if geometry.any_grid {
        return Err("a kernel in IR runs only on the grids of its `kernel.launch.config`".into());
    }

    if let Some(declared) = geometry.workgroup {
        agree("workgroup size", &declared.map(number), size, requires)?;
    }
    match constants(size)? {
        Some(size) => geometry.workgroup = Some(size),
        None => geometry.workgroup_range = Some(ranges(size)),
    }

    if let Some(declared) = declared_groups(geometry) {
        agree("workgroup count", &declared, groups, requires)?;
    }
    if let [Value::Exact(x), Value::Exact(y), Value::Exact(z)] = groups {
        geometry.items.clear();
        geometry.groups = constants(groups)?;
        geometry.group_counts = match geometry.groups {
            Some(_) => Vec::new(),
            None => vec![x.clone(), y.clone(), z.clone()],
        };
    } else {
        geometry.groups_range = Some(ranges(groups));
    }

    if !geometry.is_fixed() {
        let cause = match open_workload {
            _ if geometry.has_count() => "its workgroup size is not a constant".to_owned(),
            [] => "hrx cannot follow its operations".to_owned(),
            names => format!("the kernel is not given `%{}`", names.join("`, `%")),
        };
        let reason =
            format!("hrx cannot derive the grid from `kernel.launch.config`, since {cause}");
        *comment += &format!("\n\n{reason}.");
        geometry.why_open = Some(reason);
    }
    Ok(())
}

fn number(extent: u32) -> Expression {
    Expression::Constant(extent.into())
}

fn constants(extents: &[Value; 3]) -> Result<Option<[u32; 3]>, String> {
    let [Some(x), Some(y), Some(z)] = extents.each_ref().map(Value::constant) else {
        return Ok(None);
    };
    match [x, y, z].map(u32::try_from) {
        [Ok(x), Ok(y), Ok(z)] => Ok(Some([x, y, z])),
        _ => Err(format!(
            "`kernel.launch.config` gives the impossible extents [{x}, {y}, {z}]"
        )),
    }
}

fn ranges(extents: &[Value; 3]) -> [[u32; 2]; 3] {
    let clamped = |bound: i128| bound.clamp(1, u32::MAX.into()) as u32;
    extents
        .each_ref()
        .map(|extent| extent.bounds().map(clamped))
}

/// The workgroups that a Rust signature asks for on each axis.
fn declared_groups(geometry: &Geometry) -> Option<[Expression; 3]> {
    use BinaryOperator::{Add, Divide};
    let axes: Vec<Expression> = if let Some(groups) = geometry.groups {
        groups.map(number).into()
    } else if geometry.items.is_empty() {
        geometry.group_counts.clone()
    } else {
        let covering = |(items, size): (&Expression, u32)| {
            let padded = Expression::binary(Add, items.clone(), number(size.saturating_sub(1)));
            Expression::binary(Divide, padded, number(size))
        };
        geometry
            .items
            .iter()
            .zip(geometry.workgroup?)
            .map(covering)
            .collect()
    };
    (!axes.is_empty()).then(|| [0, 1, 2].map(|axis| axes.get(axis).cloned().unwrap_or(number(1))))
}

/// Requires each declared extent to equal the config's, where that is known.
fn agree(
    what: &str,
    declared: &[Expression; 3],
    derived: &[Value; 3],
    requires: &mut Vec<Expression>,
) -> Result<(), String> {
    for ((declared, derived), axis) in declared.iter().zip(derived).zip(["x", "y", "z"]) {
        let Value::Exact(derived) = derived else {
            continue;
        };
        let equal = Expression::binary(BinaryOperator::Equal, declared.clone(), derived.clone());
        match equal.constant() {
            Some(0) => {
                return Err(format!(
                    "the {what} on {axis} is {declared} here, and {derived} in `kernel.launch.config`"
                ));
            }
            None if declared != derived => requires.push(equal),
            _ => {}
        }
    }
    Ok(())
}
