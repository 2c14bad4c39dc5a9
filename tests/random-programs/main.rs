//! Seeded random programs, run on the emulator and compared with the same C++ compiled for the host.
//!
//! `HRX_RANDOM_PROGRAMS=0..5000` chooses the seeds. `replay` takes the comparison to a real GPU.

mod batch;
mod generator;
mod launch;
mod replay;

use std::path::Path;
use std::process::Command;
use std::sync::Mutex;
use std::{env, thread};

use batch::Batch;
use hrx::{Device, EmulatorOptions, Module};
use launch::Data;

const SEEDS: &str = "HRX_RANDOM_PROGRAMS";

fn chosen_batches() -> Vec<Batch> {
    let text = env::var(SEEDS).unwrap_or("0..240".into());
    let range = text
        .split_once("..")
        .and_then(|(first, end)| first.parse().ok().zip(end.parse().ok()));
    let (first, end): (u64, u64) =
        range.unwrap_or_else(|| panic!("{SEEDS} takes a range, such as 0..5000"));
    (first / batch::SIZE..end.div_ceil(batch::SIZE))
        .map(Batch)
        .collect()
}

/// Runs `judge` on all cores, and prints and returns its complaints.
fn judge_all(
    batches: &[Batch],
    judge: impl Fn(Batch) -> Result<Vec<String>, String> + Sync,
) -> Vec<String> {
    assert!(!batches.is_empty(), "there is no program to run");
    let pending = Mutex::new(batches.iter());
    let complaints = Mutex::new(Vec::new());
    let next = || pending.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(&batch) = next() {
                    let found = judge(batch).unwrap_or_else(|error| vec![error]);
                    found.iter().for_each(|complaint| eprintln!("{complaint}"));
                    complaints.lock().unwrap().extend(found);
                }
            });
        }
    });
    let programs = batches.iter().flat_map(|batch| batch.seeds()).count();
    let complaints = complaints.into_inner().unwrap();
    println!("{programs} programs, {} failures", complaints.len());
    complaints
}

/// A fault loses the device, so each program gets its own.
fn emulate(bundle: &[u8], seed: u64, check: bool) -> hrx::Result<Data> {
    let device = Device::emulator_with(EmulatorOptions::new().check(check))?;
    // SAFETY: our own build made the bundle.
    launch::run(&device, &unsafe { Module::load(&device, bundle)? }, seed)
}

/// A checked run takes other paths through the emulator, and must find nothing to report.
fn compare_with_host(batch: Batch, clang: &Path) -> Result<Vec<String>, String> {
    let bundle = batch.compile("gfx1151")?;
    let complaints = batch
        .seeds()
        .zip(batch.run_on_host(clang))
        .filter_map(|(seed, expected)| {
            let complaint = [false, true].into_iter().find_map(|check| {
                match emulate(&bundle, seed, check) {
                    Ok(found) => found.difference(&expected),
                    Err(error) => Some(error.to_string()),
                }
            })?;
            Some(format!(
                "seed {seed} of {batch}, in {}: {complaint}",
                batch.save()
            ))
        });
    Ok(complaints.collect())
}

#[test]
fn the_emulator_agrees_with_the_host() {
    let Some(clang) = hrx_test_support::tool("clang++") else {
        return;
    };
    assert!(judge_all(&chosen_batches(), |batch| compare_with_host(batch, &clang)).is_empty());
    if env::var_os(SEEDS).is_some() {
        return;
    }
    // A process chooses its vector instructions once. These find the objects in the cache.
    for level in ["avx2", "portable"] {
        let mut again = Command::new(env::current_exe().unwrap());
        again
            .arg("the_emulator_agrees_with_the_host")
            .env(SEEDS, "0..80")
            .env("HRX_EMULATOR_SIMD", level);
        assert!(hrx_test_support::run(&mut again).contains("1 passed"));
    }
}
