//! The parser of C's operators. The text of a contract and the tokens of C++ both go through it, and
//! differ only in their operands.

use super::operator::{BinaryOperator, UnaryOperator};
use super::tree::Expression;

/// Bounds the work of parsing and the depth of evaluation.
const MAX_TERMS: usize = 2048;

/// What an expression is read from.
pub trait Input: Sized {
    /// What stands for a name, or for anything else that is no operator.
    type Variable;
    /// Why reading failed.
    type Error;

    /// The spelling of the next token, if that may be an operator.
    fn peek(&self) -> &str;

    /// Passes the token that [`Self::peek`] gave.
    fn advance(&mut self);

    /// Reads what stands between operators: a number, a name, a call, or parentheses.
    fn operand(&mut self, parser: &mut Parser) -> Parsed<Self>;

    /// An error at the next token.
    fn error(&self, message: String) -> Self::Error;
}

/// An expression that was read from `I`. Nothing in it is folded.
pub type Parsed<I> = Result<Expression<<I as Input>::Variable>, <I as Input>::Error>;

/// Reads one expression, within limits on its size.
#[derive(Debug)]
pub struct Parser {
    depth: usize,
    max_depth: usize,
    terms: usize,
}

impl Parser {
    /// A parser that refuses more than `max_depth` levels of parentheses and prefixes.
    pub fn new(max_depth: usize) -> Self {
        Self {
            depth: 0,
            max_depth,
            terms: 0,
        }
    }

    /// Reads as much as makes an expression.
    pub fn expression<I: Input>(&mut self, input: &mut I) -> Parsed<I> {
        let condition = self.binary(input, 1)?;
        if input.peek() != "?" {
            return Ok(condition);
        }
        input.advance();
        let then = self.nested(input, Self::expression)?;
        if input.peek() != ":" {
            return Err(input.error("expected `:`".into()));
        }
        input.advance();
        let otherwise = self.nested(input, Self::expression)?;
        Ok(Expression::Choice(Box::new([condition, then, otherwise])))
    }

    /// Reads one operand with its prefixes, which is what a cast applies to.
    pub fn unary<I: Input>(&mut self, input: &mut I) -> Parsed<I> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            let message = format!("this expression has more than {MAX_TERMS} terms");
            return Err(input.error(message));
        }
        let Some(operator) = UnaryOperator::from_symbol(input.peek()) else {
            return self.nested(input, |parser, input| input.operand(parser));
        };
        input.advance();
        let operand = self.nested(input, Self::unary)?;
        Ok(Expression::Unary(operator, Box::new(operand)))
    }

    /// Reads operators of at least the precedence `least`.
    fn binary<I: Input>(&mut self, input: &mut I, least: u8) -> Parsed<I> {
        let mut left = self.unary(input)?;
        while let Some(operator) = BinaryOperator::from_symbol(input.peek())
            && let Some(precedence) = operator.precedence()
            && precedence >= least
        {
            input.advance();
            let right = self.binary(input, precedence + 1)?;
            left = Expression::Binary(operator, Box::new([left, right]));
        }
        Ok(left)
    }

    fn nested<I: Input>(
        &mut self,
        input: &mut I,
        read: fn(&mut Self, &mut I) -> Parsed<I>,
    ) -> Parsed<I> {
        if self.depth >= self.max_depth {
            let limit = self.max_depth;
            return Err(input.error(format!("this expression is nested more than {limit} deep")));
        }
        self.depth += 1;
        let result = read(self, input);
        self.depth -= 1;
        result
    }
}
