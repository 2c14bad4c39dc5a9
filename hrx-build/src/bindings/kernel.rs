//! A kernel's argument struct, its launch methods and its `Kernel` implementation.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::model::{Binding, Code, Style};
use super::tokens::{allow_lints, ident};
use super::types::pointer;
use super::{contract, docs};
use crate::interface::leaves::{self, Leaf, Step};
use crate::interface::{Kernel, Parameter};

const ERRORS: &str = "\n\n# Errors\nThe launch breaks the contract, or the device failed.";

const SAFETY: &str = "\n\n# Safety\nWith these arguments and this grid, the kernel stays within its buffers, and writes \
    through no pointer to const. On a `Recorder`, that must hold at every replay of the graph: replaying is safe, \
    and safe code can change what the buffers hold in between.";

const NO_SHARED_BYTES: &str = "this passes no dynamic workgroup memory, and the kernel has an `extern __shared__` \
    array; give the kernel `hrx::shared_bytes(...)`, or launch it with `Grid::shared_bytes`";

/// An argument struct, which a family has too.
pub(super) struct Arguments<'a> {
    pub(super) name: Ident,
    pub(super) parameters: &'a [Parameter],
    /// The type of each parameter, or of its elements.
    pub(super) types: Vec<TokenStream>,
    /// The type parameters among `types`.
    pub(super) generics: Vec<Ident>,
}

