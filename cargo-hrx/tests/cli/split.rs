use std::fs;

use hrx_object::elf::Elf;
use hrx_object::kpack::Marker;
use hrx_object::{CodeObject, bundle};
use object::read::pe::PeFile64;
use object::{Object, ObjectSection};

use crate::workshop::{GENERIC, WINDOWS, Workshop, archive_path, replaced};

const TWO: [&str; 2] = ["gfx1151", "gfx90a:xnack-"];
const FIVE: [&str; 5] = ["gfx1100", "gfx1151", "gfx1201", "gfx90a", "gfx90c"];
const BOTH_SPLIT: &str = "HIPK 0 kpack_search_paths\nHIPK 1 kpack_search_paths\n";
const SHT_NOBITS: u32 = 8;
const SHF_ALLOC: u64 = 2;

fn kernels_in(object: &[u8]) -> Vec<String> {
    let mut names: Vec<_> = CodeObject::parse(object)
        .unwrap()
        .kernels()
        .iter()
        .map(|k| k.name.clone())
        .collect();
    names.sort();
    names
}

/// What must hold for every ELF file that is split.
fn check_elf(shop: &Workshop, name: &str) {
    let fat = shop.read(name);
    let thin = shop.read(&format!("{GENERIC}/{name}"));
    let before = Elf::parse(&fat).unwrap();
    let after = Elf::parse(&thin).unwrap();
    let bundles = after
        .sections()
        .iter()
        .find(|section| section.name == ".hip_fatbin")
        .unwrap();
    assert_eq!(bundles.kind, SHT_NOBITS);
    // The tables that made way for new program headers leave their room behind.
    let moved = before
        .sections()
        .iter()
        .zip(after.sections())
        .filter(|(old, new)| old.name == new.name && old.address != new.address);
    let slack = 2 * 4096 + moved.map(|(old, _)| old.data.len()).sum::<usize>();
    assert!(
        thin.len() < fat.len() - bundles.size as usize + slack,
        "{} of {}",
        thin.len(),
        fat.len()
    );
    // Only --emit-relocs mixes the two kinds to begin with.
    let allocated_first = |elf: &Elf<'_>| {
        elf.sections()[1..].is_sorted_by_key(|section| section.flags & SHF_ALLOC == 0)
    };
    assert_eq!(allocated_first(&after), allocated_first(&before));
    for section in before
        .sections()
        .iter()
        .filter(|s| s.name.starts_with(".debug") || s.name == ".text")
    {
        assert_eq!(after.section_data(section.name), Some(section.data));
    }
    let homes = |elf: &Elf<'_>| -> Vec<_> {
        let home = |index: u16| {
            elf.sections()
                .get(usize::from(index))
                .map(|section| section.name.to_owned())
        };
        elf.symbols()
            .unwrap()
            .iter()
            .map(|symbol| home(symbol.section))
            .collect()
    };
    assert_eq!(homes(&before), homes(&after));
    for judge in ["readelf", "llvm-readelf"] {
        let complaints = shop
            .output(&format!("{judge} --all {GENERIC}/{name}"))
            .stderr;
        assert_eq!(
            String::from_utf8_lossy(&complaints),
            "",
            "{judge} on {name}"
        );
    }
}

#[test]
fn entries_are_what_the_bundler_extracts() {
    let shop = need!(Workshop::new());
    for (targets, flags) in [
        (&FIVE[1..2], ""),
        (&TWO[..], "--offload-compress"),
        (&FIVE[..], ""),
    ] {
        shop.unit("a", targets, flags);
        shop.link("app", "a.o");
        let original = shop.read("app");
        shop.write("bundle", shop.section("app", ".hip_fatbin"));
        for option in ["", "--compress"] {
            shop.split(&format!("app {option}"));
            assert_eq!(
                fs::read_dir(shop.path("out")).unwrap().count(),
                1 + targets.len()
            );
            for target in targets {
                let id = format!("hipv4-amdgcn-amd-amdhsa--{target}");
                shop.run(&format!(
                    "clang-offload-bundler --unbundle --type=o --input=bundle --output=one --targets={id}"
                ));
                assert!(shop.entry("kpack/stage/app#0", target) == shop.read("one"));
                assert_eq!(
                    shop.read(&format!("out/app_{target}/artifact_manifest.txt")),
                    b"kpack/stage\n"
                );
            }
        }
        check_elf(&shop, "app");
        assert_eq!(
            shop.run(&format!("{GENERIC}/app")),
            "HIPK 0 kpack_search_paths\n"
        );
        assert!(shop.read("app") == original, "the input was changed");
    }
}

