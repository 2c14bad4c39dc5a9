//! Tables of functions from a vendor's library.

use std::ffi::c_void;

/// A handle or an address. CUDA's 64-bit device addresses travel as pointers do on every 64-bit host.
pub(crate) type Pointer = *mut c_void;

/// A function of the driver, with the name to blame.
#[derive(Clone, Copy)]
pub(crate) struct Call<F> {
    pub(crate) name: &'static str,
    pub(crate) function: F,
}

/// Declares a struct of driver functions, and its loader. Each function has one name per vendor.
macro_rules! functions {
    ($table:ident { $($field:ident: [$($name:literal),+] ($($argument:ty),*) -> $result:ty;)* }) => {
        pub(crate) struct $table {
            $(pub(crate) $field: Call<unsafe extern "C" fn($($argument),*) -> $result>,)*
        }

        impl $table {
            /// For each function: its names, its argument types and its result type.
            #[allow(dead_code, reason = "only AMD's tables are checked against headers")]
            pub(crate) const SIGNATURES: &[$crate::driver::table::Row] =
                &[$((&[$($name),+], &[$(stringify!($argument)),*], stringify!($result)),)*];

            /// Resolves the names in `column`, or returns the one that is missing.
            ///
            /// # Safety
            /// `library` is that vendor's driver, and outlives the table.
            pub(crate) unsafe fn load(library: &libloading::Library, column: usize) -> Result<Self, &'static str> {
                Ok(Self {$($field: {
                    let name = [$($name),+][column];
                    // SAFETY: the signature is the vendor's, as the header check confirms for AMD's.
                    let function = unsafe {
                        std::mem::transmute::<Pointer, unsafe extern "C" fn($($argument),*) -> $result>(
                            $crate::driver::table::resolve(library, name)?,
                        )
                    };
                    Call { name, function }
                },)*})
            }
        }
    };
}
pub(crate) use functions;

#[inline(never)]
pub(crate) fn resolve(
    library: &libloading::Library,
    name: &'static str,
) -> Result<Pointer, &'static str> {
    // SAFETY: the symbol is only read as an address.
    let address = unsafe { library.get::<Pointer>(name) }.map(|symbol| *symbol);
    address
        .ok()
        .filter(|address| !address.is_null())
        .ok_or(name)
}

/// The text in a fixed-size C string.
pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

/// # Safety
/// `message` is null or a C string.
pub(crate) unsafe fn message(message: *const std::ffi::c_char) -> String {
    if message.is_null() {
        "unknown error".into()
    } else {
        // SAFETY: the caller's promise.
        text(unsafe { std::ffi::CStr::from_ptr(message) }.to_bytes())
    }
}

/// A function's names, argument types and result type, as Rust spells them.
pub(crate) type Row = (
    &'static [&'static str],
    &'static [&'static str],
    &'static str,
);
/// The same with one name.
type Signature = (&'static str, &'static [&'static str], &'static str);
/// What a driver assumes of its library: each function, and each constant as a C++ expression with its value.
pub(crate) type Declarations = (Vec<Signature>, Vec<(&'static str, usize)>);

/// The functions of `tables`, under their first names.
pub(crate) fn signatures(tables: &[&[Row]]) -> Vec<Signature> {
    let rows = tables.iter().copied().flatten();
    rows.map(|&(names, arguments, result)| (names[0], arguments, result))
        .collect()
}
