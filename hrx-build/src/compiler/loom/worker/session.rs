//! One compilation: the calls to libloomc in their order, with every handle released.

use std::ptr::null_mut;

use super::protocol::{Message, Request};
use super::sys::{self, Borrowed, Functions, Raw, Release, Status, View, options};

/// The folder that the files seem to be in. The library reads nothing from disk.
pub(super) const FOLDER: &str = "hrx-sources";
const MAX_ERRORS: u32 = 100;

/// Why a compilation ended with no object.
pub(super) enum Stop {
    /// The source has errors, which are among the messages, or it has no kernel.
    NoObject,
    /// The library is unfit, or failed.
    Refused(String),
    /// It cannot build for the target.
    UnknownTarget(String),
}

/// One reference to an object of the library's.
pub(super) struct Handle {
    pub(super) raw: Raw,
    pub(super) release: Release,
}

impl Drop for Handle {
    fn drop(&mut self) {
        if !self.raw.is_null() {
            // SAFETY: the handle is made with its own release function, and owns one reference.
            unsafe { (self.release)(self.raw) }
        }
    }
}

/// Calls a function whose last parameter receives a handle.
macro_rules! create {
    ($api:expr, $table:ident.$function:ident($($argument:expr),*), $release:expr) => {{
        let mut handle = $crate::session::Handle { raw: std::ptr::null_mut(), release: $release };
        // SAFETY: the arguments are live handles of the kinds that the function takes, and options that
        // borrow what they point to.
        let status = unsafe { ($table.$function)($($argument,)* &mut handle.raw) };
        $crate::session::check($api, stringify!($function), status)?;
        handle
    }};
}

/// Calls a function whose last two parameters receive a handle and a result, and reads the result.
macro_rules! create_with_result {
    ($session:expr, $table:ident.$function:ident($($argument:expr),*), $release:expr) => {{
        let mut handle = $crate::session::Handle { raw: std::ptr::null_mut(), release: $release };
        let api = $session.api;
        let result = create!(api, $table.$function($($argument,)* &mut handle.raw), api.result_release);
        $session.read(&result)?;
        handle
    }};
}

pub(super) use {create, create_with_result};

/// Turns a failed status into an error, and frees it.
pub(super) fn check(api: &Functions, function: &str, status: Status) -> Result<(), Stop> {
    if status.is_null() {
        return Ok(());
    }
    let mut length = 0;
    // SAFETY: the status is ours to free. The first call only measures, and the second has room.
    let text = unsafe {
        (api.status_format)(status, 0, null_mut(), &mut length);
        let mut text = vec![0; length + 1];
        (api.status_format)(status, text.len(), text.as_mut_ptr(), &mut length);
        (api.status_free)(status);
        text
    };
    Err(Stop::Refused(format!(
        "libloomc failed in loomc_{function}: {}",
        String::from_utf8_lossy(&text).trim_end_matches('\0')
    )))
}

/// The path by which the library knows the file `name`.
pub(super) fn path_of(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

/// The reverse of [`path_of`].
pub(super) fn name_of(path: &str) -> Option<&str> {
    path.split_once(FOLDER)?.1.strip_prefix('/')
}

pub(super) fn source_options<'a>(
    path: &'a str,
    text: &'a str,
    format: u32,
) -> sys::SourceOptions<'a> {
    options!(
        SourceOptions,
        STRUCTURE_TYPE_SOURCE_OPTIONS {
            format: format,
            identifier: path.into(),
            contents: sys::Span {
                data: Borrowed::all(text.as_bytes()),
                data_length: text.len()
            },
            storage: sys::SOURCE_STORAGE_COPY,
        }
    )
}

fn profile_options(target: &str) -> sys::ProfileOptions<'_> {
    let state = |feature| {
        let mut parts = target.split(':');
        match parts.find_map(|part| part.strip_prefix(feature)) {
            Some("+") => sys::AMDGPU_TARGET_FEATURE_ON,
            Some(_) => sys::AMDGPU_TARGET_FEATURE_OFF,
            None => sys::AMDGPU_TARGET_FEATURE_ANY,
        }
    };
    let identity = sys::Identity {
        target: target.split(':').next().unwrap_or(target).into(),
        amdhsa_features: sys::Features {
            sramecc: state("sramecc"),
            xnack: state("xnack"),
        },
    };
    options!(
        ProfileOptions,
        STRUCTURE_TYPE_AMDGPU_PROFILE_OPTIONS {
            identifier: target.into(),
            identity: identity,
        }
    )
}

/// What every step of a compilation uses.
pub(super) struct Session<'a> {
    pub(super) api: &'a Functions,
    pub(super) allocator: sys::Allocator,
    pub(super) workspace: Handle,
    pub(super) context: Handle,
    environment: Handle,
    messages: &'a mut Vec<Message>,
}

