//! The integer expressions of a contract: parsed once, evaluated over the packed arguments.

/// Bounds the depth of parsing and of evaluation.
const MAX_TERMS: usize = 512;

/// Where an integer argument lies among the packed bytes.
#[derive(Clone, Copy)]
pub(crate) struct Integer {
    pub(crate) offset: usize,
    pub(crate) size: usize,
    pub(crate) signed: bool,
}

impl Integer {
    #[inline]
    pub(crate) fn read(self, packed: &[u8]) -> Option<i128> {
        let bytes = packed.get(self.offset..)?;
        let bits = match self.size {
            4 => u64::from(u32::from_ne_bytes(*bytes.first_chunk()?)),
            8 => u64::from_ne_bytes(*bytes.first_chunk()?),
            2 => u64::from(u16::from_ne_bytes(*bytes.first_chunk()?)),
            _ => u64::from(*bytes.first()?),
        };
        let unused = 64 - 8 * self.size as u32;
        Some(if self.signed {
            i128::from((bits << unused) as i64 >> unused)
        } else {
            i128::from(bits)
        })
    }
}

type Operation = fn(i128, i128) -> Option<i128>;

pub(crate) enum Expression {
    Constant(i128),
    Argument(Integer),
    Binary(Operation, Box<[Expression; 2]>),
    /// `a ? b : c`, and so also `&&` and `||`, which must not evaluate the side not taken.
    Choice(Box<[Expression; 3]>),
}

/// Symbol, precedence and meaning. A symbol stands before the shorter ones that it starts with.
const OPERATORS: [(&str, u8, Operation); 18] = [
    ("||", 1, differ),
    ("&&", 2, differ),
    ("==", 6, |a, b| Some((a == b).into())),
    ("!=", 6, differ),
    ("<=", 7, |a, b| Some((a <= b).into())),
    (">=", 7, |a, b| Some((a >= b).into())),
    ("<<", 8, |a, b| {
        a.checked_mul(1 << u8::try_from(b).ok().filter(|&b| b < 127)?)
    }),
    (">>", 8, |a, b| a.checked_shr(u32::try_from(b).ok()?)),
    ("|", 3, |a, b| Some(a | b)),
    ("^", 4, |a, b| Some(a ^ b)),
    ("&", 5, |a, b| Some(a & b)),
    ("<", 7, |a, b| Some((a < b).into())),
    (">", 7, |a, b| Some((a > b).into())),
    ("+", 9, i128::checked_add),
    ("-", 9, i128::checked_sub),
    ("*", 10, i128::checked_mul),
    ("/", 10, i128::checked_div),
    ("%", 10, i128::checked_rem),
];

fn differ(a: i128, b: i128) -> Option<i128> {
    Some((a != b).into())
}

impl Expression {
    /// Parses `text`, asking `lookup` for each name.
    pub(crate) fn parse(
        text: &str,
        lookup: &dyn Fn(&str) -> Option<Integer>,
    ) -> Result<Self, String> {
        let mut parser = Parser {
            rest: text,
            lookup,
            terms: 0,
        };
        let expression = parser.choice()?;
        if parser.rest.trim_ascii().is_empty() {
            Ok(expression)
        } else {
            Err(parser.unexpected())
        }
    }

    /// The exact value, or `None` past 128 bits or on a division by zero.
    #[inline]
    pub(crate) fn evaluate(&self, packed: &[u8]) -> Option<i128> {
        match self {
            Self::Argument(integer) => integer.read(packed),
            _ => self.evaluate_tree(packed),
        }
    }

    fn evaluate_tree(&self, packed: &[u8]) -> Option<i128> {
        match self {
            Self::Constant(value) => Some(*value),
            Self::Argument(integer) => integer.read(packed),
            Self::Binary(operation, sides) => {
                operation(sides[0].evaluate(packed)?, sides[1].evaluate(packed)?)
            }
            Self::Choice(parts) => parts[if parts[0].evaluate(packed)? != 0 {
                1
            } else {
                2
            }]
            .evaluate(packed),
        }
    }

