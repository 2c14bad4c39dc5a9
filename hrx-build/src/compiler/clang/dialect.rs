//! Loom's attributes in clang's terms.

use crate::compiler::Message;
use crate::compiler::staging::Rewrite;
use crate::cpp::attribute::Attribute;
use crate::diagnostic::Severity;

/// An attribute that is kept is unknown to clang, whose warning [`explain`] turns into an error. So none
/// is ignored, and one in a skipped `#if` arm does no harm.
pub(super) fn rewrite(attribute: &Attribute<'_>, _: &str) -> Rewrite {
    if attribute.namespace != "loom" {
        return Rewrite::Keep;
    }
    match attribute.name {
        "kernel" => Rewrite::Before("__global__".into()),
        "workgroup" => Rewrite::Before("__shared__".into()),
        // The entry point has these.
        "workgroup_size"
        | "workgroup_count"
        | "workgroup_size_range"
        | "workgroup_count_range"
        | "symbol"
        | "noalias"
        | "assume_aligned" => Rewrite::Remove,
        _ => Rewrite::Keep,
    }
}

/// Puts clang's messages about the dialect into the dialect's terms.
pub(super) fn explain(message: Message) -> Message {
    let unknown = message.text.strip_prefix("unknown attribute '").and_then(|rest| rest.split('\'').next());
    let text = match unknown {
        Some(name) if name.starts_with("loom::") => {
            format!("`{name}` needs libloomc; clang cannot honour it as written")
        }
        Some(name) if name.starts_with("hrx::") => {
            format!("`{name}` is unknown; hrx has `len`, `optional`, `write_only`, `items` and `require`")
        }
        _ => return message,
    };
    Message { severity: Severity::Error, text, ..message }
}
