//! Each operator's spelling, precedence and exact meaning.

use crate::integer::IntegerType;

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    /// `+x`
    Plus,
    /// `-x`
    Negate,
    /// `~x`, which is `-x - 1`
    Complement,
    /// `!x`, which is `x == 0`
    Not,
    /// `u32(x)`
    Wrap(IntegerType),
}

impl UnaryOperator {
    /// The prefix operator with this spelling.
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        match symbol {
            "+" => Some(Self::Plus),
            "-" => Some(Self::Negate),
            "~" => Some(Self::Complement),
            "!" => Some(Self::Not),
            _ => None,
        }
    }

    /// Its spelling as a prefix. A wrap has none.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Negate => "-",
            Self::Complement => "~",
            Self::Not => "!",
            Self::Wrap(_) => "",
        }
    }

    /// The result, or `None` past 128 bits.
    #[inline]
    pub fn apply(self, value: i128) -> Option<i128> {
        match self {
            Self::Plus => Some(value),
            Self::Negate => value.checked_neg(),
            Self::Complement => Some(!value),
            Self::Not => Some((value == 0).into()),
            Self::Wrap(ty) => ty.wrap(value),
        }
    }
}

/// An operation on two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the table below spells each")]
pub enum BinaryOperator {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    Stricter,
}

/// Each operator's spelling, and its precedence unless it is written as a function. In the order of
/// the enum.
const TABLE: [(BinaryOperator, &str, Option<u8>); 21] = {
    use BinaryOperator::*;
    [
        (Or, "||", Some(1)),
        (And, "&&", Some(2)),
        (BitOr, "|", Some(3)),
        (BitXor, "^", Some(4)),
        (BitAnd, "&", Some(5)),
        (Equal, "==", Some(6)),
        (NotEqual, "!=", Some(6)),
        (Less, "<", Some(7)),
        (Greater, ">", Some(7)),
        (LessOrEqual, "<=", Some(7)),
        (GreaterOrEqual, ">=", Some(7)),
        (ShiftLeft, "<<", Some(8)),
        (ShiftRight, ">>", Some(8)),
        (Add, "+", Some(9)),
        (Subtract, "-", Some(9)),
        (Multiply, "*", Some(10)),
        (Divide, "/", Some(10)),
        (Remainder, "%", Some(10)),
        (Min, "min", None),
        (Max, "max", None),
        (Stricter, "stricter", None),
    ]
};

impl BinaryOperator {
    /// The operator or function with this spelling.
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        let (operator, ..) = TABLE.iter().find(|(_, spelling, _)| *spelling == symbol)?;
        Some(*operator)
    }

    /// Its spelling.
    pub fn symbol(self) -> &'static str {
        let (_, symbol, _) = TABLE[self as usize];
        symbol
    }

    /// From 1, which binds most loosely. `None` for a function.
    pub fn precedence(self) -> Option<u8> {
        let (_, _, precedence) = TABLE[self as usize];
        precedence
    }

    /// Whether it is `&&` or `||`.
    pub fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }

    /// Whether it is `==`, `<` or one of their kin.
    pub fn is_comparison(self) -> bool {
        matches!(self.precedence(), Some(6 | 7))
    }

    /// Whether it is `<<` or `>>`.
    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    /// The result of `&&` or `||`, where its left side alone decides it.
    #[inline]
    pub fn short_circuit(self, left: i128) -> Option<i128> {
        match self {
            Self::And if left == 0 => Some(0),
            Self::Or if left != 0 => Some(1),
            _ => None,
        }
    }

    /// The result, or `None` past 128 bits, on a division by zero, or for a negative shift.
    #[inline]
    pub fn apply(self, a: i128, b: i128) -> Option<i128> {
        Some(match self {
            Self::Or => (a != 0 || b != 0).into(),
            Self::And => (a != 0 && b != 0).into(),
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::BitAnd => a & b,
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::Greater => (a > b).into(),
            Self::LessOrEqual => (a <= b).into(),
            Self::GreaterOrEqual => (a >= b).into(),
            Self::ShiftLeft if (0..127).contains(&b) => a.checked_mul(1 << b)?,
            Self::ShiftLeft => return None,
            Self::ShiftRight => a.checked_shr(u32::try_from(b).ok()?)?,
            Self::Add => a.checked_add(b)?,
            Self::Subtract => a.checked_sub(b)?,
            Self::Multiply => a.checked_mul(b)?,
            Self::Divide => a.checked_div(b)?,
            Self::Remainder => a.checked_rem(b)?,
            Self::Min => a.min(b),
            Self::Stricter if a < 0 => a,
            Self::Max | Self::Stricter => a.max(b),
        })
    }
}

#[test]
fn the_table_is_in_the_order_of_the_enum() {
    for (index, (operator, ..)) in TABLE.into_iter().enumerate() {
        assert_eq!(operator as usize, index);
    }
}