impl<'a> Session<'a> {
    /// The library's diagnostics go to `messages`.
    pub(super) fn new(api: &'a Functions, messages: &'a mut Vec<Message>) -> Result<Self, Stop> {
        // SAFETY: it takes nothing.
        let allocator = unsafe { (api.allocator_system)() };
        let environment = create!(
            api,
            api.target_environment_create_amdgpu(allocator),
            api.target_environment_release
        );
        let targets = options!(
            ContextTargetOptions,
            STRUCTURE_TYPE_CONTEXT_TARGET_OPTIONS {
                target_environment: environment.raw,
            }
        );
        let options = options!(
            ContextOptions,
            STRUCTURE_TYPE_CONTEXT_OPTIONS {
                next: Borrowed::one(&targets),
                source_retention: sys::SOURCE_RETENTION_METADATA_ONLY,
            }
        );
        let context = create!(
            api,
            api.context_create(&options, allocator),
            api.context_release
        );
        let workspace = create!(
            api,
            api.workspace_create(null_mut(), allocator),
            api.workspace_release
        );
        Ok(Self {
            api,
            allocator,
            workspace,
            context,
            environment,
            messages,
        })
    }

    pub(super) fn source(&self, name: &str, text: &str, format: u32) -> Result<Handle, Stop> {
        let api = self.api;
        let path = path_of(name);
        let options = source_options(&path, text, format);
        Ok(create!(
            api,
            api.source_create(&options, self.allocator),
            api.source_release
        ))
    }

    /// Links `sources`, and makes a code object with the request's kernels.
    pub(super) fn compile(
        &mut self,
        sources: &[Handle],
        request: &Request,
    ) -> Result<Vec<u8>, Stop> {
        let index = self.index(sources)?;
        if request.kernels.is_empty() {
            return Err(Stop::NoObject);
        }
        let profile = self.profile(&request.target).map_err(|stop| match stop {
            Stop::Refused(cause) => Stop::UnknownTarget(cause),
            other => other,
        })?;
        let kernels = request.kernels.iter().map(|symbol| sys::Specialization {
            function_symbol: symbol.into(),
            target_profile: profile.raw,
        });
        let kernels: Vec<_> = kernels.collect();
        let target = options!(
            SpecializationOptions,
            STRUCTURE_TYPE_TARGET_SPECIALIZATION_OPTIONS {
                specializations: Borrowed::all(&kernels),
                specialization_count: kernels.len(),
            }
        );
        let module = self.link(&index, request, &target)?;
        self.lower(&module, &target)?;
        self.emit(&module)
    }

    fn profile(&self, target: &str) -> Result<Handle, Stop> {
        let api = self.api;
        let options = profile_options(target);
        Ok(create!(
            api,
            api.target_profile_create_amdgpu(self.environment.raw, &options, self.allocator),
            api.target_profile_release
        ))
    }

    /// Parses the sources, and lists their symbols.
    fn index(&mut self, sources: &[Handle]) -> Result<Handle, Stop> {
        let api = self.api;
        let builder = create!(
            api,
            api.link_index_builder_allocate(self.context.raw, null_mut(), self.allocator),
            api.link_index_builder_free
        );
        for source in sources {
            // SAFETY: both handles are live. The options and the slot may be null.
            let status = unsafe {
                (api.link_index_builder_add_source)(builder.raw, source.raw, null_mut(), null_mut())
            };
            check(api, "link_index_builder_add_source", status)?;
        }
        Ok(create_with_result!(
            self,
            api.link_index_builder_finish(builder.raw),
            api.link_index_release
        ))
    }

    /// The kernels with all that they use, their configs bound and their templates chosen.
    fn link(
        &mut self,
        index: &Handle,
        request: &Request,
        target: &sys::SpecializationOptions<'_>,
    ) -> Result<Handle, Stop> {
        let api = self.api;
        let linker = create!(
            api,
            api.linker_create(self.context.raw, null_mut(), self.allocator),
            api.linker_release
        );
        let roots: Vec<View<'_>> = request.kernels.iter().map(View::from).collect();
        let bindings = request
            .configs
            .iter()
            .map(|(key, value)| sys::ConfigBinding {
                key: key.into(),
                value: value.into(),
            });
        let bindings: Vec<_> = bindings.collect();
        let options = options!(
            LinkOptions,
            STRUCTURE_TYPE_LINK_OPTIONS {
                next: Borrowed::one(target),
                link_index: index.raw,
                mode: sys::LINK_MODE_LINK,
                root_symbols: Borrowed::all(&roots),
                root_symbol_count: roots.len(),
                config: sys::ConfigOptions {
                    bindings: Borrowed::all(&bindings),
                    binding_count: bindings.len(),
                    json_object: View::default(),
                    flags: sys::CONFIG_POLICY_FLAG_REQUIRE_RESOLVED,
                },
            }
        );
        Ok(create_with_result!(
            self,
            api.link_module(linker.raw, self.workspace.raw, &options),
            api.module_release
        ))
    }

