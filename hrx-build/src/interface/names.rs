//! C++ names as Rust names.

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn \
    for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try \
    type typeof unsafe unsized use virtual where while yield";

/// The name itself, raw if it is a keyword. Those that cannot be raw gain an underscore.
pub(crate) fn identifier(name: &str) -> String {
    match name {
        "" | "$" => "__".into(),
        "self" | "Self" | "super" | "crate" | "_" => format!("{name}_"),
        _ if KEYWORDS.split(' ').any(|keyword| keyword == name) => format!("r#{name}"),
        _ => name.chars().enumerate().map(allowed).collect(),
    }
}

/// C++ allows `$` and some other characters that Rust does not.
fn allowed((index, letter): (usize, char)) -> char {
    let is_allowed = match index {
        0 => unicode_ident::is_xid_start(letter),
        _ => unicode_ident::is_xid_continue(letter),
    };
    if is_allowed { letter } else { '_' }
}

/// `matmul_f16` as `MatmulF16`.
pub(crate) fn upper_camel(name: &str) -> String {
    let mut camel = String::new();
    for mut letters in name
        .split(|letter: char| !letter.is_alphanumeric())
        .map(str::chars)
    {
        let Some(first) = letters.next() else {
            continue;
        };
        // `tile_1_16` and `tile_11_6` stay apart.
        if first.is_ascii_digit() && camel.ends_with(|last: char| last.is_ascii_digit()) {
            camel.push('_');
        }
        camel.extend(first.to_uppercase().chain(letters));
    }
    if camel.starts_with(char::is_alphabetic) {
        identifier(&camel)
    } else {
        identifier(&format!("N{camel}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_becomes_an_identifier() {
        let camel = ["matmul_f16", "softMax", "tile_1_16", "_2d", "self", "größe"].map(upper_camel);
        assert_eq!(
            camel,
            ["MatmulF16", "SoftMax", "Tile1_16", "N2d", "Self_", "Größe"]
        );
        assert_eq!(
            ["in", "self", "_", "a$b", "x"].map(identifier),
            ["r#in", "self_", "__", "a_b", "x"]
        );
    }
}
