//! A value with a type, in both of its readings.

use super::interval::Interval;
use crate::expression::{BinaryOperator, Expression, UnaryOperator};
use crate::integer::IntegerType;

/// One reading of a value.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Reading {
    expression: Expression,
    bounds: Interval,
}

impl Reading {
    fn new(expression: Expression, bounds: Interval) -> Self {
        let bounds = match expression.constant() {
            Some(value) => Interval::new(value, value),
            None => bounds,
        };
        Self { expression, bounds }
    }

    fn constant(value: i128) -> Self {
        Self::new(Expression::Constant(value), Interval::new(value, value))
    }

    fn binary(self, operator: BinaryOperator, right: Self) -> Self {
        let bounds = self.bounds.apply(operator, right.bounds);
        let expression = Expression::binary(operator, self.expression, right.expression);
        Self::new(expression, bounds)
    }

    fn choice(self, then: Self, otherwise: Self) -> Self {
        let bounds = then.bounds.union(otherwise.bounds);
        let expression = Expression::choice(self.expression, then.expression, otherwise.expression);
        Self::new(expression, bounds)
    }

    /// `-self`
    fn negate(self) -> Self {
        let bounds = Interval::new(0, 0).apply(BinaryOperator::Subtract, self.bounds);
        Self::new(
            Expression::unary(UnaryOperator::Negate, self.expression),
            bounds,
        )
    }

    /// `-self - 1`: the complement, with ones above any width.
    fn complement(self) -> Self {
        let bounds = Interval::new(!self.bounds.greatest, !self.bounds.least);
        Self::new(
            Expression::unary(UnaryOperator::Complement, self.expression),
            bounds,
        )
    }

    /// Wraps it into `ty`, unless it is always within that.
    fn wrap(self, ty: IntegerType) -> Self {
        if self.bounds.fits(ty) {
            return self;
        }
        let expression = Expression::unary(UnaryOperator::Wrap(ty), self.expression);
        Self::new(expression, Interval::of(ty))
    }
}

/// An integer expression of Rust or C++.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Typed {
    ty: IntegerType,
    /// Nothing overflows, and only a cast changes a value.
    exact: Reading,
    /// What the language gives. It is always within `ty`.
    wrapped: Reading,
    /// Whether `wrapped` is always `exact`, wrapped once into `ty`.
    is_congruent: bool,
    /// Whether `wrapped` is never above `exact`.
    is_at_most_exact: bool,
    /// For an unsigned `~x`, the `x`. As a mask it must keep the bits above its type, or
    /// `(n + 3) & ~3u` would lose its carry.
    complement_of: Option<Box<Typed>>,
}

impl Typed {
    fn new(ty: IntegerType, exact: Reading, wrapped: Reading) -> Self {
        let (is_congruent, is_at_most_exact) =
            match (exact.expression.constant(), wrapped.expression.constant()) {
                (Some(exact), Some(wrapped)) => (ty.wrap(exact) == Some(wrapped), wrapped <= exact),
                _ => (exact == wrapped, exact == wrapped),
            };
        Self {
            ty,
            exact,
            wrapped,
            is_congruent,
            is_at_most_exact,
            complement_of: None,
        }
    }

    /// The result of an operation, whose language reading `unwrapped` has yet to be wrapped. The
    /// flags say how `unwrapped` stands to `exact`.
    fn result(
        ty: IntegerType,
        exact: Reading,
        unwrapped: Reading,
        is_congruent: bool,
        is_at_most_exact: bool,
    ) -> Self {
        // Wrapping raises only a value that is below the type's least.
        let is_at_most_exact = is_at_most_exact && unwrapped.bounds.least >= ty.min()
            || is_congruent && exact.bounds.least >= ty.min();
        let mut result = Self::new(ty, exact, unwrapped.wrap(ty));
        result.is_congruent |= is_congruent;
        result.is_at_most_exact |= is_at_most_exact;
        result
    }

    /// `value`, as a number of the type `ty`.
    pub fn constant(value: i128, ty: IntegerType) -> Self {
        let reading = Reading::constant(value).wrap(ty);
        Self::new(ty, reading.clone(), reading)
    }

    /// The parameter or field `name`.
    pub fn variable(name: &str, ty: IntegerType) -> Self {
        let reading = Reading::new(Expression::Variable(name.into()), Interval::of(ty));
        Self::new(ty, reading.clone(), reading)
    }

    /// Its type in the language.
    pub fn ty(&self) -> IntegerType {
        self.ty
    }

    /// The language's value, if that is constant.
    pub fn value(&self) -> Option<i128> {
        self.wrapped.expression.constant()
    }

    /// Whether the readings are always the same, since nothing can overflow.
    pub fn never_overflows(&self) -> bool {
        self.exact == self.wrapped
    }

    /// The terms of its larger reading.
    pub fn size(&self) -> usize {
        let count = |reading: &Reading| reading.expression.terms().count();
        count(&self.exact).max(count(&self.wrapped))
    }

