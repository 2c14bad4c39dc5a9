//! Rust's types in C++.

use hrx_contract::IntegerType;
use syn::ext::IdentExt;
use syn::{Expr, GenericArgument, Lit, PathArguments, PathSegment, Type, TypeArray};

pub(super) struct Scalar {
    rust: &'static str,
    pub(super) cpp: &'static str,
    /// What HIP's vectors of it are called, before their count. Empty if there are none.
    vector_stem: &'static str,
    size: usize,
}

const fn scalar(
    rust: &'static str,
    cpp: &'static str,
    vector_stem: &'static str,
    size: usize,
) -> Scalar {
    Scalar {
        rust,
        cpp,
        vector_stem,
        size,
    }
}

static SCALARS: [Scalar; 15] = [
    scalar("bool", "bool", "", 1),
    scalar("i8", "signed char", "char", 1),
    scalar("u8", "unsigned char", "uchar", 1),
    scalar("i16", "short", "short", 2),
    scalar("u16", "unsigned short", "ushort", 2),
    scalar("i32", "int", "int", 4),
    scalar("u32", "unsigned", "uint", 4),
    scalar("i64", "long long", "longlong", 8),
    scalar("u64", "unsigned long long", "ulonglong", 8),
    scalar("i128", "__int128_t", "", 16),
    scalar("u128", "__uint128_t", "", 16),
    scalar("f16", "_Float16", "__half", 2),
    scalar("bf16", "__bf16", "__hip_bfloat16", 2),
    scalar("f32", "float", "float", 4),
    scalar("f64", "double", "double", 8),
];

/// `ty` without parentheses, or the invisible ones of `macro_rules!`.
pub(super) fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(parentheses) => bare(&parentheses.elem),
        other => other,
    }
}

fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.segments.last(),
        _ => None,
    }
}

/// The `Name` of `path::to::Name`, which has no generic arguments.
pub(crate) fn last_name(ty: &Type) -> Option<String> {
    let segment = last_segment(ty)?;
    segment
        .arguments
        .is_none()
        .then(|| segment.ident.unraw().to_string())
}

/// The `T` of `path::to::name<T>`.
pub(super) fn argument_of<'a>(name: &str, ty: &'a Type) -> Option<&'a Type> {
    let segment = last_segment(ty).filter(|segment| segment.ident == name)?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else {
        return None;
    };
    match arguments.args.first()? {
        GenericArgument::Type(argument) => Some(argument),
        _ => None,
    }
}

/// The integer type that Rust calls `name`. In a kernel, a `usize` has 64 bits.
pub(crate) fn integer_type(name: &str) -> Option<IntegerType> {
    IntegerType::from_name(&name.replace("size", "64"))
}

pub(super) fn scalar_of(ty: &Type) -> Option<&'static Scalar> {
    let name = last_name(ty)?;
    SCALARS.iter().find(|scalar| scalar.rust == name)
}

/// HIP's vector that has the layout of `ty`: an array, or one in a wrapper such as `Align16`.
pub(super) fn vector_of(ty: &Type) -> Option<String> {
    let wrapped = [2, 4, 8, 16, 32]
        .into_iter()
        .find_map(|align| Some((argument_of(&format!("Align{align}"), ty)?, Some(align))));
    let (array, align) = wrapped.unwrap_or((ty, None));
    let Type::Array(TypeArray { elem, len, .. }) = bare(array) else {
        return None;
    };
    let Scalar {
        vector_stem, size, ..
    } = scalar_of(elem)?;
    let count = literal_length(len).filter(|count| (1..=4).contains(count))?;
    let own_align = if count == 3 { *size } else { size * count };
    (!vector_stem.is_empty() && own_align == align.unwrap_or(*size))
        .then(|| format!("{vector_stem}{count}"))
}

pub(super) fn literal_length(length: &Expr) -> Option<usize> {
    match length {
        Expr::Group(group) => literal_length(&group.expr),
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(number) => number.base10_parse().ok(),
            _ => None,
        },
        _ => None,
    }
}
