//! The rustdoc of generated items.

use super::model::Binding;
use crate::interface::{Parameter, Passing};

const RESOURCES: &str = "\n| target | vector registers | scalar registers | workgroup memory | scratch | spills |\n|-|-|-|-|-|-|\n";

/// A C++ comment is not Markdown: none of it may become a link, a tag or a doctest.
fn plain(comment: &str) -> String {
    let lines: Vec<String> = comment.lines().map(plain_line).collect();
    lines.join("\n")
}

fn plain_line(line: &str) -> String {
    let has_spans = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let mut text = String::new();
    let mut in_span = false;
    for letter in line.chars() {
        if letter == '`' && has_spans {
            in_span = !in_span;
        } else if !in_span && "\\`[]<>*_#~|".contains(letter) {
            text.push('\\');
        }
        text.push(letter);
    }
    // Five spaces after a list marker start a code block.
    let words: Vec<&str> = text.split_whitespace().collect();
    words.join(" ")
}

pub(super) fn of_kernel(binding: &Binding<'_>) -> String {
    let contract = &binding.contract;
    let comment = plain(&binding.kernel.comment);
    let mut text = format!(
        "\n{comment}\n\nThe arguments of the kernel `{}`.\n",
        contract.name
    );
    for condition in &contract.requires {
        text += &format!("It requires `{condition}`.\n");
    }
    if let Some(bytes) = &contract.shared_bytes {
        text += &format!("It takes `{bytes}` bytes of dynamic workgroup memory.\n");
    }
    let mut rows = String::new();
    for (target, placed) in &binding.builds {
        if let Some(used) = &placed.metadata {
            let spills = used.vgpr_spills + used.sgpr_spills;
            rows += &format!(
                "| {target} | {} | {} | {} B | {} B | {spills} |\n",
                used.vgprs, used.sgprs, used.workgroup_memory, used.scratch
            );
        }
    }
    if rows.is_empty() {
        text
    } else {
        text + RESOURCES + &rows
    }
}

pub(super) fn of_parameter(parameter: &Parameter) -> String {
    if parameter.passing == Passing::IndirectGrid {
        return "The workgroups to run on each of the three axes. A count above the launch's own is a fault.".into();
    } else if parameter.buffer.is_some() && parameter.ty.holds_pointer() {
        return "A table that each launch uploads, and that the kernel only reads.".into();
    }
    let Some(buffer) = &parameter.buffer else {
        return "Passed by value.".into();
    };
    let mut text = String::from(match (buffer.constant, buffer.write_only) {
        (true, _) => "Read by the kernel.",
        (_, true) => "Written by the kernel.",
        _ => "Read and written by the kernel.",
    });
    if let Some(len) = &buffer.len {
        text += &format!(" At least `{len}` elements.");
    }
    if let Some(align) = buffer.align {
        text += &format!(" Aligned to {align} bytes.");
    }
    text
}

#[test]
fn a_comment_stays_text() {
    assert_eq!(
        plain("y[i] = `a[i]` <T>\n    code\n```\n-      x"),
        "y\\[i\\] = `a[i]` \\<T\\>\ncode\n\\`\\`\\`\n- x"
    );
}
