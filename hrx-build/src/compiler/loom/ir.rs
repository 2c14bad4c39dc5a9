//! What is particular to compiling Loom's own IR.

use super::protocol::{Answer, Message, Request};

pub(super) const TARGET_ADVICE: &str = "set `targets` or HRX_TARGETS to processors that this libloomc and the kernel's \
                                        `amdgpu.target` both take, such as gfx1151";

/// Says what to do where a kernel's own target does not cover the build's.
pub(super) fn advise(messages: &mut [Message]) {
    for message in messages.iter_mut().filter(|it| it.code == "TARGET/052") {
        message.text += &format!("; {TARGET_ADVICE}");
    }
}

/// The errors before the line at which a file makes the parser crash. `run` gives `None` for a crash.
///
/// After an error the parser goes on, and can crash on a loop whose bounds it failed to read. Its messages
/// are lost with it. Cut off before that loop, the file gives them.
pub(super) fn errors_before_crash(
    request: &Request,
    run: impl Fn(&Request) -> Option<Answer>,
) -> Vec<Message> {
    for (name, text) in &request.files {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let parse = |count: usize| {
            run(&Request {
                import: None,
                files: vec![(name.clone(), lines[..count].concat())],
                kernels: Vec::new(),
                configs: Vec::new(),
                target: request.target.clone(),
                seconds: request.seconds,
            })
        };
        if parse(lines.len()).is_some() {
            continue;
        }
        let counts: Vec<usize> = (1..lines.len()).collect();
        let survived = counts.partition_point(|&count| parse(count).is_some());
        let mut messages = parse(survived).unwrap_or_default().messages;
        // The others are about the cut.
        messages.retain(|message| (1..=survived).contains(&message.line));
        return messages;
    }
    Vec::new()
}
