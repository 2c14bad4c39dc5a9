//! The statics around one offload bundle: HIP's wrapper, the runtime's index, and the manifest for tools.

use std::fmt::Write;

use super::{Binding, Image, Style, contract, json, section};
use crate::pipeline::output::Output;
use crate::source::INLINE_NAME;
use crate::storage::digest::sha256;
use crate::toolchain::Bundle;

/// Returns the name of the runtime's `Image`.
pub(super) fn write(
    index: usize,
    image: &Image<'_>,
    bindings: &[Binding<'_>],
    compiler: &Bundle,
    style: &Style<'_>,
    output: &mut Output,
) -> String {
    let private = format!("{}::__private", style.hrx);
    let objects = Vec::from_iter(
        image
            .objects
            .iter()
            .map(|object| (&object.target, sha256(object.code))),
    );
    let kernels = json::list(
        bindings
            .iter()
            .map(|binding| contract::json(binding, style)),
    );
    let described = objects.iter().map(|(target, hash)| {
        format!(r#"{{"target":"{target}","sha256":"{hash}","kernels":{kernels}}}"#)
    });
    let manifest = format!(
        "{{\"version\":1,\"compiler\":{{\"name\":{},\"sha256\":\"{}\"}},\"zstd\":{},\"objects\":{}}}\0",
        json::string(&compiler.name),
        compiler.sha256,
        cfg!(feature = "zstd"),
        json::list(described)
    );
    let listed = String::from_iter(
        objects
            .iter()
            .map(|(target, hash)| format!("{private}::Object::new({target:?}, {hash:?}),")),
    );
    let (bundle, count, size) = (
        format!("__HRX_BUNDLE_{index}"),
        objects.len(),
        manifest.len(),
    );
    let (wrappers, manifests) = (section(".hipFatBinSegment"), section(".hrxinfo"));
    _ = writeln!(
        output.internals,
        "#[used] {wrappers} static __HRX_WRAPPER_{index}: {private}::Wrapper = {private}::Wrapper::new(&{bundle});
        #[used] {manifests} static __HRX_MANIFEST_{index}: [u8; {size}] = *{private}::bytes({manifest:?});
        static __HRX_OBJECTS_{index}: [{private}::Object; {count}] = [{listed}];
        static __HRX_IMAGE_{index}: {private}::Image = unsafe {{
            {private}::Image::new(&__HRX_WRAPPER_{index}, {bundle}.0.len(), &__HRX_OBJECTS_{index},
                {private}::Origin {{ staged: {INLINE_NAME:?}, file: __HRX_FILE, line: __HRX_LINE }})
        }};"
    );
    format!("__HRX_IMAGE_{index}")
}
