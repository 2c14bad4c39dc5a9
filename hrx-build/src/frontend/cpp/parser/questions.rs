//! Puts values to the compiler, and takes its answers.

use std::collections::BTreeSet;

use hrx_contract::IntegerType;
use hrx_contract::arithmetic::Typed;

use super::scope::Function;
use super::state::Parser;
use crate::dialect::cursor::Tokens;
use crate::dialect::lexer::{Token, spell_apart};
use crate::interface::inquiry::{Answer, Probe, Question};
use crate::request::number::{Value, cpp_integer, cpp_literal};
use crate::source::{Place, Problem};

/// How many calls with sample arguments confirm that a function was read rightly.
const SAMPLES: usize = 16;

impl<'a> Parser<'a> {
    /// Runs `read`, whose questions go into `probe`. `key` sets them apart from all others.
    pub(super) fn with_probe<T>(
        &mut self,
        probe: Probe,
        key: String,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.probe, probe);
        let outer_key = std::mem::replace(&mut self.probe_key, key);
        let result = read(self);
        let probe = std::mem::replace(&mut self.probe, outer);
        self.probe_key = outer_key;
        if !probe.questions.is_empty() {
            self.inquiry.probes.push(probe);
        }
        result
    }

    /// Asks for the value of `expression`, and returns the answer if the compiler has given one.
    pub(super) fn ask(
        &mut self,
        expression: String,
        at: Place,
        belief: Option<Value>,
    ) -> Option<Answer> {
        let key = format!("{} {expression}", self.probe_key);
        if self.answers.refused.contains(&key) {
            return Some(Answer::Unknown);
        }
        let answer = self.answers.values.get(&key).copied();
        if self.asked.insert(key.clone()) {
            self.probe.questions.push(Question {
                key,
                expression,
                at,
                belief,
            });
        }
        answer
    }

    /// As [`Self::ask`], at the end of the source and in the global scope.
    pub(super) fn ask_globally(
        &mut self,
        expression: String,
        at: Place,
        belief: Option<Value>,
    ) -> Option<Answer> {
        self.with_probe(Probe::default(), String::new(), |parser| {
            parser.ask(expression, at, belief)
        })
    }

    /// The value of the constant expression `tokens`: the compiler's if it has given one, or else our `own`.
    pub(super) fn settle(
        &mut self,
        tokens: &[Token<'a>],
        scope: usize,
        own: Result<Typed, Problem>,
    ) -> Result<Typed, Problem> {
        // The compiler's echo of the attribute confirms a plain number.
        if matches!(tokens, [only] if only.text.parse::<i32>().is_ok() && !only.text.starts_with('0'))
        {
            return own;
        }
        self.probe.needs_parameters |= tokens.iter().any(|token| self.is_parameter(token, scope));
        let at = tokens[0].at;
        let answer = self.ask(spell_apart(tokens), at, belief(&own));
        self.take(answer, own, at)
    }

    /// As [`Self::settle`], for the constant at `path`.
    pub(super) fn settle_name(
        &mut self,
        path: &str,
        at: Place,
        own: Result<Typed, Problem>,
    ) -> Result<Typed, Problem> {
        let answer = self.ask_globally(path.into(), at, belief(&own));
        self.take(answer, own, at)
    }

    fn take(
        &mut self,
        answer: Option<Answer>,
        own: Result<Typed, Problem>,
        at: Place,
    ) -> Result<Typed, Problem> {
        match (answer, own) {
            (Some(Answer::Number(Value::Integer(value, ty))), Ok(own)) => {
                Ok(own.corrected(value, ty))
            }
            (Some(Answer::Number(Value::Integer(value, ty))), Err(_)) => {
                Ok(Typed::constant(value, ty))
            }
            (Some(Answer::Number(_)), _) => {
                Err(at.problem("expected an integer, not a floating-point number"))
            }
            (Some(Answer::Unknown), own) => own.map_err(Problem::into_mistake),
            (None, Ok(own)) => Ok(own),
            (None, Err(problem)) => {
                // Reading goes on with any value, so that one compilation answers every question.
                self.problems.push(Problem {
                    at,
                    ..problem.into_unreadable()
                });
                Ok(Typed::constant(1, IntegerType::I32))
            }
        }
    }

    /// The compiler can evaluate a function only if it is `constexpr`, as one that we can follow may be.
    pub(super) fn note_followed(&mut self, function: &Function<'a>) {
        let name = function.name;
        let can_mark = !name.expanded && !self.prototypes.contains(name.text);
        if self.in_kernel && !function.is_constexpr && can_mark {
            self.inquiry.followed_functions.insert(name.at);
        }
    }

    /// Has the compiler call `callee` on samples of those `arguments` that are no constants.
    ///
    /// `results` has what each part of the call's result was read as, after the C++ that selects the
    /// part. `follow` gives those parts for other arguments.
    pub(super) fn confirm_by_samples(
        &mut self,
        callee: Tokens<'a>,
        arguments: &[Typed],
        results: &[(&str, Typed)],
        follow: impl Fn(&mut Self, &[Typed]) -> Result<Vec<Typed>, Problem>,
    ) -> Result<(), Problem> {
        let at = callee[0].at;
        for samples in samples(arguments, results) {
            let Ok(values) = follow(self, &samples) else {
                continue;
            };
            let spelled: Vec<String> = samples.iter().map(spell_constant).collect();
            for ((part, _), value) in results.iter().zip(values) {
                // C++ leaves some overflows undefined.
                let Some(ours) = value.value().filter(|_| value.never_overflows()) else {
                    continue;
                };
                let call = format!("{}({}){part}", spell_apart(callee), spelled.join(", "));
                let answer = self.ask(call.clone(), at, Some(Value::Integer(ours, value.ty())));
                if let Some(Answer::Number(Value::Integer(theirs, _))) = answer
                    && theirs != ours
                {
                    return Err(at.problem(format!("hrx read that `{call}` is {ours}, but the compiler gives {theirs}; write the expression in the contract itself")));
                }
            }
        }
        Ok(())
    }
}

