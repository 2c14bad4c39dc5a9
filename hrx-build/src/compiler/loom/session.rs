//! One compilation: the calls to libloomc in their order, with every handle released.

use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr::null_mut;

use super::library::Library;
use super::sys::{self, Borrowed, Functions, Raw, Release, Status, View};
use crate::compiler::{Compiled, Message};
use crate::diagnostic::{Diagnostic, Result, Severity};

/// The folder that the files seem to be in. The library reads nothing from disk.
const FOLDER: &str = "hrx-sources";
const MAX_ERRORS: u32 = 100;

pub(super) struct Request<'a> {
    pub(super) main: &'a str,
    /// The text of each name.
    pub(super) files: HashMap<&'a str, &'a str>,
    pub(super) standard: &'a str,
    pub(super) fast_math: bool,
    pub(super) defines: Vec<(&'a str, &'a str)>,
    pub(super) configs: Vec<(&'a str, &'a str)>,
    /// Each kernel's name in C++, and its symbol.
    pub(super) kernels: Vec<(&'a str, &'a str)>,
    /// Such as `gfx90a:xnack-`.
    pub(super) target: &'a str,
}

/// One reference to a thing of the library's.
struct Handle(Raw, Release);

impl Drop for Handle {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: the handle is made with its own release function, and owns one reference.
            unsafe { self.1(self.0) }
        }
    }
}

/// Options with their tag and size.
macro_rules! options {
    ($name:ident, $tag:ident, $($fields:tt)*) => {
        sys::$name { type_: sys::$tag, structure_size: size_of::<sys::$name>(), $($fields)* ..Default::default() }
    };
}

/// Calls a function whose last parameter receives a handle.
macro_rules! create {
    ($session:expr, $function:ident($($argument:expr),*), $release:ident) => {{
        let mut handle = Handle(null_mut(), $session.api.$release);
        // SAFETY: the arguments are live handles of the kinds that the function takes, and options that
        // borrow what they point to.
        let status = unsafe { ($session.api.$function)($($argument,)* &mut handle.0) };
        $session.check(stringify!($function), status).map(|()| handle)?
    }};
}

struct Session<'a> {
    api: &'a Functions,
    allocator: sys::Allocator,
    request: &'a Request<'a>,
}

pub(super) fn compile(library: &Library, request: &Request<'_>) -> Result<Compiled> {
    // SAFETY: it takes nothing.
    let session = Session {
        api: &library.0,
        allocator: unsafe { (library.0.allocator_system)() },
        request,
    };
    let mut messages = Vec::new();
    let object = session.compile(&mut messages)?;
    Ok(Compiled { object, messages })
}

/// The name of the file that the library knows by `path`.
fn own_name(path: &str) -> Option<&str> {
    path.split_once(FOLDER)?.1.strip_prefix('/')
}

