//! Builds every variant of a source for every target, and joins them into one output.

use std::collections::HashMap;

use super::output::Output;
use super::parallel;
use super::stored::{self, Inputs};
use super::unit::{Settings, Unit};
use crate::bindings::{self, model::Image};
use crate::compiler::job::FINGERPRINT;
use crate::diagnostic::{Diagnostic, Result, with_notes};
use crate::object::agreement::{self, Build};
use crate::object::bundle::Embedding;
use crate::object::placement::Object;
use crate::request::options::{Options, Variant};
use crate::request::target::Target;
use crate::request::{Request, Source};
use crate::storage::cache::Fields;
use crate::toolchain::Toolchain;

pub(super) struct Block<'a> {
    pub(super) settings: Settings<'a>,
    pub(super) targets: &'a [Target],
}

/// One variant for one target.
#[derive(Clone, Copy)]
struct Combination<'a> {
    variant: &'a Variant,
    target: &'a Target,
}

impl Block<'_> {
    pub(super) fn load_or_build(&self) -> Output {
        let slot = self
            .settings
            .toolchain
            .map(|it| (&it.toolchains.cache, self.key(it)));
        if let Some((cache, key)) = &slot
            && let Some(output) = stored::load(cache, key)
        {
            return output;
        }
        let plain = [Variant::default()];
        let variants = match &self.settings.options.variants[..] {
            [] => &plain,
            variants => variants,
        };
        let mut combinations = Vec::new();
        for variant in variants {
            combinations.extend(
                self.targets
                    .iter()
                    .map(|target| Combination { variant, target }),
            );
        }
        let units = parallel::map(&combinations, |it| {
            self.settings.build(it.variant, it.target)
        });

        let mut output = self.join(&combinations, &units);
        let mut inputs = Inputs::default();
        for unit in &units {
            inputs.add(&unit.reading.sources);
        }
        let paths = inputs.files.keys().chain(inputs.resources.keys());
        output.files = paths.map(|&path| path.into()).collect();
        if let Some((cache, key)) = slot.filter(|_| !output.failed()) {
            stored::store(cache, &key, &inputs, &output);
        }
        output
    }

    fn key(&self, toolchain: &Toolchain) -> String {
        let Settings {
            request,
            project,
            options,
            ..
        } = self.settings;
        let Request {
            source, item, hrx, ..
        } = request;
        let mut fields = Fields::default();
        match source {
            Source::Inline(text) => fields.text(text),
            file => fields.number(0).text(&format!("{file:?}")),
        };
        let rest = (&project.root, options, item, hrx, cfg!(feature = "zstd"));
        fields
            .text(FINGERPRINT)
            .text(&toolchain.bundle.sha256)
            .optional(&toolchain.rocm, |fields, rocm| fields.text(&rocm.sha256))
            .text(&format!("{rest:?}"));
        fields.key()
    }

    fn join(&self, combinations: &[Combination<'_>], units: &[Unit]) -> Output {
        let Settings {
            request,
            options,
            toolchain,
            ..
        } = self.settings;
        let mut output = Output {
            diagnostics: self.distinct_diagnostics(combinations, units),
            ..Output::default()
        };
        if !output.failed() {
            output
                .diagnostics
                .extend(check_exports(combinations, units).err());
        }
        let mut images = Vec::new();
        let count = self.targets.len();
        for (combinations, units) in combinations.chunks(count).zip(units.chunks(count)) {
            let variant = combinations[0].variant;
            let mut image = Image {
                variant: &variant.name,
                interface: &units[0].reading.interface,
                objects: Vec::new(),
            };
            if let Some(toolchain) = toolchain.filter(|_| !output.failed()) {
                let objects: Vec<&Object> = units
                    .iter()
                    .filter_map(|unit| unit.object.as_ref())
                    .collect();
                let bundle = check_targets(variant, units)
                    .and_then(|()| Embedding::new(&objects, options, &toolchain.toolchains.cache));
                match bundle {
                    Ok(bundle) => {
                        output.bundles.push(bundle);
                        image.objects = objects;
                    }
                    Err(failure) => output.diagnostics.push(failure),
                }
            }
            images.push(image);
        }

        let compiler = toolchain.map(|it| &it.bundle);
        let failed = output.failed();
        let (bindings, problems) = bindings::write(&bindings::Block {
            request,
            options,
            images: &images,
            compiler,
            failed,
        });
        let sources = &units[0].reading.sources;
        output
            .diagnostics
            .extend(problems.iter().map(|problem| sources.error(problem)));
        // Of several files, any may have the type. With no compiler, it may have gone unread.
        if !failed && !options.shared && toolchain.is_some() {
            output
                .diagnostics
                .extend(check_binds(options, &bindings.bound).err());
        }
        output.bindings = bindings;
        output
    }

    /// The diagnostics of all units. One that several have is kept once, and one that only some have
    /// says which.
    fn distinct_diagnostics(
        &self,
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
                combinations.len() == self.targets.len() && !causes[0].variant.name.is_empty();
            if causes.len() < combinations.len() || is_one_variant {
                let labels: Vec<String> = causes.iter().map(Combination::label).collect();
                first.message += &format!("\nwhen building {}", labels.join(", and "));
            }
            diagnostics.push(first);
            diagnostics.extend_from_slice(&group[1..]);
        }
        diagnostics
    }
}

impl Combination<'_> {
    fn label(&self) -> String {
        match self.variant.name.as_str() {
            "" => format!("for {}", self.target),
            name => format!("the variant `{name}` for {}", self.target),
        }
    }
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

/// Refuses a `bind` whose name is not among those that were `bound`.
pub(crate) fn check_binds(options: &Options, bound: &[String]) -> Result<()> {
    let mut names = options.binds.iter().map(|(name, _)| name);
    match names.find(|name| !bound.contains(name) && !options.implied_binds.contains(name)) {
        Some(name) => Err(Diagnostic::error(format!(
            "in `bind({name} = ...)`: the source has no struct, enum or vector called `{name}`; its C++ name goes on the left"
        ))),
        None => Ok(()),
    }
}
