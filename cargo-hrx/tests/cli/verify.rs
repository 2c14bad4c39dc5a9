use std::fs;
use std::io::Cursor;

use hrx_object::kpack::{Payload, Scheme, Writer};

use crate::workshop::{GENERIC, WINDOWS, Workshop, archive_path, replaced};

const VERIFY: &str = "cargo-hrx verify --artifacts-dir out";

fn archive(target: &str, object: &[u8]) -> Vec<u8> {
    let mut writer = Writer::new(Cursor::new(Vec::new()), "app", target, Scheme::Plain).unwrap();
    writer
        .add(&["app#0".into()], Payload::Plain(object), None)
        .unwrap();
    writer.finish().unwrap().into_inner()
}

#[test]
fn each_fault_in_a_tree_is_found() {
    let shop = need!(Workshop::new());
    shop.unit("a", &["gfx90a", "gfx90c"], "");
    shop.unit("w", &["gfx90a"], WINDOWS);
    shop.link("app", "a.o");
    shop.link("host", "");
    shop.link_windows("app.exe", "w.o");
    shop.split("app host app.exe --compress");
    let summary = shop.run(VERIFY);
    assert!(
        summary.contains("stage/host: host-only") && summary.ends_with("8 passed, 0 failed\n"),
        "{summary}"
    );
    assert!(
        shop.run(&format!("{VERIFY} --verbose"))
            .contains("app_gfx90a.kpack: objects for gfx90a: 2")
    );

    let elf = &format!("{GENERIC}/app")[..];
    let pe = &format!("{GENERIC}/app.exe")[..];
    let kpack = &archive_path("gfx90a")[..];
    let edited = |file, old: &[u8], new: &[u8]| replaced(&shop.read(file), old, new);
    let other = shop.code_object("other", "gfx90c");
    let mut flipped = shop.read(kpack);
    flipped[300] ^= 1;
    let faults = [
        (elf, shop.read("app"), ".hip_fatbin still holds device code"),
        (pe, shop.read("app.exe"), ".hip_fat still holds device code"),
        (
            elf,
            edited(elf, b"HIPK\x01", b"FPIH\x01"),
            "wrapper 0 says HIPF",
        ),
        (
            pe,
            edited(pe, b"HIPK\x01", b"FPIH\x01"),
            "wrapper 0 says HIPF",
        ),
        (
            elf,
            edited(elf, b".rocm_kpack_ref", b".rocm_kpack_xxx"),
            "no .rocm_kpack_ref",
        ),
        (
            pe,
            edited(pe, b".hipFatB", b".hipFatX"),
            "no wrappers in .hipFatB",
        ),
        (
            elf,
            edited(elf, b"kernel_name", b"kernel_game"),
            "invalid kpack marker",
        ),
        (elf, shop.read(elf)[..5000].to_vec(), "cut short"),
        (kpack, Vec::new(), "does not start with KPAK"),
        (
            kpack,
            edited(kpack, b"KPAK\x01", b"KPAK\x02"),
            "unsupported kpack version 2",
        ),
        (kpack, shop.read(kpack)[..500].to_vec(), "cut short"),
        (
            kpack,
            replaced(
                &edited(kpack, b"app.exe#0", b"app#0"),
                b"\xb5kpack/",
                b"\xb1kpack/",
            ),
            "listed twice",
        ),
        (kpack, flipped, "compressed data is damaged"),
        (
            kpack,
            edited(kpack, b"\x91\xa6gfx90a", b"\x91\xa6gfx908"),
            "list of targets",
        ),
        (
            kpack,
            shop.read(&archive_path("gfx90c")),
            "has code for gfx90c",
        ),
        (
            kpack,
            archive("gfx90a", &other),
            "is a code object for gfx90c",
        ),
        (kpack, archive("gfx90a", b"text"), "it is not device code"),
        (
            "out/app_gfx90a/library_gfx90c.dat",
            Vec::new(),
            "named for gfx90c",
        ),
        (
            "out/app_gfx90a/kernels.hsaco",
            other.clone(),
            "has code for gfx90c",
        ),
        (
            "out/app_generic/app.kpack",
            shop.read(kpack),
            "belongs in an architecture's artifact",
        ),
        (
            "out/app_gfx90a/artifact_manifest.txt",
            b"../up\n".to_vec(),
            "leaves the artifact",
        ),
    ];
    for (file, bytes, message) in faults {
        let original = fs::read(shop.path(file));
        shop.write(file, bytes);
        shop.fails(VERIFY, 1, message);
        match original {
            Ok(original) => shop.write(file, original),
            Err(_) => fs::remove_file(shop.path(file)).unwrap(),
        }
    }
    shop.run(VERIFY);
    fs::remove_file(shop.path(kpack)).unwrap();
    shop.fails(VERIFY, 1, "holds no .kpack archive");
    fs::remove_file(shop.path("out/app_generic/artifact_manifest.txt")).unwrap();
    shop.fails(
        VERIFY,
        1,
        "app_generic: artifact_manifest.txt: No such file",
    );
}

#[test]
fn names_are_judged_by_their_architecture() {
    let shop = need!(Workshop::new());
    let cases = [
        ("blas_lib_gfx110X", "Tensile_gfx1101.dat", true),
        ("blas_lib_gfx110X-all", "Tensile_gfx1151.dat", false),
        ("miopen_lib_gfx90a", "gfx90a68.HIP.fdb.txt", true),
        ("blas_lib_gfx90a:xnack+", "Kernels-gfx90a-xnack+.dat", true),
        ("blas_lib_gfx942", "gfx9_helpers.h", true),
        ("generic_lib_gfx942", "gfx950.dat", false),
        ("app_gfx11-generic", "app_gfx11-generic.dat", true),
        ("app_gfx11-generic", "app_gfx12-generic.dat", false),
        ("gfx900demo_gfx1151", "gfx900demo_gfx1151.dat", true),
        ("gfx900demo_generic", "gfx1151.h", true),
        ("app_sm_90", "app_gfx1151.dat", false),
    ];
    for (index, (artifact, file, passes)) in cases.into_iter().enumerate() {
        shop.write(
            &format!("{index}/{artifact}/artifact_manifest.txt"),
            "\u{feff}stage\r\n",
        );
        shop.write(&format!("{index}/{artifact}/stage/{file}"), "data");
        let status = shop
            .output(&format!("cargo-hrx verify --artifacts-dir {index}"))
            .status;
        assert_eq!(
            status.code(),
            Some(i32::from(!passes)),
            "{file} in {artifact}"
        );
    }
}

#[test]
fn ptx_is_checked_like_any_other_architecture() {
    let shop = need!(Workshop::new());
    shop.write("out/app_sm_90/artifact_manifest.txt", "kpack/stage\n");
    shop.write(
        &archive_path("sm_90"),
        archive("sm_90", b".version 8.0\r\n.target sm_90, debug\r\n"),
    );
    shop.run(VERIFY);
    shop.write(&archive_path("sm_90"), archive("sm_90", b".target sm_80\n"));
    shop.fails(VERIFY, 1, "it is PTX for sm_80");
}

#[test]
fn a_missing_tree_cannot_be_checked_and_an_empty_one_fails() {
    let shop = need!(Workshop::new());
    shop.fails(VERIFY, 2, "cannot read out");
    shop.fails("cargo-hrx verify", 2, "--artifacts-dir");
    fs::create_dir(shop.path("out")).unwrap();
    shop.fails(VERIFY, 1, "no artifacts");
}
