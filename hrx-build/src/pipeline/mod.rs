//! From a request to its Rust bindings: the one path that all three front doors take.

pub(crate) mod output;
pub(crate) mod parallel;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::bindings::{self, Image, Object};
use crate::compiler::{self, Compiler, FINGERPRINT, Job};
use crate::diagnostic::{Diagnostic, Result};
use crate::frontend::cpp::{self, Analysis};
use crate::interface::Interface;
use crate::object::placement::{self, Placed};
use crate::pipeline::output::{Embedding, Output};
use crate::request::options::{Options, Variant, overlay};
use crate::request::project::Project;
use crate::request::target::Target;
use crate::request::{Request, Source};
use crate::source::Origin;
use crate::storage::cache::Fields;
use crate::toolchain::{Bundle, Kind, Toolchains};

/// Builds `request`. Whatever goes wrong is among the output's diagnostics.
pub fn run(request: &Request, project: Result<Project>, announce: fn(&str)) -> Output {
    let mut failures = Vec::from_iter(project.as_ref().err().cloned());
    let mut project = project.unwrap_or_default();
    let settings = project
        .complete(request.options.clone())
        .and_then(|options| Ok((options.validate()?, options)));
    let (targets, options) = settings.unwrap_or_else(|error| {
        failures.push(error);
        (
            Options::default().validate().unwrap_or_default(),
            Options {
                targets: Vec::new(),
                ..request.options.clone()
            },
        )
    });
    let wants_code =
        project.variable("DOCS_RS").is_none() && !request.bindings_only && failures.is_empty();
    let toolchain = wants_code
        .then(|| choose(&mut project, announce))
        .and_then(|chosen| chosen.map_err(|error| failures.push(error)).ok());

    let block = Block {
        request,
        root: &project.root,
        options: &options,
        targets: &targets,
        toolchain: toolchain.as_ref(),
    };
    let key = toolchain
        .as_ref()
        .map(|(toolchains, bundle)| (&toolchains.cache, block.key(bundle)));
    let stored = key
        .as_ref()
        .and_then(|(cache, key)| Output::load(cache, key));
    let mut output = stored.unwrap_or_else(|| block.build(key.as_ref().map(|key| key.1.as_str())));
    if !failures.is_empty() {
        output.diagnostics = failures;
    }
    output.files.extend(project.files);
    output.variables = project.variables;
    output
}

fn choose(project: &mut Project, announce: fn(&str)) -> Result<(Toolchains, Bundle)> {
    let toolchains = Toolchains::new(announce)?;
    let bundle = toolchains.select(project)?;
    // One that is absent is fetched only if the cache lacks a result.
    if bundle.root.exists() {
        toolchains.provide(&bundle)?;
    }
    Ok((toolchains, bundle))
}

struct Block<'a> {
    request: &'a Request,
    root: &'a Path,
    options: &'a Options,
    targets: &'a [Target],
    toolchain: Option<&'a (Toolchains, Bundle)>,
}

/// One variant for one target.
struct Unit {
    analysis: Analysis,
    object: Option<(Vec<u8>, Vec<Placed>)>,
    diagnostics: Vec<Diagnostic>,
}

