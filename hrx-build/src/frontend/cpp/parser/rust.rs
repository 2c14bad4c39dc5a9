//! Evaluates the contracts of `#[hrx::kernel]`, which have Rust's meaning.
//!
//! The macro has parsed them as Rust, and put each operation in parentheses. Here they get Rust's
//! types: no promotion, `!` on every bit, and literals that take the type of their neighbours. Operands
//! of two types, which rustc would refuse, are converted as in the kernel's body.

use hrx_contract::IntegerType;
use hrx_contract::arithmetic::Typed;
use hrx_contract::expression::{BinaryOperator, Expression, UnaryOperator};

use super::operands::{Form, Operand, Tree};
use super::values::Values;
use crate::frontend::cpp::arithmetic::{Evaluator, choice_type};
use crate::source::Problem;

const CONDITION: Option<IntegerType> = Some(IntegerType::BOOL);

impl<'a> Values<'_, 'a> {
    /// The value of `tree`. Literals that nothing else gives a type take the `expected` one.
    pub(super) fn rust(
        &mut self,
        tree: &Tree<'a>,
        expected: Option<IntegerType>,
    ) -> Result<Typed, Problem> {
        let value = match tree {
            Expression::Constant(value) => literal(*value, expected),
            Expression::Variable(operand) => self.rust_operand(operand, expected)?,
            Expression::Unary(operator, operand) => {
                self.rust_unary(*operator, operand, expected)?
            }
            Expression::Binary(operator, operands) => {
                self.deeper(|values| values.rust_binary(*operator, operands, expected))?
            }
            Expression::Choice(parts) => {
                let [condition, then, otherwise] = &**parts;
                let condition = self.rust(condition, CONDITION)?;
                let [then, otherwise] = self.rust_pair([then, otherwise], expected)?;
                let ty = choice_type(then.ty(), otherwise.ty());
                Typed::choice(condition, then, otherwise, ty)
            }
        };
        self.bounded(value)
    }

    pub(super) fn rust_operand(
        &mut self,
        operand: &Operand<'a>,
        expected: Option<IntegerType>,
    ) -> Result<Typed, Problem> {
        match &operand.form {
            Form::Untyped(value) => Ok(literal(*value, expected)),
            Form::Parentheses(tree) => self.rust(tree, expected),
            Form::Cast(ty, tree) => Ok(self.rust(tree, None)?.cast(*ty)),
            _ => self.operand(operand),
        }
    }

    fn rust_unary(
        &mut self,
        operator: UnaryOperator,
        operand: &Tree<'a>,
        expected: Option<IntegerType>,
    ) -> Result<Typed, Problem> {
        // `-128` is an `i8`, though 128 is none.
        if let Expression::Variable(Operand {
            form: Form::Untyped(value),
            ..
        }) = operand
            && operator == UnaryOperator::Negate
        {
            return Ok(literal(-value, expected));
        }
        let value = self.rust(operand, expected)?;
        Ok(match operator {
            UnaryOperator::Negate => value.negate(),
            // Where a `bool` is needed, `!` on an integer is no Rust, and can only be C's.
            UnaryOperator::Not if expected == CONDITION => value.is_zero(),
            UnaryOperator::Not | UnaryOperator::Complement => value.complement(),
            UnaryOperator::Plus | UnaryOperator::Wrap(_) => value,
        })
    }

    fn rust_binary(
        &mut self,
        operator: BinaryOperator,
        [left, right]: &[Tree<'a>; 2],
        expected: Option<IntegerType>,
    ) -> Result<Typed, Problem> {
        if operator.is_logical() {
            let left = self.rust(left, CONDITION)?;
            let right = self.rust(right, CONDITION)?;
            return Ok(Typed::binary(operator, left, right, IntegerType::BOOL));
        }
        let expected = expected.filter(|_| expected != CONDITION && !operator.is_comparison());
        if operator.is_shift() {
            let left = self.rust(left, expected)?;
            let ty = arithmetic_type(operator, left.ty());
            return Ok(Typed::binary(operator, left, self.rust(right, None)?, ty));
        }
        let [left, right] = self.rust_pair([left, right], expected)?;
        let ty = arithmetic_type(operator, choice_type(left.ty(), right.ty()));
        Ok(Typed::binary(operator, left, right, ty))
    }

    /// Two values that should have one type, which either of them may give.
    fn rust_pair(
        &mut self,
        [first, second]: [&Tree<'a>; 2],
        expected: Option<IntegerType>,
    ) -> Result<[Typed; 2], Problem> {
        let follow = |value: &Typed| Some(value.ty()).filter(|&ty| ty != IntegerType::BOOL);
        if is_untyped(first) && !is_untyped(second) {
            let second = self.rust(second, expected)?;
            Ok([self.rust(first, follow(&second))?, second])
        } else {
            let first = self.rust(first, expected)?;
            let second = self.rust(second, follow(&first))?;
            Ok([first, second])
        }
    }
}

/// Rust does no arithmetic on a `bool`. One that gets some all the same counts as 0 or 1.
fn arithmetic_type(operator: BinaryOperator, ty: IntegerType) -> IntegerType {
    use BinaryOperator::{BitAnd, BitOr, BitXor};
    let takes_bool = operator.is_comparison() || matches!(operator, BitAnd | BitOr | BitXor);
    if ty == IntegerType::BOOL && !takes_bool {
        IntegerType::I32
    } else {
        ty
    }
}

/// In the `expected` type, or else in `i32`, or else in the first wider one that holds it.
fn literal(value: i128, expected: Option<IntegerType>) -> Typed {
    let expected = expected.filter(|_| expected != CONDITION);
    let mut candidates =
        expected
            .into_iter()
            .chain([IntegerType::I32, IntegerType::I64, IntegerType::U64]);
    Typed::constant(
        value,
        candidates
            .find(|ty| ty.holds(value))
            .unwrap_or(IntegerType::I128),
    )
}

/// Whether only literals decide its type.
fn is_untyped(tree: &Tree<'_>) -> bool {
    match tree {
        Expression::Constant(_) => true,
        Expression::Variable(operand) => match &operand.form {
            Form::Parentheses(inner) => is_untyped(inner),
            form => matches!(form, Form::Untyped(_)),
        },
        Expression::Unary(_, operand) => is_untyped(operand),
        Expression::Binary(operator, _) if operator.is_comparison() || operator.is_logical() => {
            false
        }
        Expression::Binary(operator, operands) if operator.is_shift() => is_untyped(&operands[0]),
        Expression::Binary(_, operands) => operands.iter().rev().all(is_untyped),
        Expression::Choice(parts) => parts[1..].iter().all(is_untyped),
    }
}
