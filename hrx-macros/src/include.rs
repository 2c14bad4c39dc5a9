//! `include_kernels!`. Lints pass over what a macro writes, as they would not over an `include!`.

use std::path::Path;
use std::{env, fs};

use hrx_build::__private::parse;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Result};

use crate::host::watch_file;
use crate::strings::Strings;
use crate::tokens::split;

pub(crate) fn expand(input: TokenStream) -> Result<TokenStream> {
    let [argument] = &split(input.clone(), false)[..] else {
        return Err(Error::new_spanned(input, "expected one string"));
    };
    let mut strings = Strings::default();
    let name = strings.require(argument)?.value;
    let out_dir = env::var_os("OUT_DIR").unwrap_or_default();
    let path = Path::new(&out_dir).join("hrx").join(format!("{name}.rs"));
    let Ok(code) = fs::read_to_string(&path) else {
        return Err(Error::new_spanned(
            argument,
            format!(
                "there are no kernels called {name:?}; call `hrx_build::Build::compile({name:?})` in build.rs"
            ),
        ));
    };
    let code = parse(&code);
    let watched_file = watch_file(&path);
    let watched_strings = strings.watched;
    Ok(quote!(#code #watched_file #watched_strings))
}
