//! A kernel's argument struct, its launch methods and its `Kernel` implementation.

use std::fmt::Write;

use super::{ALLOW, Binding, Style, contract, docs};
use crate::interface::Parameter;
use crate::interface::names::identifier;
use crate::pipeline::output::Output;

const SAFETY: &str = "\n\n# Safety\nWith these arguments and this grid, the kernel stays within its buffers, and writes through \
                      no pointer to const.";

/// An argument struct, which a family has too.
pub(super) struct Arguments<'a> {
    pub(super) name: &'a str,
    pub(super) parameters: &'a [Parameter],
    /// The type of each parameter, or of its elements.
    pub(super) types: Vec<String>,
    /// The type parameters among `types`.
    pub(super) generics: Vec<String>,
}

impl Arguments<'_> {
    fn generics(&self, bound: &str) -> String {
        let lifetime = self
            .parameters
            .iter()
            .any(|parameter| parameter.buffer.is_some())
            .then(|| "'a,".to_owned());
        format!(
            "<{}>",
            String::from_iter(
                lifetime
                    .into_iter()
                    .chain(self.generics.iter().map(|name| format!("{name}{bound},")))
            )
        )
    }

    /// The start of an `impl`. `of` is a trait and `for`, or empty.
    pub(super) fn implementation(&self, of: &str, style: &Style<'_>) -> String {
        format!(
            "impl{} {of} {}{}",
            self.generics(&format!(": {}::Element", style.hrx)),
            self.name,
            self.generics("")
        )
    }

    /// The struct, and the method that erases its types.
    pub(super) fn write(&self, documentation: &str, style: &Style<'_>, output: &mut Output) {
        let Style {
            hrx,
            visibility,
            attributes,
            ..
        } = style;
        let (mut fields, mut erased) = (String::new(), String::new());
        for (parameter, ty) in self.parameters.iter().zip(&self.types) {
            let name = identifier(&parameter.name);
            let (ty, argument) = match &parameter.buffer {
                None => (ty.clone(), format!("value(&self.{name})")),
                Some(buffer) => {
                    let slice = format!(
                        "&'a {} {hrx}::DeviceSlice<{ty}>",
                        if buffer.constant { "" } else { "mut" }
                    );
                    match buffer.optional {
                        true => (
                            format!("::core::option::Option<{slice}>"),
                            format!("optional(self.{name}.as_deref())"),
                        ),
                        false => (slice, format!("buffer(self.{name})")),
                    }
                }
            };
            _ = writeln!(
                fields,
                "{} pub {name}: {ty},",
                docs::of_parameter(parameter)
            );
            _ = write!(erased, "{hrx}::Argument::{argument},");
        }
        let body = if fields.is_empty() {
            ";".into()
        } else {
            format!("{{\n{fields}}}")
        };
        let (name, generics, count) = (
            self.name,
            self.generics(&format!(": {hrx}::Element")),
            self.parameters.len(),
        );
        _ = writeln!(
            output.items,
            "{attributes} {documentation} {ALLOW} #[must_use = \"a kernel runs only when it is launched\"]
            {visibility} struct {name}{generics} {body}"
        );
        _ = writeln!(
            output.internals,
            "{} {{ #[inline] fn __hrx_arguments(&self) -> [{hrx}::Argument<'_>; {count}] {{ [{erased}] }} }}",
            self.implementation("", style)
        );
    }
}

/// One way to find the kernel to launch.
pub(super) struct Launcher<'a> {
    /// The method that takes no grid. The other has `_with` added.
    pub(super) method: &'a str,
    /// Completes "Queues ...".
    pub(super) subject: &'a str,
    /// The parameters between `self` and `on`.
    pub(super) parameters: &'a str,
    pub(super) bounds: &'a str,
    /// The runtime's function, which takes `on`, the grid and the arguments.
    pub(super) callee: &'a str,
    pub(super) is_fixed: bool,
}

impl Launcher<'_> {
    pub(super) fn methods(&self, style: &Style<'_>) -> String {
        let (
            Self {
                method,
                subject,
                parameters,
                bounds,
                callee,
                ..
            },
            hrx,
        ) = (self, style.hrx);
        let (keyword, safety) = if style.trusted {
            ("", "")
        } else {
            ("unsafe", SAFETY)
        };
        let forms = [
            (
                "",
                "the grid that its source declares",
                String::new(),
                "None",
            ),
            (
                "_with",
                "`grid`",
                format!("grid: {hrx}::Grid"),
                "Some(grid)",
            ),
        ];
        let methods = forms.into_iter().skip(usize::from(!self.is_fixed)).map(|(suffix, grid, parameter, value)| {
            let summary = format!("Queues {subject} with {grid}.\n\n# Errors\nThe launch breaks the contract, or the device failed.");
            format!(
                "{} #[inline] pub {keyword} fn {method}{suffix}(self, {parameters} on: &impl {hrx}::Queue, {parameter})
                    -> {hrx}::Result<()> where {bounds} {{
                    unsafe {{ {callee}(on, ::core::option::Option::{value}, &self.__hrx_arguments()) }}
                }}\n",
                docs::attribute(&(summary + safety))
            )
        });
        methods.collect()
    }
}

/// `image` names the static that holds the code, if any was compiled.
pub(super) fn write(
    binding: &Binding<'_>,
    image: Option<&str>,
    style: &Style<'_>,
    output: &mut Output,
) {
    let Binding {
        kernel,
        name,
        rust_name,
        ..
    } = binding;
    // A type that could not be read accepts anything, so that no error follows from that one.
    let mut generics = Vec::new();
    let types = binding.types.iter().enumerate().map(|(index, ty)| {
        ty.clone().unwrap_or_else(|| {
            generics.push(format!("T{index}"));
            format!("T{index}")
        })
    });
    let arguments = Arguments {
        name: rust_name,
        parameters: &kernel.parameters,
        types: types.collect(),
        generics,
    };
    arguments.write(&docs::of_kernel(binding), style, output);

    let hrx = style.hrx;
    let callee = &format!("<Self as {hrx}::Kernel>::entry().launch");
    let is_fixed = kernel.geometry.is_fixed() || output.failed();
    let launcher = Launcher {
        method: "launch",
        subject: "the kernel",
        parameters: "",
        bounds: "",
        callee,
        is_fixed,
    };
    let image = image.map_or("None".into(), |image| format!("Some(&{image})"));
    _ = writeln!(
        output.internals,
        "{} {{ {} }}
        {} {{
            const NAME: &'static str = {name:?};
            fn entry() -> &'static {hrx}::__private::Entry {{
                static ENTRY: {hrx}::__private::Entry = {hrx}::__private::Entry::new(::core::option::Option::{image}, || {});
                &ENTRY
            }}
        }}",
        arguments.implementation("", style),
        launcher.methods(style),
        arguments.implementation(&format!("{hrx}::Kernel for"), style),
        contract::rust(binding, style),
    );
}
