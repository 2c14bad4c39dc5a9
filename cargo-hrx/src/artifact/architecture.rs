//! Which architecture an artifact is for, and which ones a file's name mentions.

use super::GENERIC;

/// An artifact's name, `COMPONENT_ARCHITECTURE`.
pub(super) struct ArtifactName<'a> {
    pub(super) component: &'a str,
    /// A target id, or a family such as `gfx110X-all`. `None` in a generic artifact.
    pub(super) architecture: Option<&'a str>,
}

impl<'a> ArtifactName<'a> {
    pub(super) fn parse(name: &'a str) -> Self {
        let is_generic = name.rsplit('_').next() == Some(GENERIC);
        let mut starts = name
            .rmatch_indices(['_', '-'])
            .map(|(at, _)| at + 1)
            .chain([0]);
        let is_architecture =
            |text: &str| processor(text).is_some() || text.starts_with("amdgcnspirv");
        match starts.find(|&at| !is_generic && is_architecture(&name[at..])) {
            Some(at) => Self {
                component: &name[..at],
                architecture: Some(&name[at..]),
            },
            None => Self {
                component: name,
                architecture: None,
            },
        }
    }
}

/// Whether code for `target` belongs in an artifact for `architecture`.
pub(super) fn holds(architecture: &str, target: &str) -> bool {
    let (Some(own), Some(other)) = (processor(architecture), processor(target)) else {
        return architecture == target;
    };
    let clashes = |setting: &str| opposite(setting).is_some_and(|other| target.contains(&other));
    own.len() == other.len()
        && begins_with(other, own)
        && !architecture.split(':').skip(1).any(clashes)
}

/// For `xnack+`, `:xnack-`.
fn opposite(setting: &str) -> Option<String> {
    match setting.strip_suffix('+') {
        Some(feature) => Some(format!(":{feature}-")),
        None => Some(format!(":{}+", setting.strip_suffix('-')?)),
    }
}

/// The first processor in `name` that is not of `architecture`.
pub(super) fn foreign_mention<'a>(architecture: &str, name: &'a str) -> Option<&'a str> {
    let own = processor(architecture).unwrap_or(architecture);
    let starts = name.match_indices("gfx").map(|(at, _)| at);
    // MIOpen appends a count of compute units, as in `gfx90a68`, so only the start has to match.
    starts
        .filter_map(|at| processor(&name[at..]))
        .find(|mention| !begins_with(mention, own))
}

/// In a family, `X` stands for any last digit.
fn begins_with(processor: &str, own: &str) -> bool {
    processor.starts_with(own.strip_suffix('X').unwrap_or(own))
}

/// The processor at the start of `text`. A mere generation, such as `gfx11`, is none.
fn processor(text: &str) -> Option<&str> {
    let run = |from: usize, accept: fn(&u8) -> bool| {
        from + text.as_bytes()[from..]
            .iter()
            .take_while(|b| accept(b))
            .count()
    };
    if text.starts_with("sm_") {
        let digits = run(3, u8::is_ascii_digit);
        return (digits > 3).then(|| &text[..run(digits, u8::is_ascii_lowercase)]);
    }
    text.strip_prefix("gfx")
        .filter(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()))?;
    let family = run(3, |byte| byte.is_ascii_digit() || *byte == b'-');
    if text[..family].ends_with('-') && text[family..].starts_with(GENERIC) {
        return Some(&text[..family + GENERIC.len()]);
    }
    let end = run(3, |byte| byte.is_ascii_hexdigit() || *byte == b'X');
    (end >= "gfx900".len()).then(|| &text[..end])
}
