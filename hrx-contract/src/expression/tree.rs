//! The tree of an expression, and its evaluation.

use super::operator::{BinaryOperator, UnaryOperator};

/// An integer expression over variables of the type `V`, which are names unless they were resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expression<V = String> {
    /// A number.
    Constant(i128),
    /// An integer parameter, or a field of one.
    Variable(V),
    /// An operator and its operand.
    Unary(UnaryOperator, Box<Self>),
    /// An operator and its two operands.
    Binary(BinaryOperator, Box<[Self; 2]>),
    /// `condition ? then : otherwise`
    Choice(Box<[Self; 3]>),
}

impl<V> Expression<V> {
    /// `operator operand`, folded if that is constant.
    pub fn unary(operator: UnaryOperator, operand: Self) -> Self {
        match operand.constant().and_then(|value| operator.apply(value)) {
            Some(value) => Self::Constant(value),
            None => Self::Unary(operator, Box::new(operand)),
        }
    }

    /// `left operator right`, folded if that is constant.
    pub fn binary(operator: BinaryOperator, left: Self, right: Self) -> Self {
        let folded = match (left.constant(), right.constant()) {
            (Some(a), Some(b)) => operator.apply(a, b),
            (Some(a), None) => operator.short_circuit(a),
            _ => None,
        };
        match folded {
            Some(value) => Self::Constant(value),
            None => Self::Binary(operator, Box::new([left, right])),
        }
    }

    /// `condition ? then : otherwise`, folded if the condition is constant.
    pub fn choice(condition: Self, then: Self, otherwise: Self) -> Self {
        match condition.constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None => Self::Choice(Box::new([condition, then, otherwise])),
        }
    }

    /// The value, if this is a number.
    pub fn constant(&self) -> Option<i128> {
        match self {
            Self::Constant(value) => Some(*value),
            _ => None,
        }
    }

    /// The expressions directly within this one.
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Constant(_) | Self::Variable(_) => &[],
            Self::Unary(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) => &operands[..],
            Self::Choice(operands) => &operands[..],
        }
    }

    /// This expression and all within it, from left to right.
    pub fn terms(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let next = waiting.pop()?;
            waiting.extend(next.operands().iter().rev());
            Some(next)
        })
    }

    /// Each use of a variable, from left to right.
    pub fn variables(&self) -> impl Iterator<Item = &V> {
        self.terms().filter_map(|term| match term {
            Self::Variable(variable) => Some(variable),
            _ => None,
        })
    }

    /// The value, given each variable's by `read`. `None` past 128 bits or on a division by zero.
    #[inline]
    pub fn evaluate(&self, read: &impl Fn(&V) -> Option<i128>) -> Option<i128> {
        // Most lengths are one parameter, which this reads with no call.
        match self {
            Self::Variable(variable) => read(variable),
            _ => self.evaluate_tree(read),
        }
    }

    fn evaluate_tree(&self, read: &impl Fn(&V) -> Option<i128>) -> Option<i128> {
        match self {
            Self::Constant(value) => Some(*value),
            Self::Variable(variable) => read(variable),
            Self::Unary(operator, operand) => operator.apply(operand.evaluate(read)?),
            Self::Binary(operator, operands) => {
                let [left, right] = &**operands;
                let left = left.evaluate(read)?;
                match operator.short_circuit(left) {
                    Some(decided) => Some(decided),
                    None => operator.apply(left, right.evaluate(read)?),
                }
            }
            Self::Choice(parts) => {
                let [condition, then, otherwise] = &**parts;
                let holds = condition.evaluate(read)? != 0;
                if holds { then } else { otherwise }.evaluate(read)
            }
        }
    }
}
