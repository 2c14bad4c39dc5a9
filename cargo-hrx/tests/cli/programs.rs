//! The commands on real programs that cargo builds.

use std::fs;

use hrx_test_support::{Package, fails, run};
use serde_json::Value;

use crate::hrx;

fn block(name: &str, value: i32) -> String {
    format!(
        "#[hrx::kernel(workgroup = 1, groups = 1, unsafe(trusted))]
        fn {name}(#[len(1)] out: &mut [i32]) {{ \"*out = {value};\" }}
        #[unsafe(no_mangle)]
        pub extern \"C\" fn run_{name}() -> i32 {{
            let device = hrx::Device::open().unwrap();
            let mut out = device.zeros(1).unwrap();
            {} {{ out: &mut out }}.launch(&device).inspect_err(|error| eprintln!(\"{{error}}\")).map_or(-1, |()| out.to_vec().unwrap()[0])
        }}",
        name.to_uppercase()
    )
}

#[test]
fn a_new_crate_runs_is_locked_and_is_recorded() {
    let mut package = Package::empty();
    run(&mut hrx(&package, "new fresh"));
    fails(&mut hrx(&package, "new fresh"), &["already exists"]);
    package.root.push("fresh");
    // Without the profile it shares the other tests' build of the emulator.
    package.edit("Cargo.toml", "opt-level = 3", "");
    assert_eq!(
        run(&mut package.cargo("run")),
        "y = [2.0, 4.0, 6.0] on emulator\n"
    );

    package.write("loom/libloomc.so", "not the pinned compiler");
    run(&mut hrx(&package, "lock --compiler ./loom"));
    fails(
        &mut package.cargo("build"),
        &["hrx.lock needs the compiler"],
    );
    run(&mut hrx(&package, "lock"));

    let binary = Package::target().join("debug/fresh");
    run(hrx(&package, "capture --output record.json --binary")
        .arg(&binary)
        .args(["--", env!("CARGO"), "build"]));
    let record: Value =
        serde_json::from_slice(&fs::read(package.root.join("record.json")).unwrap()).unwrap();
    let brief = run(hrx(&package, "inspect --brief").arg(&binary));
    assert_eq!(
        format!(
            "{} gfx1151 saxpy\n",
            record["kernels"][0]["sha256"].as_str().unwrap()
        ),
        brief
    );
    assert_eq!(record["compiler_sha256"], record["native_hashes"]["zig"]);
    run(&mut hrx(&package, "attest record.json"));

    package.edit("src/main.rs", "+ y[i]", "- y[i]");
    run(&mut package.cargo("build"));
    let named = [
        "source file src/main.rs changed",
        "kernel saxpy for gfx1151 changed",
        "3 differences",
    ];
    fails(&mut hrx(&package, "attest record.json"), &named);
}

#[test]
#[ignore = "slow, so .ci/run runs it"]
fn kernels_of_several_crates_survive_the_linker_and_a_split() {
    let dependency = "[dependencies]\nhrx-kernel.path = '$HRX'";
    let tables = format!(
        "{dependency}\ninner.path = 'inner'\n[lib]\nname = 'plugin'\ncrate-type = ['cdylib']
        [profile.release]\nopt-level = 1\nlto = true\nstrip = true
        [profile.release.package]\nhrx-emu.opt-level = 0\nhrx-runtime.opt-level = 0"
    );
    let package = Package::new("linked", &tables);
    package.manifest("inner/Cargo.toml", "inner", dependency);
    package.write("inner/src/lib.rs", block("a", 1));
    package.write("src/lib.rs", block("b", 2) + "pub use inner::run_a;");
    package.write(
        "src/main.rs",
        block("c", 3) + r#"fn main() { println!("{} {}", inner::run_a(), run_c()) }"#,
    );
    package.write(
        "host.c",
        "int run_a(), run_b(); int main() { return run_a() + run_b() != 3; }",
    );
    run(package
        .cargo_for_release()
        .env("HRX_TARGETS", "gfx1151,gfx1100"));

    let built = ["linked", "libplugin.so"].map(|name| Package::target().join("release").join(name));
    assert_eq!(run(&mut package.command(&built[0])), "1 3\n");
    assert!(built.iter().all(|file| {
        run(hrx(&package, "inspect --brief").arg(file))
            .lines()
            .count()
            == 4
    }));
    run(hrx(&package, "split --name app --output dist").args(&built));
    run(&mut hrx(&package, "verify --artifacts-dir dist"));

    let install = |artifact| {
        run(package.command("cp").args([
            "-R",
            &format!("dist/app_{artifact}/kpack/stage/."),
            "opt",
        ]))
    };
    let start = || {
        package
            .command(package.root.join("opt/linked"))
            .output()
            .unwrap()
    };
    install("generic");
    assert!(String::from_utf8_lossy(&start().stderr).contains("opt/.kpack/app_gfx1151.kpack"));
    install("gfx1151");
    assert_eq!(start().stdout, b"1 3\n");
    run(package.command("cc").args([
        "host.c",
        "-Lopt",
        "-lplugin",
        "-Wl,-rpath,$ORIGIN/opt",
        "-o",
        "host",
    ]));
    run(&mut package.command(package.root.join("host")));

    // The archive of a later build has the same names, and other code.
    package.edit("inner/src/lib.rs", "*out = 1", "*out = 9");
    run(&mut package.cargo_for_release());
    fs::remove_dir_all(package.root.join("dist")).unwrap();
    run(hrx(&package, "split --name app --output dist").args(&built));
    install("gfx1151");
    let stale = start();
    assert!(
        String::from_utf8_lossy(&stale.stderr).contains("has the SHA-256")
            && stale.stdout == b"-1 3\n"
    );
}
