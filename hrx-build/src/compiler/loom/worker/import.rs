//! Turns C++ into IR with the library's importer.

use std::ffi::c_void;
use std::ptr::{self, null_mut};

use super::library::Importer;
use super::protocol::Import;
use super::session::{
    FOLDER, Handle, Session, Stop, create, create_with_result, name_of, path_of, source_options,
};
use super::sys::{self, Borrowed, Raw, Status, View, options};

/// What the importer's callback needs.
struct Headers<'a> {
    api: &'a sys::Functions,
    allocator: sys::Allocator,
    files: &'a [(String, String)],
}

impl Headers<'_> {
    fn text(&self, name: &str) -> Option<&str> {
        let (_, text) = self.files.iter().rfind(|(own, _)| own == name)?;
        Some(text)
    }
}

/// Gives the importer a header, or leaves `source` null if there is none at `path`.
unsafe extern "C" fn provide(headers: *const c_void, path: View<'_>, source: *mut Raw) -> Status {
    // SAFETY: `to_bytecode` passes its `Headers`, which outlive the call that calls back.
    let headers = unsafe { &*headers.cast::<Headers<'_>>() };
    // SAFETY: the importer passes a place for a handle.
    unsafe { source.write(null_mut()) };
    let path = path.text();
    let Some(text) = name_of(&path).and_then(|name| headers.text(name)) else {
        return null_mut();
    };
    let options = source_options(&path, text, sys::SOURCE_FORMAT_UNKNOWN);
    // SAFETY: the options borrow what they point to. The importer takes over the reference.
    unsafe { (headers.api.source_create)(&options, headers.allocator, source) }
}

/// The imported module, as a source for the linker.
pub(super) fn to_bytecode(
    session: &mut Session<'_>,
    importer: &Importer,
    settings: &Import,
    files: &[(String, String)],
) -> Result<Handle, Stop> {
    let allocator = session.allocator;
    let headers = Headers {
        api: session.api,
        allocator,
        files,
    };
    let text = headers.text(&settings.main).unwrap_or_default();
    let source = session.source(&settings.main, text, sys::SOURCE_FORMAT_UNKNOWN)?;

    let defines = settings.defines.iter().map(|(name, value)| sys::Define {
        name: name.into(),
        value: value.into(),
    });
    let defines: Vec<_> = defines.collect();
    let folder = FOLDER.into();
    let roots: Vec<View<'_>> = settings.functions.iter().map(View::from).collect();
    // The two layouts differ only in fields that stay empty.
    macro_rules! import_options {
        ($layout:ident) => {
            options!(
                $layout,
                STRUCTURE_TYPE_CXX_IMPORT_OPTIONS {
                    standard: (&settings.standard).into(),
                    triple: "x86_64-unknown-linux-gnu".into(),
                    data_model: sys::CXX_DATA_MODEL_LP64,
                    fp_model: if settings.fast_math {
                        sys::CXX_FP_MODEL_FAST
                    } else {
                        sys::CXX_FP_MODEL_PRECISE
                    },
                    source_provider: sys::Provider {
                        fn_: Some(provide),
                        user_data: ptr::from_ref(&headers).cast(),
                    },
                    include_paths: Borrowed::one(&folder),
                    include_path_count: 1,
                    defines: Borrowed::all(&defines),
                    define_count: defines.len(),
                    roots: Borrowed::all(&roots),
                    root_count: roots.len(),
                }
            )
        };
    }
    let plain = import_options!(ImportOptions);
    let with_undefines = import_options!(ImportOptionsWithUndefines);
    let options: *const c_void = if importer.has_undefines {
        ptr::from_ref(&with_undefines).cast()
    } else {
        ptr::from_ref(&plain).cast()
    };

    let functions = &importer.functions;
    let context = session.context.raw;
    let workspace = session.workspace.raw;
    let module = create_with_result!(
        session,
        functions.module_import_cxx(context, workspace, source.raw, options, allocator),
        session.api.module_release
    );
    let path = path_of(&settings.main);
    let options = options!(
        SerializeOptions,
        STRUCTURE_TYPE_MODULE_SERIALIZE_OPTIONS {
            format: sys::SOURCE_FORMAT_BYTECODE,
            identifier: (&path).into(),
        }
    );
    Ok(create!(
        session.api,
        functions.module_serialize_to_source(module.raw, &options, allocator),
        session.api.source_release
    ))
}
