//! What is known of a value before a launch, and the meaning of Loom's integer operations and predicates.

use hrx_contract::IntegerType;
use hrx_contract::expression::{BinaryOperator, Expression, UnaryOperator};

use super::syntax::{self, Operation};

/// An expression with more terms is not followed.
const MAX_TERMS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    /// An expression over the kernel's integer parameters. A fixed-width integer is taken as signed.
    Exact(Expression),
    /// It depends on the parameters alone, but hrx cannot work it out.
    Unfollowed,
    /// It depends on the thread, on memory or on the workload, and lies within these bounds.
    Varying { low: i128, high: i128 },
    /// The kernel's parameter of this number.
    Buffer(usize),
}

impl Value {
    pub(super) const UNKNOWN: Self = Self::Varying {
        low: i64::MIN as i128,
        high: i64::MAX as i128,
    };

    pub(super) fn number(number: i128) -> Self {
        Self::Exact(Expression::Constant(number))
    }

    fn exact(expression: Expression) -> Self {
        if expression.terms().count() > MAX_TERMS {
            Self::Unfollowed
        } else {
            Self::Exact(expression)
        }
    }

    /// The result of an operation that cannot be done on `operands` here.
    pub(super) fn opaque<'a>(operands: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut result = Self::UNKNOWN;
        for operand in operands {
            match operand {
                Self::Exact(Expression::Constant(_)) => {}
                Self::Exact(_) | Self::Unfollowed => result = Self::Unfollowed,
                Self::Varying { .. } | Self::Buffer(_) => return Self::UNKNOWN,
            }
        }
        result
    }

    pub(super) fn constant(&self) -> Option<i128> {
        match self {
            Self::Exact(expression) => expression.constant(),
            _ => None,
        }
    }

    /// The least and the greatest that it may be.
    pub(super) fn bounds(&self) -> [i128; 2] {
        match *self {
            Self::Exact(Expression::Constant(number)) => [number; 2],
            Self::Varying { low, high } => [low, high],
            _ => [i64::MIN.into(), i64::MAX.into()],
        }
    }

    pub(super) fn not(&self) -> Self {
        match self {
            Self::Exact(it) => Self::exact(Expression::unary(UnaryOperator::Not, it.clone())),
            _ => Self::opaque([self]),
        }
    }

    pub(super) fn wrap(&self, ty: IntegerType) -> Self {
        match self {
            Self::Exact(it) => Self::exact(Expression::unary(UnaryOperator::Wrap(ty), it.clone())),
            Self::Varying { low, high } if ty.holds(*low) && ty.holds(*high) => self.clone(),
            _ => Self::opaque([self]),
        }
    }

    pub(super) fn with(&self, operator: BinaryOperator, right: &Self) -> Self {
        use BinaryOperator::{Add, And, BitAnd, Divide, Max, Min, Multiply, Or, Subtract};
        match (operator, self.constant(), right.constant()) {
            (And | BitAnd, Some(0), _) | (And | BitAnd, _, Some(0)) => return Self::number(0),
            (And, Some(1), _) | (Or, Some(0), _) => return right.clone(),
            (And, _, Some(1)) | (Add, _, Some(0)) | (Multiply | Divide, _, Some(1)) => {
                return self.clone();
            }
            (Or, Some(1), _) | (Or, _, Some(1)) => return Self::number(1),
            _ => {}
        }
        if let (Self::Exact(left), Self::Exact(right)) = (self, right) {
            return Self::exact(Expression::binary(operator, left.clone(), right.clone()));
        }
        let result = Self::opaque([self, right]);
        let ([a, b], [c, d]) = (self.bounds(), right.bounds());
        let has_extremes_at_corners = matches!(operator, Add | Subtract | Multiply | Min | Max)
            || operator == Divide && c > 0;
        if result == Self::Unfollowed || !has_extremes_at_corners {
            return result;
        }
        match [(a, c), (a, d), (b, c), (b, d)].map(|(left, right)| operator.apply(left, right)) {
            [Some(p), Some(q), Some(r), Some(s)] => Self::Varying {
                low: p.min(q).min(r).min(s),
                high: p.max(q).max(r).max(s),
            },
            _ => result,
        }
    }

    /// `self ? then : otherwise`
    pub(super) fn choose(&self, then: &Self, otherwise: &Self) -> Self {
        match (self, then, otherwise) {
            (Self::Exact(Expression::Constant(0)), ..) => otherwise.clone(),
            (Self::Exact(Expression::Constant(_)), ..) => then.clone(),
            (Self::Exact(condition), Self::Exact(then), Self::Exact(otherwise)) => Self::exact(
                Expression::choice(condition.clone(), then.clone(), otherwise.clone()),
            ),
            _ => Self::opaque([self, then, otherwise]),
        }
    }
}

/// How a value of the IR type `name` is held. An `index` or an `offset` is exact, so it has no such type.
pub(super) fn fixed_width(name: &str) -> Option<IntegerType> {
    match name {
        "i1" => Some(IntegerType::BOOL),
        "i8" | "i16" | "i32" | "i64" => IntegerType::from_name(name),
        _ => None,
    }
}

pub(super) fn is_integer(ty: &str) -> bool {
    fixed_width(ty).is_some() || ty == "index" || ty == "offset"
}

