//! Names that users give.

pub(crate) fn is_identifier(name: &str) -> bool {
    let mut letters = name.chars();
    let starts_well = letters
        .next()
        .is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first));
    starts_well && letters.all(unicode_ident::is_xid_continue)
}
