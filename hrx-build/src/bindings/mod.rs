//! Writes the Rust for a block of kernels: their `types`, an argument struct for each `kernel`, a `family`
//! where one kernel was built several times, and the `image` that holds the code and each `contract`.

mod contract;
mod docs;
mod family;
mod image;
pub(crate) mod json;
mod kernel;
mod types;

use std::collections::{BTreeMap, HashSet};

use self::types::Types;
use crate::interface::Kernel;
use crate::interface::names::upper_camel;
use crate::object::placement::Placed;
use crate::pipeline::output::Output;
use crate::request::Request;
use crate::request::options::Options;
use crate::source::Problem;
use crate::toolchain::Bundle;

/// Names come from C++, and a program need not use every kernel.
pub(crate) const ALLOW: &str = "#[allow(dead_code, deprecated, nonstandard_style, clippy::all, clippy::pedantic, rustdoc::all)]";

/// Puts a static in an ELF section. Other hosts limit section names, and have no tool that looks there.
pub(crate) fn section(name: &str) -> String {
    format!(
        "#[cfg_attr(any(target_os = \"linux\", target_os = \"freebsd\"), unsafe(link_section = {name:?}))]"
    )
}

/// One variant of a block.
pub(crate) struct Image<'a> {
    /// Empty if the block has no variants.
    pub(crate) variant: &'a str,
    pub(crate) kernels: &'a [Kernel],
    /// Empty if nothing was compiled.
    pub(crate) objects: Vec<Object<'a>>,
}

/// An image's code for one target.
pub(crate) struct Object<'a> {
    pub(crate) target: String,
    pub(crate) code: &'a [u8],
    /// For each of the image's kernels.
    pub(crate) placed: &'a [Placed],
}

/// One kernel of one image.
struct Binding<'a> {
    kernel: &'a Kernel,
    /// The kernel's name, then the variant's.
    name: String,
    /// The struct's name.
    rust_name: String,
    /// Each target, and how the kernel came out for it.
    builds: Vec<(&'a str, &'a Placed)>,
    /// The Rust type of each parameter, or of its elements. `None` where it could not be read.
    types: Vec<Option<String>>,
}

/// What all of a block's items are written with.
struct Style<'a> {
    hrx: &'a str,
    visibility: &'a str,
    /// The user's doc comments and attributes.
    attributes: &'a str,
    trusted: bool,
}

pub(crate) fn write(
    images: &[Image<'_>],
    request: &Request,
    options: &Options,
    compiler: Option<&Bundle>,
    output: &mut Output,
) -> Vec<Problem> {
    let item = request.item.as_ref();
    let (visibility, attributes) =
        item.map_or(("pub", ""), |item| (&item.visibility, &item.attributes));
    let style = Style {
        hrx: &request.hrx,
        visibility,
        attributes,
        trusted: options.trusted,
    };
    let mut types = Types::new(
        style.hrx,
        &options.binds,
        images.iter().flat_map(|image| image.kernels),
    );
    let (mut problems, mut taken) = (Vec::new(), HashSet::new());
    let mut families = BTreeMap::<&str, Vec<Binding<'_>>>::new();

    for (index, image) in images.iter().enumerate() {
        let bindings = Vec::from_iter(
            (0..image.kernels.len()).map(|position| bind(image, position, &mut types)),
        );
        let compiler = compiler.filter(|_| !image.objects.is_empty());
        let code = compiler
            .map(|compiler| image::write(index, image, &bindings, compiler, &style, output));
        for binding in bindings {
            let Binding {
                kernel, rust_name, ..
            } = &binding;
            if types.defines(rust_name) || !taken.insert(rust_name.clone()) {
                let message = format!(
                    "this kernel's struct would be a second `{rust_name}`; rename one of the two"
                );
                problems.push(kernel.at.problem(message));
                continue;
            }
            kernel::write(&binding, code.as_deref(), &style, output);
            output.kernels.push(kernel.name.clone());
            // Each `#[hrx::kernel]` sees one instance of a template, so none of them can write its family.
            let template = kernel.template.as_deref().filter(|_| item.is_none());
            if let Some(family) = template.or((!image.variant.is_empty()).then_some(&kernel.name)) {
                families.entry(family).or_default().push(binding);
            }
        }
    }
    for (name, members) in &families {
        let rust_name = upper_camel(name);
        if !taken.contains(&rust_name) && !types.defines(&rust_name) {
            family::write(&rust_name, members, &style, output);
        }
    }
    problems.extend(types.finish(output));
    problems
}

fn bind<'a>(image: &'a Image<'a>, position: usize, types: &mut Types<'_>) -> Binding<'a> {
    let kernel = &image.kernels[position];
    let name = if image.variant.is_empty() {
        kernel.name.clone()
    } else {
        format!("{}_{}", kernel.name, image.variant)
    };
    Binding {
        kernel,
        rust_name: upper_camel(&name),
        name,
        builds: image
            .objects
            .iter()
            .map(|object| (object.target.as_str(), &object.placed[position]))
            .collect(),
        types: kernel
            .parameters
            .iter()
            .map(|parameter| types.rust(&parameter.ty))
            .collect(),
    }
}
