//! A source's own launches. To clang a kernel is a plain function, so each launch becomes a call of it, which
//! instantiates a template as the launch would. The call's other half is for the host alone, so that a launch in device
//! code is an error.

use crate::dialect::cursor::{Cursor, Tokens};
use crate::dialect::lexer::spell_apart;
use crate::source::{Edit, Place};

pub(super) fn edits(tokens: Tokens<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let previous = index
            .checked_sub(1)
            .map_or("", |before| tokens[before].text);
        let is_asked_about = matches!(
            previous,
            "define" | "undef" | "ifdef" | "ifndef" | "defined"
        );
        let own = token.start()..token.end();
        match token.text {
            "<<" if previous != "operator" => {
                edits.extend(launch(&tokens[index..]).into_iter().flatten())
            }
            // ROCm's own headers give these two their usual meaning.
            "__global__" if !is_asked_about => edits.push(Edit::replace(own, "__HRX_KERNEL")),
            "hipLaunchKernelGGL" if !is_asked_about => {
                edits.push(Edit::replace(own, "__HRX_LAUNCH"))
            }
            _ => {}
        }
    }
    edits
}

/// For `<<<configuration>>>(arguments)`.
fn launch(tokens: Tokens<'_>) -> Option<[Edit; 2]> {
    let mut cursor = Cursor::new(tokens, Place::default());
    if !(cursor.eat("<<") && cursor.eat("<")) {
        return None;
    }
    let start = cursor;
    while (0..4)
        .map(|ahead| cursor.look(ahead))
        .ne([">", ">", ">", "("])
    {
        if matches!(cursor.peek(), "" | ";") {
            return None;
        }
        cursor.step();
    }
    let configuration = spell_apart(cursor.since(start));
    let end = cursor.skip(3)[2].end();
    cursor.group("(")?;
    let after_arguments = cursor.since(start).last()?.end();
    Some([
        Edit::replace(tokens[0].start()..end, ""),
        Edit::insert(
            after_arguments,
            format!(", ::__hrx_launch({configuration})"),
        ),
    ])
}
