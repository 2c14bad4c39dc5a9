//! Writes the Rust for a block of kernels: their `types` with any `accessors`, their `constants` and
//! `variables`, an argument struct for each `kernel`, a `family` where one kernel was built several times, and the `image` that holds the code.
//! `assembly` joins those with the bundles.

mod accessors;
pub(crate) mod assembly;
mod constants;
mod contract;
mod docs;
mod family;
mod image;
mod kernel;
pub(crate) mod model;
pub(crate) mod tokens;
mod types;
mod variables;

use std::collections::{BTreeMap, HashSet};

use quote::quote;

use self::model::{Binding, Bindings, Code, Image, Part, Style};
use self::tokens::parse;
use self::types::Types;
use crate::interface;
use crate::interface::names::upper_camel;
use crate::object::placement::Placed;
use crate::request::Request;
use crate::request::options::Options;
use crate::source::Problem;
use crate::toolchain::Bundle;

/// All that the bindings of one block are made from.
pub(crate) struct Block<'a> {
    pub(crate) request: &'a Request,
    pub(crate) options: &'a Options,
    pub(crate) images: &'a [Image<'a>],
    pub(crate) compiler: Option<&'a Bundle>,
    pub(crate) failed: bool,
}

/// The bindings, and the problems that they have, at places in the first image's sources.
pub(crate) fn write(block: &Block<'_>) -> (Bindings, Vec<Problem>) {
    let style = style(block);
    let mut types = Types::new(&style.hrx, block.options, block.images);
    let mut code = Code::default();
    let mut problems = Vec::new();
    let mut kernels = Vec::new();
    let mut taken = HashSet::new();
    let mut families: BTreeMap<&str, Vec<Binding<'_>>> = BTreeMap::new();

    for (index, image) in block.images.iter().enumerate() {
        let positions = 0..image.interface.kernels.len();
        let bindings: Vec<_> = positions
            .map(|position| bind(image, position, &style, &mut types))
            .collect();
        let compiler = block.compiler.filter(|_| !image.objects.is_empty());
        let image_static = compiler
            .map(|compiler| image::write(index, image, &bindings, compiler, &style, &mut code));
        for variable in &image.interface.variables {
            variables::write(
                variable,
                image.variant,
                image_static.as_ref(),
                &mut types,
                &style,
                &mut code,
            );
        }
        for binding in bindings {
            let Binding {
                kernel, rust_name, ..
            } = &binding;
            if types.defines(rust_name) || !taken.insert(rust_name.clone()) {
                problems.push(kernel.at.problem(format!(
                    "this kernel's struct would be a second `{rust_name}`; rename one of the two"
                )));
                continue;
            }
            kernel::write(&binding, image_static.as_ref(), &style, &mut code);
            kernels.push(kernel.name.clone());
            // Each `#[hrx::kernel]` sees one instance of a template, so none of them can write its family.
            let template = kernel
                .template
                .as_deref()
                .filter(|_| block.request.item.is_none());
            let varied = (!image.variant.is_empty()).then_some(kernel.name.as_str());
            if let Some(family) = template.or(varied) {
                families.entry(family).or_default().push(binding);
            }
        }
    }
    for (name, members) in &families {
        let rust_name = upper_camel(name);
        if !taken.contains(&rust_name) && !types.defines(&rust_name) {
            family::write(&rust_name, members, &style, &mut code);
        }
    }

    code.internals.extend(types.assertions);
    problems.extend(types.problems);
    let mut definitions = types.definitions;
    if let Some(image) = block.images.first() {
        definitions.extend(image.interface.exports.iter().map(constants::define));
    }
    let bindings = Bindings {
        definitions,
        kernels,
        bound: types.bound,
        items: code.items.to_string(),
        internals: code.internals.to_string(),
    };
    (bindings, problems)
}

fn style(block: &Block<'_>) -> Style {
    let item = block.request.item.as_ref();
    Style {
        hrx: parse(&block.request.hrx),
        visibility: item.map_or(quote!(pub), |item| parse(&item.visibility)),
        attributes: item.map(|item| parse(&item.attributes)).unwrap_or_default(),
        trusted: block.options.trusted,
        failed: block.failed,
    }
}

fn bind<'a>(
    image: &'a Image<'a>,
    position: usize,
    style: &Style,
    types: &mut Types<'_>,
) -> Binding<'a> {
    let kernel = &image.interface.kernels[position];
    let name = match image.variant {
        "" => kernel.name.clone(),
        variant => format!("{}_{variant}", kernel.name),
    };
    let builds: Vec<_> = image
        .objects
        .iter()
        .map(|object| (object.target.as_str(), &object.placed[position]))
        .collect();
    let slots = match builds.first() {
        Some((_, placed)) => placed.slots.clone(),
        None => Placed::in_order(kernel).slots,
    };
    Binding {
        kernel,
        contract: interface::contract::of_kernel(kernel, &name, &slots, style.trusted),
        rust_name: upper_camel(&name),
        builds,
        parts: interface::leaves::of(&kernel.parameters)
            .into_iter()
            .map(|leaf| Part {
                ty: types.rust(&leaf.parameter.ty),
                leaf,
            })
            .collect(),
        types: kernel
            .parameters
            .iter()
            .map(|parameter| types.rust(&parameter.ty))
            .collect(),
    }
}
