//! Times `split` and `verify` on trees of HIP libraries, beside rocm-kpack where that is installed.
//!
//! `ROCM_KPACK_SPLIT` and `ROCM_KPACK_VERIFY` are the commands that run its `split_artifacts` and
//! `verify_artifacts`. Each time is the median of several runs that take turns, with a warm page cache.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use hrx_test_support::{peak_megabytes, run, tool};

const TARGETS: &str = "gfx90a,gfx942,gfx1100,gfx1151,gfx1201";
const KERNELS: usize = 24;
const RUNS: usize = 3;
const MEGABYTE: u64 = 1_000_000;
/// The size of each tree in megabytes, and its number of libraries. The first shows how memory grows.
const TREES: [(u64, u64); 3] = [(100, 10), (500, 50), (500, 5)];

const KERNEL_SOURCE: &str = r#"
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long long, void*);
template <int N> static __attribute__((global)) void filter(const float* in, float* out, unsigned stride) {
    unsigned i = __builtin_amdgcn_workitem_id_x();
    float sum = 0;
#pragma unroll
    for (int tap = 0; tap < 128; tap++) sum = sum * (1.0f / (tap + N + 2)) + in[i + tap * (stride + N)];
    out[i] = sum;
}
template <int N> static void keep(void** list) {
    list[N] = (void*)filter<N>;
    if constexpr (N > 0) keep<N - 1>(list);
}
__attribute__((used)) static void keep_all(void** list) { keep<KERNELS - 1>(list); }
"#;

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

fn main() {
    let Some(clang) = tool("clang") else { return };
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    env::set_current_dir(&folder).unwrap();
    fs::write("unit.hip", KERNEL_SOURCE).unwrap();
    run(Command::new(&clang)
        .args("-x hip -nogpulib -nogpuinc -O2 -fPIC -fuse-cuid=none -c unit.hip".split(' '))
        .args([
            format!("--offload-arch={TARGETS}"),
            format!("-DKERNELS={KERNELS}"),
        ]));

    let ours = |arguments: &str| format!("'{}' {arguments}", env!("CARGO_BIN_EXE_cargo-hrx"));
    let theirs = |variable, arguments| {
        env::var(variable)
            .ok()
            .map(|command| format!("{command} {arguments}"))
    };
    for (megabytes, libraries) in TREES {
        let size = make_tree(&clang, megabytes * MEGABYTE / libraries, libraries);
        println!("{} MB in {libraries} libraries", size / MEGABYTE);
        let split = theirs(
            "ROCM_KPACK_SPLIT",
            "--artifact-dir in --artifact-prefix app --output-dir theirs",
        );
        let compress = ours("split --compress --name app --output ours in/kpack/stage");
        compare("split --compress", &compress, None, &["ours"]);
        compare(
            "split",
            &ours("split --name app --output ours in/kpack/stage"),
            split,
            &["ours", "theirs"],
        );
        let verify = theirs("ROCM_KPACK_VERIFY", "--artifacts-dir ours");
        compare("verify", &ours("verify --artifacts-dir ours"), verify, &[]);
    }
}

/// Makes an artifact of equal libraries, each of many translation units. Returns its size.
fn make_tree(clang: &Path, library_size: u64, libraries: u64) -> u64 {
    let link = |units: u64| {
        let arguments = [
            "-shared",
            "-Wl,--allow-multiple-definition",
            "-o",
            "unit.so",
        ];
        run(Command::new(clang)
            .args(arguments)
            .args((0..units).map(|_| "unit.o")));
        fs::metadata("unit.so").unwrap().len()
    };
    let unit_size = link(2) - link(1);
    link(library_size.div_ceil(unit_size));
    let _ = fs::remove_dir_all("in");
    fs::create_dir_all("in/kpack/stage/lib").unwrap();
    fs::write("in/artifact_manifest.txt", "kpack/stage\n").unwrap();
    (0..libraries)
        .map(|index| fs::copy("unit.so", format!("in/kpack/stage/lib/lib{index}.so")).unwrap())
        .sum()
}

/// `outputs` are the folders that the commands write, ours first.
fn compare(label: &str, ours: &str, theirs: Option<String>, outputs: &[&str]) {
    let commands: Vec<_> = [Some(ours), theirs.as_deref()]
        .into_iter()
        .flatten()
        .collect();
    let mut costs = vec![Vec::new(); commands.len()];
    for _ in 0..RUNS {
        for (index, command) in commands.iter().enumerate() {
            let _ = outputs.get(index).map(fs::remove_dir_all);
            // Otherwise each run would pay for writing back the one before.
            run(&mut Command::new("sync"));
            costs[index].push(measure(command));
        }
    }
    let median = |costs: &mut Vec<Cost>| {
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        costs[RUNS / 2]
    };
    let ours = median(&mut costs[0]);
    print!(
        "  {label:17}{:7.3} s {:5.0} MB",
        ours.seconds, ours.megabytes
    );
    if let Some(theirs) = costs.get_mut(1).map(median) {
        let ratio = theirs.seconds / ours.seconds;
        print!(
            "   rocm-kpack {:7.3} s {:5.0} MB   {ratio:.1}x",
            theirs.seconds, theirs.megabytes
        );
    }
    println!();
}

/// The wall time and the peak resident memory of a shell command.
fn measure(command: &str) -> Cost {
    let start = Instant::now();
    let megabytes = peak_megabytes(
        Command::new("sh")
            .args(["-c", command])
            .stdout(Stdio::null()),
    );
    Cost {
        seconds: start.elapsed().as_secs_f64(),
        megabytes,
    }
}
