//! The Rust side of each C++ type: its spelling, its definition, and the assertions of its layout.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::ALLOW;
use crate::interface::names::{identifier, upper_camel};
use crate::interface::{Enum, Field, Kernel, Record, Scalar, Type};
use crate::pipeline::output::Output;
use crate::source::{Place, Problem};

pub(super) struct Types<'a> {
    hrx: &'a str,
    binds: &'a [(String, String)],
    /// A type of one of these names gets its namespace's name too.
    ambiguous: HashSet<&'a str>,
    /// The shape of the type at each Rust path.
    shapes: HashMap<String, String>,
    /// Each name, and its definition.
    definitions: Vec<(String, String)>,
    assertions: String,
    problems: Vec<Problem>,
}

impl<'a> Types<'a> {
    pub(super) fn new(
        hrx: &'a str,
        binds: &'a [(String, String)],
        kernels: impl Iterator<Item = &'a Kernel>,
    ) -> Self {
        let (shapes, definitions, assertions, problems) = Default::default();
        Self {
            hrx,
            binds,
            ambiguous: ambiguous_names(kernels),
            shapes,
            definitions,
            assertions,
            problems,
        }
    }

    pub(super) fn defines(&self, name: &str) -> bool {
        self.shapes.contains_key(name)
    }

    /// The Rust for `ty`, which is defined if it is new. `None` if it cannot cross.
    pub(super) fn rust(&mut self, ty: &Type) -> Option<String> {
        self.spell(ty, None)
    }

    /// `module` is where the bound type that holds this one lies.
    fn spell(&mut self, ty: &Type, module: Option<&str>) -> Option<String> {
        Some(match ty {
            Type::Void | Type::Byte => "u8".into(),
            Type::Scalar(scalar @ (Scalar::F16 | Scalar::Bf16)) => {
                format!("{}::{scalar}", self.hrx)
            }
            Type::Scalar(scalar) => scalar.to_string(),
            Type::Vector {
                element,
                count,
                align,
            } => {
                let array = format!("[{}; {count}]", self.rust(&Type::Scalar(*element))?);
                self.aligned(array, Some(*align).filter(|&align| align > element.size()))
            }
            Type::Array(element, count) => format!("[{}; {count}]", self.spell(element, module)?),
            Type::Record(record) => {
                self.named(ty, (&record.owner, &record.name), record.at, module)?
            }
            Type::Enum(enumeration) => self.named(
                ty,
                (&enumeration.owner, &enumeration.name),
                enumeration.at,
                module,
            )?,
            Type::Pointer { .. } | Type::Invalid(_) => return None,
        })
    }

    fn aligned(&self, ty: String, align: Option<u64>) -> String {
        align.map_or(ty.clone(), |align| {
            format!("{}::Align{align}<{ty}>", self.hrx)
        })
    }

    fn named(
        &mut self,
        ty: &Type,
        (owner, name): (&str, &str),
        at: Place,
        module: Option<&str>,
    ) -> Option<String> {
        let full = format!("{owner}::{name}");
        let own = self
            .binds
            .iter()
            .find(|bind| full.ends_with(&format!("::{}", bind.0.trim_start_matches("::"))));
        let own = own.map(|bind| bind.1.clone());
        let qualifies = self.ambiguous.contains(name) && !owner.is_empty();
        let name = &if qualifies {
            upper_camel(&full)
        } else {
            name.into()
        };
        let bound = own.or(module.map(|module| module.to_owned() + &identifier(name)));
        let (path, shape) = (
            bound.clone().unwrap_or_else(|| identifier(name)),
            ty.shape(),
        );
        if let Some(known) = self.shapes.get(&path) {
            if *known != shape {
                let message = format!(
                    "two different types would both be `{path}` in Rust; rename one, or make it a template"
                );
                self.problems.push(at.problem(message));
                return None;
            }
            return Some(path);
        }
        self.shapes.insert(path.clone(), shape);
        let (size, align) = (ty.size(), ty.align());
        self.assert(
            &format!(
                "::core::mem::size_of::<{path}>() == {size} && ::core::mem::align_of::<{path}>() == {align}"
            ),
            &format!("`{path}` must be {size} bytes aligned to {align}, as `{name}` is in C++"),
        );
        let module = bound
            .as_deref()
            .map(|path| &path[..path.rfind(':').map_or(0, |colon| colon + 1)]);
        let definition = match ty {
            Type::Record(record) => self.record(record, &path, module)?,
            Type::Enum(enumeration) => self.enumeration(enumeration, &path),
            _ => return None,
        };
        self.definitions
            .extend(bound.is_none().then(|| (path.clone(), definition)));
        Some(path)
    }