    fn with(self, operation: Operation, right: Self) -> Self {
        Self::Binary(operation, Box::new([self, right]))
    }
}

pub(crate) fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || !character.is_ascii()
}

struct Parser<'a> {
    rest: &'a str,
    lookup: &'a dyn Fn(&str) -> Option<Integer>,
    terms: usize,
}

impl Parser<'_> {
    fn eat(&mut self, symbol: &str) -> bool {
        self.rest
            .trim_ascii_start()
            .strip_prefix(symbol)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn expect(&mut self, symbol: &str) -> Result<(), String> {
        if self.eat(symbol) {
            Ok(())
        } else {
            Err(self.unexpected())
        }
    }

    fn unexpected(&self) -> String {
        match self.rest.trim_ascii() {
            "" => "it ends too early".to_owned(),
            rest => format!("unexpected `{rest}`"),
        }
    }

    fn choice(&mut self) -> Result<Expression, String> {
        let condition = self.binary(1)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.choice()?;
        self.expect(":")?;
        Ok(Expression::Choice(Box::new([
            condition,
            then,
            self.choice()?,
        ])))
    }

    fn binary(&mut self, least: u8) -> Result<Expression, String> {
        use Expression::{Choice, Constant};
        let mut left = self.term()?;
        loop {
            let next = OPERATORS
                .iter()
                .find(|(symbol, ..)| self.rest.trim_ascii_start().starts_with(symbol));
            let Some(&(symbol, precedence, operation)) = next.filter(|next| next.1 >= least) else {
                return Ok(left);
            };
            self.eat(symbol);
            let right = self.binary(precedence + 1)?;
            left = match symbol {
                "||" => Choice(Box::new([
                    left,
                    Constant(1),
                    right.with(operation, Constant(0)),
                ])),
                "&&" => Choice(Box::new([
                    left,
                    right.with(operation, Constant(0)),
                    Constant(0),
                ])),
                _ => left.with(operation, right),
            };
        }
    }

    fn term(&mut self) -> Result<Expression, String> {
        use Expression::{Argument, Constant};
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return Err(format!("it has more than {MAX_TERMS} terms"));
        }
        if self.eat("(") {
            let inner = self.choice()?;
            return self.expect(")").map(|()| inner);
        } else if self.eat("-") {
            return Ok(Constant(0).with(i128::checked_sub, self.term()?));
        } else if self.eat("~") {
            return Ok(Constant(-1).with(i128::checked_sub, self.term()?));
        } else if self.eat("!") {
            return Ok(Constant(0).with(|a, b| Some((a == b).into()), self.term()?));
        }
        let text = self.rest.trim_ascii_start();
        let (word, rest) =
            text.split_at(text.find(|c| !is_name_character(c)).unwrap_or(text.len()));
        if word.is_empty() {
            return Err(self.unexpected());
        }
        self.rest = rest;
        let term = word
            .parse()
            .map(Constant)
            .ok()
            .or_else(|| (self.lookup)(word).map(Argument));
        term.ok_or_else(|| format!("`{word}` is neither a decimal number nor an integer parameter"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> Result<Option<i128>, String> {
        let lookup = |name: &str| match name {
            "big" => Some(Integer {
                offset: 0,
                size: 8,
                signed: false,
            }),
            "minus" => Some(Integer {
                offset: 0,
                size: 2,
                signed: true,
            }),
            _ => None,
        };
        Ok(Expression::parse(text, &lookup)?.evaluate(&[0xff; 8]))
    }

    #[test]
    fn follows_c_precedence_without_wrapping() {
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
        ] {
            assert_eq!(value(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn refuses_what_it_cannot_read() {
        for text in [
            "",
            "1 +",
            "(1",
            "1 2",
            "m",
            "1 ? 2",
            &"(".repeat(100_000),
            &"1+".repeat(100_000),
        ] {
            assert!(value(text).is_err(), "{text}");
        }
    }
}
