//! Holds the units of a block against each other, and joins those of each variant into one build.

use std::collections::HashMap;

use super::unit::Unit;
use crate::diagnostic::{Diagnostic, Result, with_notes};
use crate::frozen::kernels::signature;
use crate::object::Made;
use crate::object::agreement::{self, Build};
use crate::request::target::Target;
use crate::request::variant::Variant;

pub(super) const OTHER_SIGNATURE: &str = "every build of `specialize` needs the kernels, parameter types and exports of the default one; \
                                          a type that varies needs `instance`";

/// One variant for one target.
#[derive(Clone, Copy)]
pub(super) struct Combination<'a> {
    pub(super) variant: &'a Variant,
    pub(super) target: &'a Target,
}

pub(super) fn combinations<'a>(
    variants: &'a [Variant],
    targets: &'a [Target],
) -> Vec<Combination<'a>> {
    let of_variant = |variant| {
        targets
            .iter()
            .map(move |target| Combination { variant, target })
    };
    variants.iter().flat_map(of_variant).collect()
}

impl Combination<'_> {
    fn label(&self) -> String {
        let Variant {
            name,
            defines,
            configs,
            values,
        } = self.variant;
        if !values.is_empty() {
            let pairs = defines
                .iter()
                .chain(configs)
                .map(|(name, value)| format!("{name} = {value}"));
            format!(
                "with {} for {}",
                pairs.collect::<Vec<_>>().join(", "),
                self.target
            )
        } else if name.is_empty() {
            format!("for {}", self.target)
        } else {
            format!("the variant `{name}` for {}", self.target)
        }
    }
}

/// Takes a build for each variant out of `units`, which has one for each combination. If a diagnostic is an
/// error, the builds have no objects.
pub(super) fn join(
    variants: &[Variant],
    targets: &[Target],
    units: &mut [Unit],
) -> (Vec<Made>, Vec<Diagnostic>) {
    let combinations = combinations(variants, targets);
    let mut diagnostics = distinct_diagnostics(targets, &combinations, units);
    if !diagnostics.iter().any(Diagnostic::is_error) {
        let mut of_variants = variants.iter().zip(units.chunks(targets.len()));
        let checked = check_exports(&combinations, units)
            .and_then(|()| {
                of_variants.try_for_each(|(variant, units)| check_targets(variant, units))
            })
            .and_then(|()| check_signatures(&combinations, units));
        diagnostics.extend(checked.err());
    }
    let is_sound = !diagnostics.iter().any(Diagnostic::is_error);
    let builds = variants
        .iter()
        .zip(units.chunks_mut(targets.len()))
        .map(|(variant, units)| Made {
            name: variant.name.clone(),
            values: variant.values.clone(),
            interface: std::mem::take(&mut units[0].reading.interface),
            objects: units
                .iter_mut()
                .filter_map(|unit| unit.object.take())
                .filter(|_| is_sound)
                .collect(),
        });
    (builds.collect(), diagnostics)
}

/// The diagnostics of all units. One that several have is kept once, and one that only some have
/// says which.
fn distinct_diagnostics(
    targets: &[Target],
    combinations: &[Combination<'_>],
    units: &[Unit],
) -> Vec<Diagnostic> {
    let mut groups: Vec<(&[Diagnostic], Vec<Combination<'_>>)> = Vec::new();
    let mut positions = HashMap::new();
    for (combination, unit) in combinations.iter().zip(units) {
        for group in with_notes(&unit.diagnostics) {
            let position = *positions
                .entry(group[0].to_string())
                .or_insert(groups.len());
            if position == groups.len() {
                groups.push((group, Vec::new()));
            }
            let (_, causes) = &mut groups[position];
            if causes
                .last()
                .is_none_or(|last| last.label() != combination.label())
            {
                causes.push(*combination);
            }
        }
    }
    let mut diagnostics = Vec::new();
    for (group, causes) in groups {
        let mut first = group[0].clone();
        let is_one_variant =
            combinations.len() == targets.len() && !causes[0].variant.name.is_empty();
        if causes.len() < combinations.len() || is_one_variant {
            let labels: Vec<String> = causes.iter().map(Combination::label).collect();
            first.message += &format!("\nwhen building {}", labels.join(", and "));
        }
        diagnostics.push(first);
        diagnostics.extend_from_slice(&group[1..]);
    }
    diagnostics
}

/// Holds the `units` of one variant, one for each target, against the first of them.
fn check_targets(variant: &Variant, units: &[Unit]) -> Result<()> {
    fn build(unit: &Unit) -> Option<Build<'_>> {
        Some(Build {
            kernels: &unit.reading.interface.kernels,
            object: unit.object.as_ref()?,
        })
    }
    for other in &units[1..] {
        for (ours, theirs) in [(&units[0], other), (other, &units[0])] {
            if let Some((first, second)) = build(ours).zip(build(theirs))
                && let Err(mut problem) = agreement::check(first, second)
            {
                if !variant.name.is_empty() {
                    problem.message += &format!("\nwhen building the variant `{}`", variant.name);
                }
                return Err(ours.reading.sources.error(&problem));
            }
        }
    }
    Ok(())
}

/// Rust has one of each constant, whatever the variant and the target.
fn check_exports(combinations: &[Combination<'_>], units: &[Unit]) -> Result<()> {
    let expected = &units[0].reading.interface.exports;
    for (combination, unit) in combinations.iter().zip(units) {
        let mut pairs = expected.iter().zip(&unit.reading.interface.exports);
        if let Some((export, _)) = pairs.find(|(first, second)| first != second) {
            return Err(Diagnostic::error(format!(
                "`export({})` has one value when building {}, and another when building {}; export only what all builds share",
                export.name,
                combinations[0].label(),
                combination.label()
            )));
        }
    }
    Ok(())
}

/// One Rust struct launches every build of `specialize`.
fn check_signatures(combinations: &[Combination<'_>], units: &[Unit]) -> Result<()> {
    let mut specialized = combinations
        .iter()
        .zip(units)
        .filter(|(it, _)| !it.variant.values.is_empty());
    let expected = specialized
        .next()
        .map(|(_, unit)| signature(&unit.reading.interface));
    match specialized.find(|(_, unit)| Some(signature(&unit.reading.interface)) != expected) {
        Some((it, _)) => Err(Diagnostic::error(format!(
            "{OTHER_SIGNATURE}\nwhen building {}",
            it.label()
        ))),
        None => Ok(()),
    }
}