    /// A constant is what the kernel sees, unless that is less than the exact value. Call this once
    /// no more is folded into it.
    fn settled(self) -> Self {
        match (self.value(), self.exact.expression.constant()) {
            (Some(wrapped), Some(exact)) if exact >= wrapped => self,
            (Some(wrapped), _) => Self::constant(wrapped, self.ty),
            (None, _) => self,
        }
    }

    /// This constant with the value and type that a compiler gave it.
    pub fn corrected(self, value: i128, ty: IntegerType) -> Self {
        if self.value() == Some(value) && self.ty.promoted() == ty.promoted() {
            self
        } else if self.never_overflows() {
            Self::constant(value, ty)
        } else {
            Self::new(ty, self.exact, Reading::constant(value))
        }
    }

    /// `self != 0`, as a `bool`.
    pub fn truth(self) -> Self {
        if self.ty == IntegerType::BOOL {
            return self;
        }
        let ty = self.ty;
        Self::binary(BinaryOperator::NotEqual, self, Self::constant(0, ty), ty)
    }

    /// An implicit conversion, which only the language's reading takes.
    pub fn convert(self, ty: IntegerType) -> Self {
        if ty == self.ty {
            return self;
        } else if ty == IntegerType::BOOL {
            return self.truth();
        }
        let is_congruent = self.never_overflows() || self.is_congruent && ty.bits <= self.ty.bits;
        let is_at_most_exact = self.is_at_most_exact;
        Self::result(ty, self.exact, self.wrapped, is_congruent, is_at_most_exact)
    }

    /// A cast that the source spells out. It converts in both readings, but hides no overflow of
    /// its operand.
    pub fn cast(self, ty: IntegerType) -> Self {
        let operand = self.settled();
        if ty == IntegerType::BOOL || operand.wrapped.bounds.fits(ty) {
            return operand.convert(ty);
        }
        let converted = operand.wrapped.clone().wrap(ty);
        if operand.never_overflows() {
            return Self::new(ty, converted.clone(), converted);
        }
        let agree = operand
            .exact
            .clone()
            .binary(BinaryOperator::Equal, operand.wrapped);
        let exact = agree.choice(converted.clone(), operand.exact);
        Self::new(ty, exact, converted)
    }

    /// `-self`, in its own type.
    pub fn negate(self) -> Self {
        let exact = self.exact.negate();
        let unwrapped = self.wrapped.negate();
        Self::result(self.ty, exact, unwrapped, self.is_congruent, false)
    }

    /// `self == 0`, as a `bool`.
    pub fn is_zero(self) -> Self {
        let operand = self.language_constant();
        let not = |reading: Reading| {
            let expression = Expression::unary(UnaryOperator::Not, reading.expression);
            Reading::new(expression, Interval::of(IntegerType::BOOL))
        };
        Self::new(IntegerType::BOOL, not(operand.exact), not(operand.wrapped))
    }

    /// Every bit of its own type inverted.
    pub fn complement(self) -> Self {
        let ty = self.ty;
        if ty == IntegerType::BOOL {
            return self.is_zero();
        } else if ty.signed || ty.bits == 128 {
            return self.mask();
        }
        let all_ones = Self::constant(ty.max(), ty);
        Self {
            complement_of: Some(Box::new(self.clone())),
            ..Self::binary(BinaryOperator::Subtract, all_ones, self, ty)
        }
    }

    /// The complement with ones above its type. If that is unsigned, only `&` may take the result.
    fn mask(self) -> Self {
        let mut mask = Self::new(self.ty, self.exact.complement(), self.wrapped.complement());
        mask.is_congruent |= self.is_congruent;
        mask
    }

    /// This constant as a variable holds it: with the language's value alone, converted to `ty` if the
    /// variable's type is known.
    pub fn stored_as(self, ty: Option<IntegerType>) -> Self {
        match self.value() {
            Some(value) => Self::constant(value, ty.unwrap_or(self.ty)),
            None => self,
        }
    }

    /// Drops the exact reading of a constant.
    fn language_constant(self) -> Self {
        match self.value() {
            Some(value) if !self.never_overflows() => Self::constant(value, self.ty),
            _ => self,
        }
    }

