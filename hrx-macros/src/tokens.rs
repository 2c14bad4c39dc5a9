//! Reading tokens, and errors that point to them.

use proc_macro::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};

pub(crate) struct Error(pub(crate) Span, pub(crate) String);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn into_tokens(self) -> TokenStream {
        spanned(
            &format!("::core::compile_error! {{ {} }}", Literal::string(&self.1)),
            self.0,
        )
    }
}

/// Rust that this crate or hrx-build wrote.
pub(crate) fn rust(text: &str) -> TokenStream {
    text.parse().unwrap_or_else(|error| {
        Error(
            Span::call_site(),
            format!("a name is not valid in Rust: {error}"),
        )
        .into_tokens()
    })
}

pub(crate) fn spanned(text: &str, span: Span) -> TokenStream {
    fn respan(tokens: TokenStream, span: Span) -> TokenStream {
        let moved = tokens.into_iter().map(|mut token| {
            if let TokenTree::Group(group) = &token {
                token = Group::new(group.delimiter(), respan(group.stream(), span)).into();
            }
            token.set_span(span);
            token
        });
        moved.collect()
    }
    respan(rust(text), span)
}

/// The tokens, without the invisible groups that `macro_rules!` puts around what it substitutes.
pub(crate) fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let lists = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => flatten(group.stream()),
        other => vec![other],
    });
    lists.collect()
}

pub(crate) fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// The tokens that are left to read.
#[derive(Clone)]
pub(crate) struct Reader {
    rest: std::vec::IntoIter<TokenTree>,
    /// Where an error at the end is shown.
    end: Span,
}

impl Reader {
    pub(crate) fn new(tokens: Vec<TokenTree>, end: Span) -> Self {
        Self {
            end: tokens.last().map_or(end, TokenTree::span),
            rest: tokens.into_iter(),
        }
    }

    pub(crate) fn within(group: &Group) -> Self {
        Self::new(flatten(group.stream()), group.span())
    }

    pub(crate) fn rest(&self) -> &[TokenTree] {
        self.rest.as_slice()
    }

    pub(crate) fn span(&self) -> Span {
        self.rest().first().map_or(self.end, TokenTree::span)
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        Error(self.span(), message.into())
    }

    /// Takes the next token if `read` accepts it.
    pub(crate) fn take<T>(&mut self, read: impl FnOnce(&TokenTree) -> Option<T>) -> Option<T> {
        let value = read(self.rest().first()?)?;
        self.rest.next().map(|_| value)
    }

    pub(crate) fn eat(&mut self, text: &str) -> bool {
        self.take(|token| is(token, text).then_some(())).is_some()
    }

    pub(crate) fn group(&mut self, delimiter: Delimiter) -> Option<Group> {
        self.take(|token| match token {
            TokenTree::Group(group) if group.delimiter() == delimiter => Some(group.clone()),
            _ => None,
        })
    }

    /// A name, without the `r#` of a raw one.
    pub(crate) fn name(&mut self) -> Result<(String, Span)> {
        let ident = self.take(|token| {
            if let TokenTree::Ident(ident) = token {
                Some(Ident::clone(ident))
            } else {
                None
            }
        });
        let ident = ident.ok_or_else(|| self.error("expected a name"))?;
        Ok((
            ident.to_string().trim_start_matches("r#").into(),
            ident.span(),
        ))
    }

    pub(crate) fn string(&mut self) -> Result<String> {
        self.take(string_value)
            .ok_or_else(|| self.error("expected a string"))
    }

    /// The `#[...]` that are next.
    pub(crate) fn attributes(&mut self) -> Vec<Group> {
        std::iter::from_fn(|| self.eat("#").then(|| self.group(Delimiter::Bracket))?).collect()
    }

    pub(crate) fn visibility(&mut self) -> String {
        if !self.eat("pub") {
            return String::new();
        }
        format!(
            "pub{}",
            self.group(Delimiter::Parenthesis)
                .map(|scope| scope.to_string())
                .unwrap_or_default()
        )
    }

    pub(crate) fn finish(&self) -> Result<()> {
        if self.rest().is_empty() {
            Ok(())
        } else {
            Err(self.error("unexpected token"))
        }
    }

    /// The items between commas. With `angles`, a comma within `<...>` does not count.
    pub(crate) fn split(self, angles: bool) -> Vec<Self> {
        let mut depth = 0u32;
        let items = self.rest().split(|token| {
            let symbol = if let TokenTree::Punct(punct) = token {
                punct.as_char()
            } else {
                ' '
            };
            depth = depth.saturating_add_signed(
                i32::from(angles && symbol == '<') - i32::from(symbol == '>'),
            );
            symbol == ',' && depth == 0
        });
        items
            .filter(|item| !item.is_empty())
            .map(|item| Self::new(item.to_vec(), self.end))
            .collect()
    }
}

/// What a string literal stands for. rustc has checked its escapes.
pub(crate) fn string_value(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else {
        return None;
    };
    let text = literal.to_string();
    if let Some(raw) = text.strip_prefix('r') {
        return Some(
            raw.trim_matches('#')
                .strip_prefix('"')?
                .strip_suffix('"')?
                .into(),
        );
    }
    let (mut rest, mut value) = (text.strip_prefix('"')?.strip_suffix('"')?, String::new());
    let code =
        |digits: &str| char::from_u32(u32::from_str_radix(&digits.replace('_', ""), 16).ok()?);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        value += plain;
        let (kind, after) = escaped.split_at_checked(1)?;
        let letter;
        (letter, rest) = match kind {
            "\n" => (None, after.trim_start()),
            "x" => after
                .split_at_checked(2)
                .map(|(digits, after)| (code(digits), after))?,
            "u" => after
                .strip_prefix('{')?
                .split_once('}')
                .map(|(digits, after)| (code(digits), after))?,
            _ => (
                "nrt0"
                    .find(kind)
                    .map(|index| ['\n', '\r', '\t', '\0'][index])
                    .or(kind.chars().next()),
                after,
            ),
        };
        value.extend(letter);
    }
    Some(value + rest)
}
