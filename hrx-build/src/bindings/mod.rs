//! Writes the Rust for a block of kernels: their `types` with any `accessors`, their `constants` and
//! `variables`, an argument struct for each `kernel`, and the `image` that holds the code. A kernel with several builds
//! has a `family` or a struct of `values`, either of which is a `candidate` for tuning. `assembly` joins those with the bundles
//! and the record of their `sources`.

mod accessors;
pub(crate) mod assembly;
mod candidate;
mod constants;
mod contract;
mod docs;
mod family;
mod image;
mod kernel;
pub(crate) mod model;
pub(crate) mod sources;
pub(crate) mod tokens;
mod types;
mod values;
mod variables;

use std::collections::{BTreeMap, HashSet};

use quote::quote;

use self::model::{Binding, Bindings, Code, Part, Style};
use self::tokens::parse;
use self::types::Types;
use crate::interface;
use crate::interface::names::upper_camel;
use crate::object::Made;
use crate::request::Request;
use crate::request::builds::Builds;
use crate::request::options::Options;
use crate::source::Problem;
use crate::toolchain::Identity;

/// All that the bindings of one block are made from.
pub(crate) struct Block<'a> {
    pub(crate) request: &'a Request,
    pub(crate) options: &'a Options,
    pub(crate) builds: &'a [Made],
    pub(crate) tunings: &'a Builds,
    pub(crate) compiler: Option<&'a Identity>,
    /// For compiling more builds at run time.
    pub(crate) recipe: Option<&'a str>,
    pub(crate) failed: bool,
}

pub(crate) struct Written {
    pub(crate) bindings: Bindings,
    /// At places in the first build's sources.
    pub(crate) problems: Vec<Problem>,
    pub(crate) advice: Vec<String>,
}

pub(crate) fn write(block: &Block<'_>) -> Written {
    let style = style(block);
    let declared = &block.options.specialized;
    let mut types = Types::new(&style.hrx, block.options, block.builds);
    let mut code = Code::default();
    let mut problems = Vec::new();
    let mut kernels = Vec::new();
    let mut taken = HashSet::new();
    let mut families: BTreeMap<&str, Vec<Binding<'_>>> = BTreeMap::new();
    let mut specialized: BTreeMap<&str, Vec<values::Embedded<'_>>> = BTreeMap::new();

    for (index, build) in block.builds.iter().enumerate() {
        let positions = 0..build.interface.kernels.len();
        let bindings: Vec<_> = positions
            .map(|position| bind(build, position, &style, &mut types))
            .collect();
        let image = block
            .compiler
            .map(|compiler| image::write(index, build, &bindings, compiler, &style, &mut code));
        for variable in &build.interface.variables {
            variables::write(
                variable,
                &build.name,
                image.as_ref(),
                &mut types,
                &style,
                &mut code,
            );
        }
        for binding in bindings {
            let Binding {
                kernel, rust_name, ..
            } = &binding;
            // Only the default build has a struct, which launches the others too.
            if index > 0 && !declared.is_empty() {
                let entry = kernel::entry(&binding, image.as_ref(), &style);
                specialized
                    .entry(&kernel.name)
                    .or_default()
                    .push(values::Embedded { build, entry });
                continue;
            }
            if types.defines(rust_name) || !taken.insert(rust_name.clone()) {
                problems.push(kernel.at.problem(format!(
                    "this kernel's struct would be a second `{rust_name}`; rename one of the two"
                )));
                continue;
            }
            kernel::write(
                &binding,
                image.as_ref(),
                !declared.is_empty(),
                &style,
                &mut code,
            );
            if !declared.is_empty() {
                let entry = kernel::entry_of_struct(&binding, &style);
                specialized
                    .entry(&kernel.name)
                    .or_default()
                    .push(values::Embedded { build, entry });
            }
            kernels.push(kernel.name.clone());
            // Each `#[hrx::kernel]` sees one instance of a template, so none of them can write its family.
            let template = kernel
                .template
                .as_deref()
                .filter(|_| block.request.item.is_none());
            let varied = (!build.name.is_empty()).then_some(kernel.name.as_str());
            if let Some(family) = template.or(varied) {
                families.entry(family).or_default().push(binding);
            }
        }
    }
    for (name, members) in &families {
        let rust_name = upper_camel(name);
        if !taken.contains(&rust_name) && !types.defines(&rust_name) {
            family::write(name, members, block.tunings, &style, &mut code);
        }
    }
    if !declared.is_empty() {
        values::write(block, &specialized, &style, &mut code);
    }

    code.internals.extend(types.assertions);
    problems.extend(types.problems);
    let mut definitions = types.definitions;
    if let Some(build) = block.builds.first() {
        definitions.extend(build.interface.exports.iter().map(constants::define));
    }
    let bindings = Bindings {
        definitions,
        kernels,
        bound: types.bound,
        items: code.items.to_string(),
        internals: code.internals.to_string(),
        ..Bindings::default()
    };
    Written {
        bindings,
        problems,
        advice: code.advice,
    }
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

fn bind<'a>(build: &'a Made, position: usize, style: &Style, types: &mut Types<'_>) -> Binding<'a> {
    let kernel = &build.interface.kernels[position];
    let contract = build.contract(position, style.trusted);
    let placed = build
        .objects
        .iter()
        .map(|object| (object.target.as_str(), &object.placed[position]));
    Binding {
        kernel,
        rust_name: upper_camel(&contract.name),
        contract,
        objects: &build.objects,
        builds: placed.collect(),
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
