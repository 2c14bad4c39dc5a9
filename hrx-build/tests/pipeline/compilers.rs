//! Choosing a compiler, and compilers that misbehave.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use hrx_build::__private::{Lock, Toolchains};
use hrx_test_support::{Package, fails, run, tool};

use crate::script::{bindings, build, package, script};

/// Writes a shell script, and returns its path from the package.
fn stand_in<'a>(package: &Package, path: &'a str, body: &str) -> &'a str {
    package.write(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(package.root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
    path
}

fn stand_in_clang(package: &Package, body: &str) -> &'static str {
    stand_in(package, "llvm/bin/ld.lld", "");
    stand_in(package, "llvm/bin/clang", body)
}

fn without_compiler() -> Package {
    let package = package();
    fs::remove_dir_all(&package.cache).unwrap();
    package
}

#[test]
fn a_crash_and_a_hang_are_explained() {
    let package = package();
    let clang = stand_in_clang(&package, "echo 'Stack dump' >&2; kill -SEGV $$");
    fails(
        script(&package).env("HRX_COMPILER", clang),
        &["crashed", "SIGSEGV", "Stack dump"],
    );
    stand_in_clang(&package, "exec sleep 60");
    let limit = [("HRX_COMPILER", clang), ("HRX_COMPILE_TIMEOUT", "1")];
    fails(
        script(&package).envs(limit),
        &["did not finish in 1 s", "HRX_COMPILE_TIMEOUT"],
    );
}

#[test]
fn a_lock_refuses_any_other_compiler_with_both_hashes() {
    let package = package();
    let pinned = Toolchains::new(|_| {}).unwrap().pinned().unwrap();
    let mut lock = Lock::default();
    lock.set(&pinned);
    package.write("hrx.lock", lock.to_string());
    let clang = stand_in_clang(&package, "");
    let error = fails(
        script(&package).env("HRX_COMPILER", clang),
        &[&pinned.sha256, "cargo hrx lock"],
    );
    assert_eq!(
        error
            .split_once("found:")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .len(),
        64
    );
    // The lock comes before a library that the user merely has.
    package.write("loom/libloomc.so", "");
    run(script(&package).env("HRX_RUNTIME_DIR", package.root.join("loom")));
    assert!(bindings(&package, "out").contains(&pinned.sha256));
}

#[test]
fn a_choice_that_cannot_be_met_is_no_other_compiler() {
    let package = package();
    fails(
        script(&package).env("HRX_COMPILER", "gcc"),
        &["`gcc` is unknown", "local-clang"],
    );
    fails(
        script(&package).env("HRX_COMPILER", "loom"),
        &["libloomc was not found", "HRX_LOOM_LIBRARY"],
    );
    fails(
        script(&package).env("HRX_LOOM_LIBRARY", "/absent"),
        &["HRX_LOOM_LIBRARY cannot be used"],
    );
}

#[test]
fn a_local_clang_is_found_on_path_and_after_rocms() {
    let (Some(_), Some(_), package) = (tool("clang"), tool("ld.lld"), package()) else {
        return;
    };
    run(script(&package)
        .env("HRX_COMPILER", "local-clang")
        .env_remove("ROCM_PATH")
        .env_remove("HIP_PATH"));
    assert!(bindings(&package, "out").contains("local clang"));
    stand_in_clang(&package, "echo 'error: this is the stand-in' >&2; exit 1");
    fails(
        script(&package)
            .env("HRX_COMPILER", "local-clang")
            .env("ROCM_PATH", &package.root),
        &["the stand-in"],
    );
}

#[test]
fn a_changed_file_of_a_bundle_is_caught_even_when_all_is_cached() {
    let package = package();
    let link = package.cached("bundles").remove(0);
    let original = fs::canonicalize(&link).unwrap();
    fs::remove_file(&link)
        .and_then(|()| fs::create_dir(&link))
        .unwrap();
    fs::copy(original.join("zig"), link.join("zig")).unwrap();
    build(&package);
    let mut file = fs::File::options()
        .write(true)
        .open(link.join("zig"))
        .unwrap();
    let modified = file.metadata().unwrap().modified().unwrap();
    std::io::Write::write_all(&mut file, b"X")
        .and_then(|()| file.set_modified(modified))
        .unwrap();
    fails(
        &mut script(&package),
        &[
            "wrong SHA-256, and was not run",
            "cargo hrx toolchain install",
        ],
    );
}

#[test]
fn offline_builds_never_fetch_and_missing_pip_has_other_ways() {
    let package = without_compiler();
    for (name, value) in [("HRX_OFFLINE", "1"), ("CARGO_NET_OFFLINE", "true")] {
        fails(
            script(&package).env(name, value),
            &[name, "cargo hrx toolchain install"],
        );
    }
    let mut bare = script(&package);
    fails(
        bare.env("PATH", "").env_remove("CARGO_NET_OFFLINE"),
        &["needs pip or uv", "--from WHEEL", "local-clang"],
    );
}

#[test]
fn a_download_with_another_hash_is_never_run() {
    let package = without_compiler();
    let pip = "[ $1 = --help ] && exit\n/bin/mkdir -p site/ziglang; printf '#!/bin/sh\\n: > \"$CARGO_MANIFEST_DIR/ran\"' > site/ziglang/zig";
    stand_in(&package, "bin/pip", pip);
    let mut script = script(&package);
    script
        .env("PATH", package.root.join("bin"))
        .env_remove("CARGO_NET_OFFLINE");
    let log = fails(&mut script, &["wrong SHA-256"]);
    assert_eq!(log.matches("fetching the pinned compiler").count(), 1);
    assert!(!package.root.join("ran").exists() && package.cached("bundles").is_empty());
}

#[test]
fn docs_need_no_compiler() {
    let package = without_compiler();
    run(script(&package).env("DOCS_RS", "1").env("PATH", ""));
    assert!(bindings(&package, "out").contains("struct Add <") && !package.cache.exists());
}
