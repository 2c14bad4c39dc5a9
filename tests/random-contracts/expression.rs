//! An expression's two spellings.

/// The precedence of a name or a call.
pub(crate) const ATOM: u8 = 20;

#[derive(Clone)]
pub(crate) struct Expression {
    /// What hrx and the judge both read. It has only the parentheses that it needs.
    pub(crate) text: String,
    /// The same for the judge alone, in a form that notices every overflow.
    pub(crate) checked: String,
    pub(crate) precedence: u8,
}

impl Expression {
    pub(crate) fn new(text: String, checked: String, precedence: u8) -> Self {
        Self {
            text,
            checked: format!("({checked})"),
            precedence,
        }
    }

    /// Its text as an operand that must bind at least as tightly as `precedence`.
    pub(crate) fn within(&self, precedence: u8) -> String {
        if self.precedence >= precedence {
            self.text.clone()
        } else {
            format!("({})", self.text)
        }
    }
}
