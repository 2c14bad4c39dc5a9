//! Generated code in the places where users put it.

use std::fs;

use hrx_test_support::{Package, checkout, fails, run};

use crate::{BUILD, HRX, write_program};

#[test]
fn a_renamed_crate_of_edition_2021_passes_pedantic_lints() {
    let tables = format!(
        "edition = '2021'\n[dependencies]\ngpu = {{ package = 'hrx-kernel', path = '$HRX' }}\n{BUILD}"
    );
    let package = Package::new("renamed", &tables);
    write_program(&package);
    package.edit("src/main.rs", "use hrx::", "use gpu::");
    ["kernel(", "include_kernels", "Result"]
        .iter()
        .for_each(|item| {
            package.edit(
                "src/main.rs",
                &format!("hrx::{item}"),
                &format!("gpu::{item}"),
            );
        });
    run(&mut package
        .cargo("clippy -- -Dwarnings -Dclippy::pedantic -Dmissing_docs -Dunused_qualifications"));
    assert_eq!(run(&mut package.cargo("run")), "[1, 2, 3]\n");
}

#[test]
fn a_read_only_library_is_a_dependency_and_has_docs() {
    let package = Package::new("application", &format!("{HRX}\nlibrary.path = 'library'"));
    let library = Package::new("library", &format!("{HRX}\n{BUILD}"));
    write_program(&library);
    library.edit(
        "src/main.rs",
        "fn main()",
        "/// ```\n/// library::run().unwrap();\n/// ```\npub fn run()",
    );
    library.edit("src/main.rs", "fn second", "pub fn second");
    fs::rename(
        library.root.join("src/main.rs"),
        library.root.join("src/lib.rs"),
    )
    .unwrap();
    assert!(run(&mut library.cargo("test --doc")).contains("1 passed"));

    run(library
        .cargo("doc --no-deps")
        .env("RUSTDOCFLAGS", "-Dwarnings"));
    let page = |name| {
        fs::read_to_string(Package::target().join(format!("doc/library/struct.{name}.html")))
            .unwrap()
    };
    assert!(page("First").contains("Writes out[slot.index], if &lt;enabled&gt;."));
    assert!(
        page("Second").contains("Writes the second value.")
            && page("Third").contains("vector registers")
    );

    fs::remove_dir_all(&library.cache).unwrap();
    run(library
        .cargo("doc --no-deps")
        .env("DOCS_RS", "1")
        .env("HRX_OFFLINE", "1"));
    assert!(!page("Third").contains("vector registers") && !library.cache.exists());

    fs::rename(&library.root, package.root.join("library")).unwrap();
    package.write(
        "src/main.rs",
        "fn main() -> hrx::Result<()> { library::run() }",
    );
    let listing = || {
        run(package
            .command("ls")
            .args(["-lR", "--full-time", "library"]))
    };
    run(package.command("chmod").args(["-R", "a-w", "library"]));
    let before = listing();
    run(&mut package.cargo("check"));
    run(&mut package.cargo("install --debug --locked --path . --root installed"));
    assert_eq!(listing(), before, "the build wrote into the library");
    run(package.command("chmod").args(["-R", "u+w", "library"]));
    assert_eq!(
        run(&mut package.command(package.root.join("installed/bin/application"))),
        "[1, 2, 3]\n"
    );
}

#[test]
fn a_package_that_was_frozen_with_version_1_runs_with_no_compiler() {
    let package = Package::new("thawed", HRX);
    run(package
        .command("cp")
        .arg("-r")
        .arg(checkout().join("tests/formats/frozen-1/."))
        .arg("."));
    let cargo = |verb| {
        let mut cargo = package.cargo(verb);
        cargo.env("HRX_FROZEN", "only");
        cargo
    };
    assert_eq!(
        run(&mut cargo("run")),
        "[28.0] 2 [4, 4] 3 count: `y` has 2 elements, but the kernel needs n = 3\n"
    );

    package.edit("hrx-builds.toml", "object = \"", "object = \"0");
    assert!(run(&mut cargo("run")).contains("[1, 1]"));
    package.edit("hrx-builds.toml", "LANES = 2", "LANES = 3");
    package.edit("mix.hip", "SIDES = 2", "SIDES = 3");
    fails(
        &mut cargo("check"),
        &["mix.hip has changed", "the build for LANES = 3 is new"],
    );
}