    /// Runs the target's passes on `module`, in place.
    fn lower(
        &mut self,
        module: &Handle,
        target: &sys::SpecializationOptions<'_>,
    ) -> Result<(), Stop> {
        let api = self.api;
        let allocator = self.allocator;
        let context = self.context.raw;
        let workspace = self.workspace.raw;
        let compiler = create!(
            api,
            api.compiler_create(context, null_mut(), allocator),
            api.compiler_release
        );
        let options = options!(
            PipelineOptions,
            STRUCTURE_TYPE_TARGET_PIPELINE_OPTIONS {
                kind: sys::TARGET_PIPELINE_KIND_PREPARED_LOW,
                control_flow_lowering: sys::TARGET_CONTROL_FLOW_LOWERING_CFG,
                source_to_low_max_errors: MAX_ERRORS,
            }
        );
        let passes = create_with_result!(
            self,
            api.pass_program_create_from_target_pipeline(context, &options, allocator),
            api.pass_program_release
        );
        let options = options!(
            CompileOptions,
            STRUCTURE_TYPE_COMPILE_OPTIONS {
                next: Borrowed::one(target),
            }
        );
        let result = create!(
            api,
            api.compile_module(
                compiler.raw,
                workspace,
                passes.raw,
                module.raw,
                &options,
                allocator
            ),
            api.result_release
        );
        self.read(&result)
    }

    fn emit(&mut self, module: &Handle) -> Result<Vec<u8>, Stop> {
        let api = self.api;
        let allocator = self.allocator;
        let options = options!(
            EmitOptions,
            STRUCTURE_TYPE_EMIT_OPTIONS {
                artifact_format: "amdgpu-hsaco".into(),
                artifact_flags: sys::EMIT_ARTIFACT_FLAG_PRIMARY,
            }
        );
        let result = create!(
            api,
            api.emit_module(
                self.environment.raw,
                self.workspace.raw,
                module.raw,
                &options,
                allocator
            ),
            api.result_release
        );
        self.read(&result)?;

        let mut copy = sys::Span::default();
        // SAFETY: the result is live and owns its artifacts. The copy is ours, and is freed once it is read.
        let object = unsafe {
            let executable = (0..(api.result_artifact_count)(result.raw))
                .filter_map(|index| (api.result_artifact_at)(result.raw, index))
                .find(|artifact| artifact.kind == sys::ARTIFACT_KIND_EXECUTABLE);
            if let Some(artifact) = executable {
                let status = (api.byte_sequence_clone)(artifact.contents, allocator, &mut copy);
                check(api, "byte_sequence_clone", status)?;
            }
            let object = copy.data.items(copy.data_length).to_vec();
            (api.allocator_free)(allocator, copy.data);
            object
        };
        if object.is_empty() {
            return Err(Stop::Refused(
                "libloomc succeeded, but made no code object".into(),
            ));
        }
        Ok(object)
    }

    /// Keeps the diagnostics of `result`, and stops if it failed.
    pub(super) fn read(&mut self, result: &Handle) -> Result<(), Stop> {
        let api = self.api;
        // SAFETY: the result is live, and owns all that its diagnostics point to.
        let succeeded = unsafe {
            let count = (api.result_diagnostic_count)(result.raw);
            for diagnostic in
                (0..count).filter_map(|index| (api.result_diagnostic_at)(result.raw, index))
            {
                self.keep(
                    diagnostic.severity,
                    diagnostic.code,
                    diagnostic.message,
                    diagnostic.range,
                );
                for related in diagnostic
                    .related_locations
                    .items(diagnostic.related_location_count)
                {
                    self.keep(
                        sys::DIAGNOSTIC_SEVERITY_NOTE,
                        View::default(),
                        related.label,
                        related.range,
                    );
                }
            }
            (api.result_succeeded)(result.raw)
        };
        let is_error =
            |message: &Message| message.severity > sys::DIAGNOSTIC_SEVERITY_WARNING as usize;
        if succeeded {
            Ok(())
        } else if self.messages.iter().any(is_error) {
            Err(Stop::NoObject)
        } else {
            Err(Stop::Refused(
                "libloomc failed without an error in the source".into(),
            ))
        }
    }

    /// # Safety
    /// The range's source is live, or null.
    unsafe fn keep(&mut self, severity: u32, code: View<'_>, text: View<'_>, range: sys::Range) {
        let mut path = String::new();
        if !range.source.is_null() {
            // SAFETY: the caller's promise.
            path = unsafe { (self.api.source_identifier)(range.source) }.text();
        }
        self.messages.push(Message {
            severity: severity as usize,
            code: code.text(),
            text: text.text(),
            file: name_of(&path).unwrap_or(&path).to_owned(),
            line: range.start_line as usize,
            column: range.start_column as usize,
        });
    }
}
