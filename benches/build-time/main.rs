//! What kernels add to `cargo build`, in a user's default dev profile.

mod frozen;
mod ir;

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use hrx_build::__private::Toolchains;
use hrx_test_support::{Package, checkout, peak_megabytes, run};

const ROUNDS: usize = 31;

/// Saxpy, under a name and with a constant that make it unlike any other.
fn kernel(number: usize) -> String {
    format!(
        "__global__ [[loom::workgroup_size(256, 1, 1), hrx::items(n)]]
        void saxpy{number}(float a, [[hrx::len(n)]] const float* x, [[hrx::len(n)]] float* y, unsigned n) {{
            unsigned i = blockIdx.x * 256u + threadIdx.x;
            if (i < n) y[i] = a * x[i] + y[i] + {number};
        }}\n"
    )
}

fn block(kernels: &str) -> String {
    format!("hrx::prelude::kernel! {{\n#include <hip/hip_runtime.h>\n{kernels}}}\n")
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn milliseconds(command: &mut Command) -> f64 {
    let start = Instant::now();
    run(command);
    start.elapsed().as_secs_f64() * 1e3
}

fn build(package: &Package, source: &str) -> Command {
    package.write("src/lib.rs", source);
    let mut cargo = package.cargo_by_default("build");
    cargo.env("TICKS", package.root.join("ticks"));
    cargo
}

/// For each block, the milliseconds of its expansion, and whether that started a process.
fn expansions(package: &Package, blocks: &[String]) -> Vec<(f64, bool)> {
    package.write("ticks", "");
    run(&mut build(
        package,
        &format!(
            "::clock::tick!();{}::clock::tick!();",
            blocks.join("::clock::tick!();")
        ),
    ));
    let log = fs::read_to_string(package.root.join("ticks")).unwrap();
    let ticks: Vec<_> = log
        .lines()
        .map(|line| {
            line.split(' ')
                .map(|n| n.parse::<u64>().unwrap())
                .collect::<Vec<_>>()
        })
        .collect();
    ticks
        .windows(2)
        .map(|pair| {
            (
                (pair[1][0] - pair[0][2]) as f64 / 1e3,
                pair[0][1] != pair[1][1],
            )
        })
        .collect()
}

/// The two processes that any build of the kernel needs: on the headers that hrx's build reads, or with the
/// kernel respelled to need none.
fn bare(package: &Package, number: usize, headers: bool) -> f64 {
    let zig = Toolchains::new(|_| {})
        .unwrap()
        .pinned()
        .unwrap()
        .root
        .join("zig");
    let kernel = kernel(number).replace("__global__", "extern \"C\" __attribute__((global))");
    let source = if headers {
        let start = "#include <hrx/prelude.h>\n#include <hip/hip_runtime.h>\n#pragma clang force_cuda_host_device end";
        format!("{start}\n{kernel}")
    } else {
        kernel
            .replace("blockIdx.x", "__builtin_amdgcn_workgroup_id_x()")
            .replace("threadIdx.x", "__builtin_amdgcn_workitem_id_x()")
    };
    package.write("bare.cpp", source);
    let flags = "clang -cc1 -triple amdgcn-amd-amdhsa -aux-triple x86_64-unknown-linux-gnu -fcuda-is-device -x hip \
                 -w -O3 -std=c++26 -fcuda-allow-variadic-functions -target-cpu gfx1151 -emit-obj -disable-free \
                 -mrelocation-model pic -disable-llvm-verifier -D__HRX_WAVEFRONT_SIZE__=32 \
                 -D__HRX_CODE_OBJECT_VERSION__=6 \
                 bare.cpp -o bare.o -isystem";
    milliseconds(
        package
            .command(&zig)
            .args(flags.split_whitespace())
            .arg(checkout().join("hrx-build/include"))
            .arg("-isystem")
            .arg(checkout().join("hrx-build/include/minimal")),
    ) + milliseconds(package.command(&zig).args([
        "ld.lld",
        "-shared",
        "--threads=1",
        "bare.o",
        "-o",
        "bare.hsaco",
    ]))
}

fn one_kernel(package: &Package) {
    let [mut edited, mut alone, mut headless, mut first, mut later] = [const { Vec::new() }; 5];
    let mut started = false;
    for round in 0..ROUNDS {
        let blocks = [block(&kernel(round + 1)), block(&kernel(0))];
        let cold = expansions(package, &blocks)[0].0;
        alone.push(bare(package, round, true));
        headless.push(bare(package, round, false));
        let again = expansions(package, &blocks);
        edited.push(cold - again[0].0);
        first.push(again[0].0);
        later.push(again[1].0);
        started |= again.iter().any(|expansion| expansion.1);
    }
    let [edited, alone, headless, first, later] =
        [edited, alone, headless, first, later].map(median);
    println!(
        "an edit to a kernel adds {edited:.1} ms; bare compiler and linker: {alone:.1} ms; {:.2}x",
        edited / alone
    );
    println!(
        "those two with no header: {headless:.1} ms; {:.2}x",
        edited / headless
    );
    println!(
        "an unchanged block: {first:.2} ms as the crate's first, then {later:.2} ms; a process started: {started}"
    );
}

fn many_kernels(package: &Package) {
    type Join = fn(Vec<String>) -> String;
    let forms: [(&str, Join); 2] = [
        ("in one block", |kernels| block(&kernels.concat())),
        ("in a block each", |kernels| {
            kernels.iter().map(|kernel| block(kernel)).collect()
        }),
    ];
    for (form, join) in forms {
        let [few, many] = [1000..1050, 2000..2500].map(|numbers| {
            let source = join(numbers.map(kernel).collect());
            [
                milliseconds(&mut build(package, &source)),
                milliseconds(&mut build(package, &source)),
            ]
        });
        for (index, state) in ["cold", "warm"].into_iter().enumerate() {
            let few = few[index];
            let many = many[index];
            println!(
                "50 and 500 kernels {form}, {state}: {few:.0} and {many:.0} ms; {:.1}x",
                many / few
            );
        }
    }
}

fn large_object(package: &Package) {
    let source = block(
        "__constant__ unsigned table[1310720] = {1, 2};\n__global__ void pick(unsigned* i) { *i = table[*i]; }",
    );
    run(&mut build(package, &source));
    let size = fs::metadata(&package.cached("embedded")[0]).unwrap().len() as f64 / 1e6;
    let [empty, large] =
        ["", &source].map(|source| peak_megabytes(build(package, source).stderr(Stdio::null())));
    println!(
        "rustc's memory: {empty:.0} MB for an empty crate, {large:.0} MB with an object of {size:.1} MB"
    );
}

fn main() {
    let package = Package::new(
        "timed",
        "[dependencies]\nhrx-kernel.path = '$HRX'\nclock.path = 'clock'",
    );
    package.manifest("clock/Cargo.toml", "clock", "[lib]\nproc-macro = true");
    package.write("clock/src/lib.rs", include_str!("clock.rs"));
    run(&mut build(&package, &block(&kernel(0))));
    if std::env::args().any(|argument| argument == "frozen") {
        return frozen::library(&package);
    }
    ir::one_file(&package);
    if std::env::args().any(|argument| argument == "ir") {
        return;
    }
    one_kernel(&package);
    if !std::env::args().any(|argument| argument == "quick") {
        many_kernels(&package);
        large_object(&package);
    }
}