    /// `left operator right`, with both converted to `ty`. A shift's count keeps its own type, and
    /// the language takes it modulo the width.
    pub fn binary(operator: BinaryOperator, left: Self, right: Self, ty: IntegerType) -> Self {
        if operator.is_logical() {
            let left = left.language_constant();
            let right = right.language_constant();
            let exact = left.exact.binary(operator, right.exact);
            let wrapped = left.wrapped.binary(operator, right.wrapped);
            return Self::new(IntegerType::BOOL, exact, wrapped);
        }
        let is_constant = left.value().is_some() && right.value().is_some();
        let prepare = |operand: Self| {
            if is_constant {
                operand
            } else {
                operand.settled()
            }
        };
        let mut left = prepare(left).convert(ty);
        let mut right = if operator.is_shift() {
            prepare(right).shift_count(ty)
        } else {
            prepare(right).convert(ty)
        };
        if operator == BinaryOperator::BitAnd {
            if let Some(inverted) = right.complement_of.take() {
                right = inverted.mask();
            } else if let Some(inverted) = left.complement_of.take() {
                left = inverted.mask();
            }
        }

        let is_congruent = keeps_congruence(operator, &left, &right);
        let is_at_most_exact = keeps_order(operator, &left, &right);
        let exact = left.exact.binary(operator, right.exact);
        let unwrapped = fold_wide(operator, &left.wrapped, &right.wrapped, ty)
            .unwrap_or_else(|| left.wrapped.binary(operator, right.wrapped));
        if operator.is_comparison() {
            return Self::new(IntegerType::BOOL, exact, unwrapped).language_constant();
        }
        Self::result(ty, exact, unwrapped, is_congruent, is_at_most_exact)
    }

    /// The count of a shift of a `ty`, of which Rust's release builds and GPUs use the low bits.
    fn shift_count(self, ty: IntegerType) -> Self {
        let greatest = i128::from(ty.bits) - 1;
        let bounds = self.wrapped.bounds;
        if bounds.least >= 0 && bounds.greatest <= greatest {
            return self;
        }
        let low_bits = self
            .wrapped
            .binary(BinaryOperator::BitAnd, Reading::constant(greatest));
        Self::new(self.ty, self.exact, low_bits)
    }

    /// `condition ? then : otherwise`, with both arms converted to `ty`.
    pub fn choice(condition: Self, then: Self, otherwise: Self, ty: IntegerType) -> Self {
        let condition = condition.language_constant();
        let then = then.settled().convert(ty);
        let otherwise = otherwise.settled().convert(ty);
        let takes_same_arm = condition.never_overflows();
        let is_congruent = takes_same_arm && then.is_congruent && otherwise.is_congruent;
        let is_at_most_exact =
            takes_same_arm && then.is_at_most_exact && otherwise.is_at_most_exact;
        let exact = condition.exact.choice(then.exact, otherwise.exact);
        let wrapped = condition.wrapped.choice(then.wrapped, otherwise.wrapped);
        Self::result(ty, exact, wrapped, is_congruent, is_at_most_exact)
    }

    /// As a length or a count, of which the greater reading is the stricter.
    pub fn into_amount(self) -> Expression {
        let amount = self.settled();
        // A negative amount is refused, and wrapping raises no other.
        if amount.is_congruent || amount.is_at_most_exact {
            return amount.exact.expression;
        }
        Expression::binary(
            BinaryOperator::Stricter,
            amount.exact.expression,
            amount.wrapped.expression,
        )
    }

    /// As a condition, which must hold in each reading.
    pub fn into_conditions(self) -> Vec<Expression> {
        let condition = self.language_constant();
        let mut readings = vec![condition.exact.expression, condition.wrapped.expression];
        readings.dedup();
        readings
    }

    /// What the language gives, and no more.
    pub fn into_wrapped(self) -> Expression {
        self.wrapped.expression
    }
}

/// A product of constants may pass 128 bits before it wraps, as a hash's does.
fn fold_wide(
    operator: BinaryOperator,
    left: &Reading,
    right: &Reading,
    ty: IntegerType,
) -> Option<Reading> {
    let a = left.expression.constant()?;
    let b = right.expression.constant()?;
    let product =
        (operator == BinaryOperator::Multiply && ty.bits <= 64).then(|| a.wrapping_mul(b));
    Some(Reading::constant(ty.wrap(product?)?))
}

/// Whether the two readings of the result have the same low bits.
fn keeps_congruence(operator: BinaryOperator, left: &Typed, right: &Typed) -> bool {
    use BinaryOperator::*;
    match operator {
        Add | Subtract | Multiply | BitAnd | BitOr | BitXor => {
            left.is_congruent && right.is_congruent
        }
        ShiftLeft => left.is_congruent && right.never_overflows(),
        _ => left.never_overflows() && right.never_overflows(),
    }
}

/// Whether the operation on the wrapped operands gives at most what it gives on the exact ones.
fn keeps_order(operator: BinaryOperator, left: &Typed, right: &Typed) -> bool {
    use BinaryOperator::*;
    let is_natural = |operand: &Typed| operand.wrapped.bounds.least >= 0;
    let right_keeps_order = match operator {
        Add | Min | Max => right.is_at_most_exact,
        Subtract | ShiftLeft | ShiftRight => right.never_overflows(),
        Divide => right.never_overflows() && is_natural(right),
        Multiply => {
            is_natural(right)
                && (right.never_overflows() || right.is_at_most_exact && is_natural(left))
        }
        _ => false,
    };
    left.is_at_most_exact && right_keeps_order
}
