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

#[test]
fn a_generated_source_is_built_once() {
    let package = Package::new("generated", &format!("{HRX}\n{BUILD}"));
    package.write(
        "build.rs",
        r#"fn main() {
            let path = std::env::var("OUT_DIR").unwrap() + "/made.hip";
            std::fs::write(&path, "constexpr double twice = 2 * HALF; __global__ void made() {}").unwrap();
            hrx_build::Build::new().file(path).constant("HALF", 10.5).export("twice").compile("made");
        }"#,
    );
    package.write(
        "src/main.rs",
        r#"hrx::include_kernels!("made");
        mod again {
            hrx::prelude::kernel! { #![constant(HALF: f64 = 1.0)] file = concat!(env!("OUT_DIR"), "/made.hip") }
        }
        fn main() { println!("{twice}"); }"#,
    );
    assert_eq!(run(&mut package.cargo("run")), "21\n");
    let again = package.cargo("build").output().unwrap();
    let log = String::from_utf8_lossy(&again.stderr);
    assert!(
        again.status.success() && !log.contains("Compiling"),
        "{log}"
    );
}

/// Build systems other than cargo start rustc in any folder, and may give its arguments in a file.
#[test]
fn blocks_share_a_struct_however_rustc_is_started() {
    let package = Package::new("started", HRX);
    package.write("src/pair.h", "struct Pair { int first, second; };");
    package.write(
        "src/main.rs",
        r#"macro_rules! taking { ($name:ident) => {
            hrx::prelude::kernel! {
                #include "src/pair.h"
                [[loom::kernel]] void $name(Pair pair) {}
            }
        } }
        taking!(one);
        taking!(two);
        fn main() { let pair = Pair { first: 1, second: 2 }; let _ = (One { pair }, Two { pair }); }"#,
    );
    package.write(
        "elsewhere.sh",
        "#!/bin/sh\n\
         case \" $* \" in *' started '*) ;; *) exec \"$@\" ;; esac\n\
         rustc=$1; shift\n\
         printf '%s\\n' \"$@\" | sed \"s|^src/main.rs$|$PWD/&|\" > arguments\n\
         arguments=$PWD/arguments; cd /; exec \"$rustc\" \"@$arguments\" --remap-path-prefix=\"$OLDPWD=/source\"\n",
    );
    run(package.command("chmod").args(["+x", "elsewhere.sh"]));
    let wrapper = package.root.join("elsewhere.sh");
    run(package
        .cargo("build")
        .env("RUSTC_WORKSPACE_WRAPPER", wrapper));
    assert!(package.root.join("arguments").exists());
}