impl Block<'_> {
    fn key(&self, bundle: &Bundle) -> String {
        let Request {
            source, item, hrx, ..
        } = self.request;
        let mut fields = Fields::default();
        match source {
            Source::Inline(text) => fields.text(text),
            file => fields.number(0).text(&format!("{file:?}")),
        };
        fields.text(FINGERPRINT).text(&bundle.sha256).text(&format!(
            "{:?}",
            (self.root, self.options, item, hrx, cfg!(feature = "zstd"))
        ));
        fields.key()
    }

    fn compiler(&self) -> &'static dyn Compiler {
        compiler::of_kind(
            self.toolchain
                .map_or(Kind::Clang, |(_, bundle)| bundle.kind),
        )
    }

    fn build(&self, key: Option<&str>) -> Output {
        let plain = [Variant::default()];
        let variants = if self.options.variants.is_empty() {
            &plain
        } else {
            &self.options.variants[..]
        };
        let jobs = Vec::from_iter(
            variants
                .iter()
                .flat_map(|variant| self.targets.iter().map(move |target| (variant, target))),
        );
        let units = parallel::map(&jobs, |(variant, target)| self.unit(variant, target));

        let diagnostics = Diagnostic::distinct(units.iter().map(|unit| &unit.diagnostics[..]));
        let mut output = Output {
            diagnostics,
            ..Output::default()
        };
        let mut images = Vec::new();
        for (variant, units) in variants.iter().zip(units.chunks(self.targets.len())) {
            let objects = if output.failed() {
                Ok(Vec::new())
            } else {
                self.objects(units, &mut output)
            };
            let objects = objects
                .map_err(|error| output.diagnostics.push(error))
                .unwrap_or_default();
            images.push(Image {
                variant: &variant.name,
                kernels: &units[0].analysis.interface.kernels,
                objects,
            });
        }
        let compiler = self.toolchain.map(|(_, bundle)| bundle);
        let problems = bindings::write(&images, self.request, self.options, compiler, &mut output);
        output.diagnostics.extend(
            problems
                .iter()
                .map(|problem| units[0].analysis.sources.error(problem)),
        );

        let files = units.iter().flat_map(|unit| &unit.analysis.sources.files);
        let files = files.filter_map(|file| {
            if let Origin::Disk(path) = &file.origin {
                Some((&**path, &*file.text))
            } else {
                None
            }
        });
        let files = Vec::from_iter(BTreeMap::from_iter(files));
        output.files = files.iter().map(|file| file.0.into()).collect();
        if let Some(((toolchains, _), key)) = self.toolchain.zip(key).filter(|_| !output.failed()) {
            let absent = units
                .iter()
                .flat_map(|unit| &unit.analysis.sources.absent)
                .map(PathBuf::as_path);
            output.store(
                &toolchains.cache,
                key,
                &files,
                &Vec::from_iter(BTreeSet::from_iter(absent)),
            );
        }
        output
    }

    fn unit(&self, variant: &Variant, target: &Target) -> Unit {
        let (options, defines) = (
            self.options,
            overlay(&self.options.defines, &variant.defines),
        );
        let macros = [self.compiler().macros(target, options), defines.clone()].concat();
        let (source, wave_size) = (
            &self.request.source,
            target.wave_size(options.wavefront_size),
        );
        let analysis = cpp::analyse(&cpp::Input {
            root: self.root,
            source,
            options,
            macros,
            wave_size,
        });
        let Analysis {
            sources,
            interface,
            problems,
            complete,
        } = &analysis;
        let (mut diagnostics, mut object) = (Vec::new(), None);

        if let Some((toolchains, bundle)) = self.toolchain.filter(|_| *complete) {
            let none = Interface::default();
            let job = Job {
                sources,
                interface: if problems.is_empty() {
                    interface
                } else {
                    &none
                },
                options,
                defines: &defines,
                target,
            };
            (object, diagnostics) = compiler::build(toolchains, bundle, &job)
                .unwrap_or_else(|error| (None, vec![error]));
        }
        // Where the compiler refuses a line too, its words are the better ones.
        let line = |diagnostic: &Diagnostic| {
            diagnostic
                .location
                .as_ref()
                .map(|at| (at.file.clone(), at.line))
        };
        let refused = Vec::from_iter(
            diagnostics
                .iter()
                .filter(|it| it.is_error())
                .filter_map(line),
        );
        let own = problems.iter().map(|problem| sources.error(problem));
        diagnostics.extend(
            own.filter(|problem| line(problem).is_none_or(|line| !refused.contains(&line))),
        );
        let is_sound = !diagnostics.iter().any(Diagnostic::is_error);
        if is_sound
            && interface.kernels.is_empty()
            && matches!(self.request.source, Source::Inline(_))
        {
            diagnostics.push(Diagnostic::error(
                "there is no kernel here; mark a function `__global__` or `[[loom::kernel]]`",
            ));
        }
        let object = object.filter(|_| is_sound).and_then(|object| {
            let placed = placement::place_all(self.compiler(), &interface.kernels, target, &object);
            placed
                .map(|placed| (object, placed))
                .map_err(|problem| diagnostics.push(sources.error(&problem)))
                .ok()
        });
        Unit {
            analysis,
            object,
            diagnostics,
        }
    }

    /// Bundles one variant's objects, once their signatures agree.
    fn objects<'u>(&self, units: &'u [Unit], output: &mut Output) -> Result<Vec<Object<'u>>> {
        let Some((toolchains, _)) = self.toolchain else {
            return Ok(Vec::new());
        };
        let built = units
            .iter()
            .zip(self.targets)
            .filter_map(|(unit, target)| Some((unit.object.as_ref()?, target)));
        let objects = Vec::from_iter(built.map(|((code, placed), target)| Object {
            target: target.to_string(),
            code,
            placed,
        }));
        let describe = |index: usize| {
            let kernels = units[index]
                .analysis
                .interface
                .kernels
                .iter()
                .zip(objects[index].placed);
            Vec::from_iter(
                kernels.map(|(kernel, placed)| (kernel.shape(), &placed.offsets, kernel)),
            )
        };
        for other in 1..objects.len() {
            let (first, second) = (describe(0), describe(other));
            let same = first
                .iter()
                .zip(&second)
                .take_while(|(a, b)| (&a.0, a.1) == (&b.0, b.1))
                .count();
            let Some((culprit, unit)) = first
                .get(same)
                .map(|it| (it.2, 0))
                .or(second.get(same).map(|it| (it.2, other)))
            else {
                continue;
            };
            let [a, b] = [&first, &second].map(|kernels| {
                kernels
                    .get(same)
                    .map_or("no such kernel".into(), |it| it.2.to_string())
            });
            return Err(units[unit].analysis.sources.error(&culprit.at.problem(format!(
                "a kernel's types, layouts and attributes must be the same for every target\n  {}: {a}\n  {}: {b}",
                objects[0].target, objects[other].target
            ))));
        }
        let bundle = hrx_object::bundle::write(&Vec::from_iter(
            objects.iter().map(|object| (&*object.target, object.code)),
        ));
        #[cfg(feature = "zstd")]
        let bundle = if self.options.compress == Some(true) {
            hrx_object::bundle::compress(&bundle)
        } else {
            bundle
        };
        output
            .bundles
            .push(Embedding::new(bundle, &toolchains.cache)?);
        Ok(objects)
    }
}