/// The low bits of `value`, as the IR type `ty` holds them.
pub(super) fn truncated(value: &Value, ty: &str) -> Value {
    match fixed_width(ty) {
        Some(IntegerType::BOOL) => value.with(BinaryOperator::BitAnd, &Value::number(1)),
        Some(ty) => value.wrap(ty),
        None => value.clone(),
    }
}

/// The bits of `value`, which has the IR type `ty`, without a sign.
fn unsigned(value: &Value, ty: &str) -> Value {
    match fixed_width(ty) {
        Some(IntegerType::BOOL) => value.clone(),
        Some(ty) => value.wrap(IntegerType::new(ty.bits, false)),
        None => value.wrap(IntegerType::U64),
    }
}

/// The result of an operation of the dialects `index` and `scalar`, if it is one that is followed.
pub(super) fn arithmetic(operation: &Operation<'_>, operands: &[Value]) -> Option<Value> {
    use BinaryOperator::*;
    let name = operation.name;
    let name = name
        .strip_prefix("index.")
        .or(name.strip_prefix("scalar."))?;
    let ty = operation.ty();
    if !is_integer(ty) {
        return None;
    }
    // A signed `i1` is -1 or 0, which is not how it is held here.
    let has_sign = ty != "i1";
    let (a, b) = match (name, operands) {
        ("constant", []) => {
            let number = super::lexer::integer(operation.rest.first()?.text)?;
            return Some(truncated(&Value::number(number), ty));
        }
        (_, [value]) => return conversion(name, value, ty, operation.word_after("to")),
        ("madd", [a, b, c]) => return Some(a.with(Multiply, b).with(Add, c)),
        (_, [a, b]) => (a, b),
        _ => return None,
    };
    let without_signs = |operator| unsigned(a, ty).with(operator, &unsigned(b, ty));
    let result = match name {
        "cmp" | "cmpi" => {
            let relation = operation.rest.first()?.text;
            return match relation.split_at_checked(1)? {
                ("u", order) => Some(without_signs(comparison(order)?)),
                ("s", order) if has_sign => Some(a.with(comparison(order)?, b)),
                _ => Some(a.with(comparison(relation)?, b)),
            };
        }
        "andi" => return Some(a.with(BitAnd, b)),
        "ori" => return Some(a.with(BitOr, b)),
        "xori" => return Some(a.with(BitXor, b)),
        "add" | "addi" => a.with(Add, b),
        "sub" | "subi" => a.with(Subtract, b),
        "mul" | "muli" | "scale" => a.with(Multiply, b),
        "shli" => a.with(ShiftLeft, b),
        "div" | "divsi" if has_sign => a.with(Divide, b),
        "rem" | "remsi" if has_sign => a.with(Remainder, b),
        "min" | "minsi" if has_sign => a.with(Min, b),
        "max" | "maxsi" if has_sign => a.with(Max, b),
        "shrsi" if has_sign => a.with(ShiftRight, b),
        "divui" => without_signs(Divide),
        "remui" => without_signs(Remainder),
        "minui" => without_signs(Min),
        "maxui" => without_signs(Max),
        "shrui" => without_signs(ShiftRight),
        _ => return None,
    };
    Some(truncated(&result, ty))
}

fn conversion(name: &str, value: &Value, from: &str, to: &str) -> Option<Value> {
    match name {
        "constexpr" => Some(value.clone()),
        "extsi" if from != "i1" => Some(value.clone()),
        "extui" => Some(unsigned(value, from)),
        "cast" if to == "offset" && matches!(from, "i8" | "i16" | "i32") => {
            Some(unsigned(value, from))
        }
        "cast" | "trunci" => Some(truncated(value, to)),
        _ => None,
    }
}

fn comparison(name: &str) -> Option<BinaryOperator> {
    match name {
        "eq" => Some(BinaryOperator::Equal),
        "ne" => Some(BinaryOperator::NotEqual),
        "lt" => Some(BinaryOperator::Less),
        "le" | "max" => Some(BinaryOperator::LessOrEqual),
        "gt" => Some(BinaryOperator::Greater),
        "ge" | "min" => Some(BinaryOperator::GreaterOrEqual),
        _ => None,
    }
}

/// The conditions that together make up `predicate`, for these values of its arguments.
pub(super) fn conditions(predicate: &syntax::Predicate<'_>, arguments: &[Value]) -> Vec<Value> {
    use BinaryOperator::*;
    let zero = Value::number(0);
    let one = Value::number(1);
    match (predicate.name, arguments) {
        ("range", [value, low, high]) => vec![
            value.with(GreaterOrEqual, low),
            value.with(LessOrEqual, high),
        ],
        // Later revisions renamed it.
        ("mul" | "multiple_of", [value, factor]) => {
            vec![value.with(Remainder, factor).with(Equal, &zero)]
        }
        ("pow2" | "power_of_two", [value]) => {
            let lower_bits = value.with(BitAnd, &value.with(Subtract, &one));
            vec![value.with(Greater, &zero), lower_bits.with(Equal, &zero)]
        }
        (name, [a, b]) => {
            if let Some(operator) = comparison(name) {
                vec![a.with(operator, b)]
            } else if let Some(operator) = name.strip_prefix('u').and_then(comparison) {
                // Extending the signs keeps the order of the bits.
                vec![unsigned(a, "i64").with(operator, &unsigned(b, "i64"))]
            } else {
                vec![Value::opaque(arguments)]
            }
        }
        _ => vec![Value::opaque(arguments)],
    }
}
