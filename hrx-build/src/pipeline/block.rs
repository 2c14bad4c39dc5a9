//! Builds every variant of a source for every target, and makes one output of them.

use std::collections::BTreeSet;
use std::path::Path;

use super::output::Output;
use super::stored::{self, Inputs};
use super::unit::{Settings, Unit};
use super::{joining, parallel, recipe};
use crate::bindings;
use crate::bindings::sources::SourceRecord;
use crate::compiler::job::FINGERPRINT;
use crate::diagnostic::{Diagnostic, Error, Result, Severity};
use crate::frozen::{self, record::Provenance};
use crate::interface::Interface;
use crate::object::Made;
use crate::object::bundle::Embedding;
use crate::request::builds::Builds;
use crate::request::options::Options;
use crate::request::target::Target;
use crate::request::variant::Variant;
use crate::request::{Request, Source, values};
use crate::source::Sources;
use crate::storage::cache::Fields;
use crate::toolchain::{Identity, Toolchain};

#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub(super) settings: Settings<'a>,
    pub(super) targets: &'a [Target],
    pub(super) builds: &'a Builds,
}

impl Block<'_> {
    /// With a folder to `freeze` into, no stored output will do.
    pub(super) fn load_or_build(&self, freeze: Option<&Path>) -> Output {
        let Settings {
            project, toolchain, ..
        } = self.settings;
        let slot = toolchain.map(|it| (&it.toolchains.cache, self.key(it)));
        if let Some((cache, key)) = slot.as_ref().filter(|_| freeze.is_none())
            && let Some(output) = stored::load(cache, key)
        {
            return output;
        }
        let mut variants = self.first_variants();
        let mut units = self.units(&variants);
        let asked = self.asked_variants(&units[0].reading.interface);
        units.extend(self.units(&asked));
        variants.extend(asked);
        let (builds, diagnostics) = joining::join(&variants, self.targets, &mut units);

        let mut output = Output {
            diagnostics,
            ..Output::default()
        };
        let provenance = toolchain.map(|toolchain| {
            let mut hashes = frozen::inputs::Inputs::default();
            for unit in &units {
                hashes.add(&unit.reading.sources, project);
            }
            self.settings.provenance(toolchain, hashes)
        });
        let compiler = toolchain.map(|it| it.bundle.identity());
        self.bind(
            &builds,
            compiler.as_ref(),
            provenance.as_ref(),
            &units[0].reading.sources,
            &mut output,
        );
        if let Some((folder, provenance)) = freeze.zip(provenance).filter(|_| !output.failed()) {
            output
                .diagnostics
                .extend(self.settings.freeze(folder, &provenance, &builds).err());
        }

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

    pub(super) fn build_one(&self, variant: &Variant) -> Result<Made, Error> {
        let variants = std::slice::from_ref(variant);
        let (mut builds, diagnostics) =
            joining::join(variants, self.targets, &mut self.units(variants));
        builds
            .pop()
            .filter(|build| !build.objects.is_empty())
            .ok_or(Error(diagnostics))
    }

    /// Those that the options name.
    pub(super) fn first_variants(&self) -> Vec<Variant> {
        let Options {
            variants,
            specialized,
            ..
        } = self.settings.options;
        if variants.is_empty() {
            vec![values::variant(specialized, &values::defaults(specialized))]
        } else {
            variants.clone()
        }
    }

    /// Those that `hrx-builds.toml` adds for the kernels of `interface`.
    pub(super) fn asked_variants(&self, interface: &Interface) -> Vec<Variant> {
        let declared = &self.settings.options.specialized;
        let own = self
            .builds
            .all()
            .filter(|(kernel, _)| interface.kernels.iter().any(|it| it.name == **kernel));
        let mut asked: BTreeSet<Vec<i128>> = own
            .filter_map(|(_, label)| values::read_label(declared, label))
            .collect();
        asked.remove(&values::defaults(declared));
        asked
            .iter()
            .map(|values| values::variant(declared, values))
            .collect()
    }

    fn units(&self, variants: &[Variant]) -> Vec<Unit> {
        let combinations = joining::combinations(variants, self.targets);
        parallel::map(&combinations, |it| {
            self.settings.build(it.variant, it.target)
        })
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
        let rest = (
            &project.root,
            options,
            self.builds,
            item,
            hrx,
            cfg!(feature = "zstd"),
        );
        fields
            .text(FINGERPRINT)
            .text(&toolchain.bundle.sha256)
            .optional(&toolchain.rocm, |fields, rocm| fields.text(&rocm.sha256))
            .text(&format!("{rest:?}"));
        fields.key()
    }

    /// Gives `output` the bundles and the bindings of `builds`. `sources` are those of the first.
    pub(super) fn bind(
        &self,
        builds: &[Made],
        compiler: Option<&Identity>,
        provenance: Option<&Provenance>,
        sources: &Sources,
        output: &mut Output,
    ) {
        let Settings {
            request,
            options,
            toolchain,
            ..
        } = self.settings;
        let cache = toolchain.map(|it| &it.toolchains.cache);
        let compiled = builds.iter().filter(|build| !build.objects.is_empty());
        match compiled
            .map(|build| Embedding::new(&build.objects, options, cache))
            .collect()
        {
            Ok(bundles) => output.bundles = bundles,
            Err(failure) => output.diagnostics.push(failure),
        }
        let failed = output.failed();
        let specialized = provenance.filter(|_| !options.specialized.is_empty());
        let recipe = specialized.map(|it| recipe::write(self.settings, it, &builds[0].interface));
        let written = bindings::write(&bindings::Block {
            request,
            options,
            builds,
            tunings: self.builds,
            compiler: compiler.filter(|_| !failed),
            recipe: recipe.as_deref(),
            failed,
        });
        output.diagnostics.extend(
            written
                .problems
                .iter()
                .map(|problem| sources.error(problem)),
        );
        output.diagnostics.extend(
            written
                .advice
                .iter()
                .map(|text| Diagnostic::new(Severity::Advice, text, None)),
        );
        // Of several files, any may have the type. With no compiler, it may have gone unread.
        if !failed && !options.shared && compiler.is_some() {
            output
                .diagnostics
                .extend(check_binds(options, &written.bindings.bound).err());
        }
        output.bindings = written.bindings;
        if let Some(Provenance {
            compiler, inputs, ..
        }) = provenance.filter(|_| !failed)
        {
            output.bindings.sources =
                SourceRecord::new(&compiler.sha256, inputs, self.settings.project);
        }
    }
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
