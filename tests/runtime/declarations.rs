//! What the runtime declares of HIP and ROCr, held against AMD's headers.

use std::fmt::Write;
use std::process::Command;
use std::{env, fs};

use hrx_test_support::{missing, run};

/// How the calling convention sees a type: the kind and size of a value, or of what a pointer points to.
const CHECKER: &str = "
#include <hip/hip_runtime_api.h>
#include <hsa/hsa_ext_amd.h>
#include <cstddef>
#include <type_traits>
template <class T, class... Handles> constexpr bool is_among = (std::is_same_v<const T, const Handles> || ...);
template <class T> constexpr bool is_handle =
    is_among<T, hsa_agent_t, hsa_signal_t, hsa_code_object_reader_t, hsa_executable_t, hsa_loaded_code_object_t, hsa_executable_symbol_t>;
template <class T> constexpr int shape() {
    if constexpr (std::is_pointer_v<T>) {
        using To = std::remove_pointer_t<T>;
        if constexpr (std::is_scalar_v<To> || is_handle<To>) return 100 + shape<To>(); else return 100;
    } else if constexpr (std::is_void_v<T>) return 0;
    else return (std::is_floating_point_v<T> ? 20 : 0) + sizeof(T);
}
template <int...> struct Shapes {};
template <class R, class... A> Shapes<shape<R>(), shape<A>()...> shapes(R (*)(A...));
";

fn shape(rust: &str) -> usize {
    match rust {
        "Pointer" | "*const c_void" | "*mut Properties" | "*const FillNode" => 100,
        "*const RowsNode" | "Visit" | "OnQueueError" | "OnSystemEvent" => 100,
        "()" => 0,
        "u8" | "c_char" => 1,
        "u16" => 2,
        "Status" | "c_int" | "c_uint" => 4,
        "usize" | "u64" | "i64" => 8,
        "f32" => 24,
        _ => {
            100 + shape(
                rust.split_once(' ')
                    .unwrap_or_else(|| panic!("unknown type {rust}"))
                    .1,
            )
        }
    }
}

#[test]
fn every_declaration_matches_the_headers() {
    let Some(folders) = env::var_os("HRX_TEST_HIP_INCLUDE") else {
        return missing("HIP's and HSA's headers, in HRX_TEST_HIP_INCLUDE");
    };
    let (mut functions, mut constants) = hrx::__private::hip_declarations();
    let (hsa_functions, hsa_constants) = hrx::__private::hsa_declarations();
    functions.extend(hsa_functions);
    constants.extend(hsa_constants);
    let mut source = CHECKER.to_owned();
    for (name, arguments, result) in functions {
        let types = [&result].into_iter().chain(arguments);
        let shapes: Vec<_> = types.map(|ty| shape(ty).to_string()).collect();
        let expected = shapes.join(", ");
        writeln!(
            source,
            "static_assert(std::is_same_v<decltype(shapes(::{name})), Shapes<{expected}>>, \"{name}\");"
        )
        .unwrap();
    }
    // Some constants are pointers, which no constant expression can compare.
    source += "int main() {\n";
    for (name, value) in constants {
        writeln!(
            source,
            "if ((size_t)({name}) != {value}u) return __builtin_puts(\"{name}\"), 1;"
        )
        .unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    // Without the templates that overload some of the functions.
    fs::write(folder.path().join("check.cpp"), source + "}\n").unwrap();
    for include in env::split_paths(&folders) {
        let flags = [
            "-std=c++17",
            "-D__HIP_PLATFORM_AMD__",
            "-D__HIP_DISABLE_CPP_FUNCTIONS__",
            "check.cpp",
            "-o",
            "check",
            "-I",
        ];
        run(Command::new("c++")
            .current_dir(&folder)
            .args(flags)
            .arg(include));
        run(&mut Command::new(folder.path().join("check")));
    }
}
