//! The instances of kernel templates that a source launches or instantiates itself. Only the compiler knows them.

use std::collections::HashSet;

use super::state::{Declaration, Parser};
use super::templates::split_default;
use crate::dialect::cursor::{Cursor, Tokens, split};
use crate::dialect::lexer::Kind;
use crate::frontend::cpp::builtin::is_type_keyword;
use crate::interface::inquiry::{TemplateParameter, WatchedTemplate};
use crate::source::Place;

impl<'a> Parser<'a> {
    /// Has the compiler list the instances of the template at `path`. Returns the name and the arguments of each
    /// that it has listed so far.
    pub(super) fn found_instances(
        &mut self,
        path: &str,
        name: &str,
        definition: &Declaration<'a>,
    ) -> Vec<(String, Cursor<'a>)> {
        let is_named_again = self
            .unit
            .tokens
            .iter()
            .filter(|token| token.text == name)
            .nth(1)
            .is_some();
        let Some(opening) = definition.opening.filter(|_| is_named_again) else {
            return Vec::new();
        };
        // A macro's body is shared by all that it defines.
        if opening.expanded {
            return Vec::new();
        }
        let parameters = split(definition.template.unwrap_or_default(), true);
        self.inquiry.templates.push(WatchedTemplate {
            path: path.into(),
            body: Place {
                offset: opening.end() as u32,
                ..opening.at
            },
            parameters: parameters
                .into_iter()
                .map_while(template_parameter)
                .collect(),
        });

        let mut found = Vec::new();
        let mut taken = HashSet::new();
        for (instance, tokens) in self
            .answers
            .instances
            .iter()
            .zip(&self.unit.found_instances)
        {
            if instance.path != path {
                continue;
            }
            if !instance.arguments.iter().all(|it| self.can_spell(it)) {
                self.advice.push(definition.start.problem(format!(
"an instance of `{name}` is left out, since the compiler does not spell out `{}`; the option `instance` can name it",
instance.arguments.join(", ")
)));
                continue;
            }
            let mut own_name = name.to_owned();
            for argument in &instance.arguments {
                own_name += &format!("_{}", self.label(argument, definition.start));
            }
            while !taken.insert(own_name.clone()) {
                own_name += "_2";
            }
            found.push((own_name, Cursor::new(tokens, definition.start)));
        }
        found
    }

    /// The compiler spells a lambda or an unnamed struct by its place, and a function template with no arguments.
    fn can_spell(&self, argument: &str) -> bool {
        let function = argument
            .strip_prefix('&')
            .and_then(|path| path.rsplit("::").next());
        let is_template = |name| {
            self.unit
                .tokens
                .windows(2)
                .any(|pair| pair[0].text == name && pair[1].text == "<")
        };
        !argument.contains(" at ") && !function.is_some_and(is_template)
    }
}

/// `None` for one that has no name. Such a parameter and those after it take their defaults.
fn template_parameter(tokens: Tokens<'_>) -> Option<TemplateParameter> {
    let (head, _) = split_default(tokens);
    let function_pointer = head
        .windows(3)
        .find(|it| it[0].text == "(" && matches!(it[1].text, "*" | "&"));
    let name = match (function_pointer, head) {
        (Some(pointer), _) => &pointer[2],
        (None, [first, .., before, last]) if first.text != "template" && before.text != "::" => {
            last
        }
        (None, [_, last]) => last,
        _ => return None,
    };

    (name.kind == Kind::Name && !is_type_keyword(name.text)).then(|| TemplateParameter {
        name: name.text.into(),

        is_pack: head.iter().any(|token| token.text == "..."),
    })
}
