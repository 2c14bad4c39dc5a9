//! Reads what clang and lld print on standard error.

use crate::compiler::message::Message;
use crate::diagnostic::Severity;

/// What `__HRX_SAY` puts around its arguments.
const SAYING_START: &str = "__hrx_says ";
const SAYING_END: &str = " [-W#pragma-messages]";

const LABELS: [(&str, Severity); 4] = [
    ("fatal error: ", Severity::Error),
    ("error: ", Severity::Error),
    ("warning: ", Severity::Warning),
    ("note: ", Severity::Note),
];

#[derive(Default)]
pub(super) struct Log {
    pub(super) messages: Vec<Message>,
    /// A line for each `__HRX_SAY`.
    pub(super) sayings: String,
}

pub(super) fn read(text: &str) -> Log {
    let mut log = Log::default();
    let mut is_after_saying = false;
    for line in text.lines() {
        if let Some((file, number)) = reference(line)
            && let Some(last) = log.messages.last_mut().filter(|last| last.file.is_empty())
        {
            (last.file, last.line, last.column) = (file.into(), number, 1);
        }
        let Some(message) = message(line) else {
            continue;
        };
        if message.severity == Severity::Note && is_after_saying {
            continue;
        }
        let saying = message
            .text
            .strip_prefix(SAYING_START)
            .and_then(|rest| rest.strip_suffix(SAYING_END));
        is_after_saying = saying.is_some();
        match saying {
            Some(saying) => log.sayings += &format!("{saying}\n"),
            None => log.messages.push(message),
        }
    }
    log
}

/// Reads `file:line:column: severity: text`, where all before the severity may be missing.
fn message(line: &str) -> Option<Message> {
    let found = LABELS
        .into_iter()
        .filter_map(|(label, severity)| Some((line.find(label)?, label, severity)));
    let (start, label, severity) = found.min_by_key(|(start, ..)| *start)?;
    let text = &line[start + label.len()..];
    let (place, text) = match text.split_once(": ") {
        // The back end puts the place after the severity.
        Some((place, rest)) if start == 0 && position(place).is_some() => (place, rest),
        _ => (line[..start].trim_end_matches([':', ' ']), text),
    };
    let (file, line, column) = position(place).unwrap_or_default();
    Some(Message {
        severity,
        text: text.into(),
        file: file.into(),
        line,
        column,
    })
}

/// Reads where lld says that an undefined symbol is used: `>>> referenced by a.cu:5 (./src/a.cu:5)`.
fn reference(line: &str) -> Option<(&str, usize)> {
    let place = line.strip_prefix(">>> referenced by ")?;
    let whole = place
        .split_once(" (")
        .map_or(place, |(_, path)| path.trim_end_matches(')'));
    let (file, number) = whole.rsplit_once(':')?;
    Some((file, number.parse().ok()?))
}

fn position(place: &str) -> Option<(&str, usize, usize)> {
    let (rest, column) = place.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    Some((file, line.parse().ok()?, column.parse().ok()?))
}
