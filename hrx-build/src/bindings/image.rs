//! The statics around one offload bundle: HIP's wrapper, the runtime's index, and the manifest for tools.

use hrx_contract::json;
use proc_macro2::Ident;
use quote::{format_ident, quote};

use super::model::{Binding, Code, Style};
use super::tokens::section;
use crate::object::Made;
use crate::source::INLINE_NAME;
use crate::storage::digest::sha256;
use crate::toolchain::Identity;

/// Returns the name of the runtime's `Image`.
pub(super) fn write(
    index: usize,
    image: &Made,
    bindings: &[Binding<'_>],
    compiler: &Identity,
    style: &Style,
    code: &mut Code,
) -> Ident {
    let targets: Vec<&str> = image
        .objects
        .iter()
        .map(|object| object.target.as_str())
        .collect();
    let hashes: Vec<String> = image
        .objects
        .iter()
        .map(|object| sha256(&object.code))
        .collect();
    let manifest = manifest(&targets, &hashes, bindings, compiler);
    let manifest_size = manifest.len();
    let count = targets.len();
    let with_variables = (!image.interface.variables.is_empty()).then(|| quote!(.with_variables()));

    let hrx = &style.hrx;
    let private = quote!(#hrx::__private);
    let [bundle, wrapper, manifest_name, objects, image] =
        ["BUNDLE", "WRAPPER", "MANIFEST", "OBJECTS", "IMAGE"]
            .map(|name| format_ident!("__HRX_{name}_{index}"));
    let wrapper_section = section(".hipFatBinSegment", ".hipFatB");
    let manifest_section = section(".hrxinfo", ".hrxinfo");
    code.internals.extend(quote! {
        #[used]
        #wrapper_section
        static #wrapper: #private::Wrapper = #private::Wrapper::new(&#bundle);
        #[used]
        #manifest_section
        static #manifest_name: [u8; #manifest_size] = *#private::bytes(#manifest);
        static #objects: [#private::Object; #count] = [#(#private::Object::new(#targets, #hashes)),*];
        static #image: #private::Image = unsafe {
            #private::Image::new(
                &#wrapper,
                #bundle.0.len(),
                &#objects,
                #private::Origin { staged: #INLINE_NAME, file: __HRX_FILE, line: __HRX_LINE },
            ) #with_variables
        };
    });
    image
}

/// A NUL ends it, since the linker joins those of all blocks.
fn manifest(
    targets: &[&str],
    hashes: &[String],
    bindings: &[Binding<'_>],
    compiler: &Identity,
) -> String {
    let kernels = json::array(
        bindings
            .iter()
            .map(|binding| json::contract(&binding.contract)),
    );
    let objects = targets.iter().zip(hashes).map(|(target, hash)| {
        json::object([
            ("target", json::string(target)),
            ("sha256", json::string(hash)),
            ("kernels", kernels.clone()),
        ])
    });
    let compiler = json::object([
        ("name", json::string(&compiler.name)),
        ("sha256", json::string(&compiler.sha256)),
    ]);
    let manifest = json::object([
        ("version", "1".into()),
        ("compiler", compiler),
        ("zstd", cfg!(feature = "zstd").to_string()),
        ("objects", json::array(objects)),
    ]);
    manifest + "\0"
}
