//! What the library is given, and the bindings for what it gives back.

use std::process::Command;

use hrx_test_support::{Package, fails, run, tool};

use crate::stand_in::{KERNEL, LIBRARY, calls, install, package, read, script};

const LAUNCHES: &str = "loom/seen/hrx-sources/hrx-launches.cpp";

#[test]
fn the_options_reach_the_library() {
    let package = package(KERNEL);
    package.write(
        "hrx.toml",
        "std = \"c++20\"\nmath = \"fast\"\ndefine = { TILE = 16 }\nconfig = { \"tuning.depth\" = 3 }",
    );
    run(&mut script(&package));
    let expected = [
        "import c++20 fast",
        "define __HRX__=1",
        "define __HRX_LOOM__=1",
        "define __launch_bounds__(...)=",
        "define TILE=16",
        "function add",
        "target gfx1151 sramecc=0 xnack=0",
        "symbol add",
        "config tuning.depth=3",
    ];
    assert_eq!(calls(&package), expected);
}

#[test]
fn a_target_is_passed_with_its_features() {
    let package = package(KERNEL);
    fails(
        script(&package).env("HRX_TARGETS", "gfx90a:sramecc+:xnack-"),
        &["it is for gfx1151, not gfx90a"],
    );
    let calls = calls(&package);
    assert_eq!(calls[0], "import c++26 precise");
    assert!(
        calls.contains(&"target gfx90a sramecc=3 xnack=2".into()),
        "{calls:?}"
    );
}

#[test]
fn every_header_is_tracked() {
    let package = package(&format!(
        "#include \"inner/step.h\"\n#include <stdint.h>\n{KERNEL}"
    ));
    package.write("inner/step.h", "// first");
    for (text, imports) in [("// first", 1), ("// first", 1), ("// second", 2)] {
        package.write("inner/step.h", text);
        assert!(run(&mut script(&package)).contains("inner/step.h"));
        assert_eq!(
            read(&package, "loom/seen/hrx-sources/inner/step.h").trim_end(),
            text
        );
        assert_eq!(
            calls(&package)
                .iter()
                .filter(|call| call.starts_with("import"))
                .count(),
            imports
        );
    }
    assert!(read(&package, "loom/seen/hrx-sources/cstdint").contains("uint32_t"));
}

#[test]
fn what_the_source_leaves_open_is_an_argument_of_the_configuration() {
    let count = "unsigned __count_x, unsigned __count_y, unsigned __count_z";
    let configured = "[[loom::kernel(__hrx_launch0), loom::symbol(\"add\")]] void add(";
    for (geometry, parts) in [
        (
            "loom::workgroup_size(64), hrx::items(n)",
            [
                &*format!("({count}) {{"),
                "__count_z}, {64, 1, 1}}",
                configured,
            ],
        ),
        (
            "loom::workgroup_count(2, 3)",
            ["(unsigned __size_x,", "{{2, 3, 1}, {__size_x,", configured],
        ),
        (
            "loom::workgroup_count_range(1, 4, 1, 1, 1, 1)",
            [count, "{__size_x, __size_y, __size_z}}", configured],
        ),
        (
            "loom::workgroup_size(8, 8, 1), loom::workgroup_count(5, 1, 1)",
            [
                "[[loom::kernel, loom::workgroup_count(5, 1, 1),",
                "workgroup_size(8, 8, 1)",
                "void add(",
            ],
        ),
    ] {
        let package =
            package(&KERNEL.replace("loom::workgroup_size(64, 1, 1), hrx::items(n)", geometry));
        run(&mut script(&package));
        let launches = read(&package, LAUNCHES);
        let own = read(&package, "loom/seen/hrx-sources/kernel.cpp");
        assert!(
            parts.iter().all(|part| launches.contains(part)),
            "{launches}"
        );
        assert!(
            own.contains("[[loom::kernel")
                && !own.contains("loom::workgroup_")
                && !own.contains("hrx::"),
            "{own}"
        );
    }
}

#[test]
fn a_sources_own_configuration_gives_way_to_one_that_fits_the_contract() {
    let own = "static loom::kernel::configuration own(unsigned n) {
            return {{n / 64 + 1, 1, 1}, {2 * loom::target::subgroup::size(), 1, 1}};
        }
        [[loom::kernel(own)]]";
    let package = package(&KERNEL.replace(
        "[[loom::kernel, loom::workgroup_size(64, 1, 1), hrx::items(n)]]",
        own,
    ));
    run(&mut script(&package));
    assert!(read(&package, LAUNCHES).contains("__count_z}, {64, 1, 1}}"));
    assert!(read(&package, "loom/seen/hrx-sources/kernel.cpp").contains("[[loom::kernel]]"));
    // There the contract is read with waves of 64, and the stand-in's object has those of 32.
    fails(
        script(&package).env("HRX_TARGETS", "gfx942"),
        &["libloomc built waves of 32"],
    );
}

