//! A build's diagnostics as rustc's, on the user's tokens.

use hrx_build::{Diagnostic, Severity};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::cpp::text::Text;
use crate::tokens::Position;

/// Reports one error or warning with its notes. `subject` takes one whose place is not in `text`.
pub(super) fn tokens(
    group: &[Diagnostic],
    text: &Text,
    subject: Span,
    rust_file: &str,
) -> TokenStream {
    let locate = |diagnostic: &Diagnostic| match &diagnostic.location {
        Some(location) if location.file.is_none() => text.locate(location, rust_file),
        other => (subject, other.clone()),
    };
    let mut first = group[0].clone();
    let span;
    (span, first.location) = locate(&first);
    let mut message = first.to_string();
    for note in &group[1..] {
        message += &match locate(note) {
            (_, Some(location)) => format!("\nnote: {}\n{location}", note.message),
            (span, None) => format!(
                "\nnote: line {}: {}",
                Position::start_of(span).line,
                note.message
            ),
        };
    }
    if first.severity == Severity::Error {
        return syn::Error::new(span, message).into_compile_error();
    }
    let level = (first.severity == Severity::Advice).then(|| quote!(#[warn(warnings, deprecated)]));
    // A stable macro has no other way to warn.
    quote_spanned! {span=>
        #level
        const _: () = {
            #[deprecated = #message]
            const CPP_WARNING: () = ();
            CPP_WARNING
        };
    }
}
