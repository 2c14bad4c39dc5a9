//! Programs that rustc builds, with bundles and manifests embedded as hrx does it.

use std::fs;
use std::io::Cursor;

use hrx_build::__private::sha256;
use hrx_object::bundle;
use hrx_object::kpack::{Payload, Scheme, Writer};
use hrx_test_support::run;
use serde_json::json;

use crate::workshop::{GENERIC, Workshop, archive_path, replaced};

const PTX: &[u8] =
    b"// .entry comment\n.version 8.0\n.target sm_90\n.visible .entry first(\n)\n{ ret; }\n\0";

/// Writes the two blocks of `embed.rs`, the second compressed, and returns their code objects.
fn write_blocks(shop: &Workshop, zstd: bool) -> [Vec<u8>; 2] {
    ["first", "second"].map(|name| {
        let object = shop.code_object(name, "gfx1151");
        let objects = &[("gfx1151", &object[..]), ("sm_90", PTX)][..if name == "first" { 2 } else { 1 }];
        let plain = bundle::write(objects);
        shop.write(&format!("{name}.bundle"), if name == "first" { plain } else { bundle::compress(&plain) });
        let kernels = json!([{"name": name.to_uppercase(), "symbol": name, "version": 1, "parameters": [], "items": ["n"]}]);
        let listed = |(target, bytes): &(_, &[u8])| json!({"target": target, "sha256": sha256(bytes), "kernels": kernels});
        let objects: Vec<_> = objects.iter().map(listed).collect();
        let manifest = json!({"version": 1, "compiler": {"name": "clang", "sha256": "abc"}, "zstd": zstd, "objects": objects});
        shop.write(&format!("{name}.json"), format!("{manifest}\0\0"));
        object
    })
}

fn build(shop: &Workshop, flags: &str) {
    run(shop
        .command(&format!("rustc embed.rs --edition 2021 -o app {flags}"))
        .env("BLOCKS", shop.path("")));
}

#[test]
fn programs_and_libraries_run_after_a_split() {
    let shop = need!(Workshop::new());
    let objects = write_blocks(&shop, true);
    shop.run("clang load.c -o load");
    let clang = hrx_test_support::tool("clang").unwrap();
    for linker in [
        String::new(),
        format!("-Clinker={} -Clink-arg=-fuse-ld=bfd", clang.display()),
    ] {
        for (flags, loader) in [
            ("-g", ""),
            ("-O -Cstrip=symbols --crate-type cdylib", "./load"),
        ] {
            build(&shop, &format!("{flags} {linker}"));
            shop.split("app");
            shop.run(&format!("strip {GENERIC}/app -o stripped"));
            let printed = shop.run(&format!("{loader} {GENERIC}/app"));
            assert_eq!(shop.run(&format!("{loader} ./stripped")), printed);
            assert_eq!(printed.lines().count(), 2);
            for (line, object) in printed.lines().zip(&objects) {
                let ["4b504948", index, "kpack_search_paths"] =
                    line.split(' ').collect::<Vec<_>>()[..]
                else {
                    panic!("{flags} {linker}: {line}")
                };
                assert!(shop.entry(&format!("kpack/stage/app#{index}"), "gfx1151") == *object);
            }
        }
    }
}

#[test]
fn manifests_name_kernels_before_and_after_a_split() {
    let shop = need!(Workshop::new());
    let [first, second] = write_blocks(&shop, true).map(|object| sha256(&object));
    build(&shop, "");
    shop.split("app --compress");
    let mut expected = [
        format!("{first} gfx1151 FIRST"),
        format!("{second} gfx1151 SECOND"),
        sha256(PTX) + " sm_90 FIRST",
    ];
    expected.sort();
    for file in ["app", &format!("{GENERIC}/app")] {
        let mut lines: Vec<_> = shop
            .run(&format!("cargo-hrx inspect --brief {file}"))
            .lines()
            .map(String::from)
            .collect();
        lines.sort();
        assert_eq!(lines, expected);
        let object = &shop.inspect(file)["objects"][0];
        assert_eq!(
            object["compiler"],
            json!({"name": "clang", "sha256": "abc"})
        );
        assert_eq!(object["kernels"][0]["contract"]["items"], json!(["n"]));
        assert_eq!(
            object["kernels"][0]["workgroup_memory"],
            if file == "app" {
                json!(256)
            } else {
                json!(null)
            }
        );
    }
    assert!(shop.run("cargo-hrx inspect app").contains("items: [\"n\"]"));
    assert!(
        shop.read(&archive_path("gfx1151")).len() < 16 << 10,
        "the archive is not compressed"
    );
    shop.fails(
        &format!("cargo-hrx inspect --extract here {GENERIC}/app"),
        2,
        "inspect its .kpack",
    );
    shop.write(
        "future",
        replaced(&shop.read("app"), b"1,\"zstd", b"2,\"zstd"),
    );
    shop.fails("cargo-hrx inspect future", 2, "it has version 2");
}