impl Arguments<'_> {
    /// Its generic parameters, each type with `bound`.
    fn generics(&self, bound: &TokenStream) -> TokenStream {
        let has_buffer = self
            .parameters
            .iter()
            .any(|parameter| parameter.buffer.is_some() || parameter.ty.holds_pointer());
        let lifetime = has_buffer.then(|| quote!('a,));
        let types = &self.generics;
        quote!(<#lifetime #(#types #bound,)*>)
    }

    /// The start of an `impl`. `of` is a trait and `for`, or empty.
    pub(super) fn implementation(&self, of: &TokenStream, style: &Style) -> TokenStream {
        let hrx = &style.hrx;
        let name = &self.name;
        let declared = self.generics(&quote!(: #hrx::Element));
        let used = self.generics(&quote!());
        quote!(impl #declared #of #name #used)
    }

    /// The struct, with `methods` and the one that erases its types.
    pub(super) fn write(
        &self,
        documentation: &str,
        methods: &TokenStream,
        style: &Style,
        code: &mut Code,
    ) {
        let Style {
            hrx,
            visibility,
            attributes,
            ..
        } = style;
        let mut fields = Vec::new();
        let erased: Vec<_> = leaves::of(self.parameters).iter().map(argument).collect();
        for (parameter, ty) in self.parameters.iter().zip(&self.types) {
            let name = ident(&parameter.name);
            let ty = match &parameter.buffer {
                Some(buffer) => pointer(ty, &parameter.ty, buffer.constant, buffer.optional, hrx),
                None => ty.clone(),
            };
            let documentation = docs::of_parameter(parameter);
            fields.push(quote!(#[doc = #documentation] pub #name: #ty));
        }
        let body = if fields.is_empty() {
            quote!(;)
        } else {
            quote!({ #(#fields),* })
        };
        let name = &self.name;
        let generics = self.generics(&quote!(: #hrx::Element));
        let allow = allow_lints();
        code.items.extend(quote! {
            #attributes
            #[doc = #documentation]
            #allow
            #[must_use = "a kernel runs only when it is launched"]
            #visibility struct #name #generics #body
        });

        let implementation = self.implementation(&quote!(), style);
        let count = erased.len();
        code.internals.extend(quote! {
            #implementation {
                #[inline]
                fn __hrx_arguments(&self) -> [#hrx::Argument<'_>; #count] {
                    [#(#hrx::Argument::#erased),*]
                }
                #methods
            }
        });
    }
}

/// The call that makes an `Argument` of `leaf`.
fn argument(leaf: &Leaf) -> TokenStream {
    let Some(steps) = &leaf.steps else {
        let bytes = leaf.parameter.size() as usize;
        return quote!(value(&[0u8; #bytes]));
    };
    let mut place = quote!(self);
    for step in steps {
        place.extend(match step {
            Step::Field(name) => {
                let name = ident(name);
                quote!(.#name)
            }
            Step::Element(position) => {
                let position = *position as usize;
                quote!([#position])
            }
        });
    }
    match leaf.parameter.buffer.as_ref().map(|buffer| buffer.optional) {
        None => quote!(value(&#place)),
        Some(false) if leaf.is_table() => quote!(table(&#place)),
        Some(true) if leaf.is_table() => quote!(optional_table(#place.as_ref())),
        Some(false) => quote!(buffer(&*#place)),
        Some(true) => quote!(optional(#place.as_deref())),
    }
}

/// Whether there is a launch method that takes no grid.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum OwnGrid {
    Absent,
    /// The kernel is trusted, but that method would give it too little workgroup memory.
    Unsafe,
    Present,
}

impl OwnGrid {
    pub(super) fn of(kernel: &Kernel, style: &Style) -> Self {
        if style.failed {
            Self::Present
        } else if !kernel.geometry.is_fixed() {
            Self::Absent
        } else if style.trusted && kernel.lacks_shared_bytes() {
            Self::Unsafe
        } else {
            Self::Present
        }
    }
}

/// One way to find the kernel to launch.
pub(super) struct Launcher<'a> {
    /// The method that takes no grid. The other has `_with` added.
    pub(super) method: &'a str,
    /// Completes "Queues ...".
    pub(super) subject: &'a str,
    /// The parameters between `self` and `on`.
    pub(super) parameters: TokenStream,
    pub(super) bounds: TokenStream,
    /// The runtime's function, which takes `on`, the grid and the arguments.
    pub(super) callee: TokenStream,
    pub(super) own_grid: OwnGrid,
}

impl Launcher<'_> {
    pub(super) fn methods(&self, style: &Style) -> TokenStream {
        let on_own_grid = match self.own_grid {
            OwnGrid::Absent => quote!(),
            OwnGrid::Present => self.method(false, style.trusted, style),
            OwnGrid::Unsafe => {
                let method = self.method(false, false, style);
                quote!(#[deprecated = #NO_SHARED_BYTES] #method)
            }
        };
        let on_given_grid = self.method(true, style.trusted, style);
        quote!(#on_own_grid #on_given_grid)
    }

    fn method(&self, takes_grid: bool, is_safe: bool, style: &Style) -> TokenStream {
        let Self {
            method,
            subject,
            parameters,
            bounds,
            callee,
            ..
        } = self;
        let hrx = &style.hrx;
        let mut name = format_ident!("{method}");
        let mut documentation =
            format!("Queues {subject} with the grid that its source declares.{ERRORS}");
        let mut grid_parameter = quote!();
        let mut grid = quote!(None);
        if takes_grid {
            name = format_ident!("{method}_with");
            documentation = format!("Queues {subject} with `grid`.{ERRORS}");
            grid_parameter = quote!(grid: #hrx::Grid);
            grid = quote!(Some(grid));
        }
        let mut keyword = quote!();
        if !is_safe {
            keyword = quote!(unsafe);
            documentation += SAFETY;
        }
        quote! {
            #[doc = #documentation]
            #[inline]
            pub #keyword fn #name(self, #parameters on: &impl #hrx::Queue, #grid_parameter) -> #hrx::Result<()>
            where #bounds
            {
                unsafe { #callee(on, ::core::option::Option::#grid, &self.__hrx_arguments()) }
            }
        }
    }
}

/// A `launch` that only says why there is none: as a warning in an editor, and as an error in a build.
fn explanation(reason: &str, style: &Style) -> TokenStream {
    let hrx = &style.hrx;
    let message = format!(
        "{reason}; use `launch_with`, or under `#[hrx::kernel]` give `groups` or add that argument to the signature"
    );
    quote! {
        #[doc(hidden)]
        #[deprecated = #message]
        pub fn launch(self, _: &impl #hrx::Queue) -> #hrx::Result<()> {
            const { ::core::panic!("{}", #message) }
        }
    }
}

/// `image` names the static that holds the code, if any was compiled.
pub(super) fn write(
    binding: &Binding<'_>,
    image: Option<&Ident>,
    is_specialized: bool,
    style: &Style,
    code: &mut Code,
) {
    let mut arguments = Arguments {
        name: ident(&binding.rust_name),
        parameters: &binding.kernel.parameters,
        types: Vec::new(),
        generics: Vec::new(),
    };
    for (index, ty) in binding.types.iter().enumerate() {
        match ty {
            Some(ty) => arguments.types.push(ty.clone()),
            None => {
                // A type that could not be read accepts anything, so that no error follows from that one.
                let any = format_ident!("T{index}");
                arguments.types.push(quote!(#any));
                arguments.generics.push(any);
            }
        }
    }
    let hrx = &style.hrx;
    let launcher = Launcher {
        method: "launch",
        subject: "the kernel",
        parameters: quote!(),
        bounds: quote!(),
        callee: quote!(<Self as #hrx::Kernel>::entry().launch),
        own_grid: OwnGrid::of(binding.kernel, style),
    };
    let mut methods = launcher.methods(style);
    if let (OwnGrid::Absent, Some(reason)) = (launcher.own_grid, &binding.kernel.geometry.why_open)
    {
        methods.extend(explanation(reason, style));
    }
    if is_specialized {
        let values = format_ident!("{}Values", binding.rust_name);
        let by_values = Launcher {
            method: "launch_as",
            subject: "the build for `variant`",
            parameters: quote!(variant: #values,),
            callee: quote!(#hrx::Candidate::entry(variant)?.launch),
            ..launcher
        };
        methods.extend(by_values.methods(style));
    }
    arguments.write(&docs::of_kernel(binding), &methods, style, code);

    let implementation = arguments.implementation(&quote!(#hrx::Kernel for), style);
    let name = &binding.contract.name;
    let entry = entry(binding, image, style);
    code.internals.extend(quote! {
        #implementation {
            const NAME: &'static str = #name;
            fn entry() -> &'static #hrx::__private::Entry #entry
        }
    });
}

/// A block that defines the runtime's `Entry`, and gives a reference to it.
pub(super) fn entry(binding: &Binding<'_>, image: Option<&Ident>, style: &Style) -> TokenStream {
    let hrx = &style.hrx;
    let image = image.map_or(quote!(None), |image| quote!(Some(&#image)));
    let contract = contract::rust(binding, hrx);
    quote!({
        static ENTRY: #hrx::__private::Entry = #hrx::__private::Entry::new(::core::option::Option::#image, || #contract);
        &ENTRY
    })
}

/// An expression for the `Entry` that [`write()`] defined.
pub(super) fn entry_of_struct(binding: &Binding<'_>, style: &Style) -> TokenStream {
    let hrx = &style.hrx;
    let name = ident(&binding.rust_name);
    let unread = binding
        .types
        .iter()
        .filter(|ty| ty.is_none())
        .map(|_| quote!(u8));
    quote!(<#name<#(#unread),*> as #hrx::Kernel>::entry())
}
