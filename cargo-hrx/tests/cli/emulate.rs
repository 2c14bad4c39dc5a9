//! `emulate`, on a C++ program that is built against AMD's headers and runs on AMD's HIP and ROCr.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

use hrx_test_support::{Package, aborted_by_hip, checkout, fails, missing, run, tool};

use crate::hrx;

const SOURCE: &str = include_str!("sources/rocm_program.hip");

/// A file that `.ci/install` leaves.
fn installed(path: &str) -> Option<PathBuf> {
    let file = checkout().join("target/tools").join(path);
    if !file.exists() {
        missing(&format!("target/tools/{path}, from .ci/install"));
    }
    file.exists().then_some(file)
}

fn program() -> Option<&'static Path> {
    static PROGRAM: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let sdk = installed("triton/backends/amd")?;
        let hip = installed("hip/lib")?;
        let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rocm_program");
        let flags = "-x hip --offload-arch=gfx1151 -mcode-object-version=5 -O2 -gline-tables-only -nogpuinc \
            -fno-offload-uniform-block -include __clang_hip_runtime_wrapper.h -include device_library.h \
            --hip-device-lib=ocml.bc --hip-device-lib=ockl.bc rocm_program.hip -lamdhip64";
        run(Command::new(tool("clang++")?)
            .current_dir(checkout().join("cargo-hrx/tests/cli/sources"))
            .args(flags.split(' '))
            .arg(format!("-isystem{}/include", sdk.display()))
            .arg(format!("--hip-device-lib-path={}/lib", sdk.display()))
            .arg(format!("-L{}", hip.display()))
            .arg(format!("-Wl,-rpath,{}", hip.display()))
            .arg("-o")
            .arg(&program));
        Some(program)
    });
    PROGRAM.as_deref()
}

/// Runs the program's `task`. Every path that `emulate` has to pass on holds a space.
fn emulate(options: &str, task: &str) -> Option<Output> {
    let package = Package::empty();
    let rocr = package.root.join("rocr");
    std::os::unix::fs::symlink(installed("rocr")?, &rocr).unwrap();
    let library = package.root.join("libhrx_vgpu.so");
    fs::copy(
        env::current_exe().unwrap().with_file_name("libhrx_vgpu.so"),
        &library,
    )
    .unwrap();
    let mut command = hrx(&package, options);
    command.args(["--".as_ref(), program()?, task.as_ref()]);
    command.env("HRX_VGPU_LIBRARY", library);
    command.env("HRX_HSA_LIBRARY", rocr.join("libhsa-runtime64.so.1"));
    Some(command.output().unwrap())
}

#[track_caller]
fn printed(output: Output) -> String {
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_fault(output: &Output, parts: &[&str]) {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(aborted_by_hip(output), "{output:?}");
    for part in parts {
        assert!(errors.contains(part), "`{part}` is not in:\n{errors}");
    }
    assert!(!errors.contains("does not model"), "{errors}");
}

fn line_of(mark: &str) -> String {
    let index = SOURCE
        .lines()
        .position(|line| line.ends_with(mark))
        .unwrap();
    format!("rocm_program.hip:{}", index + 1)
}

#[test]
fn copies_scratch_globals_streams_and_events_work() {
    for options in ["emulate", "emulate --check"] {
        assert_eq!(
            printed(need!(emulate(options, "compute"))),
            "41 21 17 5, timed 1\n"
        );
    }
}

#[test]
fn a_grid_may_end_within_a_workgroup() {
    assert_eq!(
        printed(need!(emulate("emulate --check", "ragged"))),
        "350 work-items\n"
    );
}

#[test]
fn hostcalls_print_and_allocate() {
    for options in ["emulate", "emulate --check"] {
        let text = printed(need!(emulate(options, "greet")));
        assert_eq!(text.lines().count(), 80);
        assert!(text.contains("lane 39 of workgroup 1 has 1.5\n"), "{text}");
        assert_eq!(
            printed(need!(emulate(options, "allocate"))),
            "read back 9\n"
        );
    }
}

#[test]
fn a_fault_names_its_line_and_reaches_the_runtime() {
    let stray = need!(emulate("emulate", "stray"));
    assert_fault(
        &stray,
        &[
            "poke(int*, long): a write of byte 4096",
            &line_of("POKE"),
            "Memory access fault by GPU",
        ],
    );
    let failed = need!(emulate("emulate", "assert"));
    assert_fault(
        &failed,
        &[
            "insist(int): the kernel trapped",
            "`value == 1' failed",
            "HSA_STATUS_ERROR_EXCEPTION",
        ],
    );
}

#[test]
fn the_checks_find_what_a_gpu_lets_pass() {
    for (task, report, mark) in [
        ("overrun", "there are 40 bytes", "POKE"),
        ("race", "data race", "RACE"),
    ] {
        printed(need!(emulate("emulate", task)));
        assert_fault(
            &need!(emulate("emulate --check", task)),
            &[report, &line_of(mark)],
        );
    }
}

#[test]
fn what_is_not_modelled_is_refused_by_name() {
    let output = need!(emulate("emulate", "reserve"));
    assert_eq!(output.status.code(), Some(3), "{output:?}");
    assert!(
        String::from_utf8_lossy(&output.stderr)
            .contains("does not model virtual memory management"),
        "{output:?}"
    );
}

#[test]
fn it_exits_as_the_program_does() {
    assert_eq!(need!(emulate("emulate", "exit")).status.code(), Some(42));
    assert_eq!(
        need!(emulate("emulate", "terminate")).status.signal(),
        Some(15)
    );
}

#[test]
fn a_rocr_without_the_hook_is_explained() {
    let package = Package::empty();
    package.write("old.so", "hsa_init");
    let with = |library: &str| {
        let mut command = hrx(&package, "emulate -- true");
        command.env("HRX_HSA_LIBRARY", library);
        command
    };
    fails(
        &mut with("old.so"),
        &["old.so has no hook for a virtual GPU", "pip install"],
    );
    fails(&mut with("absent.so"), &["HRX_HSA_LIBRARY names absent.so"]);
}
