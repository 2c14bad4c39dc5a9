//! LLVM's back end crashes on some builtins that a target lacks, and refuses others without saying where. This finds
//! the call by halving: it turns the later calls off, and compiles again.

use std::fs;

use super::invocation::Invocation;
use crate::compiler::job::Compiled;
use crate::compiler::message::Message;
use crate::compiler::staging::{Staged, StagedFile};
use crate::diagnostic::{Result, Severity};
use crate::dialect::lexer::{Token, tokenize};

/// Stands before a builtin's name, and makes its call dead code.
const OFF: &str = "__HRX_OFF_";

struct Call<'a> {
    file: &'a StagedFile,
    name: Token<'a>,
}

/// The first call of a target's builtin with which the compilation has the failure of `outcome`.
pub(super) fn find(
    invocation: &Invocation<'_>,
    staged: &Staged<'_>,
    outcome: &Result<Compiled>,
) -> Option<Message> {
    let cause = match outcome {
        Ok(compiled) => compiled
            .messages
            .iter()
            .find(|message| message.is_error())?
            .text
            .clone(),
        Err(failure) if failure.is_crash => "LLVM has no instruction for it there".into(),
        Err(_) => return None,
    };
    let calls = calls(staged);
    let fails_with = |live: usize| {
        turn_off(invocation, &calls, live);
        invocation
            .run()
            .map_or(true, |compiled| compiled.object.is_none())
    };
    if calls.is_empty() || fails_with(0) {
        return None;
    }
    let counts: Vec<usize> = (1..calls.len()).collect();
    let Call { file, name } = &calls[counts.partition_point(|&live| !fails_with(live))];
    let (line, column) = file.position(name.start());
    Some(Message {
        severity: Severity::Error,
        text: format!(
            "this call of `{}` cannot be compiled for {}: {cause}",
            name.text, invocation.job.target
        ),
        file: file.name.clone(),
        line,
        column,
    })
}

fn calls<'a>(staged: &'a Staged<'_>) -> Vec<Call<'a>> {
    let mut calls = Vec::new();
    for file in &staged.files {
        for pair in tokenize(&file.text, 0).windows(2) {
            let is_builtin = ["__builtin_amdgcn_", "__nvvm_"]
                .iter()
                .any(|start| pair[0].text.starts_with(start));
            if is_builtin && pair[1].text == "(" {
                calls.push(Call {
                    file,
                    name: pair[0],
                });
            }
        }
    }
    calls
}

/// Writes the files again, with only the first `live` calls left. If that fails, so does the compilation.
fn turn_off(invocation: &Invocation<'_>, calls: &[Call<'_>], live: usize) {
    let mut number = 0;
    for of_file in calls.chunk_by(|first, second| first.file.name == second.file.name) {
        let file = of_file[0].file;
        let mut macros = String::new();
        let mut text = String::new();
        let mut copied = 0;
        for Call { name, .. } in of_file {
            if number >= live {
                let call = format!("{}(__VA_ARGS__)", name.text);
                macros += &format!(
                    "#define {OFF}{}(...) (false ? {call} : decltype({call})())\n",
                    name.text
                );
                text += &file.text[copied..name.start()];
                text += OFF;
                copied = name.start();
            }
            number += 1;
        }
        let _ = fs::write(
            invocation.folder().join(&file.name),
            macros + &text + &file.text[copied..],
        );
    }
}
