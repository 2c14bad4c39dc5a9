//! Writes a block's frozen record, and decides whether one still holds.

use std::fs;
use std::path::{Path, PathBuf};

use super::block::Block;
use super::unit::Settings;
use crate::diagnostic::{Diagnostic, Result};
use crate::frozen::inputs::Inputs;
use crate::frozen::record::{self, Provenance, Record};
use crate::object::Made;
use crate::request::packaging::{self, FROZEN_FOLDER, SETTINGS_COPY};
use crate::request::project::Project;
use crate::request::spelling::{self, Spelling};
use crate::request::{Source, values};
use crate::storage::digest::sha256;
use crate::storage::files::write_atomically;
use crate::toolchain::Toolchain;

/// The builds of a record that holds.
pub(super) struct Thawed {
    pub(super) provenance: Provenance,
    pub(super) builds: Vec<Made>,
    /// The record, its objects and its inputs.
    pub(super) files: Vec<PathBuf>,
}

impl Settings<'_> {
    fn source_name(&self) -> String {
        match &self.request.source {
            Source::Inline(text) => sha256(text.as_bytes()),
            Source::File { path, .. } => self.project.spell(path),
        }
    }

    /// It stands for what the block itself says, so a change to anything else finds the record and can be named.
    fn record_name(&self) -> String {
        let declaration = match &self.request.source {
            Source::File {
                declaration: Some(text),
                ..
            } => text.as_str(),
            _ => "",
        };
        let options = spelling::write(&self.request.options.spelling(self.project)).lines();
        let identity = format!("{}\n{declaration}\n{options}", self.source_name());
        format!("{}.toml", &sha256(identity.as_bytes())[..16])
    }

    fn effective(&self) -> Spelling {
        let mut settings = self.options.spelling(self.project);
        settings.remove("targets");
        if let Some(choice) = &self.project.compiler {
            settings.insert(
                "compiler".into(),
                vec![self.project.spell(Path::new(choice))],
            );
        }
        settings
    }

    pub(super) fn provenance(&self, toolchain: &Toolchain, inputs: Inputs) -> Provenance {
        Provenance {
            source: self.source_name(),
            compiler: toolchain.bundle.identity(),
            rocm: toolchain.rocm.as_ref().map(|rocm| rocm.sha256.clone()),
            settings: self.effective(),
            inputs,
        }
    }

    pub(super) fn freeze(
        &self,
        folder: &Path,
        provenance: &Provenance,
        builds: &[Made],
    ) -> Result<()> {
        let project = self.project;
        let files = provenance.inputs.files(project);
        if let Some(outside) = files
            .iter()
            .chain(&self.options.includes)
            .find(|path| project.portable(path).is_none())
        {
            return Err(Diagnostic::error(format!(
                "{} is outside the package, so its users would not have it; move it in, or link to it from within",
                outside.display()
            )));
        }
        if let Some(settings) = project
            .settings
            .as_ref()
            .filter(|it| **it != project.root.join("hrx.toml"))
        {
            write_atomically(
                &folder.join(SETTINGS_COPY),
                packaging::copy(settings, &project.root)?.as_bytes(),
            )?;
        }
        record::write(&folder.join(self.record_name()), provenance, builds)
    }
}

fn differs(why: impl Into<String>) -> Diagnostic {
    Diagnostic::error(why)
}

fn settings_difference(frozen: &Spelling, now: &Spelling) -> Option<String> {
    let name = frozen
        .keys()
        .chain(now.keys())
        .find(|name| frozen.get(*name) != now.get(*name))?;
    let show = |settings: &Spelling| {
        settings
            .get(name)
            .map_or("unset".into(), |words| format!("`{}`", words.join(" ")))
    };
    Some(format!(
        "the setting `{name}` was {}, and is {}",
        show(frozen),
        show(now)
    ))
}

impl Block<'_> {
    /// `Err` says which input differs. `environment` notes the variables that are read.
    pub(super) fn thaw(&self, environment: &mut Project) -> Result<Thawed> {
        let Settings {
            request,
            project,
            options,
            ..
        } = self.settings;
        let folder = project.root.join(FROZEN_FOLDER);
        let path = folder.join(self.settings.record_name());
        if !path.exists() {
            return Err(differs(
                "the block's own text or options have changed, or it is new",
            ));
        }
        let Record {
            provenance,
            builds: mut frozen,
        } = Record::read(&path)?;
        let difference = settings_difference(&provenance.settings, &self.settings.effective());
        if let Some(why) = difference.or_else(|| provenance.inputs.difference(project)) {
            return Err(differs(why));
        }
        provenance.compiler.check_allowed(
            provenance.rocm.as_deref(),
            request.source.is_ir(),
            environment,
        )?;

        let mut variants = self.first_variants();
        variants.extend(
            frozen
                .first()
                .iter()
                .flat_map(|(first, _)| self.asked_variants(&first.interface)),
        );
        let mut files = provenance.inputs.files(project);
        let mut builds = Vec::new();
        for variant in variants {
            let Some(position) = frozen
                .iter()
                .position(|(build, _)| build.name == variant.name)
            else {
                return Err(differs(format!(
                    "the build for {} is new",
                    values::label(&options.specialized, &variant.values)
                )));
            };
            let (mut build, objects) = frozen.remove(position);
            for target in self.targets {
                let Some((_, hash)) = objects.iter().find(|(name, _)| *name == target.to_string())
                else {
                    return Err(differs(format!("it is not frozen for the target {target}")));
                };
                let object =
                    record::read_object(&folder, hash, target, &build, &provenance.compiler)?;
                build.objects.push(object);
                files.push(record::object_path(&folder, hash));
            }
            builds.push(build);
        }
        files.push(path);
        Ok(Thawed {
            provenance,
            builds,
            files,
        })
    }
}

/// Whether `cargo hrx freeze` has been run in the package.
pub(super) fn has_records(project: &Project) -> bool {
    fs::exists(project.root.join(FROZEN_FOLDER)).unwrap_or(false)
}
