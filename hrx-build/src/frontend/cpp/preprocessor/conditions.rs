//! The value of an `#if`.

use hrx_contract::IntegerType;
use hrx_contract::arithmetic::Typed;
use hrx_contract::expression::Expression;
use hrx_contract::expression::grammar::{Input, Parsed, Parser};

use super::state::Preprocessor;
use super::unit::Guess;
use crate::dialect::cursor::Cursor;
use crate::dialect::lexer::{Kind, Token};
use crate::dialect::{MAX_DEPTH, headers};
use crate::frontend::cpp::arithmetic::{self, Evaluator};
use crate::frontend::cpp::builtin;
use crate::source::{Library, Problem};

pub(super) struct Outcome {
    pub(super) holds: bool,
    /// The compiler may see it otherwise.
    pub(super) doubtful: bool,
}

impl<'a> Preprocessor<'a, '_> {
    /// Evaluates the `line` after `#if`, `#elifdef` or one of their kin.
    pub(super) fn condition(
        &mut self,
        directive: &Token<'a>,
        line: &[Token<'a>],
    ) -> Result<Outcome, Problem> {
        let Some(first) = line.first() else {
            return Ok(Outcome {
                holds: false,
                doubtful: false,
            });
        };
        let word = |text| Token {
            text,
            kind: Kind::Name,
            spaced: true,
            ..*first
        };
        let is_undefined = [word("!"), word("defined"), *first];
        let line = match directive.text.trim_start_matches("el") {
            "ifdef" => &is_undefined[1..],
            "ifndef" => &is_undefined[..],
            _ => line,
        };
        for (index, token) in line.iter().enumerate() {
            if token.text == "__has_embed" {
                self.embed(line.get(index + 2..).unwrap_or_default())?;
            }
        }
        let filled = self.fill_in(line);
        let condition = self.expanded(&filled)?;
        let asks_headers = line
            .iter()
            .chain(&condition)
            .any(|token| headers::defines(token.text));
        self.is_leading &= !asks_headers;

        let mut outcome = evaluate(Cursor::new(&condition, first.at));
        let site = self.unit.sources.site(directive.at);
        if let Some(&holds) = site.and_then(|site| self.input.answers.conditions.get(&site)) {
            outcome.holds = holds;
        }
        *self.unit.conditions.entry(directive.at).or_default() |= outcome.holds;
        if outcome.doubtful {
            self.unit.guesses.push(Guess {
                condition,
                holds: outcome.holds,
                at: first.at,
                end: 0,
            });
        }
        outcome.doubtful |= asks_headers;
        Ok(outcome)
    }

    /// Puts a number for each `defined` and `__has_include` whose answer is known.
    fn fill_in(&mut self, line: &[Token<'a>]) -> Vec<Token<'a>> {
        let mut filled = Vec::new();
        let mut index = 0;
        while let Some(token) = line.get(index) {
            let is_bracketed = line.get(index + 1).is_some_and(|next| next.text == "(");
            let mut cursor = Cursor::new(&line[index + 1..], token.at);
            let number = |holds| Token {
                text: if holds { "1" } else { "0" },
                kind: Kind::Number,
                ..*token
            };
            if token.text == "defined"
                && let Some(name) = line.get(index + 1 + usize::from(is_bracketed))
            {
                cursor.step();
                let is_defined =
                    self.macros.is_defined(name.text) || name.text.starts_with("__has_");
                if !is_defined && name.text.starts_with('_') {
                    // A reserved name may be one of the compiler's macros.
                    filled.extend([
                        Token {
                            spaced: true,
                            ..*token
                        },
                        Token {
                            spaced: true,
                            ..*name
                        },
                    ]);
                } else {
                    filled.push(number(is_defined));
                }
            } else if token.text == "__has_include"
                && let Some(operand) = cursor.group("(")
            {
                let is_found = self.has_include(operand);
                // Only the compiler knows the standard library's headers.
                filled.push(
                    if is_found || self.unit.sources.library == Library::Minimal {
                        number(is_found)
                    } else {
                        Token {
                            text: "__has_include",
                            kind: Kind::Name,
                            ..*token
                        }
                    },
                );
            } else {
                filled.push(*token);
            }
            index = line.len() - cursor.rest.len();
        }
        filled
    }

    /// Ends the guesses from `first` on that are still open, at their `#endif`.
    pub(super) fn close_guesses(&mut self, first: usize, endif: &Token<'_>) {
        for guess in self.unit.guesses[first..]
            .iter_mut()
            .filter(|guess| guess.end == 0)
        {
            guess.end = endif.at.offset;
        }
    }

    /// Keeps what can still be put to a compiler at the end of the source.
    pub(super) fn finish_conditions(&mut self) {
        // An include guard, for one, no longer says what it did.
        let is_defined = |token: &Token<'_>| self.macros.is_defined(token.text);
        self.unit
            .guesses
            .retain(|guess| !guess.condition.iter().any(is_defined));
        for name in std::mem::take(&mut self.conditional).into_values() {
            if let Ok(body) = self.expanded(&[name]) {
                self.unit.conditional_macros.push((name, body));
            }
        }
    }
}

fn evaluate(cursor: Cursor<'_>) -> Outcome {
    let mut condition = Condition {
        cursor,
        doubtful: false,
    };
    let tree = Parser::new(MAX_DEPTH).expression(&mut condition);
    let value = tree.and_then(|tree| condition.evaluate(&tree));
    match value.ok().and_then(|value| value.value()) {
        Some(value) => Outcome {
            holds: value != 0,
            doubtful: condition.doubtful,
        },
        None => Outcome {
            holds: false,
            doubtful: true,
        },
    }
}

/// In a condition, a name that is no macro is 0, and the compiler is taken to have what is asked about.
struct Condition<'a> {
    cursor: Cursor<'a>,
    doubtful: bool,
}

impl Input for Condition<'_> {
    type Variable = Typed;
    type Error = Problem;

    fn peek(&self) -> &str {
        arithmetic::peek_operator(&self.cursor)
    }

    fn advance(&mut self) {
        arithmetic::pass_operator(&mut self.cursor);
    }

    fn operand(&mut self, parser: &mut Parser) -> Parsed<Self> {
        if self.cursor.eat("(") {
            let inner = parser.expression(self)?;
            self.cursor.eat(")");
            return Ok(inner);
        }
        let value = if let Some(literal) = arithmetic::literal(self.cursor.peek()) {
            self.cursor.skip(1);
            literal
        } else if self.cursor.eat("defined") {
            self.doubtful = true;
            self.cursor.step();
            return Ok(Expression::Constant(0));
        } else {
            let name = self
                .cursor
                .name()
                .ok_or_else(|| self.cursor.unexpected("an integer"))?;
            self.doubtful |= name.text.starts_with('_');
            let is_question = self.cursor.group("(").is_some();
            match builtin::constant(name.text) {
                Some(known) => known,
                None => return Ok(Expression::Constant(is_question.into())),
            }
        };
        // Here every integer has 64 bits.
        let is_unsigned = !value.ty().promoted().signed;
        Ok(Expression::Variable(
            value.convert(IntegerType::new(64, !is_unsigned)),
        ))
    }

    fn error(&self, message: String) -> Problem {
        self.cursor.at().problem(message)
    }
}

impl Evaluator<Typed> for Condition<'_> {
    fn operand(&mut self, operand: &Typed) -> Result<Typed, Problem> {
        Ok(operand.clone())
    }
}
