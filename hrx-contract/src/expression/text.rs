//! An expression as the text that a contract holds.

use std::fmt;

use super::grammar::{Input, Parsed, Parser};
use super::operator::{BinaryOperator, UnaryOperator};
use super::tree::Expression;
use crate::integer::IntegerType;

const MAX_DEPTH: usize = 256;

/// The precedence of prefixes, which is above that of every binary operator.
const PREFIX: u8 = 11;

/// Why the text of an expression cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError(String);

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ParseError {}

impl<V> Expression<V> {
    /// Parses `text`, and asks `resolve` for each name in it.
    pub fn parse(text: &str, resolve: &dyn Fn(&str) -> Option<V>) -> Result<Self, ParseError> {
        let mut input = Text {
            rest: text.trim_ascii(),
            resolve,
        };
        let expression = Parser::new(MAX_DEPTH).expression(&mut input)?;
        if input.rest.is_empty() {
            Ok(expression)
        } else {
            Err(input.unexpected())
        }
    }
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.[]".contains(character) || !character.is_ascii()
}

/// Whether `text` has a call such as `u32(n)`, which version 1 of contracts lacks.
pub(crate) fn calls_function(text: &str) -> bool {
    let mut openings = text.match_indices('(');
    openings.any(|(at, _)| text[..at].trim_ascii_end().ends_with(is_name_character))
}

struct Text<'a, V> {
    /// Never starts with a space.
    rest: &'a str,
    resolve: &'a dyn Fn(&str) -> Option<V>,
}

impl<'a, V> Text<'a, V> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_ascii_start();
        taken
    }

    fn expect(&mut self, symbol: &str) -> Result<(), ParseError> {
        if !self.rest.starts_with(symbol) {
            return Err(self.unexpected());
        }
        self.take(symbol.len());
        Ok(())
    }

    fn unexpected(&self) -> ParseError {
        ParseError(match self.rest {
            "" => "it ends too early".into(),
            rest => format!("unexpected `{rest}`"),
        })
    }

    /// Reads from `(` to `)`. With no `name`, those are plain parentheses.
    fn call(&mut self, name: &str, parser: &mut Parser) -> Parsed<Self> {
        self.expect("(")?;
        let first = parser.expression(self)?;
        let call = if name.is_empty() {
            first
        } else if let Some(ty) = IntegerType::from_name(name) {
            Expression::Unary(UnaryOperator::Wrap(ty), Box::new(first))
        } else if let Some(function) = BinaryOperator::from_symbol(name) {
            self.expect(",")?;
            Expression::Binary(function, Box::new([first, parser.expression(self)?]))
        } else {
            return Err(ParseError(format!("there is no function `{name}`")));
        };
        self.expect(")")?;
        Ok(call)
    }
}

impl<V> Input for Text<'_, V> {
    type Variable = V;
    type Error = ParseError;

    fn peek(&self) -> &str {
        match self.rest.get(..2) {
            Some(pair) if BinaryOperator::from_symbol(pair).is_some() => pair,
            _ => self.rest.get(..1).unwrap_or_default(),
        }
    }

    fn advance(&mut self) {
        self.take(self.peek().len());
    }

    fn operand(&mut self, parser: &mut Parser) -> Parsed<Self> {
        let end = self.rest.find(|character| !is_name_character(character));
        let word = self.take(end.unwrap_or(self.rest.len()));
        if word.is_empty() || self.peek() == "(" {
            return self.call(word, parser);
        }
        if let Ok(number) = word.parse() {
            return Ok(Expression::Constant(number));
        }
        (self.resolve)(word)
            .map(Expression::Variable)
            .ok_or_else(|| {
                ParseError(format!(
                    "`{word}` is neither a decimal number nor an integer parameter"
                ))
            })
    }

    fn error(&self, message: String) -> ParseError {
        ParseError(message)
    }
}

impl Expression {
    fn precedence(&self) -> u8 {
        match self {
            Self::Choice(_) => 0,
            Self::Binary(operator, _) => operator.precedence().unwrap_or(u8::MAX),
            Self::Unary(UnaryOperator::Wrap(_), _) => u8::MAX,
            Self::Unary(..) | Self::Constant(..0) => PREFIX,
            Self::Constant(_) | Self::Variable(_) => u8::MAX,
        }
    }

    /// Prints it, in parentheses if its precedence is below `least`.
    fn print(&self, f: &mut fmt::Formatter<'_>, least: u8) -> fmt::Result {
        if self.precedence() < least {
            write!(f, "({self})")
        } else {
            write!(f, "{self}")
        }
    }
}

/// The text that [`Expression::parse`] reads.
impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{value}"),
            Self::Variable(name) => f.write_str(name),
            Self::Unary(UnaryOperator::Wrap(ty), operand) => write!(f, "{ty}({operand})"),
            Self::Unary(operator, operand) => {
                f.write_str(operator.symbol())?;
                operand.print(f, PREFIX + 1)
            }
            Self::Binary(operator, operands) => {
                let [left, right] = &**operands;
                let Some(precedence) = operator.precedence() else {
                    return write!(f, "{}({left}, {right})", operator.symbol());
                };
                left.print(f, precedence)?;
                write!(f, " {} ", operator.symbol())?;
                right.print(f, precedence + 1)
            }
            Self::Choice(parts) => {
                let [condition, then, otherwise] = &**parts;
                condition.print(f, 1)?;
                write!(f, " ? {then} : {otherwise}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> Result<Option<i128>, ParseError> {
        let resolve = |name: &str| match name {
            "big" => Some(u64::MAX.into()),
            "minus" => Some(-1),
            "min" | "shape.dims[1]" => Some(5),
            _ => None,
        };
        Ok(Expression::parse(text, &resolve)?.evaluate(&|value| Some(*value)))
    }

    #[test]
    fn follows_c_precedence_and_wraps_only_on_request() {
        for (text, expected) in [
            ("1 + 2 * 3 - 4 - 1", Some(2)),
            ("1 << 2 + 1", Some(8)),
            ("7 % 4 == 3 && !0", Some(1)),
            ("0 || 5", Some(1)),
            ("0 && 1 / 0", Some(0)),
            ("minus < 0 ? -minus : 9", Some(1)),
            ("(5 + 3) & ~3", Some(8)),
            ("big + 1", Some(1 << 64)),
            ("big * big * big", None),
            ("1 / 0", None),
            ("1 << 200", None),
            ("u8(minus) + i8(200)", Some(255 - 56)),
            ("min(min, 9) * max(2, shape.dims[1])", Some(25)),
            ("stricter(minus, 7) + stricter(1, 7)", Some(6)),
        ] {
            assert_eq!(value(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn refuses_what_it_cannot_read() {
        let deep = "(".repeat(100_000);
        let long = "1+".repeat(100_000);
        for text in [
            "", "1 +", "(1", "1 2", "m", "1 ? 2", "f(1)", "min(1)", &deep, &long,
        ] {
            assert!(value(text).is_err(), "{text}");
        }
    }
}