#[test]
fn every_kind_of_link_runs_after_a_split_and_after_strip() {
    let shop = need!(Workshop::new());
    shop.unit("a", &TWO, "-g");
    shop.unit("b", &TWO, "-g --offload-compress");
    shop.run("clang load.c -o load");
    let kinds = [
        "-pie",
        "-no-pie",
        "-shared",
        "-static-pie",
        "-pie -Wl,-z,pack-relative-relocs",
        "-pie -Wl,--emit-relocs",
        "-shared -Wl,--build-id=none,--hash-style=sysv",
        "-shared -Wl,-z,noseparate-code,-z,max-page-size=0x200000",
        "-static",
    ];
    for (linker, kind) in ["bfd", "lld"]
        .iter()
        .flat_map(|linker| kinds.map(|kind| (linker, kind)))
    {
        println!("{linker} {kind}");
        shop.link("app", &format!("a.o b.o -g -fuse-ld={linker} {kind}"));
        shop.split("app");
        check_elf(&shop, "app");
        let loader = if kind.contains("-shared") {
            "./load"
        } else {
            ""
        };
        assert_eq!(shop.run(&format!("{loader} {GENERIC}/app")), BOTH_SPLIT);
        assert_eq!(
            kernels_in(&shop.entry("kpack/stage/app#1", "gfx1151")),
            ["b"]
        );
        // In a static program the program headers have moved, so it must be stripped first.
        for strip in ["llvm-strip", "strip"].iter().filter(|_| kind != "-static") {
            shop.run(&format!("{strip} {GENERIC}/app -o stripped"));
            assert_eq!(
                shop.run(&format!("{loader} ./stripped")),
                BOTH_SPLIT,
                "{strip}"
            );
        }
    }
}

#[test]
fn wrappers_of_relocatable_device_code_share_one_object() {
    let shop = need!(Workshop::new());
    shop.unit("a", &["gfx1151"], "-fgpu-rdc");
    shop.unit("b", &["gfx1151"], "-fgpu-rdc");
    shop.run("clang -fPIC -c runtime.c");
    shop.run(
        "clang --hip-link -fgpu-rdc -no-hip-rt --offload-arch=gfx1151 a.o b.o runtime.o -o app",
    );
    shop.split("app");
    check_elf(&shop, "app");
    // Only the first wrapper is registered, but both are there.
    assert_eq!(
        shop.run(&format!("{GENERIC}/app")),
        "HIPK 0 kpack_search_paths\n"
    );
    let object = shop.entry("kpack/stage/app#0", "gfx1151");
    assert_eq!(kernels_in(&object), ["a", "b"]);
    assert!(shop.entry("kpack/stage/app#1", "gfx1151") == object);
    assert!(shop.read(&archive_path("gfx1151")).len() < object.len() + 1024);
}

#[test]
fn an_index_follows_the_pointer_of_its_wrapper() {
    let shop = need!(Workshop::new());
    shop.write("one", bundle::write(&[("sm_80", b".target sm_80 //1")]));
    shop.write(
        "two",
        bundle::write(&[("sm_80", b".target sm_80 //2"), ("sm_90", b".target sm_90")]),
    );
    shop.write("three", bundle::write(&[("sm_80", b".target sm_80 //3")]));
    // The wrappers are in the other order, the third bundle has none, and `two` needs a symbol's relocation.
    let source = r#"
        .section .hip_fatbin,"a"
        .globl two
        one: .incbin "one"; .p2align 12; two: .incbin "two"; .p2align 12; .incbin "three"
        .section .hipFatBinSegment,"aw"
        .p2align 3; .long 0x48495046, 1; .quad two, 0; .long 0x48495046, 1; .quad one, 0
    "#;
    for target in ["x86_64-linux-gnu", "aarch64-linux-gnu"] {
        shop.write("blocks.s", source.replace(';', "\n"));
        shop.run(&format!(
            "clang --target={target} -shared -nostdlib -fuse-ld=lld blocks.s -o lib.so"
        ));
        shop.split("lib.so");
        let entry = |index| {
            String::from_utf8(shop.entry(&format!("kpack/stage/lib.so#{index}"), "sm_80")).unwrap()
        };
        assert_eq!(
            [0, 1, 2].map(entry),
            [2, 1, 3].map(|number| format!(".target sm_80 //{number}"))
        );
        assert_eq!(
            shop.entry("kpack/stage/lib.so#0", "sm_90"),
            b".target sm_90"
        );
    }
    shop.write("blocks.s", format!("{source}\n.data\n.quad one + 8\n"));
    shop.run("clang -shared -nostdlib blocks.s -o lib.so");
    shop.fails("cargo-hrx split -o other lib.so", 2, "is no wrapper's");
}

