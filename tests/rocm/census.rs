//! Every device function that AMD's headers declare at global scope is in ours, or is listed here.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use hrx_build::__private::{Options, Project, Request, Source};
use hrx_test_support::{checkout, run, tool};

const INCLUDES: &str = "#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp8.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <cstdlib>
";

/// Why, and the names. One that ends in `*` stands for all that start so.
const LEFT_OUT: &[(&str, &str)] = &[
    (
        "hrx has no textures or surfaces",
        "tex* surf* __hipGetPixelAddr __hipMap*",
    ),
    (
        "the Bessel functions are not written; the option `rocm` has them",
        "cyl_bessel_* j0 j0f j1 j1f jn jnf y0 y0f y1 y1f yn ynf",
    ),
    ("there is no address sanitiser", "__asan_*"),
    ("the emulator has no compute units to number", "__smid"),
    (
        "AMD's headers have these for their own use",
        "__amdgcn_get_dynamicgroupbaseptr __get_dynamicgroupbaseptr __assert_fail __assertfail __barrier __clock __clock64 \
         __cxa_* __hip_ds_swizzle_N __hip_ds_swizzlef_N __hip_move_dpp_N __hip_get_* __hip_hc_* __hip_readfirstlane \
         __local_to_generic __to_local __make_mantissa* __named_sync __work_group_barrier _hip_compare",
    ),
];

/// The names before the first `(` of each declaration that has `device` among its attributes.
fn device_functions(text: &str) -> BTreeSet<&str> {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut names = BTreeSet::new();
    // For each open brace, whether it is that of an `extern "C"`.
    let mut braces = Vec::new();
    let mut parentheses = 0;
    let mut is_for_device = false;
    for (at, letter) in text.char_indices() {
        let before = text[..at].trim_end();
        match letter {
            '{' => braces.push(before.ends_with("\"C\"") || before.ends_with("\"C++\"")),
            '}' => drop(braces.pop()),
            _ if braces.contains(&false) => {}
            '(' => {
                let rest = before.trim_end_matches(is_letter);
                let name = &before[rest.len()..];
                let is_name = !["", "__attribute__", "decltype", "sizeof", "operator"]
                    .contains(&name)
                    && !rest.ends_with("::")
                    && !rest.trim_end().ends_with("operator");
                if is_for_device && parentheses == 0 && is_name {
                    names.insert(name);
                    is_for_device = false;
                }
                parentheses += 1;
            }
            ')' => {
                parentheses -= 1;
                is_for_device |= before.ends_with("((device");
            }
            _ => {}
        }
        is_for_device &= !"{};".contains(letter);
    }
    names
}

/// Those of `names` that our headers lack. The compiler stops at 100 errors, so it gets few at a time.
fn missing<'a>(names: &[&'a str]) -> Vec<&'a str> {
    let uses = names
        .iter()
        .map(|name| format!("#ifndef {name}\nusing ::{name};\n#endif\n"));
    let source = format!(
        "#include <vector>\n{INCLUDES}namespace census {{\n{}}}",
        uses.collect::<String>()
    );
    let request = Request {
        source: Source::Inline(source + "__global__ void nothing() {}"),
        options: Options {
            compiler: Some("clang".into()),
            rocm: Some(false),
            ..Options::default()
        },
        item: None,
        hrx: "hrx".into(),
        bindings_only: false,
    };
    let output = hrx_build::__private::run(&request, Project::load(checkout(), None), |_| {});
    let messages: String = output.diagnostics.iter().map(ToString::to_string).collect();
    let is_missing = |name: &&str| messages.contains(&format!("no member named '{name}'"));
    let lacking: Vec<&str> = names.iter().copied().filter(is_missing).collect();
    assert_eq!(output.failed(), !lacking.is_empty(), "{messages}");
    lacking
}

#[test]
fn our_headers_have_amds_names() {
    let Some(clang) = tool("clang") else { return };
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("all.hip");
    fs::write(&source, INCLUDES).unwrap();
    let flags = "-E -P --cuda-device-only --offload-arch=gfx1151 -nogpuinc -nogpulib -include __clang_hip_runtime_wrapper.h \
        -D__HIP_PLATFORM_AMD__ -D__AMDGCN_WAVEFRONT_SIZE=32 -DHIP_ENABLE_WARP_SYNC_BUILTINS -DOCML_BASIC_ROUNDED_OPERATIONS -o -";
    let headers = concat!(env!("ROCM_PATH"), "/include");
    let text = run(Command::new(clang)
        .args(flags.split_whitespace())
        .args(["-isystem", headers])
        .arg(source));
    let mut names: Vec<_> = device_functions(&text).into_iter().collect();
    names.retain(|name| {
        !["__ocml_", "__ockl_", "__llvm_"]
            .iter()
            .any(|library| name.starts_with(library))
    });
    assert!(names.len() > 700, "only {} names were found", names.len());

    let mut lacking: Vec<&str> = names.chunks(95).flat_map(missing).collect();
    println!("{} of {} names are left out", lacking.len(), names.len());
    for pattern in LEFT_OUT
        .iter()
        .flat_map(|(_, names)| names.split_whitespace())
    {
        let count = lacking.len();
        lacking.retain(|name| match pattern.strip_suffix('*') {
            Some(start) => !name.starts_with(start),
            None => *name != pattern,
        });
        assert!(
            lacking.len() < count,
            "`{pattern}` is listed, but is not left out"
        );
    }
    assert_eq!(lacking.join(" "), "");
}
