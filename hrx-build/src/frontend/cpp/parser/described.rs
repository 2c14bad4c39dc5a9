//! Types as the compiler spells them and lays them out, for a signature that could not be read.

use std::ops::Range;
use std::sync::Arc;

use super::layout::{self, Member, Placed};
use super::scope::{Entity, GLOBAL, Qualified};
use super::state::Parser;
use crate::frontend::cpp::builtin;
use crate::interface::inquiry::{Answer, RecordLayout};
use crate::interface::names::upper_camel;
use crate::interface::{Enum, Field, Record, Scalar, StoredMember, Type};
use crate::request::number::Value;
use crate::source::{Place, Problem};

impl Parser<'_> {
    /// The type that the compiler spells as `spelling`. What is wrong with it is reported at `at`.
    pub(super) fn described(&mut self, spelling: &str, at: Place) -> Qualified {
        let read = self.nested(at, |parser| parser.unwrap_declarator(spelling.trim(), at));
        read.unwrap_or_else(|problem| Type::Invalid(problem).into())
    }

    /// Takes the arrays and pointers off the end of `spelling`, outermost first.
    fn unwrap_declarator(&mut self, spelling: &str, at: Place) -> Result<Qualified, Problem> {
        if let Some((inner, count)) = outermost_extent(spelling) {
            let mut array = self.described(&inner, at);
            array.ty = Type::Array(Box::new(array.ty), count);
            return Ok(array);
        }
        let pointee = match spelling.rsplit_once("(*)") {
            Some((element, extents)) if extents.starts_with('[') && extents.ends_with(']') => {
                Some(format!("{element}{extents}"))
            }
            _ => spelling
                .trim_end_matches("__restrict")
                .trim_end()
                .trim_end_matches("const")
                .strip_suffix('*')
                .map(String::from),
        };
        if let Some(pointee) = pointee {
            let Qualified { mut ty, constant } = self.described(&pointee, at);
            // A struct that is incomplete, or that points to itself, is bytes to Rust.
            let plain = pointee.trim().trim_start_matches("const ");
            let is_record = plain.starts_with("struct ") || plain.starts_with("class ");
            if is_record
                && matches!(ty, Type::Invalid(_))
                && !plain.ends_with(['*', ']'])
                && !self.answers.records.contains_key(plain)
            {
                ty = Type::Void;
            }
            return Ok(Type::Pointer {
                to: Box::new(ty),
                constant,
            }
            .into());
        }
        let unqualified = spelling.strip_prefix("const ");
        let plain = unqualified
            .unwrap_or(spelling)
            .trim_start_matches("volatile ");
        if !self.described.contains_key(plain) {
            // Until it is described, only a pointer within it can meet it.
            self.described.insert(plain.into(), Type::Void);
            let ty = self.described_base(plain, at).unwrap_or_else(Type::Invalid);
            self.described.insert(plain.into(), ty);
        }
        Ok(Qualified {
            ty: self.described[plain].clone(),
            constant: unqualified.is_some(),
        })
    }

    fn described_base(&mut self, spelling: &str, at: Place) -> Result<Type, Problem> {
        let words: Vec<&str> = spelling.split(' ').collect();
        if words
            .iter()
            .all(|word| builtin::is_type_keyword(word) || *word == "_Bool")
        {
            return Ok(builtin::fundamental(&words, at));
        } else if matches!(
            spelling,
            "_Float16" | "__fp16" | "__bf16" | "wchar_t" | "char8_t" | "char16_t" | "char32_t"
        ) {
            return builtin::named_type(spelling).ok_or_else(|| cannot_cross(spelling, at));
        } else if let Some(vector) = self.described_vector(spelling, at) {
            return Ok(vector);
        }
        let name = ["struct ", "class ", "union ", "enum "]
            .iter()
            .find_map(|keyword| spelling.strip_prefix(keyword));
        let path = format!(
            "::{}",
            name.unwrap_or(spelling)
                .replace("(anonymous namespace)::", "")
        );
        if path.starts_with("::__hrx::float8<") || path.starts_with("::__hrx::fp8<") {
            return Ok(Type::Byte);
        } else if let Some(ty) = builtin::named_type(&path[2..]) {
            return Ok(ty);
        }
        let known = self.known_type(&path);
        match (self.answers.records.get(spelling), known) {
            (_, Some(known)) if !self.answers.distrust_types => Ok(known),
            (Some(layout), known) => self.described_record(spelling, &path, layout, known, at),
            (None, known)
                if spelling.starts_with("enum ")
                    || name.is_none() && !spelling.ends_with(['&', ')']) =>
            {
                self.described_enum(&path, known, at)
            }
            (None, _) => Err(cannot_cross(spelling, at)),
        }
    }

    /// The compiler's own vectors, HIP's, and `std::array` of numbers.
    fn described_vector(&mut self, spelling: &str, at: Place) -> Option<Type> {
        let template = |prefix| {
            spelling
                .strip_prefix(prefix)?
                .strip_suffix('>')?
                .rsplit_once(", ")
        };
        let native = || {
            if let Some(sized) = spelling.strip_prefix("__attribute__((__vector_size__(") {
                return Some((sized.rsplit_once(")) ")?.1, sized.split_once(' ')?.0));
            }
            spelling
                .strip_suffix(")))")?
                .split_once(" __attribute__((ext_vector_type(")
        };
        let hip = template("struct __hrx::vector<").or(template("struct HIP_vector_type<"));
        let array = template("struct std::array<").or(template("struct std::__1::array<"));
        let (element, count) = hip.or(array).or_else(native)?;
        let Type::Scalar(element) = self.described(element, at).ty else {
            return None;
        };
        let count: u64 = count.trim_end_matches(['U', 'L']).parse().ok()?;
        let is_packed = array.is_some() || hip.is_some() && count == 3;
        let align = if is_packed {
            element.size()
        } else {
            (element.size() * count).next_power_of_two()
        };
        Some(Type::Vector {
            element,
            count,
            align,
        })
    }

    /// The struct or enum at `path`, if the parser has read it.
    fn known_type(&self, path: &str) -> Option<Type> {
        let (owner, name) = path.rsplit_once("::")?;
        let mut scope = GLOBAL;
        for part in owner.split("::").skip(1) {
            scope = self.scopes.member(scope, part)?.scope()?;
        }
        match self.scopes.member(scope, name)? {
            Entity::Type(known) if matches!(known.ty, Type::Record(_) | Type::Enum(_)) => {
                Some(known.ty.clone())
            }
            _ => None,
        }
    }

    fn described_record(
        &mut self,
        spelling: &str,
        path: &str,
        layout: &RecordLayout,
        known: Option<Type>,
        at: Place,
    ) -> Result<Type, Problem> {
        let (owner, name) = self.described_name(path, at);
        let name = known.map_or(name, |known| known.to_string());
        let mut record = Record::new(&name, owner, at, self.scopes.child(GLOBAL));
        record.align = layout.align;
        // The layout does not say which members are private.
        record.guarded = true;

        let mut placed: Vec<Placed> = Vec::new();
        for member in &layout.members {
            let Some(offset) = member.offset else {
                return Err(at.problem(format!(
                    "`{name}` has something virtual, so it cannot cross to Rust"
                )));
            };
            let ty = self
                .described(&member.spelling, at)
                .ty
                .named(&format!("{name}{}", upper_camel(&member.name)));
            if let Some(bits) = &member.bits {
                add_bit_field(
                    &mut placed,
                    &member.name,
                    ty,
                    8 * offset + bits.start..8 * offset + bits.end,
                    at,
                );
                continue;
            }
            let optional = self.is_optional_field(&name, &member.name)
                || self
                    .optional_fields
                    .contains(&(name.clone(), member.name.clone()));
            let member = Member {
                name: member.name.clone(),
                optional,
                ..Member::dissolving(ty, at)
            };
            placed.push(Placed { member, offset });
        }
        if spelling.starts_with("union ") {
            let members = placed.into_iter().map(|it| it.member).collect();
            let members = if spelling.contains("(anonymous at ") {
                layout::largest(members)?
            } else {
                layout::overlaid(members, at)?
            };
            placed = members
                .into_iter()
                .map(|member| Placed { member, offset: 0 })
                .collect();
        }
        if placed.is_empty() {
            record.flattened = true;
            let member = Member::storage(Field::PADDING.into(), 1, Vec::new(), at);
            placed.push(Placed { member, offset: 0 });
        }
        Ok(Type::Record(Arc::new(layout::fit_to_rust(record, placed)?)))
    }

    /// The layouts say nothing of enums, so their types and values are asked for one by one.
    fn described_enum(
        &mut self,
        path: &str,
        known: Option<Type>,
        at: Place,
    ) -> Result<Type, Problem> {
        let names: Vec<String> = match &known {
            Some(Type::Enum(known)) => known.values.iter().map(|(name, _)| name.clone()).collect(),
            _ => self
                .unread_enums
                .get(path)
                .into_iter()
                .flatten()
                .map(|name| name.to_string())
                .collect(),
        };
        let enumerators = names.iter().map(|name| format!("{path}::{name}"));
        let mut answers = Vec::new();
        for value in std::iter::once("0".into()).chain(enumerators) {
            answers.push(self.ask_globally(
                format!("(__underlying_type({path})){value}"),
                at,
                None,
            ));
        }
        let mut values = Vec::new();
        let mut underlying = Scalar::Bool;
        for answer in answers {
            match answer {
                Some(Answer::Number(Value::Integer(value, ty))) => {
                    underlying = Scalar::of_integer(ty);
                    values.push(value);
                }
                Some(_) => return Err(cannot_cross(path, at)),
                None => return Err(cannot_cross(path, at).into_unreadable()),
            }
        }
        let (owner, name) = self.described_name(path, at);
        Ok(Type::Enum(Arc::new(Enum {
            name: known.map_or(name, |known| known.to_string()),
            owner,
            at,
            underlying,
            values: names.into_iter().zip(values.into_iter().skip(1)).collect(),
            scope: self.scopes.child(GLOBAL),
        })))
    }

    /// The owner and the name of the type at `path`. A template's arguments are part of the name.
    fn described_name(&mut self, path: &str, at: Place) -> (String, String) {
        let last = split_outside_brackets(path, "::").pop().unwrap_or_default();
        let owner = path[..path.len() - last.len()]
            .trim_end_matches("::")
            .to_owned();
        let Some((stem, arguments)) = last.split_once('<') else {
            // The compiler spells a struct with no name by its place, in parentheses.
            return (
                owner,
                if last.starts_with('(') {
                    String::new()
                } else {
                    last.into()
                },
            );
        };
        let mut labels = Vec::new();
        for argument in
            split_outside_brackets(arguments.strip_suffix('>').unwrap_or(arguments), ", ")
        {
            labels.push(self.label(argument.trim(), at));
        }
        (owner, format!("{stem}{}", labels.join("x")))
    }

    /// A template's argument as part of a Rust name.
    pub(super) fn label(&mut self, argument: &str, at: Place) -> String {
        let number = argument.trim_end_matches(['U', 'L']);
        match argument {
            "true" => "1".into(),
            "false" => "0".into(),
            _ if number.parse::<i128>().is_ok() => number.replace('-', "Minus"),
            _ if argument.starts_with("__hrx::vector<") => {
                self.label(&format!("struct {argument}"), at)
            }
            _ if argument.contains("enum ") || argument.contains('&') => {
                upper_camel(argument.trim_start_matches("enum "))
            }
            _ if argument.starts_with("struct ")
                || argument
                    .split([' ', '*', '['])
                    .next()
                    .is_some_and(builtin::is_type_keyword) =>
            {
                match self.described(argument, at).ty {
                    Type::Invalid(_) => upper_camel(argument.trim_start_matches("struct ")),
                    ty => upper_camel(&ty.to_string()),
                }
            }
            _ => upper_camel(
                &builtin::named_type(argument).map_or(argument.into(), |ty| ty.to_string()),
            ),
        }
    }
}

