//! One argument struct for all the builds of a kernel, so that a program can choose among them at run
//! time, or be generic over the types in which they differ.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::candidate::{self, Candidate};
use super::kernel::{Arguments, Launcher, OwnGrid, entry_of_struct};
use super::model::{Binding, Code, Style};
use super::tokens::{allow_lints, ident, parse};
use crate::interface::Parameter;
use crate::interface::names::upper_camel;
use crate::request::builds::Builds;

struct Family<'a> {
    name: &'a str,
    members: &'a [Binding<'a>],
    /// The enum of the builds.
    variant: Ident,
    /// Each member's case in that.
    cases: Vec<Ident>,
    style: &'a Style,
}

/// A type parameter, which parameters share if their types vary together.
struct Generic {
    name: Ident,
    /// Its value in each member.
    types: Vec<TokenStream>,
}

pub(super) fn write(
    kernel: &str,
    members: &[Binding<'_>],
    tunings: &Builds,
    style: &Style,
    code: &mut Code,
) {
    let name = &upper_camel(kernel);
    if !members
        .iter()
        .all(|member| have_one_shape(member, &members[0]))
    {
        return;
    }
    let family = Family {
        name,
        members,
        variant: format_ident!("{name}Variant"),
        cases: case_names(name, members),
        style,
    };
    family.write_variants(code);
    family.write_candidate(kernel, tunings, code);

    let (types, generics) = generalise(members);
    let variant = &family.variant;
    let own_grids = members
        .iter()
        .map(|member| OwnGrid::of(member.kernel, style));
    let by_variant = Launcher {
        method: "launch_as",
        subject: "`variant`, which must take these types,",
        parameters: quote!(variant: #variant,),
        bounds: quote!(),
        callee: quote!(variant.__hrx_entry().launch_variant),
        own_grid: own_grids.min().unwrap_or(OwnGrid::Absent),
    };
    let mut methods = by_variant.methods(style);
    if let Some(by_types) = family.write_types_trait(&generics, by_variant.own_grid, code) {
        methods.extend(by_types.methods(style));
    }
    let arguments = Arguments {
        name: ident(name),
        parameters: &members[0].kernel.parameters,
        types,
        generics: generics.into_iter().map(|generic| generic.name).collect(),
    };
    let documentation = format!("\n\nThe arguments of every build in [`{variant}`].");
    arguments.write(&documentation, &methods, style, code);
}

/// Builds that differ in more than their types have no common struct.
fn have_one_shape(first: &Binding<'_>, second: &Binding<'_>) -> bool {
    let shape = |parameter: &Parameter| {
        let access = parameter
            .buffer
            .as_ref()
            .map(|buffer| (buffer.constant, buffer.optional));
        // Borrows cannot stand where a type parameter's element does.
        let borrows = parameter.ty.holds_pointer().then(|| parameter.ty.shape());
        (parameter.name.clone(), access, borrows)
    };
    first
        .kernel
        .parameters
        .iter()
        .map(shape)
        .eq(second.kernel.parameters.iter().map(shape))
}

/// `ScaleF32` is `F32` in the family `Scale`.
fn case_names(family: &str, members: &[Binding<'_>]) -> Vec<Ident> {
    let short = |member: &Binding<'_>| {
        let rest = member.rust_name.strip_prefix(family)?;
        (rest.starts_with(char::is_uppercase) && rest != "Self").then(|| ident(rest))
    };
    let all_short: Option<Vec<Ident>> = members.iter().map(short).collect();
    all_short.unwrap_or_else(|| {
        members
            .iter()
            .map(|member| ident(&member.rust_name))
            .collect()
    })
}

fn spellings(types: &[TokenStream]) -> Vec<String> {
    types.iter().map(TokenStream::to_string).collect()
}

/// The type of each parameter in the common struct, and the type parameters among those.
fn generalise(members: &[Binding<'_>]) -> (Vec<TokenStream>, Vec<Generic>) {
    let mut common = Vec::new();
    let mut generics: Vec<Generic> = Vec::new();
    for index in 0..members[0].types.len() {
        let types: Vec<TokenStream> = members
            .iter()
            .map(|member| member.types[index].clone().unwrap_or(quote!(u8)))
            .collect();
        let spelled = spellings(&types);
        if spelled.iter().all(|ty| *ty == spelled[0]) {
            common.push(types[0].clone());
            continue;
        }
        let name = match generics
            .iter()
            .find(|generic| spellings(&generic.types) == spelled)
        {
            Some(generic) => generic.name.clone(),
            None => {
                let name = format_ident!("T{}", generics.len());
                generics.push(Generic {
                    name: name.clone(),
                    types,
                });
                name
            }
        };
        common.push(quote!(#name));
    }
    (common, generics)
}

/// One type as it is, and several as a tuple.
fn tuple(types: &[TokenStream]) -> TokenStream {
    match types {
        [only] => only.clone(),
        _ => quote!((#(#types),*)),
    }
}

impl Family<'_> {
    fn write_variants(&self, code: &mut Code) {
        let Self {
            name,
            members,
            variant,
            cases,
            style,
        } = self;
        let Style {
            hrx, visibility, ..
        } = style;
        let documentation = format!("The builds of [`{name}`].");
        let links = members
            .iter()
            .map(|member| format!("[`{}`]", member.rust_name));
        let allow = allow_lints();
        code.items.extend(quote! {
            #[doc = #documentation]
            #allow
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            #visibility enum #variant {
                #(#[doc = #links] #cases,)*
            }
        });
        let entries = members.iter().map(|member| entry_of_struct(member, style));
        code.internals.extend(quote! {
            impl #variant {
                #[doc = "Every build, in the order of the options."]
                pub const ALL: &'static [Self] = &[#(Self::#cases),*];
                #[doc = "What this build needs of a launch."]
                pub fn contract(self) -> &'static #hrx::Contract {
                    self.__hrx_entry().contract()
                }
                fn __hrx_entry(self) -> &'static #hrx::__private::Entry {
                    match self {
                        #(Self::#cases => #entries,)*
                    }
                }
            }
        });
    }

    fn write_candidate(&self, kernel: &str, tunings: &Builds, code: &mut Code) {
        let find = |label: &str| {
            let position = self.cases.iter().position(|case| case == label)?;
            let case = &self.cases[position];
            Some((quote!(Self::#case), self.members[position].objects))
        };
        let candidate = Candidate {
            ty: &self.variant,
            kernel,
            label: quote!(::std::format!("{self:?}")),
            entry: quote!(::core::result::Result::Ok(self.__hrx_entry())),
            find: &find,
        };
        candidate::write(&candidate, tunings, self.style, code);
    }

    /// If the builds differ in their types, writes the trait that finds those for some types.
    fn write_types_trait(
        &self,
        generics: &[Generic],
        own_grid: OwnGrid,
        code: &mut Code,
    ) -> Option<Launcher<'static>> {
        let Self {
            name,
            variant,
            cases,
            style,
            ..
        } = self;
        let key = |member: usize| {
            let types: Vec<_> = generics
                .iter()
                .map(|generic| generic.types[member].clone())
                .collect();
            tuple(&types)
        };
        if generics.is_empty() {
            return None;
        }
        let mut builds: BTreeMap<String, Vec<&Ident>> = BTreeMap::new();
        for (member, case) in cases.iter().enumerate() {
            builds
                .entry(key(member).to_string())
                .or_default()
                .push(case);
        }
        let Style {
            hrx, visibility, ..
        } = style;
        let types_trait = format_ident!("{name}Types");
        let parent = (generics.len() == 1).then(|| quote!(: #hrx::Element));
        let documentation = format!("The types that [`{name}`] was built for.");
        let allow = allow_lints();
        code.items.extend(quote! {
            #[doc = #documentation]
            #allow
            #visibility trait #types_trait #parent {
                #[doc = "The first build for them."]
                const VARIANT: #variant;
                #[doc = "Every build for them."]
                const VARIANTS: &'static [#variant] = &[Self::VARIANT];
            }
        });
        for (types, cases) in builds {
            let types = parse(&types);
            let first = cases[0];
            code.internals.extend(quote! {
                impl #types_trait for #types {
                    const VARIANT: #variant = #variant::#first;
                    const VARIANTS: &'static [#variant] = &[#(#variant::#cases),*];
                }
            });
        }
        let names: Vec<_> = generics
            .iter()
            .map(|Generic { name, .. }| quote!(#name))
            .collect();
        let own = tuple(&names);
        Some(Launcher {
            method: "launch",
            subject: "the build for these types",
            parameters: quote!(),
            bounds: quote!(#own: #types_trait),
            callee: quote!(<#own as #types_trait>::VARIANT.__hrx_entry().launch_variant),
            own_grid,
        })
    }
}
