//! C++'s literals, operators and conversions.

use hrx_contract::IntegerType;
use hrx_contract::arithmetic::Typed;
use hrx_contract::expression::{BinaryOperator, Expression, UnaryOperator};

use crate::dialect::cursor::Cursor;
use crate::source::Problem;

/// The next token, or the two that make a shift, in the spelling that the grammar knows.
pub(super) fn peek_operator<'a>(cursor: &Cursor<'a>) -> &'a str {
    match cursor.peek() {
        ">" if cursor.look(1) == ">" => ">>",
        "and" => "&&",
        "or" => "||",
        "not" => "!",
        other => other,
    }
}

pub(super) fn pass_operator(cursor: &mut Cursor<'_>) {
    cursor.skip(if peek_operator(cursor) == ">>" { 2 } else { 1 });
}

/// An integer, character or boolean literal.
pub(super) fn literal(text: &str) -> Option<Typed> {
    match text {
        "true" => Some(Typed::constant(1, IntegerType::BOOL)),
        "false" => Some(Typed::constant(0, IntegerType::BOOL)),
        _ if text.starts_with('\'') => {
            Some(Typed::constant(character(text)?, IntegerType::new(8, true)))
        }
        _ => integer(text),
    }
}

fn character(literal: &str) -> Option<i128> {
    let inside = literal.strip_prefix('\'')?.strip_suffix('\'')?;
    match inside.as_bytes() {
        [plain] => Some((*plain).into()),
        [b'\\', b'x', ..] => i128::from_str_radix(&inside[2..], 16).ok(),
        [b'\\', b'0'..=b'7', ..] => i128::from_str_radix(&inside[1..], 8).ok(),
        [b'\\', escape] => {
            // These stand for the codes from 7 on.
            let control = b"abtnvfr".iter().position(|letter| letter == escape);
            Some(control.map_or((*escape).into(), |index| 7 + index as i128))
        }
        _ => None,
    }
}

fn integer(literal: &str) -> Option<Typed> {
    let text = literal.to_ascii_lowercase().replace('\'', "");
    let number = text.trim_end_matches(['u', 'l', 'z']);
    let suffix = &text[number.len()..];
    let (digits, radix) = match number.as_bytes() {
        [b'0', b'x', ..] => (&number[2..], 16),
        [b'0', b'b', ..] => (&number[2..], 2),
        [b'0', ..] => (number, 8),
        _ => (number, 10),
    };
    let value = i128::from_str_radix(digits, radix).ok()?;
    let is_allowed = |ty: &IntegerType| {
        let sign_fits = if suffix.contains('u') {
            !ty.signed
        } else {
            ty.signed || radix != 10 || ty.bits == 64
        };
        sign_fits && (ty.bits == 64 || !suffix.contains(['l', 'z']))
    };
    let candidates = [
        IntegerType::I32,
        IntegerType::U32,
        IntegerType::I64,
        IntegerType::U64,
    ];
    let ty = candidates
        .into_iter()
        .filter(is_allowed)
        .find(|ty| ty.holds(value));
    Some(Typed::constant(value, ty.unwrap_or(IntegerType::I128)))
}

pub(super) fn unary(operator: UnaryOperator, operand: Typed) -> Typed {
    let promoted = operand.ty().promoted();
    match operator {
        UnaryOperator::Plus => operand.convert(promoted),
        UnaryOperator::Negate => operand.convert(promoted).negate(),
        UnaryOperator::Complement => operand.convert(promoted).complement(),
        UnaryOperator::Not => operand.is_zero(),
        UnaryOperator::Wrap(ty) => operand.cast(ty),
    }
}

pub(super) fn binary(operator: BinaryOperator, left: Typed, right: Typed) -> Typed {
    let ty = if operator.is_shift() {
        left.ty().promoted()
    } else {
        left.ty().common(right.ty())
    };
    Typed::binary(operator, left, right, ty)
}

/// The type of `condition ? then : otherwise`.
pub(super) fn choice_type(then: IntegerType, otherwise: IntegerType) -> IntegerType {
    if then == otherwise {
        then
    } else {
        then.common(otherwise)
    }
}

/// Gives values to an expression whose operands are `V`s.
pub(super) trait Evaluator<V> {
    fn operand(&mut self, operand: &V) -> Result<Typed, Problem>;

    /// The value of a part of the expression, if the evaluator takes that part whole.
    fn whole(&mut self, _: &Expression<V>) -> Option<Result<Typed, Problem>> {
        None
    }

    /// Whether evaluating this could go on for ever, as the arm that a recursive function skips does.
    fn may_recurse(&self, _: &Expression<V>) -> bool {
        false
    }

    /// Refuses a value that has grown too large.
    fn bounded(&self, value: Typed) -> Result<Typed, Problem> {
        Ok(value)
    }

    fn evaluate(&mut self, tree: &Expression<V>) -> Result<Typed, Problem> {
        // A long sum is deep on its left, so that side is walked in a loop.
        let mut pending = Vec::new();
        let mut leftmost = tree;
        let mut value = loop {
            if let Some(value) = self.whole(leftmost) {
                break value?;
            }
            match leftmost {
                Expression::Constant(value) => break Typed::constant(*value, IntegerType::I64),
                Expression::Variable(operand) => break self.operand(operand)?,
                Expression::Unary(operator, operand) => {
                    break unary(*operator, self.evaluate(operand)?);
                }
                Expression::Choice(parts) => break self.choose(parts)?,
                Expression::Binary(operator, operands) => {
                    let [left, right] = &**operands;
                    pending.push((*operator, right));
                    leftmost = left;
                }
            }
        };
        for (operator, right) in pending.into_iter().rev() {
            value = match value.value().and_then(|left| operator.short_circuit(left)) {
                Some(decided) => Typed::constant(decided, IntegerType::BOOL),
                None => {
                    let right = self.evaluate(right)?;
                    self.bounded(binary(operator, value, right))?
                }
            };
        }
        self.bounded(value)
    }

    fn choose(
        &mut self,
        [condition, then, otherwise]: &[Expression<V>; 3],
    ) -> Result<Typed, Problem> {
        let condition = self.evaluate(condition)?;
        let (taken, skipped) = match condition.value() {
            Some(0) => (otherwise, then),
            Some(_) => (then, otherwise),
            None => {
                let then = self.evaluate(then)?;
                let otherwise = self.evaluate(otherwise)?;
                let ty = choice_type(then.ty(), otherwise.ty());
                return Ok(Typed::choice(condition, then, otherwise, ty));
            }
        };
        let taken = self.evaluate(taken)?;
        // The arm that is skipped still has a say in the type.
        if !self.may_recurse(skipped)
            && let Ok(skipped) = self.evaluate(skipped)
        {
            let ty = choice_type(taken.ty(), skipped.ty());
            return Ok(taken.convert(ty));
        }
        Ok(taken)
    }
}
