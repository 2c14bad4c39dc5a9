//! `toolchain`, `gc` and `doctor`. The libloomc here is a text file: it is hashed, and cannot load.

use std::fs;
use std::io::Write;

use hrx_test_support::{Package, fails, run};

use crate::hrx;

fn write_wheel(package: &Package, name: &str, entry: &str) {
    let mut wheel = zip::ZipWriter::new(fs::File::create(package.root.join(name)).unwrap());
    wheel
        .start_file(entry, zip::write::SimpleFileOptions::default())
        .unwrap();
    wheel.write_all(b"text").unwrap();
    wheel.finish().unwrap();
}

#[test]
fn one_compiler_has_one_hash_in_any_archive() {
    let package = Package::empty();
    write_wheel(&package, "loom.whl", "hrx_loom/lib/libloomc.so");
    package.write("folder/libloomc.so", "text");
    run(package.command("tar").args(["czf", "loom.tgz", "folder"]));
    let installed = ["loom.whl", "loom.tgz", "folder"]
        .map(|from| run(hrx(&package, "toolchain install --from").arg(from)));
    assert!(installed.iter().all(|line| *line == installed[0]));
    let hash = installed[0].split(' ').nth(1).unwrap();
    let listed = run(hrx(&package, "toolchain list").env("HRX_COMPILER", "loom"));
    assert!(
        listed.lines().count() == 2 && listed.contains(&format!("* {hash}  libloomc")),
        "{listed}"
    );

    run(&mut hrx(&package, "toolchain verify"));
    fs::write(
        package.cache.join("bundles").join(hash).join("libloomc.so"),
        "next",
    )
    .unwrap();
    fails(
        &mut hrx(&package, "toolchain verify"),
        &["FAILED", "libloomc.so", "wrong SHA-256"],
    );
    run(&mut hrx(&package, "toolchain install --from loom.whl"));
    run(&mut hrx(&package, "toolchain verify"));

    fails(
        &mut hrx(&package, "doctor"),
        &[
            "FAILED libloomc on emulator",
            "ok     ziglang 0.17.1 on emulator",
        ],
    );
    run(&mut hrx(&package, "gc --bundles"));
    assert!(package.cached("bundles").len() == 1 && package.cached("objects").is_empty());
}

#[test]
fn a_wrong_archive_installs_nothing() {
    let package = Package::empty();
    for (entry, cause) in [
        ("../libloomc.so", "points outside"),
        ("README", "neither libloomc nor"),
        ("ziglang/zig", "wrong SHA-256"),
    ] {
        write_wheel(&package, "wrong.whl", entry);
        fails(
            &mut hrx(&package, "toolchain install --from wrong.whl"),
            &[cause],
        );
    }
    package.write("wrong.whl", "<html>");
    fails(
        &mut hrx(&package, "toolchain install --from wrong.whl"),
        &["not a wheel"],
    );
    assert!(package.cached("bundles").len() == 1 && package.cached("tmp").is_empty());
}

#[test]
fn gc_removes_only_what_it_is_asked_to() {
    let package = Package::empty();
    assert!(run(&mut hrx(&package, "doctor")).contains("a kernel for gfx1151 ran"));
    package.write("../cache/tmp/notes.txt", "not ours");
    run(&mut hrx(&package, "gc --keep-days 1"));
    run(&mut hrx(&package, "gc --dry-run"));
    assert!(!package.cached("objects").is_empty());
    run(&mut hrx(&package, "gc"));
    assert_eq!(
        ["objects", "bindings", "bundles", "tmp"].map(|shelf| package.cached(shelf).len()),
        [0, 0, 1, 1]
    );
}

#[test]
fn the_bundle_of_hrx_rs_installs_and_is_locked_beside_clang() {
    let package = Package::new("both-compilers", "");
    package.write("src/lib.rs", "");
    let files = [
        "NOTICE",
        "libamdf.so",
        "libhrx_fabric.so",
        "libloomc.so",
        "provenance.json",
    ];
    for name in files {
        package.write(name, name);
    }
    let archive = "hrx-linux-x86_64-gfx1151.tar.gz";
    run(package.command("tar").args(["czf", archive]).args(files));
    let installed = run(hrx(&package, "toolchain install --from").arg(archive));
    let hash = installed.split(' ').nth(1).unwrap();
    let folder = package.cache.join("bundles").join(hash);
    assert!(folder.join("libloomc.so").exists() && !folder.join("libamdf.so").exists());

    let locked = run(&mut hrx(&package, "lock"));
    assert!(
        locked.contains("(ziglang") && locked.contains(&format!("IR {hash}")),
        "{locked}"
    );
    run(&mut hrx(&package, "gc --bundles"));
    assert!(folder.exists());
    // Someone without libloomc does not take it out of the lock.
    fs::remove_dir_all(folder).unwrap();
    assert_eq!(run(&mut hrx(&package, "lock")), locked);
}
