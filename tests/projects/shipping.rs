//! Release binaries: the same bytes everywhere, and whole after the linker.

use std::fs;
use std::path::Path;

use hrx_test_support::{Package, checkout, run, tool};

use crate::{BUILD, write_program};

const RELEASE: &str = "[dependencies]\nhrx-kernel = { path = '$HRX', default-features = false }
[profile.release]\nopt-level = 1\nlto = true\nstrip = true";

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes
        .windows(text.len())
        .any(|window| window == text.as_bytes())
}

#[test]
#[ignore = "slow, so .ci/run runs it"]
fn two_machines_build_the_same_binary() {
    let built = Package::target().join("release/same");
    let machines =
        [("C", "UTC", "ann"), ("tr_TR.UTF-8", "Asia/Tokyo", "bo")].map(|(locale, zone, user)| {
            let package = Package::new("same", &format!("{RELEASE}\n{BUILD}"));
            write_program(&package);
            // The dependencies are built once. All that hrx generates is in the package.
            run(&mut package.cargo("clean --release --package same"));
            let mut cargo = package.cargo_for_release();
            cargo.env("HRX_TARGETS", "gfx1151,gfx942");
            run(cargo.envs([("LC_ALL", locale), ("TZ", zone), ("USER", user)]));
            let binary = fs::read(&built).unwrap();
            let own = package.root.parent().and_then(Path::file_name).unwrap();
            assert!(
                !contains(&binary, own.to_str().unwrap().rsplit(' ').next().unwrap()),
                "a path is embedded"
            );
            assert!(
                !contains(&binary, &format!("{}/", checkout().display()))
                    && !contains(&binary, "/hrx/bundles/")
            );
            (package, binary)
        });
    assert!(machines[0].1 == machines[1].1, "the binaries differ");

    let Some(objdump) = tool("llvm-objdump") else {
        return;
    };
    machines[0].0.write("same", &machines[0].1);
    let listing = run(machines[0]
        .0
        .command(objdump)
        .args(["--offloading", "same"]));
    for target in ["gfx1151", "gfx942"] {
        assert_eq!(
            listing
                .lines()
                .filter(|line| line.ends_with(target))
                .count(),
            3,
            "{listing}"
        );
    }
}
