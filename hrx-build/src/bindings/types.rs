//! The Rust side of each C++ type: its spelling, its definition, and the assertions of its layout.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::accessors;
use super::model::Definition;
use super::tokens::{allow_lints, ident, number, parse};
use crate::interface::names::{identifier, upper_camel};
use crate::interface::{Enum, Field, NamedType, Record, Scalar, Type};
use crate::object::Made;
use crate::request::options::Options;
use crate::source::{Place, Problem};

pub(super) struct Types<'a> {
    hrx: &'a TokenStream,
    options: &'a Options,
    /// The types that `bind` names through an alias, or that are vectors.
    aliases: Vec<&'a NamedType>,
    /// A type of one of these names gets its namespace's name too.
    ambiguous: HashSet<&'a str>,
    /// The shape of the type at each Rust path.
    shapes: HashMap<String, String>,
    pub(super) definitions: Vec<Definition>,
    pub(super) assertions: TokenStream,
    /// The names in `bind` that stand for a type.
    pub(super) bound: Vec<String>,
    pub(super) problems: Vec<Problem>,
}

/// What a struct or an enum is called in C++.
#[derive(Clone, Copy)]
struct Name<'a> {
    owner: &'a str,
    name: &'a str,
    at: Place,
}

impl<'a> Name<'a> {
    fn of(ty: &'a Type) -> Option<Self> {
        match ty {
            Type::Record(it) => Some(Self {
                owner: &it.owner,
                name: &it.name,
                at: it.at,
            }),
            Type::Enum(it) => Some(Self {
                owner: &it.owner,
                name: &it.name,
                at: it.at,
            }),
            _ => None,
        }
    }

    fn path(self) -> String {
        format!("{}::{}", self.owner, self.name)
    }

    /// Whether `bind` means this type by `name`.
    fn answers_to(self, name: &str) -> bool {
        self.path()
            .ends_with(&format!("::{}", name.trim_start_matches("::")))
    }
}

impl<'a> Types<'a> {
    pub(super) fn new(hrx: &'a TokenStream, options: &'a Options, images: &'a [Made]) -> Self {
        let mut types = Self {
            hrx,
            options,
            aliases: Vec::new(),
            ambiguous: ambiguous_names(images),
            shapes: HashMap::new(),
            definitions: Vec::new(),
            assertions: TokenStream::new(),
            bound: Vec::new(),
            problems: Vec::new(),
        };
        for named in images.iter().flat_map(|image| &image.interface.named_types) {
            if !options.implied_binds.contains(&named.name) {
                types.add_named(named);
            }
        }
        types
    }

    fn add_named(&mut self, named: &'a NamedType) {
        let NamedType { name, ty } = named;
        self.bound.push(name.clone());
        let twin = self.aliases.iter().find(|other| {
            other.ty.shape() == ty.shape() && self.target(&other.name) != self.target(name)
        });
        let message = match (ty, twin) {
            (Type::Vector { .. } | Type::Record(_) | Type::Enum(_), Some(twin)) => {
                format!(
                    "`bind` names both `{}` and `{name}`, which are one type to hrx; keep one",
                    twin.name
                )
            }
            (Type::Vector { .. } | Type::Record(_) | Type::Enum(_), None) => {
                if Name::of(ty).is_none_or(|own| !own.answers_to(name)) {
                    self.aliases.push(named);
                }
                return;
            }
            (Type::Invalid(_), _) => return,
            _ => format!("`bind` takes a struct, an enum or a vector, and `{name}` is `{ty}`"),
        };
        self.problems.push(Place::default().problem(message));
    }

