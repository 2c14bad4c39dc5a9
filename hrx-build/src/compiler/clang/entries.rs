//! The file that clang is given: the user's source, then an entry point for each kernel.
//!
//! To clang, the user's kernel is an inline device function. The entry point calls it, and carries the
//! symbol and the geometry, so namespaces and templates need no mangled name. Its parameter types are
//! deduced from the kernel, and asserted to be what the parser read.

use std::collections::HashSet;
use std::fmt::Write;

use crate::compiler::Job;
use crate::compiler::staging::StagedFile;
use crate::signature::{Kernel, Scalar, Type};

pub(super) const NAME: &str = "hrx-entries.cpp";

struct Writer {
    file: StagedFile,
    /// The structs and enums that are confirmed already, by the parser's scope for each.
    confirmed: HashSet<usize>,
    aliases: usize,
}

macro_rules! emit {
    ($writer:expr, $($format:tt)*) => {
        _ = writeln!($writer.file.text, $($format)*)
    };
}

pub(super) fn write(job: &Job<'_>) -> StagedFile {
    let mut writer = Writer { file: StagedFile::generated(NAME), confirmed: HashSet::new(), aliases: 0 };
    let root = job.sources.files[job.sources.root].staged.as_deref().unwrap_or_default();
    emit!(writer, "#include <hrx/prelude.h>\n#include <{root}>\n#pragma clang force_cuda_host_device end");
    emit!(writer, "#pragma clang diagnostic ignored \"-Weverything\"");
    for constant in &job.interface.constants {
        writer.file.blame(constant.at);
        writer.assert(
            &format!("{} == {}", constant.path, literal(constant.value)),
            &format!("`{}` is {}", &constant.path[2..], constant.value),
        );
    }
    for (index, kernel) in job.interface.kernels.iter().enumerate() {
        writer.entry(index, kernel);
    }
    writer.file
}

fn literal(value: i128) -> String {
    if value < 0 { format!("(-{}LL - 1)", -(value + 1)) } else { format!("{value}ULL") }
}

impl Writer {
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

    fn entry(&mut self, index: usize, kernel: &Kernel) {
        let Kernel { callee, symbol, parameters, geometry, .. } = kernel;
        self.file.blame(kernel.at);
        let list = self.alias(&format!("decltype(__hrx_parameters(&{callee}))"));
        self.assert(
            &format!("{list}::__count == {}", parameters.len()),
            &format!("the kernel is `{kernel}`"),
        );
        let (mut declared, mut passed) = (Vec::new(), Vec::new());
        for (position, parameter) in parameters.iter().enumerate() {
            self.file.blame(parameter.at);
            let (ty, name, belief) = (
                self.alias(&format!("{list}::__at<{position}>")),
                format!("__a{position}"),
                format!("this is `{parameter}`"),
            );
            let Some(buffer) = &parameter.buffer else {
                self.confirm(&ty, &parameter.ty, &belief);
                declared.push(format!("{ty} {name}"));
                passed.push(name);
                continue;
            };
            self.assert(
                &format!("__is_pointer({ty}) && __is_const(__remove_pointer({ty})) == {}", buffer.constant),
                &belief,
            );
            self.confirm(&format!("__remove_cv(__remove_pointer({ty}))"), &parameter.ty, &belief);
            declared.push(format!("{ty} {}{name}", if buffer.unaliased { "__restrict__ " } else { "" }));
            passed.push(buffer.align.map_or(name.clone(), |align| {
                format!("({ty})__builtin_assume_aligned((const void*){name}, {align})")
            }));
        }

        let mut attributes = match (geometry.workgroup, geometry.workgroup_range) {
            (Some([x, y, z]), _) => format!("__HRX_WORKGROUP({x}, {y}, {z})"),
            (None, range) => {
                let greatest =
                    range.map(|range| range.iter().fold(1u32, |items, axis| items.saturating_mul(axis[1])));
                format!(
                    "__HRX_MOST_ITEMS({})",
                    greatest.into_iter().chain(geometry.most_items).fold(1024, u32::min)
                )
            }
        };
        if !geometry.waves.is_empty() {
            attributes += &format!(
                " __HRX_WAVES({})",
                Vec::from_iter(geometry.waves.iter().map(u32::to_string)).join(", ")
            );
        }
        self.file.blame(kernel.at);
        let head = format!("{attributes} __HRX_ENTRY void __hrx_entry{index}({})", declared.join(", "));
        emit!(self, "{head} asm(\"{symbol}\");\n{head} {{ {callee}({}); }}", passed.join(", "));
    }

    /// Asserts that `actual`, a C++ type, is `ty`.
    fn confirm(&mut self, actual: &str, ty: &Type, belief: &str) {
        let layout = format!("sizeof({actual}) == {} && alignof({actual}) == {}", ty.size(), ty.align());
        let condition = match ty {
            Type::Void => format!("__is_void({actual})"),
            Type::Scalar(scalar) => format!("{} && {layout}", is_scalar(actual, *scalar)),
            Type::Array(element, count) => {
                self.confirm(&format!("__remove_extent({actual})"), element, belief);
                format!("__array_extent({actual}, 0) == {count}")
            }
            Type::Enum(enumeration) => {
                let alias = self.alias(actual);
                for (name, value) in enumeration
                    .values
                    .iter()
                    .filter(|_| !self.confirmed.contains(&enumeration.scope))
                    .collect::<Vec<_>>()
                {
                    self.assert(
                        &format!("(__underlying_type({alias})){alias}::{name} == {}", literal(*value)),
                        &format!("`{name}` is {value}"),
                    );
                }
                self.confirmed.insert(enumeration.scope);
                format!(
                    "{layout} && {}",
                    is_scalar(&format!("__underlying_type({alias})"), enumeration.underlying)
                )
            }
            Type::Record(record) if self.confirmed.insert(record.scope) => {
                let alias = self.alias(actual);
                for field in &record.fields {
                    let belief = format!(
                        "`{}` has `{}: {}` at offset {}",
                        record.name, field.name, field.ty, field.offset
                    );
                    self.assert(
                        &format!("__builtin_offsetof({alias}, {}) == {}", field.name, field.offset),
                        &belief,
                    );
                    self.confirm(
                        &format!("__remove_cv(decltype({alias}::{}))", field.name),
                        &field.ty,
                        &belief,
                    );
                }
                // The binding compiles only if no field was overlooked.
                let names =
                    Vec::from_iter((0..record.fields.len()).map(|index| format!("__f{index}"))).join(", ");
                emit!(self, "inline void {alias}_fields({alias}& __value) {{ auto& [{names}] = __value; }}");
                format!("{layout} && __is_trivially_copyable({alias})")
            }
            // A template argument loses an alias's alignment, so that of a vector can only be bounded.
            Type::Vector { .. } => format!("sizeof({actual}) == {} && !__is_arithmetic({actual})", ty.size()),
            _ => layout,
        };
        self.assert(&condition, belief);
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
