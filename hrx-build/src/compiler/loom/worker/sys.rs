//! The part of libloomc's C interface that hrx uses, as of revision `61c152ac4b` of ROCm/hrx-system.
//!
//! Later revisions append fields to some structs, and read them only if `structure_size` covers them. The
//! one struct that they changed otherwise is here twice.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::{mem, ptr, slice};

use super::loader::SharedLibrary;

/// Any of the library's handles.
pub(super) type Raw = *mut c_void;
/// Null for success. Any other must be freed.
pub(super) type Status = *mut c_void;
pub(super) type Release = unsafe extern "C" fn(Raw);
pub(super) type Provide = unsafe extern "C" fn(*const c_void, View<'_>, *mut Raw) -> Status;

macro_rules! constants {
    ($($name:ident = $value:literal,)*) => {
        $(pub(super) const $name: u32 = $value;)*
        #[cfg(test)]
        const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

constants! {
    STRUCTURE_TYPE_SOURCE_OPTIONS = 1,
    STRUCTURE_TYPE_CONTEXT_OPTIONS = 3,
    STRUCTURE_TYPE_LINK_OPTIONS = 6,
    STRUCTURE_TYPE_MODULE_SERIALIZE_OPTIONS = 7,
    STRUCTURE_TYPE_COMPILE_OPTIONS = 10,
    STRUCTURE_TYPE_CONTEXT_TARGET_OPTIONS = 12,
    STRUCTURE_TYPE_TARGET_PIPELINE_OPTIONS = 13,
    STRUCTURE_TYPE_TARGET_SPECIALIZATION_OPTIONS = 16,
    STRUCTURE_TYPE_EMIT_OPTIONS = 18,
    STRUCTURE_TYPE_AMDGPU_PROFILE_OPTIONS = 28,
    STRUCTURE_TYPE_CXX_IMPORT_OPTIONS = 41,
    SOURCE_FORMAT_UNKNOWN = 0,
    SOURCE_FORMAT_TEXT = 1,
    SOURCE_FORMAT_BYTECODE = 2,
    SOURCE_STORAGE_COPY = 1,
    SOURCE_RETENTION_METADATA_ONLY = 1,
    AMDGPU_TARGET_FEATURE_ANY = 0,
    AMDGPU_TARGET_FEATURE_OFF = 2,
    AMDGPU_TARGET_FEATURE_ON = 3,
    TARGET_PIPELINE_KIND_PREPARED_LOW = 0,
    TARGET_CONTROL_FLOW_LOWERING_CFG = 0,
    CXX_DATA_MODEL_LP64 = 0,
    CXX_FP_MODEL_PRECISE = 0,
    CXX_FP_MODEL_FAST = 1,
    LINK_MODE_LINK = 1,
    CONFIG_POLICY_FLAG_REQUIRE_RESOLVED = 1,
    EMIT_ARTIFACT_FLAG_PRIMARY = 1,
    ARTIFACT_KIND_EXECUTABLE = 0,
    DIAGNOSTIC_SEVERITY_NOTE = 0,
    DIAGNOSTIC_SEVERITY_WARNING = 1,
}

/// Each struct names its C type. Its fields have C's names.
macro_rules! structs {
    ($(struct $name:ident$(<$life:lifetime>)? = $c:literal { $($field:ident: $ty:ty,)* })*) => {
        $(#[repr(C)]
        #[derive(Clone, Copy, Default)]
        pub(super) struct $name$(<$life>)? { $(pub(super) $field: $ty,)* })*

        #[cfg(test)]
        fn layouts() -> Vec<tests::Layout> {
            vec![$(tests::Layout {
                rust: stringify!($name),
                name: $c,
                size: size_of::<$name>(),
                fields: vec![$((stringify!($field), mem::offset_of!($name, $field), size_of_val(&$name::default().$field))),*],
            }),*]
        }
    };
}

/// A struct of options, with its tag and size. The fields that are left out are zero.
macro_rules! options {
    ($name:ident, $tag:ident { $($field:ident: $value:expr,)* }) => {{
        let mut options = $crate::sys::$name::default();
        options.type_ = $crate::sys::$tag;
        options.structure_size = size_of::<$crate::sys::$name>();
        $(options.$field = $value;)*
        options
    }};
}

pub(super) use options;

/// A pointer that is valid for `'a`, or null.
#[repr(transparent)]
pub(super) struct Borrowed<'a, T>(*const T, PhantomData<&'a [T]>);

impl<T> Clone for Borrowed<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Borrowed<'_, T> {}

impl<T> Default for Borrowed<'_, T> {
    fn default() -> Self {
        Self(ptr::null(), PhantomData)
    }
}

impl<'a, T> Borrowed<'a, T> {
    pub(super) fn all(items: &'a [T]) -> Self {
        Self(
            if items.is_empty() {
                ptr::null()
            } else {
                items.as_ptr()
            },
            PhantomData,
        )
    }

    pub(super) fn one(item: &'a T) -> Self {
        Self::all(slice::from_ref(item))
    }

    /// # Safety
    /// It points to `count` items, or is null.
    pub(super) unsafe fn items(self, count: usize) -> &'a [T] {
        if self.0.is_null() {
            &[]
        } else {
            // SAFETY: the caller's promise.
            unsafe { slice::from_raw_parts(self.0, count) }
        }
    }
}

