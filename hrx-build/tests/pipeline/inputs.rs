//! Files as people save them, and faulty ones.

use hrx_test_support::{fails, run};

use crate::script::{KERNEL, build, package, script};

#[test]
fn line_ends_and_encodings_change_nothing() {
    let package = package();
    let lock = include_str!("../../../tests/formats/hrx-1.lock");
    let files = [
        ("kernels/add.cpp", KERNEL),
        ("kernels/step.h", "// Größe\n#define STEP \\\n  BASE\n"),
        ("hrx.toml", "# Größe\n[define]\nBASE = 4\n"),
        ("hrx.lock", lock),
    ];
    files
        .iter()
        .for_each(|(name, text)| package.write(name, text));
    let expected = build(&package);
    let forms: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.trim_end().into(),
        |text| text.chars().map(|letter| letter as u8).collect(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
    ];
    for form in forms {
        files
            .iter()
            .for_each(|(name, text)| package.write(name, form(text)));
        ["objects", "bindings"]
            .iter()
            .for_each(|shelf| std::fs::remove_dir_all(package.cache.join(shelf)).unwrap());
        assert_eq!(build(&package), expected);
    }
}

#[test]
fn each_fault_is_named_with_its_place() {
    let deep = format!("{}{}", "namespace a {".repeat(500), "}".repeat(500));
    let bomb = (0..40)
        .map(|n| format!("#define M{} M{n} M{n}\n", n + 1))
        .collect::<String>()
        + "M40";
    let cases: [(&str, &str, &[&str]); 11] = [
        (
            "kernels/step.h",
            "#include \"absent.h\"",
            &["absent.h", "kernels/step.h:1:"],
        ),
        (
            "kernels/step.h",
            "#include \"step.h\"",
            &["step.h", "#pragma once"],
        ),
        (
            "kernels/step.h",
            "#define STEP 1\nint broken = ;",
            &["expected expression", "step.h:2:14", "2 | int broken = ;"],
        ),
        ("kernels/step.h", "\0\0", &["NUL", "UTF-8"]),
        ("kernels/step.h", &deep, &["100 deep"]),
        ("kernels/step.h", &bomb, &["macro"]),
        (
            "kernels/again.cpp",
            KERNEL,
            &["two files define the kernel `add`"],
        ),
        (
            "hrx.toml",
            "targets = ['gfx1152', 'gfx9999']",
            &["gfx9999", "hrx.toml:1:23"],
        ),
        (
            "hrx.toml",
            "\ntarget = 'gfx1151'",
            &["unknown key `target`", "hrx.toml:2:1"],
        ),
        (
            "hrx.toml",
            "define.A = \"1\\ncargo::rustc-cfg=x\"",
            &["must be one line"],
        ),
        ("hrx.lock", "version = 2", &["version 1", "update hrx"]),
    ];
    let cache = package();
    for (file, text, parts) in cases {
        let package = package();
        package.write(file, text);
        fails(script(&package).env("HRX_CACHE_DIR", &cache.cache), parts);
    }
}

#[test]
fn errors_of_all_files_come_at_once_and_warnings_go_to_cargo() {
    let package = package();
    package.write(
        "kernels/one.cpp",
        "[[loom::kernel]] void one() { first(); }",
    );
    package.write(
        "kernels/deep/two.hip",
        "[[loom::kernel]] void two() { second(); }",
    );
    fails(&mut script(&package), &["'first'", "'second'"]);
    package.write(
        "kernels/one.cpp",
        "[[loom::kernel]] void one(int a) { a == 1; }",
    );
    package.write("kernels/deep/two.hip", "[[loom::kernel]] void two() {}");
    let log = run(&mut script(&package));
    assert!(
        log.contains("cargo::warning=equality comparison result unused"),
        "{log}"
    );
    for watched in [
        "kernels\n",
        "step.h\n",
        "two.hip\n",
        "changed=HRX_TARGETS\n",
        "changed=HRX_COMPILER\n",
    ] {
        assert!(log.contains(watched), "{watched} is not in:\n{log}");
    }
}

#[test]
fn signatures_must_agree_across_targets() {
    let package = package();
    package.write("kernels/odd.cpp", "#ifdef __gfx942__\nusing T = int;\n#else\nusing T = float;\n#endif\n[[loom::kernel]] void odd(T value) {}");
    let both = ["gfx1151: fn odd(value: f32)", "gfx942: fn odd(value: i32)"];
    fails(script(&package).env("HRX_TARGETS", "gfx1151,gfx942"), &both);
}

#[test]
fn a_signature_is_the_one_that_the_compiler_sees() {
    let package = package();
    // Only clang knows this macro.
    package.write(
        "kernels/odd.cpp",
        "#ifdef __SIZEOF_WINT_T__\nusing T = int;\n#else\nusing T = float;\n#endif\n\
         [[loom::kernel]] void odd(T value) {}",
    );
    let bindings = build(&package);
    assert!(bindings.contains("pub value : i32"), "{bindings}");
}
