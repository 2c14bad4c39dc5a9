//! Specifiers and declarators: the two halves of a C++ type.

use super::layout::MAX_TYPE_BYTES;
use super::scope::{Entity, Qualified};
use super::state::Parser;
use crate::dialect::MAX_DEPTH;
use crate::dialect::attribute::{self, Attribute};
use crate::dialect::cursor::Cursor;
use crate::dialect::lexer::{Kind, Token};
use crate::frontend::cpp::builtin::{fundamental, is_type_keyword};
use crate::interface::{Scalar, Type};
use crate::source::Problem;

pub(super) struct Specifiers<'a> {
    pub(super) base: Qualified,
    pub(super) attributes: Vec<Attribute<'a>>,
    pub(super) is_typedef: bool,
    pub(super) is_static: bool,
    /// It defines a struct or union that has no name.
    pub(super) is_anonymous: bool,
    /// The name after `struct` or `enum`.
    pub(super) tag: Option<&'a str>,
}

pub(super) struct Declarator<'a> {
    pub(super) name: Option<&'a Token<'a>>,
    pub(super) ty: Qualified,
    /// Its own and the specifiers'.
    pub(super) attributes: Vec<Attribute<'a>>,
    pub(super) restrict: bool,
    /// It has `...` before its name.
    pub(super) is_pack: bool,
}

/// How many pointers and arrays wrap the innermost type.
fn wrapping(ty: &Type) -> usize {
    match ty {
        Type::Pointer { to: inner, .. } | Type::Array(inner, _) => 1 + wrapping(inner),
        _ => 0,
    }
}