structs! {
    struct View<'a> = "string_view" { data: Borrowed<'a, u8>, size: usize, }
    struct Span<'a> = "byte_span" { data: Borrowed<'a, u8>, data_length: usize, }
    struct Allocator = "allocator" { self_: Raw, ctl: Raw, }
    struct SourceOptions<'a> = "source_options" {
        type_: u32, structure_size: usize, next: Raw,
        format: u32, identifier: View<'a>, contents: Span<'a>, storage: u32, release: Raw, release_user_data: Raw,
    }
    struct ContextTargetOptions = "context_target_options" {
        type_: u32, structure_size: usize, next: Raw, target_environment: Raw,
    }
    struct ContextOptions<'a> = "context_options" {
        type_: u32, structure_size: usize, next: Borrowed<'a, ContextTargetOptions>, source_retention: u32,
    }
    struct Features = "amdgpu_amdhsa_feature_states" { sramecc: u32, xnack: u32, }
    struct Identity<'a> = "amdgpu_target_identity" { target: View<'a>, amdhsa_features: Features, }
    struct ProfileOptions<'a> = "amdgpu_profile_options" {
        type_: u32, structure_size: usize, next: Raw, identifier: View<'a>, identity: Identity<'a>,
    }
    struct PipelineOptions<'a> = "target_pipeline_options" {
        type_: u32, structure_size: usize, next: Raw,
        identifier: View<'a>, kind: u32, control_flow_lowering: u32, source_to_low_max_errors: u32,
    }
    struct Provider = "cxx_source_provider" { fn_: Option<Provide>, user_data: *const c_void, }
    struct PathMapper = "cxx_source_path_mapper" { fn_: Raw, user_data: Raw, }
    struct Define<'a> = "cxx_define" { name: View<'a>, value: View<'a>, }
    struct ImportOptions<'a> = "cxx_import_options" {
        type_: u32, structure_size: usize, next: Raw,
        standard: View<'a>, triple: View<'a>, data_model: u32, fp_model: u32, flags: u32,
        source_provider: Provider, source_path_mapper: PathMapper,
        include_paths: Borrowed<'a, View<'a>>, include_path_count: usize,
        system_include_paths: Borrowed<'a, View<'a>>, system_include_path_count: usize,
        defines: Borrowed<'a, Define<'a>>, define_count: usize,
        roots: Borrowed<'a, View<'a>>, root_count: usize,
        preamble: Raw,
    }
    struct ImportOptionsWithUndefines<'a> = "cxx_import_options" {
        type_: u32, structure_size: usize, next: Raw,
        standard: View<'a>, triple: View<'a>, data_model: u32, fp_model: u32, flags: u32,
        source_provider: Provider, source_path_mapper: PathMapper,
        include_paths: Borrowed<'a, View<'a>>, include_path_count: usize,
        system_include_paths: Borrowed<'a, View<'a>>, system_include_path_count: usize,
        defines: Borrowed<'a, Define<'a>>, define_count: usize,
        undefines: Borrowed<'a, View<'a>>, undefine_count: usize,
        roots: Borrowed<'a, View<'a>>, root_count: usize,
        preamble: Raw, module_name: View<'a>,
    }
    struct SerializeOptions<'a> = "module_serialize_options" {
        type_: u32, structure_size: usize, next: Raw, format: u32, identifier: View<'a>, text_presentation: u32,
    }
    struct ConfigBinding<'a> = "config_binding" { key: View<'a>, value: View<'a>, }
    struct ConfigOptions<'a> = "config_options" {
        bindings: Borrowed<'a, ConfigBinding<'a>>, binding_count: usize, json_object: View<'a>, flags: u32,
    }
    struct EmitOptions<'a> = "emit_options" {
        type_: u32, structure_size: usize, next: Raw,
        artifact_format: View<'a>, identifier: View<'a>, artifact_flags: u32,
    }
    struct Specialization<'a> = "target_specialization" { function_symbol: View<'a>, target_profile: Raw, }
    struct SpecializationOptions<'a> = "target_specialization_options" {
        type_: u32, structure_size: usize, next: Raw,
        specializations: Borrowed<'a, Specialization<'a>>, specialization_count: usize,
        target_bindings: Raw, target_binding_count: usize,
    }
    struct LinkOptions<'a> = "link_options" {
        type_: u32, structure_size: usize, next: Borrowed<'a, SpecializationOptions<'a>>,
        link_index: Raw, module_name: View<'a>, mode: u32,
        root_symbols: Borrowed<'a, View<'a>>, root_symbol_count: usize,
        flags: u32, config: ConfigOptions<'a>,
        root_provider_ordinals: Raw, root_provider_count: usize,
        module_providers: Raw, module_provider_count: usize,
    }
    struct CompileOptions<'a> = "compile_options" {
        type_: u32, structure_size: usize, next: Borrowed<'a, SpecializationOptions<'a>>,
        module_name: View<'a>, artifact_flags: u32, config_flags: u32, config_module: Raw,
    }
    struct Artifact<'a> = "artifact" { kind: u32, format: View<'a>, identifier: View<'a>, contents: Raw, }
    struct Range = "source_range" {
        source: Raw, start: usize, end: usize, start_line: u32, start_column: u32, end_line: u32, end_column: u32,
    }
    struct Related<'a> = "diagnostic_related_location" { label: View<'a>, range: Range, }
    struct Diagnostic<'a> = "diagnostic" {
        severity: u32, code: View<'a>, message: View<'a>, formatted_text: View<'a>, range: Range,
        related_locations: Borrowed<'a, Related<'a>>, related_location_count: usize,
        related_location_omitted_count: usize, parameters: Raw, parameter_count: usize,
    }
}