/// The stand-in parses nothing, so a host compiler judges the C++ that hrx adds.
#[test]
fn the_added_declarations_are_valid_and_confirm_the_types() {
    let Some(compiler) = tool("clang++") else {
        return;
    };
    let package = package(
        "enum class Mode : char { a, b };
        struct Item { const float weights[2][3]; Mode mode; };
        constexpr int width = 64;
        namespace outer::inner {
        [[loom::kernel, loom::workgroup_size(width)]] void add(Mode mode, const Item* items, unsigned n, bool b) {}
        }",
    );
    run(&mut script(&package));
    assert!(calls(&package).contains(&"function outer::inner::add".into()));
    // The stand-in's object lacks this kernel, but it is given the declarations.
    package.edit(
        "kernel.cpp",
        "namespace outer",
        "[[loom::kernel]] void nothing() {} namespace outer",
    );
    fails(&mut script(&package), &["nothing"]);
    assert!(read(&package, LAUNCHES).contains("void nothing();"));
    package.write(
        "include/loomcxx/kernel.h",
        "namespace loom::kernel { struct configuration { unsigned a[3], b[3]; }; }",
    );
    let mut check = Command::new(compiler);
    check.current_dir(&package.root).args([
        "-std=c++26",
        "-fsyntax-only",
        "-w",
        "-Iinclude",
        "-Iloom/seen/hrx-sources",
        LAUNCHES,
    ]);
    run(&mut check);
    package.edit(
        "loom/seen/hrx-sources/kernel.cpp",
        "const float",
        "const int",
    );
    fails(
        &mut check,
        &["hrx read that `Item` has `weights: [[f32; 3]; 2]`"],
    );
}

#[test]
fn a_macro_builds_through_the_library_and_passes_narrow_constants_as_words() {
    let package = Package::new(
        "through-loom",
        "[dependencies]\nhrx-kernel = { path = \"$HRX\" }",
    );
    install(&package);
    package.write("kernel.cpp", KERNEL);
    package.write(
        "src/main.rs",
        r#"use hrx::prelude::*;
        kernel! { #![unsafe(trusted)] file = "kernel.cpp" }
        fn main() -> hrx::Result<()> {
            let device = Device::open()?;
            let mut values = device.upload(&[10, 20, 30])?;
            Add { step: -3, values: &mut values, n: 3, twice: true }.launch(&device)?;
            Add { step: 300, values: &mut values, n: 2, twice: false }.launch(&device)?;
            let narrow = Grid::groups(1).workgroup(32);
            let refusal = Add { step: 1, values: &mut values, n: 3, twice: false }.launch_with(&device, narrow);
            println!("{:?} {}", values.to_vec()?, refusal.unwrap_err());
            Ok(())
        }"#,
    );
    let mut cargo = package.cargo("run -q --offline");
    let output = run(cargo.env("HRX_LOOM_LIBRARY", package.root.join(LIBRARY)));
    assert!(
        output.starts_with("[304, 314, 24] ") && output.contains("declares [64, 1, 1]"),
        "{output}"
    );
    assert!(calls(&package).contains(&"symbol add".into()));

    package.write("kernel.cpp", format!("{KERNEL}// STAND_IN_CRASH"));
    assert!(!fails(&mut cargo, &["libloomc.so crashed", "SIGSEGV"]).contains("rustc interrupted"));
}

#[test]
fn several_files_build_side_by_side() {
    let package = package(KERNEL);
    let files = (0..12).map(|index| format!("more/{index}.cpp"));
    files.for_each(|file| package.write(&file, format!("// {file}\n")));
    run(&mut script(&package));
    assert_eq!(
        calls(&package)
            .iter()
            .filter(|call| *call == "all released")
            .count()
            + 1,
        13
    );
}

#[test]
fn a_build_can_keep_to_clang_beside_the_library() {
    let package = package("struct Pair { int a, b; }; [[loom::kernel]] void sum(Pair pair) {}");
    fails(&mut script(&package), &["no struct by value"]);
    run(script(&package).env("HRX_TEST_COMPILER", "clang"));
    assert_eq!(read(&package, "loom/calls"), "");
    let mut overridden = script(&package);
    fails(
        overridden
            .env("HRX_TEST_COMPILER", "clang")
            .env("HRX_COMPILER", "loom"),
        &["no struct by value"],
    );
}
