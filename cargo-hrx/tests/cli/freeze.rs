//! A library's road from its workspace to a machine that has no compiler.

use std::fs;
use std::process::Command;

use hrx_test_support::{Package, checkout, fails, run};

use crate::hrx;

const LIBRARY: &str = r#"
hrx::prelude::kernel! { #![unsafe(trusted)] #![specialize(STEP: u32 = 0 in 0..=9)] file = "kernels/scale.hip" }

pub fn scaled(step: u32) -> hrx::Result<f32> {
    let device = hrx::Device::open()?;
    let mut x = device.upload(&[1.0])?;
    Scale { x: &mut x }.launch_as(ScaleValues { step }, &device)?;
    Ok(x.to_vec()?[0])
}
"#;

const KERNEL: &str = "#include <factor.h>
__global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
void scale([[hrx::len(1)]] float* x) { *x = *x * FACTOR + STEP; }
";

/// Prints the result for the step in its argument.
const MAIN: &str = "fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!(\"{}\", ops::scaled(std::env::args().nth(1).unwrap().parse()?)?);
    Ok(())
}";

fn patch(package: &Package) {
    package.write(
        ".cargo/config.toml",
        format!(
            "patch.crates-io.hrx-kernel.path = '{}'",
            checkout().display()
        ),
    );
}

/// Its `hrx.toml`, which is outside the library, makes the factor 3.
fn workspace() -> Package {
    let package = Package::new("shop", "[workspace]\n[dependencies]\nops.path = 'ops'");
    package.manifest(
        "ops/Cargo.toml",
        "ops",
        "[dependencies]\nhrx-kernel = '0.1'\n[features]\njit = ['hrx-kernel/jit']",
    );
    patch(&package);
    package.write(
        "hrx.toml",
        "include = ['ops/include']\n[define]\nFACTOR = 3\n",
    );
    package.write(
        "ops/include/factor.h",
        "#ifndef FACTOR\n#define FACTOR 1\n#endif\n",
    );
    package.write("ops/kernels/scale.hip", KERNEL);
    package.write("ops/src/lib.rs", LIBRARY);
    package.write("src/main.rs", MAIN);
    package
}

fn in_library(package: &Package, mut command: Command) -> Command {
    let folder = package.root.join("ops");
    command.env("PWD", &folder).current_dir(folder);
    command
}

/// With no cache, no way to make one, and no leave to fetch.
fn without_compiler(program: &Package, arguments: &str) -> Command {
    let mut command = program.cargo(arguments);
    command
        .env("HRX_CACHE_DIR", program.root.join("Cargo.toml/cache"))
        .env("HRX_OFFLINE", "1");
    command
}

#[test]
#[ignore = "slow, so .ci/run runs it"]
fn a_frozen_library_builds_from_its_package_with_no_compiler() {
    let shop = workspace();
    let freeze = |flags: &str| in_library(&shop, hrx(&shop, &format!("freeze{flags}")));
    let pack = || in_library(&shop, shop.cargo("package --allow-dirty"));
    fails(
        &mut shop.cargo("run 4"),
        &["no build for STEP = 4", "`jit`"],
    );
    assert_eq!(
        run(shop
            .cargo("run --features ops/jit 4")
            .env("HRX_RECORD_BUILDS", "1")),
        "7\n"
    );
    fails(&mut pack(), &["hrx.toml is not in the package"]);

    assert!(run(&mut freeze("")).contains("holds 2 object(s)"));
    assert!(run(&mut freeze("")).contains("0 file(s) written"));
    shop.edit("ops/kernels/scale.hip", "+ STEP", "- STEP");
    fails(
        &mut freeze(" --check"),
        &["of \"scale\", differs from what the source gives"],
    );
    fails(&mut pack(), &["kernels/scale.hip has changed"]);
    assert_eq!(run(&mut shop.cargo("run 4")), "-1\n");
    shop.write("ops/kernels/scale.hip", KERNEL.replace('\n', "\r\n"));
    run(&mut freeze(" --check"));
    run(&mut pack());

    let program = Package::new("customer", "[dependencies]\nops.path = 'ops-0.1.0'");
    patch(&program);
    program.write("src/main.rs", MAIN);
    run(program
        .command("tar")
        .arg("xf")
        .arg(Package::target().join("package/ops-0.1.0.crate")));
    assert_eq!(run(&mut without_compiler(&program, "run 4")), "7\n");
    fails(
        without_compiler(&program, "check").env("HRX_FROZEN", "never"),
        &["HRX_OFFLINE forbids fetching"],
    );
    fails(
        without_compiler(&program, "check").env("HRX_TARGETS", "gfx1100"),
        &["not frozen for the target gfx1100"],
    );

    // The library finds the program by the target folder.
    std::os::unix::fs::symlink(Package::target(), program.root.join("target")).unwrap();
    program.write("hrx.toml", "targets = ['gfx1100']");
    run(&mut program.cargo("clean --package ops"));
    run(program.cargo("build").env_remove("CARGO_TARGET_DIR"));
    let listing = run(&mut hrx(&program, "inspect --brief target/debug/customer"));
    assert!(
        listing.contains("gfx1100 scale_4") && listing.contains("gfx1151 scale"),
        "{listing}"
    );
}

#[test]
fn cargos_own_flag_forbids_fetching() {
    let shop = workspace();
    shop.edit("Cargo.toml", "shop", "offline-shop");
    fs::remove_dir_all(&shop.cache).unwrap();
    fails(
        &mut shop.cargo("build --offline"),
        &["cargo's --offline forbids fetching"],
    );
}