impl<'a> From<&'a str> for View<'a> {
    fn from(text: &'a str) -> Self {
        Self {
            data: Borrowed::all(text.as_bytes()),
            size: text.len(),
        }
    }
}

impl<'a> From<&'a String> for View<'a> {
    fn from(text: &'a String) -> Self {
        text.as_str().into()
    }
}

impl View<'_> {
    pub(super) fn text(self) -> String {
        // SAFETY: views come from `From`, or from the library, which pairs each pointer with its size.
        String::from_utf8_lossy(unsafe { self.data.items(self.size) }).into_owned()
    }
}

macro_rules! functions {
    ($table:ident: $($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        /// Each is named without its `loomc_`.
        pub(super) struct $table {
            $(pub(super) $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl $table {
            pub(super) const SYMBOLS: &[&str] = &[$(concat!("loomc_", stringify!($name))),*];

            /// `None` if the library lacks one.
            ///
            /// # Safety
            /// The functions are called only if the library has this interface.
            #[expect(clippy::missing_transmute_annotations, reason = "the field gives the type")]
            pub(super) unsafe fn load(library: &SharedLibrary) -> Option<Self> {
                // SAFETY: the caller's promise, and the library is never unloaded.
                Some(unsafe {
                    Self { $($name: mem::transmute(library.symbol(concat!("loomc_", stringify!($name)))?),)* }
                })
            }
        }
    };
}

functions! {
    Functions:
    allocator_system() -> Allocator;
    allocator_free(Allocator, Borrowed<'_, u8>);
    status_format(Status, usize, *mut u8, &mut usize) -> bool;
    status_free(Status);
    target_environment_create_amdgpu(Allocator, &mut Raw) -> Status;
    target_environment_release(Raw);
    context_create(&ContextOptions<'_>, Allocator, &mut Raw) -> Status;
    context_release(Raw);
    workspace_create(Raw, Allocator, &mut Raw) -> Status;
    workspace_release(Raw);
    source_create(&SourceOptions<'_>, Allocator, *mut Raw) -> Status;
    source_identifier(Raw) -> View<'static>;
    source_release(Raw);
    link_index_builder_allocate(Raw, Raw, Allocator, &mut Raw) -> Status;
    link_index_builder_add_source(Raw, Raw, Raw, Raw) -> Status;
    link_index_builder_finish(Raw, &mut Raw, &mut Raw) -> Status;
    link_index_builder_free(Raw);
    link_index_release(Raw);
    linker_create(Raw, Raw, Allocator, &mut Raw) -> Status;
    linker_release(Raw);
    link_module(Raw, Raw, &LinkOptions<'_>, &mut Raw, &mut Raw) -> Status;
    module_release(Raw);
    target_profile_create_amdgpu(Raw, &ProfileOptions<'_>, Allocator, &mut Raw) -> Status;
    target_profile_release(Raw);
    compiler_create(Raw, Raw, Allocator, &mut Raw) -> Status;
    compiler_release(Raw);
    pass_program_create_from_target_pipeline(Raw, &PipelineOptions<'_>, Allocator, &mut Raw, &mut Raw) -> Status;
    pass_program_release(Raw);
    compile_module(Raw, Raw, Raw, Raw, &CompileOptions<'_>, Allocator, &mut Raw) -> Status;
    emit_module(Raw, Raw, Raw, &EmitOptions<'_>, Allocator, &mut Raw) -> Status;
    result_succeeded(Raw) -> bool;
    result_diagnostic_count(Raw) -> usize;
    result_diagnostic_at(Raw, usize) -> Option<&'static Diagnostic<'static>>;
    result_artifact_count(Raw) -> usize;
    result_artifact_at(Raw, usize) -> Option<&'static Artifact<'static>>;
    result_release(Raw);
    byte_sequence_clone(Raw, Allocator, &mut Span<'_>) -> Status;
}

functions! {
    ImportFunctions:
    module_import_cxx(Raw, Raw, Raw, *const c_void, Allocator, &mut Raw, &mut Raw) -> Status;
    module_serialize_to_source(Raw, &SerializeOptions<'_>, Allocator, &mut Raw) -> Status;
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::process::Command;
    use std::{env, fs};

    use super::{Functions, ImportFunctions};

    pub(super) struct Layout {
        pub(super) rust: &'static str,
        pub(super) name: &'static str,
        pub(super) size: usize,
        /// Each with its offset and size.
        pub(super) fields: Vec<(&'static str, usize, usize)>,
    }

    /// Assertions in C++ of all that this file declares.
    fn assertions(has_undefines: bool) -> String {
        let mut text = String::from("#include \"layout.h\"\n");
        for (name, value) in super::CONSTANTS {
            text += &format!("CONSTANT(LOOMC_{name}, {value});\n");
        }
        let other = if has_undefines {
            "ImportOptions"
        } else {
            "ImportOptionsWithUndefines"
        };
        for layout in super::layouts().iter().filter(|it| it.rust != other) {
            let name = format!("loomc_{}_t", layout.name);
            text += &format!("SIZE({name}, {});\n", layout.size);
            for (field, offset, size) in &layout.fields {
                let field = field.trim_end_matches('_');
                text += &format!("FIELD({name}, {field}, {offset}, {size});\n");
            }
        }
        for symbol in [Functions::SYMBOLS, ImportFunctions::SYMBOLS].concat() {
            text += &format!("FUNCTION({symbol});\n");
        }
        text
    }

    fn check(has_undefines: bool, flags: &[&str]) {
        let Some(compiler) = hrx_test_support::tool("c++") else {
            return;
        };
        let folder = tempfile::tempdir().unwrap();
        let source = folder.path().join("layout.cpp");
        fs::write(&source, assertions(has_undefines)).unwrap();
        let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("../native/loomc");
        let mut command = Command::new(compiler);
        command.args(["-std=c++17", "-fsyntax-only", "-I"]).arg(own);
        hrx_test_support::run(command.args(flags).arg(source));
    }

    /// Against the headers in `HRX_LOOM_INCLUDE`, or else against the stand-in's.
    #[test]
    fn the_layouts_are_those_of_the_headers() {
        if let Ok(headers) = env::var("HRX_LOOM_INCLUDE") {
            let importer = fs::read_to_string(format!("{headers}/loomc/import/cxx.h")).unwrap();
            check(
                importer.contains("loomc_cxx_unit_parse"),
                &["-DREAL_HEADERS", "-I", &headers],
            );
        } else {
            check(false, &[]);
            check(true, &["-DWITH_MODULE_NAME", "-DWITH_UNDEFINES"]);
        }
    }
}
