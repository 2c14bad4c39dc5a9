//! Bounds on the value of an expression, which tell whether it can overflow a type.

use crate::expression::BinaryOperator;
use crate::integer::IntegerType;

/// The values from `least` to `greatest`. It may hold more than an expression can give, never fewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub(super) least: i128,
    pub(super) greatest: i128,
}

impl Interval {
    pub(super) fn new(least: i128, greatest: i128) -> Self {
        Self { least, greatest }
    }

    pub(super) fn of(ty: IntegerType) -> Self {
        Self::new(ty.min(), ty.max())
    }

    pub(super) fn fits(self, ty: IntegerType) -> bool {
        ty.holds(self.least) && ty.holds(self.greatest)
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self::new(
            self.least.min(other.least),
            self.greatest.max(other.greatest),
        )
    }

    pub(super) fn apply(self, operator: BinaryOperator, other: Self) -> Self {
        use BinaryOperator::*;
        match operator {
            Add => self.corners(other, i128::saturating_add),
            Subtract => self.corners(other, i128::saturating_sub),
            Multiply => self.corners(other, i128::saturating_mul),
            ShiftLeft => self.corners(other, |a, b| a.saturating_mul(1 << b.clamp(0, 126))),
            ShiftRight => self.corners(other, |a, b| a >> b.clamp(0, 127)),
            Min => self.corners(other, i128::min),
            Max | Stricter => self.corners(other, i128::max),
            Divide if other.least >= 0 => self.corners(other, |a, b| a / b.max(1)),
            Divide => self.corners(Self::new(-1, 1), i128::saturating_mul),
            Remainder => self.union(Self::new(0, 0)),
            BitAnd if other.least >= 0 => Self::new(0, other.greatest),
            BitAnd if self.least >= 0 => Self::new(0, self.greatest),
            BitAnd | BitOr | BitXor => self.union(other).whole_bits(),
            Or | And | Equal | NotEqual | Less | Greater | LessOrEqual | GreaterOrEqual => {
                Self::of(IntegerType::BOOL)
            }
        }
    }

    /// For an `operation` that is monotonic in each operand, and so has its extremes at the bounds.
    fn corners(self, other: Self, operation: fn(i128, i128) -> i128) -> Self {
        let mut values = [
            operation(self.least, other.least),
            operation(self.least, other.greatest),
            operation(self.greatest, other.least),
            operation(self.greatest, other.greatest),
        ];
        values.sort_unstable();
        Self::new(values[0], values[3])
    }

    /// Every value that needs no more bits than these do.
    fn whole_bits(self) -> Self {
        let magnitude = self.greatest.max(!self.least);
        let greatest = i128::MAX >> (magnitude.leading_zeros() - 1);
        Self::new(if self.least < 0 { !greatest } else { 0 }, greatest)
    }
}
