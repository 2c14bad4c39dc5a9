//! C++ that has a compiler confirm what the parser read: each constant's value, and each parameter's type.

use std::collections::HashSet;

use super::staging::StagedFile;
use crate::interface::{Constant, Enum, Field, Kernel, Passing, Record, Scalar, Type, Variable};
use crate::request::number::cpp_literal;

/// Appends to a file that has read the user's source, and that declares `__hrx_parameters`.
pub(super) struct Writer {
    pub(super) file: StagedFile,
    /// The structs and enums that are confirmed already, by the parser's scope for each.
    confirmed: HashSet<usize>,
    aliases: usize,
}

macro_rules! emit {
    ($writer:expr, $($format:tt)*) => {{
        $writer.file.text += &(format!($($format)*) + "\n");
    }};
}
pub(super) use emit;

/// The C++ that opens the namespace `::a::b` again, and that which closes it.
pub(super) fn reopen(namespace: &str) -> (String, String) {
    let names = namespace.split("::").skip(1);
    let open = names
        .clone()
        .map(|name| format!("namespace {name} {{ "))
        .collect();
    (open, "}".repeat(names.count()))
}

impl Writer {
    pub(super) fn new(name: &str) -> Self {
        Self {
            file: StagedFile::generated(name),
            confirmed: HashSet::new(),
            aliases: 0,
        }
    }

