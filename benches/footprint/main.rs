//! A one-kernel program with hrx and with hrx-rs: a cold `cargo build`, the crates, and the stripped size.

use std::collections::BTreeSet;
use std::fs;
use std::time::Instant;

use hrx_test_support::{Package, run};

const SAXPY: &str = include_str!("../../examples/saxpy.rs");

struct Footprint {
    seconds: f64,
    crates: usize,
    bytes: u64,
}

/// Sources are downloaded first, and hrx's compiler is installed. All else starts from nothing.
fn measure(name: &str, dependency: &str, source: &str) -> Footprint {
    let package = Package::new(
        "program",
        &format!("[dependencies]\n{dependency}\n[profile.release]\nstrip = true"),
    );
    package.write("src/main.rs", source);
    fs::remove_file(package.root.join("Cargo.lock")).unwrap();
    let cargo = |arguments| {
        let mut cargo = package.cargo_by_default(arguments);
        // hrx comes by path here. From a registry, as hrx-rs is, it would not be built incrementally.
        cargo.env("CARGO_INCREMENTAL", "0");
        run(cargo.env_remove("CARGO_TARGET_DIR"))
    };
    cargo("fetch");
    let start = Instant::now();
    cargo("build");
    let seconds = start.elapsed().as_secs_f64();
    let tree = cargo("tree --edges normal,build --prefix none");
    let crates = tree
        .lines()
        .map(|line| line.split(' ').take(2).collect::<Vec<_>>())
        .collect::<BTreeSet<_>>()
        .len()
        - 1;
    cargo("build --release");
    let bytes = fs::metadata(package.root.join("target/release/program"))
        .unwrap()
        .len();
    println!(
        "{name:24} {seconds:6.1} s {crates:4} crates {:6} KB stripped",
        bytes / 1000
    );
    Footprint {
        seconds,
        crates,
        bytes,
    }
}

fn main() {
    let plain = measure(
        "no kernel",
        "",
        "fn main() { assert_eq!(vec![std::env::args().len() as f32], [1.0]); }",
    );
    let bare = measure(
        "hrx without the emulator",
        "hrx-kernel = { path = '$HRX', default-features = false }",
        SAXPY,
    );
    println!(
        "hrx adds {} KB without the emulator",
        (bare.bytes - plain.bytes) / 1000
    );
    let ours = measure("hrx", "hrx-kernel.path = '$HRX'", SAXPY);
    if !std::env::args().any(|argument| argument == "quick") {
        let peer = measure(
            "hrx-rs 0.12.0",
            "hrx = { package = 'hrx-rs', version = '=0.12.0' }",
            include_str!("peer.rs"),
        );
        let crates = ours.crates as f64 / peer.crates as f64;
        let size = ours.bytes as f64 / peer.bytes as f64;
        println!(
            "hrx over hrx-rs: {:.3}x the time, {crates:.2}x the crates, {size:.2}x the size",
            ours.seconds / peer.seconds
        );
    }
}