#[test]
fn windows_images_lose_their_raw_data() {
    let shop = need!(Workshop::new());
    shop.unit("a", &TWO, WINDOWS);
    shop.unit("b", &TWO, &format!("{WINDOWS} --offload-compress"));
    shop.link_windows("app.exe", "a.o b.o /debug");
    shop.link_windows("app.dll", "a.o b.o /dll /debug:symtab");
    shop.link_windows("host.exe", "");
    shop.split("app.exe app.dll host.exe");
    assert!(shop.read("host.exe") == shop.read(&format!("{GENERIC}/host.exe")));
    for name in ["app.exe", "app.dll"] {
        let converted = format!("{GENERIC}/{name}");
        let fat = shop.read(name);
        let thin = shop.read(&converted);
        let before = PeFile64::parse(&fat[..]).unwrap();
        let after = PeFile64::parse(&thin[..]).unwrap();
        let bundles = after.section_by_name(".hip_fat").unwrap();
        assert_eq!(bundles.data().unwrap(), b"");
        assert!(thin.len() <= fat.len() - bundles.size() as usize + 1024);
        assert_eq!(after.pdb_info().unwrap(), before.pdb_info().unwrap());
        assert_eq!(
            shop.run(&format!("llvm-nm {converted}")),
            shop.run(&format!("llvm-nm {name}"))
        );
        assert_eq!(
            shop.section(&converted, ".text"),
            shop.section(name, ".text")
        );

        let marker = after
            .section_by_name(".kpackrf")
            .unwrap()
            .address()
            .to_le_bytes();
        let wrapper = |index: u64| [&b"HIPK\x01\0\0\0"[..], &marker, &index.to_le_bytes()].concat();
        assert_eq!(
            shop.section(&converted, ".hipFatB"),
            [wrapper(0), wrapper(1)].concat()
        );
        assert_eq!(
            kernels_in(&shop.entry(&format!("kpack/stage/{name}#1"), TWO[1])),
            ["b"]
        );
        assert_eq!(
            shop.output(&format!("llvm-readobj --all --coff-basereloc {converted}"))
                .stderr,
            b""
        );
    }
}

#[test]
fn a_folder_keeps_its_layout_and_finds_its_archives() {
    let shop = need!(Workshop::new());
    shop.unit("a", &["gfx1151"], "");
    shop.write("tree/lib/deep/notes.txt", "MZ is not always a program");
    shop.link("tree/lib/deep/liba.so.1", "a.o -shared");
    shop.link("tree/host", "");
    std::os::unix::fs::symlink("deep/liba.so.1", shop.path("tree/lib/liba.so")).unwrap();
    shop.split("tree");
    assert!(shop.read("tree/host") == shop.read(&format!("{GENERIC}/host")));
    assert!(shop.path(&format!("{GENERIC}/lib/liba.so")).is_symlink());

    shop.run(&format!("cp -R {GENERIC} installed"));
    shop.run("cp -R out/app_gfx1151/kpack/stage/. installed");
    let library = "installed/lib/deep/liba.so.1";
    let marker = Marker::read(shop.section(library, ".rocm_kpack_ref")).unwrap();
    assert_eq!(marker.key(0), "kpack/stage/lib/deep/liba.so.1#0");
    assert!(marker.archive_paths(&shop.path(library), "gfx1151")[0].is_file());
}

#[test]
fn a_refused_split_leaves_nothing_behind() {
    let shop = need!(Workshop::new());
    shop.unit("a", &["gfx1151"], "");
    shop.link("app", "a.o");
    shop.split("app");
    shop.write(
        "escape",
        replaced(&shop.read("app"), b"--gfx1151", b"--/../../"),
    );
    shop.fails("cargo-hrx split -o out app", 2, "already exists");
    shop.fails(
        &format!("cargo-hrx split -o new {GENERIC}/app"),
        2,
        "already split",
    );
    shop.fails(
        &format!("cargo-hrx split -o new app {GENERIC}/app"),
        2,
        "would both be installed",
    );
    shop.fails(
        "cargo-hrx split -o new app runtime.c",
        2,
        "runtime.c: it is not a 64-bit",
    );
    shop.fails(
        "cargo-hrx split -o new app a.o",
        2,
        "a.o: it is not a 64-bit",
    );
    shop.fails("cargo-hrx split -o new app escape", 2, "is not a target id");
    shop.fails("cargo-hrx split -o new --name ../up app", 2, "--name");
    assert_eq!(fs::read_dir(shop.path("new")).unwrap().count(), 0);
}
