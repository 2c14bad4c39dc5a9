//! The types and constants of hrx's own headers. Add a type here when you add it to a header.

use hrx_contract::IntegerType;
use hrx_contract::arithmetic::Typed;

use crate::interface::{Scalar, Type};
use crate::source::Place;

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

/// A limit of `<climits>` or `<cstdint>`.
pub(super) fn constant(name: &str) -> Option<Typed> {
    if name == "CHAR_BIT" {
        return Some(Typed::constant(8, IntegerType::I32));
    }
    let (stem, end) = name.rsplit_once('_')?;
    let ty = match stem {
        "INT8" | "SCHAR" => IntegerType::new(8, true),
        "UINT8" | "UCHAR" => IntegerType::new(8, false),
        "INT16" | "SHRT" => IntegerType::new(16, true),
        "UINT16" | "USHRT" => IntegerType::new(16, false),
        "INT32" | "INT" => IntegerType::I32,
        "UINT32" | "UINT" => IntegerType::U32,
        "INT64" | "LLONG" | "LONG" | "INTPTR" | "PTRDIFF" => IntegerType::I64,
        "UINT64" | "ULLONG" | "ULONG" | "UINTPTR" | "SIZE" => IntegerType::U64,
        _ => return None,
    };
    match end {
        "MAX" => Some(Typed::constant(ty.max(), ty.promoted())),
        "MIN" if ty.signed => Some(Typed::constant(ty.min(), ty.promoted())),
        _ => None,
    }
}

pub(super) fn named_type(name: &str) -> Option<Type> {
    match name {
        "byte"
        | "float8_e4m3fn_t"
        | "float8_e5m2_t"
        | "__nv_fp8_e4m3"
        | "__float8_e4m3fn"
        | "__float8_e5m2"
        | "__nv_fp8_e5m2"
        | "__hip_fp8_e4m3"
        | "__hip_fp8_e5m2"
        | "__hip_fp8_e4m3_fnuz"
        | "__hip_fp8_e5m2_fnuz" => Some(Type::Byte),
        "hipFloatComplex" | "hipComplex" | "cuFloatComplex" | "cuComplex" => vector("float2"),
        "hipDoubleComplex" | "cuDoubleComplex" => vector("double2"),
        _ => scalar(name).map(Type::Scalar).or_else(|| vector(name)),
    }
}

pub(super) fn is_type_keyword(word: &str) -> bool {
    matches!(
        word,
        "void"
            | "bool"
            | "char"
            | "short"
            | "int"
            | "long"
            | "signed"
            | "unsigned"
            | "float"
            | "double"
            | "__int128"
    )
}

/// The type that keywords such as `unsigned long` spell.
pub(super) fn fundamental(words: &[&str], at: Place) -> Type {
    let has = |word| words.contains(&word);
    Type::Scalar(match words {
        ["void"] => return Type::Void,
        ["bool" | "_Bool"] => Scalar::Bool,
        ["float"] => Scalar::F32,
        ["double"] => Scalar::F64,
        _ if has("double") => {
            return Type::Invalid(at.problem("`long double` cannot cross to Rust; use `double`"));
        }
        _ => {
            let sizes = [("char", 1), ("short", 2), ("long", 8), ("__int128", 16)];
            let bytes = sizes
                .into_iter()
                .find(|(word, _)| has(word))
                .map_or(4, |(_, bytes)| bytes);
            integer(bytes, !has("unsigned"))
        }
    })
}