fn belief(own: &Result<Typed, Problem>) -> Option<Value> {
    let own = own.as_ref().ok()?;
    Some(Value::Integer(own.value()?, own.ty()))
}

fn spell_constant(value: &Typed) -> String {
    let literal = cpp_literal(value.value().unwrap_or_default());
    format!("({}){literal}", cpp_integer(value.ty()))
}

/// Lists of constants to stand for `arguments`. They lie around each constant of `results`, where a
/// misread constant shows.
fn samples(arguments: &[Typed], results: &[(&str, Typed)]) -> Vec<Vec<Typed>> {
    let mut numbers = BTreeSet::from([0, 1, 7, 1000, 100_003]);
    for (_, result) in results {
        for constant in result
            .clone()
            .into_wrapped()
            .terms()
            .filter_map(|term| term.constant())
        {
            numbers.extend([
                constant.saturating_sub(1),
                constant,
                constant.saturating_add(1),
            ]);
        }
    }
    let numbers: Vec<i128> = numbers
        .into_iter()
        .filter(|&number| IntegerType::I64.holds(number))
        .collect();
    let sample = |round: usize, position: usize, argument: &Typed| {
        let spread =
            round * numbers.len().div_ceil(SAMPLES) + position * (1 + round / numbers.len());
        let number = argument.value().unwrap_or(numbers[spread % numbers.len()]);
        Typed::constant(number, argument.ty())
    };
    let list = |round| {
        arguments
            .iter()
            .enumerate()
            .map(|(position, argument)| sample(round, position, argument))
            .collect()
    };
    let mut lists: Vec<Vec<Typed>> = (0..SAMPLES).map(list).collect();
    lists.dedup();
    lists
}
