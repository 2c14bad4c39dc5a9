//! clang's messages, where they are about the dialect, in the dialect's terms.

use crate::compiler::Message;
use crate::diagnostic::Severity;

pub(super) fn explain(message: Message) -> Message {
    let quoted = |before: &str| Some(message.text.strip_prefix(before)?.split_once('\'')?.0);
    let advised = || advice(&message.text).map(|advice| format!("{}; {advice}", message.text));
    let explained = if let Some(start) = message.text.find("hrx read that ") {
        // The condition is hrx's own, and of no use to the reader.
        Some(message.text[start..].into())
    } else if message.text.ends_with("call to '__hrx_parameters'") {
        Some(
            "hrx cannot tell this kernel from others of its name, or a template's arguments are wrong".into(),
        )
    } else if let Some(name) = quoted("unknown attribute '") {
        unknown_attribute(name)
    } else if let Some(name) =
        quoted("use of undeclared identifier '").or(quoted("unknown type name '"))
    {
        unknown_name(name).or_else(advised)
    } else if let Some(header) =
        quoted("'loomcxx/").filter(|_| message.text.ends_with("file not found"))
    {
        Some(format!(
            "<loomcxx/{header}> needs libloomc; hrx has no such header for clang"
        ))
    } else {
        advised()
    };
    match explained {
        Some(text) if message.severity != Severity::Note => Message {
            severity: Severity::Error,
            text,
            ..message
        },
        _ => message,
    }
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
            format!(
                "`{name}` is unknown; hrx has `len`, `optional`, `write_only`, `items` and `require`"
            )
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
        } else if text.ends_with("ConfigureCall") || text.ends_with("'hipLaunchKernelGGL'") {
            "Rust launches the kernels, so put code for the host under `#ifndef __HRX__`"
        } else if text.starts_with("reference to __host__ variable") {
            "define it in this source, as `constexpr`, `__constant__` or `__device__`"
        } else if text.starts_with("no libcall available") {
            "call the function of <cmath>, not its builtin"
        } else {
            return None;
        },
    )
}
