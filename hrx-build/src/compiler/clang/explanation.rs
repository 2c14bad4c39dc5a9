//! clang's messages, where they are about the dialect, in the dialect's terms.
//!
//! clang gives an error no code, so it is known by its words. That only rewords, adds advice, or drops
//! an error that repeats another. Whether a build fails does not depend on it.

use super::arguments::ADVICE;
use crate::compiler::message::Message;
use crate::diagnostic::Severity;
use crate::dialect::attribute::{KERNEL_ATTRIBUTES, POINTER_ATTRIBUTES, listed};
use crate::source::Library;

/// The one warning that hrx makes an error, known by its flag: an attribute must not be ignored.
const UNKNOWN_ATTRIBUTE: &str = "[-Wunknown-attributes]";

pub(super) fn explain(mut messages: Vec<Message>, library: Library) -> Vec<Message> {
    for message in &mut messages {
        if message.text.ends_with(UNKNOWN_ATTRIBUTE)
            && let Some(text) = message.text.split('\'').nth(1).and_then(unknown_attribute)
        {
            message.severity = Severity::Error;
            message.text = text;
        } else if message.is_error()
            && let Some(text) = reworded(&message.text)
        {
            message.text = text;
        } else if message.severity == Severity::Warning
            && (library != Library::Minimal || is_advice(&message.text))
        {
            // A warning may be about host code, which is left out.
            message.severity = Severity::Advice;
        }
    }
    if messages.iter().any(Message::is_error) {
        return without_consequences(messages);
    }
    // Unoptimised code keeps a dead copy of each kernel's body, which this warning is about.
    messages.retain(|message| {
        !message.file.is_empty() && !message.text.contains("by non-kernel function")
    });
    messages
}

fn is_advice(text: &str) -> bool {
    let flag = text
        .strip_suffix(']')
        .and_then(|text| text.rsplit_once('['));
    flag.is_some_and(|(_, flag)| ADVICE.contains(&flag))
}

/// Drops the errors that only follow from an earlier one.
fn without_consequences(messages: Vec<Message>) -> Vec<Message> {
    let mut kept: Vec<Message> = Vec::new();
    let mut rest = messages.into_iter().peekable();
    while let Some(message) = rest.next() {
        if message.is_error()
            && let Some(earlier) = kept.iter().rfind(|earlier| earlier.is_error())
        {
            // After an error within brackets, clang may miss the closing one.
            let encloses_earlier = |note: &Message| {
                note.text.starts_with("to match this")
                    && note.file == earlier.file
                    && (note.line, note.column) < (earlier.line, earlier.column)
            };
            let lacks_alias = message
                .text
                .starts_with("use of undeclared identifier '__hrx_t");
            if lacks_alias || rest.next_if(encloses_earlier).is_some() {
                continue;
            }
        }
        kept.push(message);
    }
    kept
}

fn reworded(text: &str) -> Option<String> {
    let quoted_after = |start: &str| text.strip_prefix(start)?.split('\'').next();
    if let Some(start) = text.find("hrx read that ") {
        // The condition is hrx's own, and of no use to the reader.
        return Some(text[start..].into());
    } else if text.ends_with("call to '__hrx_parameters'") {
        return Some("hrx cannot tell this kernel from others of its name, or a template's arguments are wrong".into());
    } else if let Some(header) =
        quoted_after("'loomcxx/").filter(|_| text.ends_with("file not found"))
    {
        return Some(format!(
            "<loomcxx/{header}> needs libloomc; hrx has no such header for clang"
        ));
    }
    let name =
        quoted_after("use of undeclared identifier '").or(quoted_after("unknown type name '"));
    name.and_then(unknown_name)
        .or_else(|| Some(format!("{text}; {}", advice(text)?)))
}

fn unknown_attribute(name: &str) -> Option<String> {
    Some(match name.split_once("::")? {
        ("loom", "config") => {
            "this config has no value; give it one with the option `config`".into()
        }
        ("loom", "fastmath") => {
            "under `math(\"fast\")`, a list in `loom::fastmath` needs libloomc".into()
        }
        ("loom", _) => format!("`{name}` needs libloomc; clang cannot honour it as written"),
        ("hrx", _) => {
            let known = listed(&[&POINTER_ATTRIBUTES[..], &KERNEL_ATTRIBUTES].concat());
            format!("`{name}` is unknown; hrx has {known}")
        }
        _ => return None,
    })
}

fn unknown_name(name: &str) -> Option<String> {
    Some(if name.starts_with("__builtin_amdgcn_") {
        format!(
            "`{name}` is a builtin of AMD GPUs, if of any; put it under `#ifdef __AMDGCN__`, or name only those in `targets`"
        )
    } else if name.starts_with("__nvvm_") {
        format!(
            "`{name}` is a builtin of NVIDIA GPUs, if of any; put it under `#ifdef __NVPTX__`, or name only those in `targets`"
        )
    } else if matches!(
        name,
        "threadIdx" | "blockIdx" | "blockDim" | "gridDim" | "__syncthreads"
    ) {
        format!("`{name}` needs `#include <hip/hip_runtime.h>`")
    } else {
        return None;
    })
}

fn advice(text: &str) -> Option<&'static str> {
    Some(
        if text.starts_with("no ") && text.contains(" in namespace 'loom") {
            "if its header is included, this part of Loom needs libloomc"
        } else if text.starts_with("invalid vector element type") && text.contains("float8<") {
            "give the vector a name with `using`, outside an alias template; any other needs libloomc"
        } else if text.starts_with("no matching function for call to 'site_of'") {
            "an `alloca` whose count is no constant expression needs libloomc"
        } else if text.ends_with("is not allowed")
            && text.contains("'_Float16'")
            && text.contains("'__bf16'")
        {
            "that cast needs libloomc, and one through `float` gives the same"
        } else if text.ends_with("file not found") {
            "the option `include` adds a folder, and `rocm` adds ROCm's libraries"
        } else if text.starts_with("undefined ") && text.contains("symbol: ") {
            "define it, or name the file that does in the option `link`"
        } else if text.contains("__host__ function '__hrx_launch'") {
            "a kernel cannot launch another"
        } else if text.starts_with("reference to __host__ variable") {
            "define it in this source, as `constexpr`, `__constant__` or `__device__`"
        } else if text.starts_with("no libcall available") {
            "call the function of <cmath>, not its builtin"
        } else {
            return None;
        },
    )
}
