//! What a compiler that answers no questions, as libloomc does not, can still assert at the end of the
//! source: the named constants, macros and conditions behind contracts.

use super::scope::GLOBAL;
use super::state::Parser;
use crate::dialect::cursor::Cursor;
use crate::dialect::lexer::spell;
use crate::frontend::cpp::preprocessor::unit::Guess;
use crate::interface::Constant;
use crate::source::Place;

impl Parser<'_> {
    pub(super) fn beliefs(&mut self) -> Vec<Constant> {
        let unit = self.unit;
        for guess in &unit.guesses {
            if self.decides_contract(guess) {
                let label = spell(&guess.condition);
                let path = format!("\n#if {label}\n1\n#else\n0\n#endif\n");
                self.believe(Constant {
                    path,
                    label,
                    value: guess.holds.into(),
                    at: guess.at,
                });
            }
        }
        for (name, body) in &unit.conditional_macros {
            if body
                .iter()
                .any(|token| self.attribute_tokens.contains(&token.at))
                && let Ok(value) = self.integer(Cursor::new(body, name.at), GLOBAL)
            {
                self.believe(Constant {
                    path: name.text.into(),
                    label: name.text.into(),
                    value,
                    at: name.at,
                });
            }
        }
        std::mem::take(&mut self.constants).into_values().collect()
    }

    fn believe(&mut self, constant: Constant) {
        self.constants.insert(constant.path.clone(), constant);
    }

    fn decides_contract(&self, guess: &Guess<'_>) -> bool {
        let start = guess.at;
        let end = Place {
            offset: start.offset.max(guess.end),
            ..start
        };
        let text = &self.unit.sources.files[start.file as usize].text;
        let arms = &text[start.offset as usize..end.offset as usize];
        self.attribute_tokens.range(start..end).next().is_some()
            || arms.contains("hrx::")
            || arms.contains("loom::workgroup_")
    }
}
