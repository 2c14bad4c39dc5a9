//! The option `constant`, which gives C++ the value of a Rust constant. The value is worked out here,
//! and rustc confirms it.

use std::f64::consts;

use hrx_build::__private::integer_number;
use hrx_build::Number;
use hrx_contract::IntegerType;
use hrx_contract::expression::BinaryOperator;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Error, Expr, Lit, Path, Result, Token, Type, UnOp};

use super::lookup;
use crate::cpp::types::{integer_type, last_name};

/// How many constants may lie between the option and a literal.
const MAX_DEPTH: usize = 32;

const ADVICE: &str = "write the number, as in `constant(TILE: u32 = 16)`, or pass it to `Build::constant` in build.rs";

pub(super) struct Constant {
    pub(super) name: String,
    pub(super) value: Number,
    pub(super) assertion: TokenStream,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Integer(IntegerType),
    F32,
    F64,
}

#[derive(Clone, Copy)]
enum Value {
    Integer(i128, IntegerType),
    /// It is one that `f32` has exactly.
    F32(f64),
    F64(f64),
}

/// Reads `path::NAME`, or `NAME: type = expression`.
pub(super) fn read(item: TokenStream) -> Result<Constant> {
    let (name, ty, expression) = declaration.parse2(item)?;
    let value = evaluate(&expression, Some(kind_of(&ty)?), 0)?;
    let (number, shown, check) = match value {
        Value::Integer(value, IntegerType::BOOL) => (
            Number::from(value != 0),
            value.to_string(),
            integer_check(value),
        ),
        Value::Integer(value, ty) => (
            integer_number(value, ty),
            value.to_string(),
            integer_check(value),
        ),
        Value::F32(value) => (
            Number::from(value as f32),
            value.to_string(),
            float_check((value as f32).to_bits()),
        ),
        Value::F64(value) => (
            Number::from(value),
            value.to_string(),
            float_check(value.to_bits()),
        ),
    };
    let message = format!("hrx read that `{name}` is {shown}, but rustc disagrees; {ADVICE}");
    let assertion = quote_spanned! {expression.span()=>
        #[allow(clippy::all, clippy::pedantic)]
        const _: () = {
            const __HRX_VALUE: #ty = #expression;
            ::core::assert!(#check, "{}", #message);
        };
    };
    Ok(Constant {
        name: name.to_string(),
        value: number,
        assertion,
    })
}

fn integer_check(value: i128) -> TokenStream {
    let value = Literal::i128_suffixed(value);
    quote!(__HRX_VALUE as i128 == #value)
}

fn float_check(bits: impl ToTokens) -> TokenStream {
    quote!(__HRX_VALUE.to_bits() == #bits)
}

fn declaration(input: ParseStream<'_>) -> Result<(Ident, Type, Expr)> {
    let path: Path = input.parse()?;
    if input.is_empty() {
        let found = definition(&path)?;
        return Ok((found.ident, *found.ty, syn::parse_quote!(#path)));
    }
    input.parse::<Token![:]>()?;
    let ty = input.parse()?;
    input.parse::<Token![=]>()?;
    Ok((path.require_ident()?.clone(), ty, input.parse()?))
}

fn definition(path: &Path) -> Result<syn::ItemConst> {
    lookup::find(path).ok_or_else(|| {
        let name = path.to_token_stream().to_string().replace(' ', "");
        Error::new_spanned(
            path,
            format!("hrx cannot find `const {name}` in this crate's files; {ADVICE}"),
        )
    })
}

fn named_kind(name: &str) -> Option<Kind> {
    match name {
        "f32" => Some(Kind::F32),
        "f64" => Some(Kind::F64),
        _ => integer_type(name)
            .filter(|ty| ty.bits <= 64)
            .map(Kind::Integer),
    }
}

fn kind_of(ty: &Type) -> Result<Kind> {
    let kind = last_name(ty).and_then(|name| named_kind(&name));
    kind.ok_or_else(|| {
        Error::new_spanned(
            ty,
            "a constant is an integer of up to 64 bits, a `bool`, an `f32` or an `f64`",
        )
    })
}

impl Value {
    fn kind(self) -> Kind {
        match self {
            Self::Integer(_, ty) => Kind::Integer(ty),
            Self::F32(_) => Kind::F32,
            Self::F64(_) => Kind::F64,
        }
    }

    /// As Rust's `as`.
    fn cast(self, kind: Kind) -> Self {
        match (self, kind) {
            (Self::Integer(value, _), Kind::Integer(ty)) => {
                Self::Integer(ty.wrap(value).unwrap_or(value), ty)
            }
            (Self::Integer(value, _), Kind::F32) => Self::F32((value as f32).into()),
            (Self::Integer(value, _), Kind::F64) => Self::F64(value as f64),
            (Self::F32(value) | Self::F64(value), Kind::Integer(ty)) => {
                Self::Integer((value as i128).clamp(ty.min(), ty.max()), ty)
            }
            (Self::F32(value) | Self::F64(value), Kind::F32) => Self::F32((value as f32).into()),
            (Self::F32(value) | Self::F64(value), Kind::F64) => Self::F64(value),
        }
    }
}

/// `expected` is the type that a literal with no suffix takes.
fn evaluate(expression: &Expr, expected: Option<Kind>, depth: usize) -> Result<Value> {
    let inner = |inner: &Expr, expected| evaluate(inner, expected, depth);
    let value = match expression {
        Expr::Group(group) => Some(inner(&group.expr, expected)?),
        Expr::Paren(parentheses) => Some(inner(&parentheses.expr, expected)?),
        Expr::Lit(literal) => of_literal(&literal.lit, expected),
        Expr::Cast(cast) => Some(inner(&cast.expr, None)?.cast(kind_of(&cast.ty)?)),
        Expr::Unary(unary) => of_unary(&unary.op, inner(&unary.expr, expected)?),
        Expr::Binary(binary) => {
            let left = inner(&binary.left, expected)?;
            let right = inner(&binary.right, Some(left.kind()))?;
            let operator = BinaryOperator::from_symbol(&binary.op.to_token_stream().to_string());
            operator.and_then(|operator| of_binary(operator, left, right))
        }
        Expr::Path(path) if depth < MAX_DEPTH => match of_standard(&path.path, expected) {
            Some(value) => Some(value),
            None => {
                let found = definition(&path.path)?;
                Some(evaluate(&found.expr, Some(kind_of(&found.ty)?), depth + 1)?)
            }
        },
        _ => None,
    };
    value.ok_or_else(|| {
        let text = expression.to_token_stream();
        Error::new_spanned(
            expression,
            format!("hrx cannot work out `{text}`; {ADVICE}"),
        )
    })
}

fn of_literal(literal: &Lit, expected: Option<Kind>) -> Option<Value> {
    let (digits, suffix, usual) = match literal {
        Lit::Bool(flag) => return Some(Value::Integer(flag.value.into(), IntegerType::BOOL)),
        Lit::Int(number) => (
            number.base10_digits(),
            number.suffix(),
            Kind::Integer(IntegerType::I64),
        ),
        Lit::Float(number) => (number.base10_digits(), number.suffix(), Kind::F64),
        _ => return None,
    };
    Some(match named_kind(suffix).or(expected).unwrap_or(usual) {
        Kind::Integer(ty) => Value::Integer(digits.parse().ok()?, ty),
        Kind::F32 => Value::F32(digits.parse::<f32>().ok()?.into()),
        Kind::F64 => Value::F64(digits.parse().ok()?),
    })
}

fn of_unary(operator: &UnOp, operand: Value) -> Option<Value> {
    Some(match (operator, operand) {
        (UnOp::Neg(_), Value::Integer(value, ty)) => Value::Integer(-value, ty),
        (UnOp::Neg(_), Value::F32(value)) => Value::F32(-value),
        (UnOp::Neg(_), Value::F64(value)) => Value::F64(-value),
        (UnOp::Not(_), Value::Integer(value, IntegerType::BOOL)) => {
            Value::Integer(value ^ 1, IntegerType::BOOL)
        }
        (UnOp::Not(_), Value::Integer(value, ty)) => Value::Integer(ty.wrap(!value)?, ty),
        _ => return None,
    })
}

fn of_binary(operator: BinaryOperator, left: Value, right: Value) -> Option<Value> {
    let (a, b) = match (left, right) {
        (Value::Integer(a, ty), Value::Integer(b, _)) => {
            let ty = if operator.is_comparison() {
                IntegerType::BOOL
            } else {
                ty
            };
            return Some(Value::Integer(ty.wrap(operator.apply(a, b)?)?, ty));
        }
        (Value::F32(a) | Value::F64(a), Value::F32(b) | Value::F64(b)) => (a, b),
        _ => return None,
    };
    // Rounding an `f64` result once more gives what the operation on `f32` does.
    let result = match operator {
        BinaryOperator::Add => a + b,
        BinaryOperator::Subtract => a - b,
        BinaryOperator::Multiply => a * b,
        BinaryOperator::Divide => a / b,
        _ => return None,
    };
    Some(Value::F64(result).cast(left.kind()))
}

/// The standard library's constants: `u32::MAX`, `f32::EPSILON`, `f32::consts::PI` and their kin.
fn of_standard(path: &Path, expected: Option<Kind>) -> Option<Value> {
    let names: Vec<String> = path
        .segments
        .iter()
        .map(|segment| segment.ident.to_string())
        .collect();
    let (name, owners) = names.split_last()?;
    let is_in_consts = owners.last().is_some_and(|owner| owner == "consts");
    let kind = owners
        .iter()
        .find_map(|owner| named_kind(owner))
        .or(expected.filter(|_| is_in_consts))?;
    let float = |single: f32, double: f64| {
        if kind == Kind::F32 {
            single.into()
        } else {
            double
        }
    };
    let value = match (kind, name.as_str()) {
        (Kind::Integer(ty), "MAX") => return Some(Value::Integer(ty.max(), ty)),
        (Kind::Integer(ty), "MIN") => return Some(Value::Integer(ty.min(), ty)),
        (Kind::Integer(ty), "BITS") => {
            return Some(Value::Integer(ty.bits.into(), IntegerType::U32));
        }
        (_, "MAX") => float(f32::MAX, f64::MAX),
        (_, "MIN") => float(f32::MIN, f64::MIN),
        (_, "EPSILON") => float(f32::EPSILON, f64::EPSILON),
        (_, "INFINITY") => f64::INFINITY,
        (_, "NEG_INFINITY") => f64::NEG_INFINITY,
        (_, "PI") => consts::PI,
        (_, "TAU") => consts::TAU,
        (_, "E") => consts::E,
        (_, "LN_2") => consts::LN_2,
        (_, "LOG2_E") => consts::LOG2_E,
        (_, "SQRT_2") => consts::SQRT_2,
        (_, "FRAC_1_SQRT_2") => consts::FRAC_1_SQRT_2,
        _ => return None,
    };
    Some(Value::F64(value).cast(kind))
}
