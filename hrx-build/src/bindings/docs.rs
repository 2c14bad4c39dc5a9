//! The rustdoc of generated items.

use super::Binding;
use crate::interface::Parameter;

pub(super) fn attribute(text: &str) -> String {
    format!("#[doc = {text:?}]")
}

/// A C++ comment is not Markdown: none of it may become a link, a tag or a doctest.
fn plain(comment: &str) -> String {
    let lines = comment.lines().map(|line| {
        let has_spans = line.matches('`').count() % 2 == 0 && !line.contains("``");
        let (mut text, mut in_span) = (String::new(), false);
        for letter in line.trim().chars() {
            if letter == '`' && has_spans {
                in_span = !in_span;
            } else if !in_span && "\\`[]<>*_#~|".contains(letter) {
                text.push('\\');
            }
            text.push(if letter == '\t' { ' ' } else { letter });
        }
        // Five spaces after a list marker start a code block.
        Vec::from_iter(text.split_whitespace()).join(" ")
    });
    Vec::from_iter(lines).join("\n")
}

pub(super) fn of_kernel(binding: &Binding<'_>) -> String {
    let mut text = format!(
        "\n{}\n\nThe arguments of the kernel `{}`.\n",
        plain(&binding.kernel.comment),
        binding.name
    );
    for condition in &binding.kernel.requires {
        text += &format!("It requires `{condition}`.\n");
    }
    let rows = binding.builds.iter().filter_map(|(target, placed)| {
        let used = placed.metadata.as_ref()?;
        let spills = used.vgpr_spills + used.sgpr_spills;
        Some(format!(
            "| {target} | {} | {} | {} B | {} B | {spills} |\n",
            used.vgprs, used.sgprs, used.workgroup_memory, used.scratch
        ))
    });
    let rows = String::from_iter(rows);
    if !rows.is_empty() {
        text += "\n| target | vector registers | scalar registers | workgroup memory | scratch | spills |\n|-|-|-|-|-|-|\n";
    }
    attribute(&(text + &rows))
}

pub(super) fn of_parameter(parameter: &Parameter) -> String {
    let Some(buffer) = &parameter.buffer else {
        return attribute("Passed by value.");
    };
    let access = match (buffer.constant, buffer.write_only) {
        (true, _) => "Read",
        (_, true) => "Written",
        _ => "Read and written",
    };
    let len = buffer
        .len
        .as_ref()
        .map(|len| format!(" At least `{len}` elements."));
    let align = buffer
        .align
        .map(|align| format!(" Aligned to {align} bytes."));
    attribute(&format!(
        "{access} by the kernel.{}{}",
        len.unwrap_or_default(),
        align.unwrap_or_default()
    ))
}

#[test]
fn a_comment_stays_text() {
    assert_eq!(
        plain("y[i] = `a[i]` <T>\n    code\n```\n-      x"),
        "y\\[i\\] = `a[i]` \\<T\\>\ncode\n\\`\\`\\`\n- x"
    );
}
