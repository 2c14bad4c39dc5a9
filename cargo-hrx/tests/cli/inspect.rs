use std::fs;

use hrx_object::bundle;
use serde_json::{Value, json};

use crate::workshop::{WINDOWS, Workshop, archive_path};

/// Each kernel as `target name`.
fn listed(inventory: &Value) -> Vec<String> {
    let kernels = |object: &Value| -> Vec<_> {
        let line =
            |kernel: &Value| format!("{} {}", object["target"], kernel["name"]).replace('"', "");
        object["kernels"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    };
    inventory["objects"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(kernels)
        .collect()
}

#[test]
fn every_container_is_read() {
    let shop = need!(Workshop::new());
    shop.unit("a", &["gfx1151", "gfx90a:xnack-"], "");
    shop.unit("b", &["gfx11-generic"], "--offload-compress");
    shop.unit("c", &["gfx942"], WINDOWS);
    shop.unit("d", &["gfx906"], "--offload-device-only");
    shop.code_object("e", "gfx1201");
    shop.link("app", "a.o b.o");
    shop.link("host", "");
    shop.link_windows("app.dll", "c.o /dll");
    shop.run("llvm-ar rc liba.a a.o b.o");
    shop.split("app --compress");
    let all = ["gfx1151 a", "gfx90a:xnack- a", "gfx11-generic b"];
    let cases: [(&str, &str, &[&str]); 8] = [
        ("app", "elf", &all),
        ("a.o", "elf", &all[..2]),
        ("host", "elf", &[]),
        ("liba.a", "static_library", &all),
        ("app.dll", "pe", &["gfx942 c"]),
        ("d.o", "bundle", &["gfx906 d"]),
        ("e.o", "code_object", &["gfx1201 e"]),
        (&archive_path("gfx1151"), "kpack", &all[..1]),
    ];
    for (file, format, kernels) in cases {
        let inventory = shop.inspect(file);
        assert_eq!(inventory["format"], format);
        assert_eq!(listed(&inventory), kernels, "{file}");
    }
    let arguments = json!([
        {"name": null, "offset": 0, "size": 4, "kind": "value"},
        {"name": null, "offset": 8, "size": 8, "kind": "buffer"},
    ]);
    assert_eq!(
        shop.inspect("e.o")["objects"][0]["kernels"][0]["arguments"],
        arguments
    );
    assert_eq!(shop.run("cargo-hrx hrx inspect host"), "no device code\n");
    shop.fails(
        "cargo-hrx inspect runtime.c",
        2,
        "runtime.c: it is no 64-bit program",
    );
    shop.fails("cargo-hrx inspect .", 2, "not a regular file");
}

#[test]
fn extracted_files_stay_in_their_folder() {
    let shop = need!(Workshop::new());
    let object = shop.code_object("a", "gfx1151");
    shop.write("bundle", bundle::write(&[("../../\x1b[2J", &object)]));
    let text = shop.run("cargo-hrx inspect bundle --extract deep/down");
    assert!(!text.contains('\x1b'));
    let files: Vec<_> = fs::read_dir(shop.path("deep/down"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    assert!(files.len() == 1 && fs::read(&files[0]).unwrap() == object);
}

#[test]
fn disassembly_says_what_it_needs() {
    let shop = need!(Workshop::new());
    shop.code_object("rdna", "gfx1151");
    shop.code_object("cdna", "gfx90a");
    assert!(
        shop.run("cargo-hrx inspect --disassemble cdna.o")
            .contains("ds_write_b32")
    );
    let without_llvm = |file| {
        shop.command(&format!("cargo-hrx inspect --disassemble {file}"))
            .env("PATH", "")
            .output()
            .unwrap()
    };
    assert!(
        String::from_utf8_lossy(&without_llvm("cdna.o").stderr)
            .contains("gfx90a needs llvm-objdump")
    );
}

#[test]
fn expansion_stops_at_the_limit_and_at_the_stated_size() {
    let shop = need!(Workshop::new());
    let ptx = [&b".target sm_80"[..], &vec![b' '; 2 << 20]].concat();
    let plain = bundle::write(&[("sm_80", &ptx)]);
    let frame = zstd::bulk::compress(&plain, 1).unwrap();
    let write = |size: u64| {
        let sizes = [32 + frame.len() as u64, size, 0]
            .map(u64::to_le_bytes)
            .concat();
        shop.write(
            "bundle",
            [&b"CCOB\x03\0\x01\0"[..], &sizes, &frame].concat(),
        );
    };
    write(plain.len() as u64);
    shop.run("cargo-hrx inspect bundle --max-expanded 3");
    shop.fails(
        "cargo-hrx inspect bundle --max-expanded 1",
        2,
        "over the limit of 1 MiB",
    );
    for (size, message) in [
        (1 << 60, "over the limit of 1024 MiB"),
        (100, "larger than stated"),
        (1 << 29, "is stated to have"),
    ] {
        write(size);
        shop.fails("cargo-hrx inspect bundle", 2, message);
    }
}