impl<'a> Parser<'a> {
    pub(super) fn specifiers(
        &mut self,
        cursor: &mut Cursor<'a>,
        scope: usize,
    ) -> Result<Specifiers<'a>, Problem> {
        let at = cursor.at();
        let mut words = Vec::new();
        let mut named: Option<Qualified> = None;
        let mut constant = false;
        let mut found = Specifiers {
            base: Type::Void.into(),
            attributes: Vec::new(),
            is_typedef: false,
            is_static: false,
            is_anonymous: false,
            tag: None,
        };
        while let Some(token) = cursor.rest.first() {
            let wants_type = named.is_none() && words.is_empty();
            match token.text {
                _ if attribute::read(cursor, &mut found.attributes) => continue,
                "const" | "constexpr" => constant = true,
                "typedef" => found.is_typedef = true,
                "static" => found.is_static = true,
                "virtual" => {
                    return Err(token
                        .at
                        .problem("a class with virtual functions cannot cross to Rust"));
                }
                "volatile" | "inline" | "extern" | "mutable" | "typename" | "explicit"
                | "consteval" | "constinit" | "\"C\"" | "\"C++\"" | "__device__" | "__host__"
                | "__constant__" | "__grid_constant__" | "__shared__" | "__forceinline__"
                | "__noinline__" | "__inline__" | "__restrict__" | "__restrict" => {}
                word if is_type_keyword(word) => words.push(word),
                "struct" | "class" | "union" | "enum" if wants_type => {
                    found.is_anonymous = token.text != "enum" && cursor.look(1) == "{";
                    found.tag = cursor
                        .rest
                        .get(1)
                        .filter(|tag| tag.kind == Kind::Name)
                        .map(|tag| tag.text);
                    let ty = self.nested(token.at, |parser| match token.text {
                        "enum" => parser.enumeration(cursor, scope),
                        _ => Ok(parser.record(cursor, scope)),
                    })?;
                    named = Some(ty.into());
                    continue;
                }
                "operator" => break,
                _ if wants_type && (token.kind == Kind::Name || token.text == "::") => {
                    named = Some(self.named_type(cursor, scope));
                    continue;
                }
                _ => break,
            }
            cursor.skip(1);
        }
        found.base = match named {
            Some(named) => named,
            None if words.is_empty() => Type::Invalid(cursor.unexpected("a type")).into(),
            None => fundamental(&words, at).into(),
        };
        found.base.constant |= constant;
        Ok(found)
    }

    fn named_type(&mut self, cursor: &mut Cursor<'a>, scope: usize) -> Qualified {
        let at = cursor.at();
        let problem = match cursor.peek() {
            word @ ("decltype" | "auto" | "__typeof__") => {
                cursor.skip(1);
                if word != "auto" {
                    cursor.group("(");
                }
                at.unreadable(format!(
                    "hrx cannot work out a `{word}` type; write the type itself"
                ))
            }
            _ => match self.name(cursor, scope) {
                Ok(Entity::Type(ty)) => return ty,
                Ok(Entity::Traits { obstacle, .. }) | Err(obstacle) => obstacle,
                Ok(_) => at.unreadable("expected a type"),
            },
        };
        cursor.group("<");
        while cursor.eat("::") {
            cursor.eat("template");
            cursor.name();
            cursor.group("<");
        }
        Type::Invalid(problem).into()
    }

    pub(super) fn declarator(
        &mut self,
        cursor: &mut Cursor<'a>,
        specifiers: &Specifiers<'a>,
        scope: usize,
    ) -> Result<Declarator<'a>, Problem> {
        let start = *cursor;
        let declared = self.declarator_over(specifiers.base.clone(), cursor, specifiers, scope)?;
        if !declared
            .attributes
            .iter()
            .any(|it| it.name.contains("vector_"))
        {
            return Ok(declared);
        }
        // A vector attribute applies to the base type wherever it stands, so the declarator is read again.
        let base = self.attributed(specifiers.base.clone(), &declared.attributes, scope);
        let base = base.unwrap_or_else(|problem| Type::Invalid(problem).into());
        *cursor = start;
        self.declarator_over(base, cursor, specifiers, scope)
    }

    fn declarator_over(
        &mut self,
        base: Qualified,
        cursor: &mut Cursor<'a>,
        specifiers: &Specifiers<'a>,
        scope: usize,
    ) -> Result<Declarator<'a>, Problem> {
        let mut declared = Declarator {
            name: None,
            ty: base,
            attributes: specifiers.attributes.clone(),
            restrict: false,
            is_pack: false,
        };
        self.wrap(cursor, &mut declared, scope)?;
        Ok(declared)
    }

    /// Wraps `declared.ty` in the pointers and arrays that come next.
    fn wrap(
        &mut self,
        cursor: &mut Cursor<'a>,
        declared: &mut Declarator<'a>,
        scope: usize,
    ) -> Result<(), Problem> {
        let too_deep = |cursor: &Cursor<'_>| {
            cursor
                .at()
                .problem(format!("a type is nested more than {MAX_DEPTH} deep"))
        };
        loop {
            match cursor.peek() {
                _ if attribute::read(cursor, &mut declared.attributes) => continue,
                "*" if wrapping(&declared.ty.ty) > MAX_DEPTH => return Err(too_deep(cursor)),
                "*" => {
                    let to = Box::new(std::mem::replace(&mut declared.ty.ty, Type::Void));
                    declared.ty = Type::Pointer {
                        to,
                        constant: declared.ty.constant,
                    }
                    .into();
                }
                "&" | "&&" => {
                    let advice = "pass the value, or a pointer to a buffer";
                    declared.ty = Type::Invalid(
                        cursor
                            .at()
                            .problem(format!("a reference cannot cross to Rust; {advice}")),
                    )
                    .into();
                }
                "const" => declared.ty.constant = true,
                "__restrict__" | "__restrict" => declared.restrict = true,
                "..." => declared.is_pack = true,
                "volatile" => {}
                _ => break,
            }
            cursor.skip(1);
        }
        let inner = if matches!(cursor.look(1), "*" | "&") {
            cursor.group("(")
        } else {
            None
        };
        if inner.is_none() {
            declared.name = cursor.name();
        } else if cursor.group("(").is_some() {
            declared.ty = Type::Invalid(
                cursor
                    .at()
                    .problem("a function pointer cannot cross to Rust"),
            )
            .into();
        }
        let mut extents = Vec::new();
        while attribute::read(cursor, &mut declared.attributes) || cursor.peek() == "[" {
            extents.extend(cursor.group("[").map(|extent| cursor.within(extent)));
        }
        for extent in extents.into_iter().rev() {
            if wrapping(&declared.ty.ty) > MAX_DEPTH {
                return Err(too_deep(cursor));
            }
            let element = std::mem::replace(&mut declared.ty.ty, Type::Void);
            let count = if extent.rest.is_empty() {
                Ok(0)
            } else {
                self.bounded(extent, scope, 0, MAX_TYPE_BYTES / element.size().max(1))
            };
            declared.ty.ty =
                count.map_or_else(Type::Invalid, |count| Type::Array(Box::new(element), count));
        }
        let Some(inner) = inner else { return Ok(()) };
        self.nested(cursor.at(), |parser| {
            parser.wrap(&mut cursor.within(inner), declared, scope)
        })
    }

    /// Reads all of `cursor` as a type with no name.
    pub(super) fn type_id(
        &mut self,
        mut cursor: Cursor<'a>,
        scope: usize,
    ) -> Result<Qualified, Problem> {
        let specifiers = self.specifiers(&mut cursor, scope)?;
        let mut declared = self.declarator(&mut cursor, &specifiers, scope)?;
        declared.ty.ty = self.aligned_alias(declared.ty.ty, &declared.attributes, scope);
        if let Some(name) = declared.name {
            return Err(name.at.unreadable("expected a type"));
        }
        cursor.finish()?;
        Ok(declared.ty)
    }

    /// Applies `vector_size` and `ext_vector_type`.
    pub(super) fn attributed(
        &mut self,
        mut base: Qualified,
        attributes: &[Attribute<'a>],
        scope: usize,
    ) -> Result<Qualified, Problem> {
        for attribute in attributes
            .iter()
            .filter(|attribute| matches!(attribute.name, "vector_size" | "ext_vector_type"))
        {
            let element = match base.ty {
                Type::Scalar(element) if element != Scalar::Bool => element,
                Type::Invalid(problem) => return Err(problem),
                Type::Byte => Scalar::Integer {
                    bytes: 1,
                    signed: false,
                },
                _ => {
                    return Err(attribute
                        .at
                        .problem("only vectors of numbers can cross to Rust"));
                }
            };
            let number = self.bounded(
                Cursor::new(attribute.arguments, attribute.at),
                scope,
                1,
                1 << 16,
            )?;
            let count = if attribute.name == "vector_size" {
                number.div_ceil(element.size())
            } else {
                number
            };
            base.ty = Type::Vector {
                element,
                count,
                align: (element.size() * count).next_power_of_two(),
            };
        }
        Ok(base)
    }

    /// Applies `aligned` on an alias, which can raise or lower the alignment of a vector.
    pub(super) fn aligned_alias(
        &mut self,
        ty: Type,
        attributes: &[Attribute<'a>],
        scope: usize,
    ) -> Type {
        match (self.alignment(attributes, scope), ty) {
            (Err(problem), _) => Type::Invalid(problem),
            (Ok(Some(align)), ty @ Type::Vector { element, count, .. })
                if align >= element.size() && count.is_power_of_two() && ty.size() % align == 0 =>
            {
                Type::Vector { element, count, align }
            }
            (Ok(Some(align)), ty) if align != ty.align() => {
                Type::Invalid(attributes[0].at.problem(
                    "an alias that changes alignment cannot cross to Rust; put `alignas` on a struct",
                ))
            }
            (_, ty) => ty,
        }
    }

    /// The greatest alignment that `attributes` ask for.
    pub(super) fn alignment(
        &mut self,
        attributes: &[Attribute<'a>],
        scope: usize,
    ) -> Result<Option<u64>, Problem> {
        let mut greatest = None;
        for attribute in attributes
            .iter()
            .filter(|it| matches!(it.name, "alignas" | "Alignas" | "aligned" | "align"))
        {
            let argument = Cursor::new(attribute.arguments, attribute.at);
            let align = if argument.rest.is_empty() {
                16
            } else if self.starts_type(argument, scope) {
                match self.type_id(argument, scope)?.ty {
                    Type::Invalid(problem) => return Err(problem),
                    ty => ty.align(),
                }
            } else {
                self.bounded(argument, scope, 1, MAX_TYPE_BYTES)?
            };
            greatest = greatest.max(Some(align.next_power_of_two()));
        }
        Ok(greatest)
    }

    pub(super) fn starts_type(&mut self, mut cursor: Cursor<'a>, scope: usize) -> bool {
        let word = cursor.peek();
        let is_type = is_type_keyword(word) || matches!(word, "const" | "struct" | "typename");
        (is_type || matches!(self.name(&mut cursor, scope), Ok(Entity::Type(_))))
            && !cursor
                .rest
                .iter()
                .any(|token| matches!(token.text, "(" | "{"))
    }
}
