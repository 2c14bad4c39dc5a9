//! Cargo builds again just when it must.

use std::fs;
use std::process::Command;

use hrx_test_support::{Package, run};

use crate::{BUILD, HRX, write_program};

/// Whether cargo compiled the package, and what the program printed.
fn outcome(cargo: &mut Command) -> (bool, String) {
    let output = cargo.output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");
    (
        log.contains("Compiling rebuilds "),
        String::from_utf8_lossy(&output.stdout).trim().into(),
    )
}

#[test]
fn every_input_rebuilds_and_nothing_else_does() {
    let package = Package::new("rebuilds", &format!("{HRX}\n{BUILD}"));
    write_program(&package);
    package.write("hrx.lock", include_str!("../formats/hrx-1.lock"));
    let again = || outcome(&mut package.cargo("run"));
    assert_eq!(again(), (true, "[1, 2, 3]".into()));

    package.write("kernels/unused.h", "");
    package.write("README.md", "");
    assert!(
        !outcome(
            package
                .cargo("run")
                .env("HRX_CHECK", "1")
                .env("HRX_COMPILE_TIMEOUT", "99")
        )
        .0
    );

    for (file, old, new, printed) in [
        ("kernels/first.h", "1", "4", "[4, 2, 3]"),
        ("hrx.toml", "2", "5", "[4, 5, 3]"),
        ("kernels/third.h", "3", "6", "[4, 5, 6]"),
        ("kernels/third.cpp", "= THIRD", "= -THIRD", "[4, 5, -6]"),
        ("hrx.lock", "version = 1", "version = 1 ", "[4, 5, -6]"),
    ] {
        package.edit(file, old, new);
        assert_eq!(again(), (true, printed.into()), "after editing {file}");
    }

    let objects = package.cached("objects").len();
    package.edit(
        "src/main.rs",
        "use hrx::prelude::*;",
        "use hrx::prelude::*;\n\n",
    );
    assert_eq!(
        (again().0, package.cached("objects").len()),
        (true, objects),
        "a moved kernel compiles no C++"
    );
    assert!(outcome(package.cargo("run").env("HRX_TARGETS", "gfx1151,gfx1100")).0);
    assert_eq!(package.cached("objects").len(), objects + 3);

    assert!(again().0);
    fs::remove_dir_all(&package.cache).unwrap();
    assert_eq!(
        run(&mut package.command(Package::target().join("debug/rebuilds"))),
        "[4, 5, -6]\n"
    );
    assert!(!again().0, "a deleted cache is no reason to build");
}