/// Neighbouring bit-fields share one field of bytes.
fn add_bit_field(placed: &mut Vec<Placed>, name: &str, ty: Type, bits: Range<u64>, at: Place) {
    if placed
        .last()
        .is_none_or(|last| last.member.stored.is_empty())
    {
        if name.is_empty() {
            return;
        }
        let member = Member::storage(format!("{name}_bits"), 0, Vec::new(), at);
        placed.push(Placed {
            member,
            offset: bits.start / 8,
        });
    }
    let Some(Placed { member, offset }) = placed.last_mut() else {
        return;
    };
    let bytes = (bits.end.div_ceil(8) - *offset).max(member.ty.size());
    member.ty = Type::Array(Box::new(Type::Byte), bytes);
    if !name.is_empty() {
        let first_bit = bits.start - 8 * *offset;
        member.stored.push(StoredMember {
            name: name.into(),
            ty,
            first_bit,
            width: Some(bits.end - bits.start),
        });
    }
}

fn cannot_cross(spelling: &str, at: Place) -> Problem {
    at.problem(format!(
        "`{spelling}` cannot cross to Rust; pass numbers, structs of them, or pointers to those"
    ))
}

/// `float[4][2]` as `float[2]` and 4.
fn outermost_extent(spelling: &str) -> Option<(String, u64)> {
    let base = spelling.trim_end_matches(|c: char| c.is_ascii_digit() || "[]".contains(c));
    let extents = &spelling[base.len()..];
    let (digits, extents) = extents.split_once('[')?;
    let (count, inner) = extents.split_once(']')?;
    (!base.ends_with("(*)")).then(|| (format!("{base}{digits}{inner}"), count.parse().unwrap_or(0)))
}

fn split_outside_brackets<'t>(text: &'t str, separator: &str) -> Vec<&'t str> {
    let mut parts = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    for (offset, letter) in text.char_indices() {
        match letter {
            '<' | '(' => depth += 1,
            '>' | ')' => depth -= 1,
            _ if depth == 0 && offset >= start && text[offset..].starts_with(separator) => {
                parts.push(&text[start..offset]);
                start = offset + separator.len();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}
