//! The checker against a corpus of faulty kernels and of right ones.

use hrx::Kernel;
use hrx_emu::{Dispatch, Options, Program, Promise, Region};

mod faulty {
    hrx::prelude::kernel! { #![compiler("clang")] file = "tests/emulator/kernels/faulty.cpp" }
}

mod right {
    hrx::prelude::kernel! { #![compiler("clang")] file = "tests/emulator/kernels/right.cpp" }
}

/// Each kernel of a source, with the words that the last "Reported as" before it gives.
fn kernels(source: &str) -> Vec<(&str, &str)> {
    let mut expected = "";
    let mut kernels = Vec::new();
    for line in source.lines() {
        if let Some(words) = line.strip_prefix("// Reported as: ") {
            expected = words;
        } else if let Some(signature) = line.strip_prefix("__global__ void ") {
            kernels.push((signature.split_once('(').unwrap().0, expected));
        }
    }
    kernels
}

/// Runs a kernel as `corpus.h` says, and returns its output or its report.
fn run(program: &Program, name: &str, check: bool, seed: u64) -> Result<Vec<u32>, String> {
    let mut output = vec![0u32; 4096];
    let mut input: Vec<u32> = (0..4096).collect();
    let region = |name, words: &mut [u32], writable, offset| Region {
        name,
        address: words.as_mut_ptr().cast(),
        bytes: size_of_val(words),
        element_size: 4,
        writable,
        promise: Promise::default(),
        argument_offset: Some(offset),
    };
    let regions = [
        region("o", &mut output, true, 0),
        region("in", &mut input, false, 8),
    ];
    let mut options = Options::default();
    options.check = check;
    options.seed = seed;
    options.threads = 1;
    let dispatch = Dispatch {
        groups: [4, 1, 1],
        workgroup: [128, 1, 1],
        dynamic_shared_bytes: 0,
        arguments: &regions
            .map(|region| (region.address as u64).to_le_bytes())
            .concat(),
        regions: &regions,
        options,
    };
    // SAFETY: the regions are the two vectors, which nothing else uses meanwhile.
    unsafe { program.kernel(name).unwrap().run(&dispatch) }.map_err(|fault| fault.to_string())?;
    Ok(output)
}

fn faulty_program() -> Program {
    Program::load(faulty::OffByOne::code_object("gfx1151").unwrap()).unwrap()
}

#[test]
fn each_faulty_kernel_is_reported_for_its_bug() {
    let program = faulty_program();
    let kernels = kernels(include_str!("kernels/faulty.cpp"));
    let mut missed = Vec::new();
    for &(name, expected) in &kernels {
        match run(&program, name, true, 0) {
            Err(report) if report[name.len()..].contains(expected) => {}
            other => missed.push(format!(
                "{name} should give `{expected}`: {:?}",
                other.err()
            )),
        }
    }
    println!(
        "{} of {} faulty kernels are reported",
        kernels.len() - missed.len(),
        kernels.len()
    );
    assert!(kernels.len() >= 100 && missed.is_empty(), "{missed:#?}");
}

#[test]
fn no_right_kernel_is_reported_under_any_schedule() {
    let program = Program::load(right::Reverse::code_object("gfx1151").unwrap()).unwrap();
    let kernels = kernels(include_str!("kernels/right.cpp"));
    let mut refused = Vec::new();
    for &(name, _) in &kernels {
        let failure = (0..6).find_map(|seed| match run(&program, name, true, seed) {
            Ok(output) if run(&program, name, false, seed).as_ref() == Ok(&output) => None,
            Ok(_) => Some(format!("seed {seed}: {name}: checking changes its result")),
            Err(report) => Some(format!("seed {seed}: {report}")),
        });
        refused.extend(failure);
    }
    println!(
        "{} of {} right kernels pass",
        kernels.len() - refused.len(),
        kernels.len()
    );
    assert!(kernels.len() >= 60 && refused.is_empty(), "{refused:#?}");
}

#[test]
fn a_seed_picks_one_schedule_and_other_seeds_pick_others() {
    let program = faulty_program();
    let winner = |seed| run(&program, "two_waves_write_one_word", false, seed).unwrap()[0];
    let mut winners: Vec<_> = (1..30).map(winner).collect();
    assert!((1..30).map(winner).eq(winners.iter().copied()));
    winners.sort_unstable();
    winners.dedup();
    assert_eq!(winners, [0, 32, 64, 96]);
}
