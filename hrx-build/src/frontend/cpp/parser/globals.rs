//! The `__constant__` and `__device__` variables that the option `variables` names.

use super::layout::check_crosses;
use super::scope::Qualified;
use super::state::Parser;
use crate::dialect::cursor::Tokens;
use crate::dialect::lexer::Token;
use crate::interface::Variable;
use crate::source::{Edit, Place};

impl<'a> Parser<'a> {
    /// Notes the variable `name`, if the option names it. `specifiers` are those of its declaration.
    pub(super) fn note_global(
        &mut self,
        name: &Token<'a>,
        declared: &Qualified,
        specifiers: Tokens<'a>,
        scope: usize,
    ) {
        let Some(path) = self
            .scopes
            .path(scope, name.text)
            .filter(|path| self.is_wanted_global(path))
        else {
            return;
        };
        let space = specifiers
            .iter()
            .find(|token| matches!(token.text, "__constant__" | "__device__" | "__managed__"));
        let obstacle = match space {
            None => Some("is not `__constant__` or `__device__`"),
            Some(_) if declared.constant => Some(
                "is `const`, so the compiler builds its value into the kernels; use `export` to read it",
            ),
            Some(_) if declared.ty.holds_pointer() => {
                Some("holds a pointer, which hrx could not keep alive; pass that as an argument")
            }
            Some(_) => None,
        };
        let crossing =
            check_crosses(&declared.ty, name.at).map_err(|problem| problem.into_mistake());
        self.report(match obstacle {
            Some(obstacle) => Err(name.at.problem(format!("`{}` {obstacle}", name.text))),
            None => crossing,
        });

        // The object must export it, used or not.
        let is_elsewhere = specifiers.iter().any(|token| token.text == "extern");
        self.edits
            .extend(space.filter(|_| !is_elsewhere).map(|token| {
                (
                    token.at.file,
                    Edit::insert(token.start(), " __attribute__((used)) "),
                )
            }));
        for token in specifiers.iter().filter(|token| token.text == "static") {
            self.edits
                .push((token.at.file, Edit::replace(token.start()..token.end(), "")));
        }
        self.globals.retain(|earlier| earlier.path != path);
        self.globals.push(Variable {
            name: name.text.into(),
            symbol: mangled(&path),
            ty: declared.ty.clone().named(name.text),
            at: name.at,
            path,
        });
    }

    fn is_wanted_global(&self, path: &str) -> bool {
        self.options
            .variables
            .iter()
            .any(|name| answers_to(path, name))
    }

    pub(super) fn read_globals(&mut self) -> Vec<Variable> {
        let is_found = |name: &&String| {
            self.globals
                .iter()
                .any(|global| answers_to(&global.path, name))
        };
        if let Some(name) = self
            .options
            .variables
            .iter()
            .find(|name| !is_found(name) && !self.options.shared)
        {
            self.problems.push(Place::default().problem(format!(
                "in `variables({name})`: the source declares no such variable outside a function"
            )));
        }
        std::mem::take(&mut self.globals)
    }
}

fn answers_to(path: &str, name: &str) -> bool {
    path.ends_with(&format!("::{name}"))
}

/// The symbol of the variable at `::a::b`, by the Itanium ABI.
fn mangled(path: &str) -> String {
    let parts: Vec<&str> = path.split("::").skip(1).collect();
    if let [name] = parts[..] {
        return name.into();
    }
    let parts: String = parts
        .iter()
        .map(|part| format!("{}{part}", part.len()))
        .collect();
    format!("_ZN{parts}E")
}