/// Gives the importer a header, or leaves `source` null if there is none at `path`.
unsafe extern "C" fn provide(session: *const c_void, path: View<'_>, source: *mut Raw) -> Status {
    // SAFETY: `import` passes its session, which outlives the call that calls back.
    let (session, path) = (unsafe { &*session.cast::<Session<'_>>() }, path.text());
    let text = own_name(&path).and_then(|name| session.request.files.get(name));
    // SAFETY: the importer passes a place for a handle, and takes over the reference.
    unsafe {
        source.write(null_mut());
        text.map_or(null_mut(), |text| {
            (session.api.source_create)(&source_options(&path, text), session.allocator, source)
        })
    }
}

fn source_options<'a>(path: &'a str, text: &'a str) -> sys::SourceOptions<'a> {
    options!(
        SourceOptions,
        STRUCTURE_TYPE_SOURCE_OPTIONS,
        format: sys::SOURCE_FORMAT_UNKNOWN,
        identifier: path.into(),
        contents: sys::Span { data: Borrowed::all(text.as_bytes()), data_length: text.len() },
        storage: sys::SOURCE_STORAGE_COPY,
    )
}

fn profile_options(target: &str) -> sys::ProfileOptions<'_> {
    let state = |feature| match target
        .split(':')
        .find_map(|part| part.strip_prefix(feature))
    {
        Some("+") => sys::AMDGPU_TARGET_FEATURE_ON,
        Some(_) => sys::AMDGPU_TARGET_FEATURE_OFF,
        None => sys::AMDGPU_TARGET_FEATURE_ANY,
    };
    let identity = sys::Identity {
        target: target.split(':').next().unwrap_or(target).into(),
        amdhsa_features: sys::Features {
            sramecc: state("sramecc"),
            xnack: state("xnack"),
        },
    };
    options!(ProfileOptions, STRUCTURE_TYPE_AMDGPU_PROFILE_OPTIONS, identifier: target.into(), identity,)
}

impl Session<'_> {
    /// `None` if the source has errors, or no kernel to build.
    fn compile(&self, messages: &mut Vec<Message>) -> Result<Option<Vec<u8>>> {
        let Self {
            allocator, request, ..
        } = *self;
        let environment = create!(
            self,
            target_environment_create_amdgpu(allocator),
            target_environment_release
        );
        let targets = options!(ContextTargetOptions, STRUCTURE_TYPE_CONTEXT_TARGET_OPTIONS, target_environment: environment.0,);
        let options = sys::ContextOptions {
            type_: sys::STRUCTURE_TYPE_CONTEXT_OPTIONS,
            structure_size: size_of::<sys::ContextOptions>(),
            next: Borrowed::one(&targets),
            source_retention: sys::SOURCE_RETENTION_METADATA_ONLY,
        };
        let context = create!(self, context_create(&options, allocator), context_release);
        let workspace = create!(
            self,
            workspace_create(null_mut(), allocator),
            workspace_release
        );
        let (module, result) = self.import(&context, &workspace)?;
        if !self.read(&result, messages)? || request.kernels.is_empty() {
            return Ok(None);
        }

        let options = profile_options(request.target);
        let profile = create!(
            self,
            target_profile_create_amdgpu(environment.0, &options, allocator),
            target_profile_release
        );
        let compiler = create!(
            self,
            compiler_create(context.0, null_mut(), allocator),
            compiler_release
        );
        let options = options!(
            PipelineOptions,
            STRUCTURE_TYPE_TARGET_PIPELINE_OPTIONS,
            kind: sys::TARGET_PIPELINE_KIND_PREPARED_LOW,
            control_flow_lowering: sys::TARGET_CONTROL_FLOW_LOWERING_CFG,
            source_to_low_max_errors: MAX_ERRORS,
        );
        let mut passes = Handle(null_mut(), self.api.pass_program_release);
        let result = create!(
            self,
            pass_program_create_from_target_pipeline(context.0, &options, allocator, &mut passes.0),
            result_release
        );
        if !self.read(&result, messages)? {
            return Ok(None);
        }

        let bindings = request
            .configs
            .iter()
            .map(|&(key, value)| sys::ConfigBinding {
                key: key.into(),
                value: value.into(),
            });
        let (bindings, roots) = (
            Vec::from_iter(bindings),
            Vec::from_iter(request.kernels.iter().map(|kernel| kernel.1.into())),
        );
        let config = sys::ConfigOptions {
            bindings: Borrowed::all(&bindings),
            binding_count: bindings.len(),
            json_object: View::default(),
            flags: sys::CONFIG_POLICY_FLAG_REQUIRE_RESOLVED,
        };
        let emit = options!(
            EmitOptions,
            STRUCTURE_TYPE_EMIT_OPTIONS,
            artifact_format: "amdgpu-hsaco".into(),
            artifact_flags: sys::EMIT_ARTIFACT_FLAG_PRIMARY,
        );
        let options = options!(
            ArtifactOptions,
            STRUCTURE_TYPE_COMPILE_ARTIFACT_OPTIONS,
            roots: Borrowed::all(&roots),
            root_count: roots.len(),
            target_profile: profile.0,
            config: Borrowed::one(&config),
            emit_options: Borrowed::one(&emit),
        );
        let result = create!(
            self,
            compile_artifact(
                compiler.0,
                workspace.0,
                passes.0,
                module.0,
                &options,
                allocator
            ),
            result_release
        );
        self.read(&result, messages)?
            .then(|| self.executable(&result))
            .transpose()
    }

    /// The module, and the result that says whether there is one.
    fn import(&self, context: &Handle, workspace: &Handle) -> Result<(Handle, Handle)> {
        let Self {
            allocator, request, ..
        } = *self;
        let path = format!("{FOLDER}/{}", request.main);
        let options = source_options(&path, request.files[request.main]);
        let source = create!(self, source_create(&options, allocator), source_release);
        let defines = request.defines.iter().map(|&(name, value)| sys::Define {
            name: name.into(),
            value: value.into(),
        });
        let (defines, folder) = (Vec::from_iter(defines), FOLDER.into());
        let roots = Vec::from_iter(request.kernels.iter().map(|kernel| kernel.0.into()));
        let options = options!(
            ImportOptions,
            STRUCTURE_TYPE_CXX_IMPORT_OPTIONS,
            standard: request.standard.into(),
            triple: "x86_64-unknown-linux-gnu".into(),
            data_model: sys::CXX_DATA_MODEL_LP64,
            fp_model: if request.fast_math { sys::CXX_FP_MODEL_FAST } else { sys::CXX_FP_MODEL_PRECISE },
            source_provider: sys::Provider { fn_: Some(provide), user_data: (&raw const *self).cast() },
            include_paths: Borrowed::one(&folder),
            include_path_count: 1,
            defines: Borrowed::all(&defines),
            define_count: defines.len(),
            roots: Borrowed::all(&roots),
            root_count: roots.len(),
        );
        let mut module = Handle(null_mut(), self.api.module_release);
        let result = create!(
            self,
            module_import_cxx(
                context.0,
                workspace.0,
                source.0,
                &options,
                allocator,
                &mut module.0
            ),
            result_release
        );
        Ok((module, result))
    }

    fn check(&self, function: &str, status: Status) -> Result<()> {
        if status.is_null() {
            return Ok(());
        }
        let mut length = 0;
        // SAFETY: the status is ours to free. The first call only measures, and the second has room.
        let text = unsafe {
            (self.api.status_format)(status, 0, null_mut(), &mut length);
            let mut text = vec![0; length + 1];
            (self.api.status_format)(status, text.len(), text.as_mut_ptr(), &mut length);
            (self.api.status_free)(status);
            text
        };
        let text = String::from_utf8_lossy(&text);
        Err(Diagnostic::error(format!(
            "libloomc failed in loomc_{function}: {}",
            text.trim_end_matches('\0')
        )))
    }

    /// Adds the diagnostics of `result` to `messages`, and says whether it succeeded.
    fn read(&self, result: &Handle, messages: &mut Vec<Message>) -> Result<bool> {
        // SAFETY: the result is live, and owns all that its diagnostics point to, which is copied here.
        let succeeded = unsafe {
            let message = |severity, text: View<'_>, range: sys::Range| {
                let path = if range.source.is_null() {
                    String::new()
                } else {
                    (self.api.source_identifier)(range.source).text()
                };
                let (file, line) = (
                    own_name(&path).unwrap_or(&path).into(),
                    range.start_line as usize,
                );
                Message {
                    severity,
                    text: text.text(),
                    file,
                    line,
                    column: range.start_column as usize,
                }
            };
            let indices = 0..(self.api.result_diagnostic_count)(result.0);
            for diagnostic in
                indices.filter_map(|index| (self.api.result_diagnostic_at)(result.0, index))
            {
                let severity = match diagnostic.severity {
                    sys::DIAGNOSTIC_SEVERITY_NOTE => Severity::Note,
                    sys::DIAGNOSTIC_SEVERITY_WARNING => Severity::Warning,
                    _ => Severity::Error,
                };
                messages.push(message(severity, diagnostic.message, diagnostic.range));
                let related = diagnostic
                    .related_locations
                    .items(diagnostic.related_location_count);
                messages.extend(
                    related
                        .iter()
                        .map(|place| message(Severity::Note, place.label, place.range)),
                );
            }
            (self.api.result_succeeded)(result.0)
        };
        if !succeeded
            && !messages
                .iter()
                .any(|message| message.severity == Severity::Error)
        {
            return Err(Diagnostic::error(
                "libloomc failed without an error in the source",
            ));
        }
        Ok(succeeded)
    }

    fn executable(&self, result: &Handle) -> Result<Vec<u8>> {
        // SAFETY: the result is live and owns its artifacts. The copy is ours, and is freed once it is read.
        let object = unsafe {
            let indices = 0..(self.api.result_artifact_count)(result.0);
            let mut artifacts =
                indices.filter_map(|index| (self.api.result_artifact_at)(result.0, index));
            let mut copy = sys::Span::default();
            if let Some(artifact) =
                artifacts.find(|artifact| artifact.kind == sys::ARTIFACT_KIND_EXECUTABLE)
            {
                let status =
                    (self.api.byte_sequence_clone)(artifact.contents, self.allocator, &mut copy);
                self.check("byte_sequence_clone", status)?;
            }
            let object = copy.data.items(copy.data_length).to_vec();
            (self.api.allocator_free)(self.allocator, copy.data);
            object
        };
        if object.is_empty() {
            Err(Diagnostic::error(
                "libloomc succeeded, but made no code object",
            ))
        } else {
            Ok(object)
        }
    }
}