    pub(super) fn constants<'a>(&mut self, constants: impl IntoIterator<Item = &'a Constant>) {
        for Constant {
            path,
            label,
            value,
            at,
        } in constants
        {
            self.file.blame(*at);
            self.assert(
                &format!("(long long)({path}) == (long long){}", cpp_literal(*value)),
                &format!("`{label}` is {value}"),
            );
        }
    }

    /// Returns a name for the list of the parameter types of the kernel `callee`. `overload` has those
    /// types in C++, where other functions may have its name.
    pub(super) fn parameter_list(&mut self, callee: &str, overload: Option<&str>) -> String {
        let mut address = format!("&{callee}");
        if let Some((parameters, (namespace, _))) = overload.zip(callee.rsplit_once("::")) {
            // The types' names are looked up where the kernel is.
            let alias = format!("__hrx_f{}", self.aliases);
            let (open, close) = reopen(namespace);
            emit!(self, "{open}using {alias} = void ({parameters});{close}");
            address = format!("static_cast<{namespace}::{alias}*>({address})");
        }
        self.alias(&format!("decltype(__hrx_parameters({address}))"))
    }

    /// Returns a name for the type of each parameter, which is deduced from the kernel.
    pub(super) fn parameters(&mut self, kernel: &Kernel) -> Vec<String> {
        let parameters: Vec<_> = kernel
            .parameters
            .iter()
            .filter(|it| it.passing != Passing::IndirectGrid)
            .collect();
        self.file.blame(kernel.at);
        let list = self.parameter_list(&kernel.callee, kernel.overload.as_deref());
        self.assert(
            &format!("{list}::__count == {}", parameters.len()),
            &format!("the kernel is `{kernel}`"),
        );
        let mut types = Vec::new();
        for (position, parameter) in parameters.iter().enumerate() {
            self.file.blame(parameter.at);
            let ty = self.alias(&format!("{list}::__at<{position}>"));
            let belief = format!("this is `{parameter}`");
            if let Some(buffer) = &parameter.buffer {
                self.assert(
                    &format!(
                        "__is_pointer({ty}) && __is_const(__remove_pointer({ty})) == {}",
                        buffer.constant
                    ),
                    &belief,
                );
                self.confirm(
                    &format!("__remove_cv(__remove_pointer({ty}))"),
                    &parameter.ty,
                    &belief,
                );
            } else {
                self.confirm(&ty, &parameter.ty, &belief);
            }
            types.push(ty);
        }
        self.file.blame(kernel.at);
        types
    }

    pub(super) fn variable(
        &mut self,
        Variable {
            name, path, ty, at, ..
        }: &Variable,
    ) {
        self.file.blame(*at);
        self.confirm(
            &format!("__remove_cv(decltype({path}))"),
            ty,
            &format!("`{name}` is `{ty}`"),
        );
    }

    fn assert(&mut self, condition: &str, belief: &str) {
        let advice = "but the compiler disagrees; write the declaration more plainly";
        emit!(
            self,
            "static_assert(({condition}) ? true : false, R\"hrx(hrx read that {belief}, {advice})hrx\");"
        );
    }

    fn alias(&mut self, definition: &str) -> String {
        self.aliases += 1;
        emit!(self, "using __hrx_t{} = {definition};", self.aliases);
        format!("__hrx_t{}", self.aliases)
    }

    /// Asserts that `actual`, a C++ type, is `ty`.
    fn confirm(&mut self, actual: &str, ty: &Type, belief: &str) {
        let layout = format!(
            "sizeof({actual}) == {} && alignof({actual}) == {}",
            ty.size(),
            ty.align()
        );
        let condition = match ty {
            // Rust sees a struct that it cannot know as bytes.
            Type::Void => format!("__is_void({actual}) || __is_class({actual})"),
            Type::Pointer { to, constant } => {
                let pointee = format!("__remove_pointer({actual})");
                self.confirm(&format!("__remove_cv({pointee})"), to, belief);
                format!("__is_pointer({actual}) && __is_const({pointee}) == {constant}")
            }
            Type::Scalar(scalar) => format!("{} && {layout}", is_scalar(actual, *scalar)),
            Type::Array(element, count) => {
                self.confirm(&format!("__remove_extent({actual})"), element, belief);
                format!("__array_extent({actual}, 0) == {count}")
            }
            Type::Enum(enumeration) => {
                let alias = self.alias(actual);
                self.confirm_enumerators(&alias, enumeration);
                let underlying = is_scalar(
                    &format!("__underlying_type({alias})"),
                    enumeration.underlying,
                );
                format!("{layout} && {underlying}")
            }
            Type::Record(record) if self.confirmed.insert(record.scope) => {
                let alias = self.alias(actual);
                self.confirm_fields(&alias, record);
                format!("{layout} && __is_trivially_copyable({alias})")
            }
            // A template argument loses an alias's alignment, so that of a vector can only be bounded.
            Type::Vector { .. } => format!(
                "sizeof({actual}) == {} && !__is_arithmetic({actual})",
                ty.size()
            ),
            _ => layout,
        };
        self.assert(&condition, belief);
    }

    fn confirm_enumerators(&mut self, alias: &str, enumeration: &Enum) {
        if !self.confirmed.insert(enumeration.scope) {
            return;
        }
        for (name, value) in &enumeration.values {
            let condition = format!(
                "(__underlying_type({alias})){alias}::{name} == {}",
                cpp_literal(*value)
            );
            self.assert(&condition, &format!("`{name}` is {value}"));
        }
    }

    fn confirm_member(&mut self, alias: &str, record: &Record, name: &str, ty: &Type, offset: u64) {
        let belief = format!("`{}` has `{name}: {ty}` at offset {offset}", record.name);
        self.assert(
            &format!("__builtin_offsetof({alias}, {name}) == {offset}"),
            &belief,
        );
        self.confirm(
            &format!("__remove_cv(decltype({alias}::{name}))"),
            ty,
            &belief,
        );
    }

    fn confirm_fields(&mut self, alias: &str, record: &Record) {
        for field in &record.fields {
            if field.stored.is_empty() && !(record.flattened && field.name == Field::PADDING) {
                self.confirm_member(alias, record, &field.name, &field.ty, field.offset);
            }
            // The place of a bit-field is the compiler's own word.
            for member in field.stored.iter().filter(|member| member.width.is_none()) {
                self.confirm_member(
                    alias,
                    record,
                    &member.name,
                    &member.ty,
                    field.offset + member.first_bit / 8,
                );
            }
        }
        if !record.flattened && record.fields.iter().all(|field| field.stored.is_empty()) {
            // The binding compiles only if no field was overlooked.
            let names: Vec<String> = (0..record.fields.len())
                .map(|index| format!("__f{index}"))
                .collect();
            emit!(
                self,
                "inline void {alias}_fields({alias}& __value) {{ auto& [{}] = __value; }}",
                names.join(", ")
            );
        }
    }
}

fn is_scalar(actual: &str, scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => format!("__is_same({actual}, bool)"),
        Scalar::Integer { signed, .. } => format!(
            "__is_integral({actual}) && !__is_same({actual}, bool) && __is_signed({actual}) == {signed}"
        ),
        Scalar::F16 => format!("!__is_integral({actual}) && !__is_same({actual}, __bf16)"),
        Scalar::Bf16 => format!("!__is_integral({actual}) && !__is_same({actual}, _Float16)"),
        Scalar::F32 | Scalar::F64 => format!("__is_floating_point({actual})"),
    }
}