    /// The Rust path that `bind` gives `name`.
    fn target(&self, name: &str) -> Option<&'a str> {
        let (_, path) = self.options.binds.iter().find(|(bound, _)| bound == name)?;
        Some(path)
    }

    /// The Rust path that `bind` gives `ty`.
    fn bound_path(&mut self, ty: &Type) -> Option<&'a str> {
        let own = Name::of(ty);
        let mut binds = self.options.binds.iter();
        if let Some((name, path)) =
            binds.find(|(name, _)| own.is_some_and(|own| own.answers_to(name)))
        {
            self.bound.push(name.clone());
            return Some(path);
        }
        let is_same = |other: &Type| {
            other.shape() == ty.shape() && Name::of(other).map(Name::path) == own.map(Name::path)
        };
        self.target(&self.aliases.iter().find(|alias| is_same(&alias.ty))?.name)
    }

    pub(super) fn defines(&self, name: &str) -> bool {
        self.shapes.contains_key(name)
    }

    /// The Rust for `ty`, which is defined if it is new. `None` if it cannot cross.
    pub(super) fn rust(&mut self, ty: &Type) -> Option<TokenStream> {
        self.spell(ty, None)
    }

    /// `module` is where the bound type that holds this one lies.
    fn spell(&mut self, ty: &Type, module: Option<&str>) -> Option<TokenStream> {
        match ty {
            Type::Void | Type::Byte => Some(quote!(u8)),
            Type::Scalar(scalar) => Some(self.scalar(*scalar)),
            Type::Vector {
                element,
                count,
                align,
            } => {
                let scalar = self.scalar(*element);
                if let Some(path) = self.bound_path(ty) {
                    return Some(self.bound_vector(ty, path, &scalar));
                }
                let count = number(*count);
                let wrapper = (*align > element.size()).then_some(*align);
                Some(self.aligned(quote!([#scalar; #count]), wrapper))
            }
            Type::Array(element, count) => {
                let element = self.spell(element, module)?;
                let count = number(*count);
                Some(quote!([#element; #count]))
            }
            Type::Record(record) if record.holds_pointer => {
                self.named(ty, module).map(|name| quote!(#name<'a>))
            }
            Type::Record(_) | Type::Enum(_) => self.named(ty, module),
            Type::Pointer { .. } => self.borrows(ty, false, module),
            Type::Invalid(_) => None,
        }
    }

    /// As [`Self::spell`], with `Option` around the outermost pointers if they are `optional`.
    fn borrows(&mut self, ty: &Type, optional: bool, module: Option<&str>) -> Option<TokenStream> {
        match ty {
            Type::Pointer { to, constant } => Some(pointer(
                &self.spell(to, module)?,
                to,
                *constant,
                optional,
                self.hrx,
            )),
            Type::Array(element, count) => {
                let element = self.borrows(element, optional, module)?;
                let count = number(*count);
                Some(quote!([#element; #count]))
            }
            _ => self.spell(ty, module),
        }
    }

    fn scalar(&self, scalar: Scalar) -> TokenStream {
        let hrx = self.hrx;
        let name = format_ident!("{scalar}");
        match scalar {
            Scalar::F16 | Scalar::Bf16 => quote!(#hrx::#name),
            _ => quote!(#name),
        }
    }

    fn aligned(&self, ty: TokenStream, align: Option<u64>) -> TokenStream {
        let Some(align) = align else { return ty };
        let hrx = self.hrx;
        let wrapper = format_ident!("Align{align}");
        quote!(#hrx::#wrapper<#ty>)
    }

    fn bound_vector(&mut self, ty: &Type, path: &str, scalar: &TokenStream) -> TokenStream {
        let rust = parse(path);
        if self.shapes.insert(path.into(), ty.shape()) != Some(ty.shape()) {
            let hrx = self.hrx;
            self.assert_layout(ty, path, &ty.to_string());
            self.assert(
                quote!(#hrx::__private::is_made_of::<#rust, #scalar>()),
                &format!("`{path}` must hold the numbers of `{ty}`, and no others"),
            );
        }
        rust
    }

    fn named(&mut self, ty: &Type, module: Option<&str>) -> Option<TokenStream> {
        let own = Name::of(ty)?;
        let is_qualified = self.ambiguous.contains(own.name) && !own.owner.is_empty();
        let name = if is_qualified {
            upper_camel(&own.path())
        } else {
            own.name.into()
        };
        let beside_holder = module.map(|module| module.to_owned() + &identifier(&name));
        let bound = self.bound_path(ty).map(String::from).or(beside_holder);
        let path = bound.clone().unwrap_or_else(|| identifier(&name));
        let rust = parse(&path);
        match self.shapes.get(&path) {
            Some(known) if *known == ty.shape() => return Some(rust),
            Some(_) => {
                let message = format!(
                    "two different types would both be `{path}` in Rust; rename one, or make it a template"
                );
                self.problems.push(own.at.problem(message));
                return None;
            }
            None => self.shapes.insert(path.clone(), ty.shape()),
        };
        if !ty.holds_pointer() {
            self.assert_layout(ty, &path, &name);
        }

        let module = bound
            .as_deref()
            .map(|path| &path[..path.rfind(':').map_or(0, |colon| colon + 1)]);
        let definition = match ty {
            Type::Record(record) if record.holds_pointer => {
                self.borrowing_record(record, &rust, module)?
            }
            Type::Record(record) => self.record(record, &path, module)?,
            Type::Enum(enumeration) => self.enumeration(enumeration, &rust),
            _ => return None,
        };
        if bound.is_none() {
            self.definitions.push(Definition {
                name: path,
                rust: definition.to_string(),
            });
        }
        Some(rust)
    }

    fn assert(&mut self, condition: TokenStream, message: &str) {
        self.assertions.extend(quote! {
            const _: () = ::core::assert!(#condition, "{}", #message);
        });
    }

    fn assert_layout(&mut self, ty: &Type, path: &str, name: &str) {
        let rust = parse(path);
        let size = number(ty.size());
        let align = number(ty.align());
        self.assert(
            quote!(::core::mem::size_of::<#rust>() == #size && ::core::mem::align_of::<#rust>() == #align),
            &format!("`{path}` must be {size} bytes aligned to {align}, as `{name}` is in C++"),
        );
    }

    /// Asserts the offset and type of a field of the struct at `path`, and returns that type.
    fn field(
        &mut self,
        field: &Field,
        record: &Record,
        path: &str,
        module: Option<&str>,
    ) -> Option<TokenStream> {
        let holder = parse(path);
        let name = ident(&field.name);
        let offset = number(field.offset);
        let ty = self.spell(&field.ty, module)?;
        let ty = self.aligned(ty, field.wrapper);
        self.assert(
            quote!(::core::mem::offset_of!(#holder, #name) == #offset),
            &format!(
                "`{path}` must have `{name}` at offset {offset}, as `{}` has in C++",
                record.name
            ),
        );
        self.assertions.extend(quote! {
            const _: fn(#holder) -> #ty = |value| value.#name;
        });
        Some(ty)
    }

    fn record(&mut self, record: &Record, path: &str, module: Option<&str>) -> Option<TokenStream> {
        let mut types = Vec::new();
        for field in &record.fields {
            types.push(self.field(field, record, path, module)?);
        }
        let names: Vec<_> = record
            .fields
            .iter()
            .map(|field| ident(&field.name))
            .collect();
        let offsets = record
            .fields
            .iter()
            .map(|field| format!("At offset {}.", field.offset));
        let natural = record
            .fields
            .iter()
            .map(|field| field.wrapper.unwrap_or(field.ty.align()))
            .max();
        let representation = match (record.packed.map(number), number(record.align)) {
            (Some(limit), _) => quote!(C, packed(#limit)),
            (None, align) if Some(record.align) > natural => quote!(C, align(#align)),
            (None, _) => quote!(C),
        };
        let methods = self.accessors(record, module)?;
        let hrx = self.hrx;
        let rust = parse(path);
        let name = &record.name;
        let documentation = format!("The C++ struct `{name}`.");
        let allow = allow_lints();
        Some(quote! {
            #[doc = #documentation]
            #allow
            #[derive(Clone, Copy, Debug, PartialEq)]
            #[repr(#representation)]
            pub struct #rust {
                #(#[doc = #offsets] pub #names: #types,)*
            }
            impl ::core::default::Default for #rust {
                fn default() -> Self {
                    #hrx::__private::zeroed()
                }
            }
            #allow
            impl #rust { #methods }
            #hrx::__private::element!(#rust, #name, #(#names: #types),*);
            #hrx::__private::pod!(#rust, #(#types),*);
        })
    }

    fn accessors(&mut self, record: &Record, module: Option<&str>) -> Option<TokenStream> {
        let mut methods = TokenStream::new();
        for field in &record.fields {
            for member in &field.stored {
                let ty = self.spell(&member.ty, module)?;
                methods.extend(accessors::write(field, member, &ty, self.hrx));
            }
        }
        Some(methods)
    }

    /// A struct with pointers holds borrows in their place, and is laid out only when it is passed.
    fn borrowing_record(
        &mut self,
        record: &Record,
        rust: &TokenStream,
        module: Option<&str>,
    ) -> Option<TokenStream> {
        let hrx = self.hrx;
        let mut fields = Vec::new();
        let mut writes = Vec::new();
        for field in &record.fields {
            let name = ident(&field.name);
            let ty = self.borrows(&field.ty, field.optional, module)?;
            let offset = field.offset as usize;
            let documentation = format!("At offset {offset} in C++.");
            fields.push(quote!(#[doc = #documentation] pub #name: #ty));
            writes.push(if field.ty.holds_pointer() {
                let shown = &field.name;
                quote!(__table.member(__at + #offset, #shown, &self.#name);)
            } else {
                quote!(__table.value(__at + #offset, &self.#name);)
            });
        }
        let methods = self.accessors(record, module)?;
        let copy = record
            .fields
            .iter()
            .all(|field| is_copy(&field.ty))
            .then(|| quote!(Clone, Copy,));
        let size = record.size as usize;
        let documentation = format!(
            "The C++ struct `{}`, with a borrow for each pointer.",
            record.name
        );
        let allow = allow_lints();
        Some(quote! {
            #[doc = #documentation]
            #allow
            #[derive(#copy Debug)]
            pub struct #rust<'a> { #(#fields,)* }
            #allow
            impl #rust<'_> { #methods }
            unsafe impl #hrx::__private::Entries for #rust<'_> {
                const SIZE: usize = #size;
                fn write<'s>(&'s self, __at: usize, __table: &mut #hrx::__private::TableWriter<'s>) {
                    #(#writes)*
                }
            }
        })
    }

    /// A kernel can write any value, so this is an integer with named constants, and not a Rust enum.
    fn enumeration(&self, enumeration: &Enum, rust: &TokenStream) -> TokenStream {
        let Enum {
            name,
            underlying,
            values,
            ..
        } = enumeration;
        let literal = |value: i128| match underlying {
            Scalar::Bool => (value != 0).to_string(),
            _ => value.to_string(),
        };
        let texts: Vec<String> = values.iter().map(|(_, value)| literal(*value)).collect();
        let literals: Vec<TokenStream> = texts.iter().map(|text| parse(text)).collect();
        let cases: Vec<&String> = values.iter().map(|(case, _)| case).collect();
        let constants = cases.iter().map(|case| ident(case));
        let underlying = self.scalar(*underlying);
        let hrx = self.hrx;
        let documentation = format!(
            "The C++ enum `{name}`. It holds any value that a kernel may write, named or not."
        );
        let allow = allow_lints();
        quote! {
            #[doc = #documentation]
            #allow
            #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
            #[repr(C)]
            pub struct #rust(#[doc = "The value."] pub #underlying);
            #allow
            impl #rust {
                #(#[doc = #texts] pub const #constants: Self = Self(#literals);)*
            }
            impl ::core::fmt::Debug for #rust {
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    #hrx::__private::write_enum(__f, #name, self.0, &[#((#literals, #cases)),*])
                }
            }
            #hrx::__private::element!(#rust, #name, 0: #underlying);
            #hrx::__private::pod!(#rust, #underlying);
        }
    }
}

/// What stands for a pointer to `target`, which is `rust` in Rust: a slice, or a table of further borrows.
pub(super) fn pointer(
    rust: &TokenStream,
    target: &Type,
    constant: bool,
    optional: bool,
    hrx: &TokenStream,
) -> TokenStream {
    let borrow = match (target.holds_pointer(), constant) {
        (true, _) => quote!(::std::vec::Vec<#rust>),
        (false, true) => quote!(&'a #hrx::DeviceSlice<#rust>),
        (false, false) => quote!(&'a mut #hrx::DeviceSlice<#rust>),
    };
    if optional {
        quote!(::core::option::Option<#borrow>)
    } else {
        borrow
    }
}

fn is_copy(ty: &Type) -> bool {
    match ty {
        Type::Pointer { to, constant } => *constant && !to.holds_pointer(),
        Type::Array(element, _) => is_copy(element),
        Type::Record(record) if record.holds_pointer => {
            record.fields.iter().all(|field| is_copy(&field.ty))
        }
        _ => true,
    }
}

/// The names that different types among the parameters have.
fn ambiguous_names(images: &[Made]) -> HashSet<&str> {
    let kernels = images.iter().flat_map(|image| &image.interface.kernels);
    let mut waiting: Vec<&Type> = kernels
        .flat_map(|kernel| &kernel.parameters)
        .map(|it| &it.ty)
        .collect();
    let mut shapes: HashMap<&str, HashSet<String>> = HashMap::new();
    while let Some(ty) = waiting.pop() {
        let is_new =
            Name::of(ty).is_some_and(|own| shapes.entry(own.name).or_default().insert(ty.shape()));
        match ty {
            Type::Array(element, _) | Type::Pointer { to: element, .. } => waiting.push(element),
            Type::Record(record) if is_new => {
                waiting.extend(record.fields.iter().map(|field| &field.ty))
            }
            _ => {}
        }
    }
    shapes.retain(|_, shapes| shapes.len() > 1);
    shapes.into_keys().collect()
}
