//! The types and constants of hrx's own headers. Add a type here when you add it to a header.

use super::scope::Entity;
use crate::frontend::cpp::expression::Expression;
use crate::interface::{Scalar, Type};

const fn integer(bytes: u8, signed: bool) -> Scalar {
    Scalar::Integer { bytes, signed }
}

fn scalar(name: &str) -> Option<Scalar> {
    Some(match &*name.replace("_least", "") {
        "int8_t" => integer(1, true),
        "int16_t" => integer(2, true),
        "int32_t" | "wchar_t" => integer(4, true),
        "int64_t" | "intptr_t" | "ptrdiff_t" | "intmax_t" | "index" => integer(8, true),
        "uint8_t" | "uchar" | "char8_t" => integer(1, false),
        "uint16_t" | "ushort" | "char16_t" => integer(2, false),
        "uint32_t" | "uint" | "char32_t" => integer(4, false),
        "uint64_t" | "uintptr_t" | "size_t" | "uintmax_t" | "ulong" | "size_type" => {
            integer(8, false)
        }
        "__int128_t" => integer(16, true),
        "__uint128_t" => integer(16, false),
        "_Float16" | "__fp16" | "__half" | "half" | "float16_t" => Scalar::F16,
        "__bf16" | "bfloat16_t" | "__hip_bfloat16" | "hip_bfloat16" | "__nv_bfloat16"
        | "nv_bfloat16" => Scalar::Bf16,
        "float32_t" => Scalar::F32,
        "float64_t" => Scalar::F64,
        _ => return None,
    })
}

/// HIP's `float4` and its kin. Those of three elements are packed; the others are aligned to their size.
fn vector(name: &str) -> Option<Type> {
    let (stem, count) = name.split_at_checked(name.len().checked_sub(1)?)?;
    let count = count.parse().ok().filter(|count| (1..=4).contains(count))?;
    let element = match stem {
        "char" => integer(1, true),
        "short" => integer(2, true),
        "int" => integer(4, true),
        "long" | "longlong" => integer(8, true),
        "uchar" | "ushort" | "uint" | "ulong" => scalar(stem)?,
        "ulonglong" => integer(8, false),
        "float" => Scalar::F32,
        "double" => Scalar::F64,
        "half" | "__half" | "__hip_bfloat16" | "__nv_bfloat16" | "nv_bfloat16" if count == 2 => {
            scalar(stem)?
        }
        "dim" if count == 3 => integer(4, false),
        _ => return None,
    };
    Some(Type::Vector {
        element,
        count,
        align: element.size() * if count == 3 { 1 } else { count },
    })
}

pub(in crate::frontend::cpp) fn constant(name: &str) -> Option<i128> {
    Some(match name {
        "CHAR_BIT" => 8,
        "INT8_MAX" | "SCHAR_MAX" => i8::MAX.into(),
        "INT8_MIN" | "SCHAR_MIN" => i8::MIN.into(),
        "INT16_MIN" | "SHRT_MIN" => i16::MIN.into(),
        "INT32_MIN" | "INT_MIN" => i32::MIN.into(),
        "INT64_MIN" | "LLONG_MIN" | "LONG_MIN" => i64::MIN.into(),
        "UINT8_MAX" | "UCHAR_MAX" => u8::MAX.into(),
        "INT16_MAX" | "SHRT_MAX" => i16::MAX.into(),
        "UINT16_MAX" | "USHRT_MAX" => u16::MAX.into(),
        "INT32_MAX" | "INT_MAX" => i32::MAX.into(),
        "UINT32_MAX" | "UINT_MAX" => u32::MAX.into(),
        "INT64_MAX" | "LLONG_MAX" | "LONG_MAX" | "INTPTR_MAX" | "PTRDIFF_MAX" => i64::MAX.into(),
        "UINT64_MAX" | "ULLONG_MAX" | "ULONG_MAX" | "UINTPTR_MAX" | "SIZE_MAX" => u64::MAX.into(),
        _ => return None,
    })
}

pub(super) fn find<'a>(name: &str) -> Option<Entity<'a>> {
    let is_byte = matches!(
        name,
        "byte"
            | "float8_e4m3fn_t"
            | "float8_e5m2_t"
            | "__nv_fp8_e4m3"
            | "__float8_e4m3fn"
            | "__float8_e5m2"
    );
    let ty = scalar(name)
        .map(Type::Scalar)
        .or_else(|| vector(name))
        .or(is_byte.then_some(Type::Byte));
    ty.map(|ty| Entity::Type(ty.into()))
        .or_else(|| Some(Entity::Value(Expression::Constant(constant(name)?), None)))
}