    fn assert(&mut self, condition: &str, message: &str) {
        _ = writeln!(
            self.assertions,
            "const _: () = ::core::assert!({condition}, \"{{}}\", {message:?});"
        );
    }

    fn record(&mut self, record: &Record, path: &str, module: Option<&str>) -> Option<String> {
        let hrx = self.hrx;
        let (mut fields, mut listed) = (String::new(), String::new());
        for Field {
            name,
            ty,
            offset,
            wrapper,
        } in &record.fields
        {
            let (name, inner) = (identifier(name), self.spell(ty, module)?);
            let rust = self.aligned(inner, *wrapper);
            self.assert(
                &format!("::core::mem::offset_of!({path}, {name}) == {offset}"),
                &format!(
                    "`{path}` must have `{name}` at offset {offset}, as `{}` has in C++",
                    record.name
                ),
            );
            _ = writeln!(
                self.assertions,
                "const _: fn({path}) -> {rust} = |value| value.{name};"
            );
            _ = writeln!(
                fields,
                "#[doc = \"At offset {offset}.\"] pub {name}: {rust},"
            );
            _ = write!(listed, ", {name}: {rust}");
        }
        let natural = record
            .fields
            .iter()
            .map(|field| field.wrapper.unwrap_or(field.ty.align()))
            .max();
        let representation = match record.packed {
            Some(limit) => format!(", packed({limit})"),
            None if Some(record.align) > natural => format!(", align({})", record.align),
            None => String::new(),
        };
        Some(format!(
            "#[doc = \"The C++ struct `{0}`.\"] {ALLOW} #[derive(Clone, Copy, Debug, PartialEq)] #[repr(C{representation})]
            pub struct {path} {{\n{fields}}}
            impl ::core::default::Default for {path} {{ fn default() -> Self {{ {hrx}::__private::zeroed() }} }}
            {hrx}::__private::element!({path}, {0:?}{listed});\n",
            record.name
        ))
    }

    /// A kernel can write any value, so this is an integer with named constants, and not a Rust enum.
    fn enumeration(&mut self, enumeration: &Enum, path: &str) -> String {
        let (
            Enum {
                name,
                underlying,
                values,
                ..
            },
            hrx,
        ) = (enumeration, self.hrx);
        let (mut constants, mut names) = (String::new(), String::new());
        for (case, value) in values {
            let value = if *underlying == Scalar::Bool {
                (*value != 0).to_string()
            } else {
                value.to_string()
            };
            _ = writeln!(
                constants,
                "#[doc = \"{value}\"] pub const {}: Self = Self({value});",
                identifier(case)
            );
            _ = write!(names, "({value}, {case:?}),");
        }
        format!(
            "#[doc = \"The C++ enum `{name}`. It holds any value that a kernel may write, named or not.\"] {ALLOW}
            #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)] #[repr(C)]
            pub struct {path}(#[doc = \"The value.\"] pub {underlying});
            {ALLOW} impl {path} {{\n{constants}}}
            impl ::core::fmt::Debug for {path} {{
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{
                    {hrx}::__private::write_enum(__f, {name:?}, self.0, &[{names}])
                }}
            }}
            {hrx}::__private::element!({path}, {name:?}, 0: {underlying});\n"
        )
    }

    pub(super) fn finish(self, output: &mut Output) -> Vec<Problem> {
        output.internals += &self.assertions;
        output.types = self.definitions;
        self.problems
    }
}

/// The names that different types among the parameters have.
fn ambiguous_names<'k>(kernels: impl Iterator<Item = &'k Kernel>) -> HashSet<&'k str> {
    let mut waiting = Vec::from_iter(
        kernels
            .flat_map(|kernel| &kernel.parameters)
            .map(|it| &it.ty),
    );
    let mut shapes = HashMap::<&str, HashSet<String>>::new();
    while let Some(ty) = waiting.pop() {
        match ty {
            Type::Array(element, _) => waiting.push(element),
            Type::Enum(enumeration) => {
                _ = shapes
                    .entry(&enumeration.name)
                    .or_default()
                    .insert(ty.shape())
            }
            Type::Record(record) if shapes.entry(&record.name).or_default().insert(ty.shape()) => {
                waiting.extend(record.fields.iter().map(|field| &field.ty));
            }
            _ => {}
        }
    }
    shapes
        .into_iter()
        .filter(|named| named.1.len() > 1)
        .map(|named| named.0)
        .collect()
}