#[test]
fn a_program_without_zstd_gets_raw_entries_with_hashes() {
    let shop = need!(Workshop::new());
    let [first, _] = write_blocks(&shop, false);
    build(&shop, "");
    shop.split("app --compress");
    let damaged = [&first[..first.len() - 1], b"\x01"].concat();
    // This finds the object only if it is stored as it is.
    shop.write(
        &archive_path("gfx1151"),
        replaced(&shop.read(&archive_path("gfx1151")), &first, &damaged),
    );
    shop.fails("cargo-hrx verify --artifacts-dir out", 1, "stated SHA-256");
}

#[test]
fn verify_refuses_what_the_program_would() {
    const VERIFY: &str = "cargo-hrx verify --artifacts-dir out";
    let shop = need!(Workshop::new());
    let [first, second] = write_blocks(&shop, false);
    build(&shop, "");
    shop.split("app");
    let summary = shop.run(VERIFY);
    assert!(
        summary.contains("app: serves gfx1151, sm_90 (but for 1 of its 2 bundles)"),
        "{summary}"
    );
    assert!(
        summary.contains("the tree serves gfx1151, sm_90 (in part)"),
        "{summary}"
    );

    let program = &format!("{GENERIC}/app");
    let archive = &archive_path("gfx1151");
    let stored = [0, 1].map(|index| shop.entry(&format!("kpack/stage/app#{index}"), "gfx1151"));
    let archive_of = |objects: &[&[u8]], scheme| {
        let mut writer = Writer::new(Cursor::new(Vec::new()), "app", "gfx1151", scheme).unwrap();
        for (index, object) in objects.iter().enumerate() {
            let frame = zstd::bulk::compress(object, 1).unwrap();
            let payload = match scheme {
                Scheme::Zstd => Payload::Zstd {
                    frame: &frame,
                    size: object.len() as u64,
                },
                _ => Payload::Plain(object),
            };
            writer
                .add(&[format!("kpack/stage/app#{index}")], payload, None)
                .unwrap();
        }
        writer.finish().unwrap().into_inner()
    };
    let other = shop.code_object("other", "gfx1151");
    let faults = [
        (
            archive,
            archive_of(&[&stored[0], &other], Scheme::Plain),
            "from another build",
        ),
        (
            archive,
            archive_of(&[&stored[0]], Scheme::Plain),
            "which its archive lacks",
        ),
        (
            archive,
            archive_of(&[&stored[1], &stored[0]], Scheme::Plain),
            "in another order",
        ),
        (
            archive,
            archive_of(&[&stored[0], &stored[1]], Scheme::Zstd),
            "without hrx's feature `zstd`",
        ),
        (program, Vec::new(), "it is empty"),
        (
            program,
            b"text".to_vec(),
            "the binary is missing or damaged",
        ),
    ];
    for (file, bytes, message) in faults {
        let original = shop.read(file);
        shop.write(file, bytes);
        shop.fails(VERIFY, 1, message);
        shop.write(file, original);
    }

    // With no hashes in it, as rocm-kpack writes it.
    shop.write(
        archive,
        archive_of(&[&stored[0], &stored[1]], Scheme::Plain),
    );
    fs::remove_dir_all(shop.path("out/app_sm_90")).unwrap();
    assert!(shop.run(VERIFY).contains("the tree serves gfx1151\n"));
    fs::rename(
        shop.path(archive),
        shop.path(&archive.replace(".kpack/app", ".kpack/old")),
    )
    .unwrap();
    shop.fails(VERIFY, 1, "the archive was moved");
    fs::remove_dir_all(shop.path("out/app_gfx1151")).unwrap();
    shop.fails(VERIFY, 1, "no artifact has its device code");

    let damaged = [&first[..first.len() - 1], b"\x01"].concat();
    shop.write("app", replaced(&shop.read("app"), &first, &damaged));
    fs::remove_dir_all(shop.path("out")).unwrap();
    shop.run("cargo-hrx split --output out app");
    shop.fails(VERIFY, 1, "damaged before the split");

    // The second block is for the whole family, so gfx1151 needs two artifacts.
    let family = shop.code_object("family", "gfx11-generic");
    shop.write(
        "second.bundle",
        bundle::write(&[("gfx11-generic", &family)]),
    );
    let manifest = replaced(&shop.read("second.json"), b"gfx1151", b"gfx11-generic");
    shop.write(
        "second.json",
        replaced(
            &manifest,
            sha256(&second).as_bytes(),
            sha256(&family).as_bytes(),
        ),
    );
    build(&shop, "");
    shop.split("app");
    assert!(
        shop.run(VERIFY)
            .contains("gfx11-generic (in part), gfx1151, ")
    );
    fs::remove_dir_all(shop.path("out/app_gfx11-generic")).unwrap();
    shop.fails(VERIFY, 1, "on gfx1151 it also loads code for gfx11-generic");
}
