//! The files that `#embed` names. Their bytes go to the compiler as they are, and are not read as C++.

use super::includes::HeaderName;
use super::state::Preprocessor;
use crate::dialect::lexer::Token;
use crate::source::{Edit, Problem, Resource};
use crate::storage::files::read_bytes;

impl Preprocessor<'_, '_> {
    /// Stages the file that `line` starts with. The compiler reports one that is missing.
    pub(super) fn embed(&mut self, line: &[Token<'_>]) -> Result<(), Problem> {
        let Some(first) = line.first() else {
            return Ok(());
        };
        let closing = line
            .iter()
            .position(|token| first.text == "<" && token.text == ">");
        let operand = &line[..=closing.unwrap_or(0)];
        let Some(name) = HeaderName::read(operand) else {
            return Err(first
                .at
                .problem("`#embed` needs \"FILE\" or <FILE> itself, and no macro for it"));
        };
        let Some(path) = self.find(&name, first.at) else {
            return Ok(());
        };
        let bytes = read_bytes(&path).map_err(|error| first.at.problem(error.message))?;
        let sources = &mut self.unit.sources;
        let staged = format!("hrx-embedded-{}", sources.resources.len());
        let range = first.start()..operand[operand.len() - 1].end();
        let edit = Edit::replace(range, format!("<{staged}>"));
        sources.files[first.at.file as usize].edits.push(edit);
        sources.resources.push(Resource {
            path,
            staged,
            bytes,
        });
        Ok(())
    }
}
