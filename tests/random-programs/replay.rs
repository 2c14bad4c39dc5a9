//! Compares a real GPU with the emulator, on a machine that needs no compiler.
//!
//! `export` fills the folder `HRX_RANDOM_FOLDER` with code for `HRX_RANDOM_TARGET` and the emulator's
//! results for gfx1151. `replay` runs that code on the device that `HRX_DEVICE` names.

use std::path::{Path, PathBuf};
use std::{env, fs};

use hrx::{Device, Module};

use crate::batch::Batch;
use crate::launch::{self, Data};
use crate::{chosen_batches, emulate, judge_all};

fn folder() -> PathBuf {
    env::var_os("HRX_RANDOM_FOLDER")
        .expect("HRX_RANDOM_FOLDER names the folder of programs")
        .into()
}

fn line(data: &Data) -> String {
    data.digest()
        .iter()
        .map(|hash| format!("{hash:08x}"))
        .collect::<Vec<_>>()
        .join(" ")
}

fn write(folder: &Path, batches: &[Batch], target: &str) -> Vec<String> {
    fs::create_dir_all(folder).unwrap();
    judge_all(batches, |batch| {
        let bundle = batch.compile("gfx1151")?;
        let lines = batch
            .seeds()
            .map(|seed| Ok(line(&emulate(&bundle, seed, false)?) + "\n"));
        let results = lines
            .collect::<hrx::Result<String>>()
            .map_err(|error| error.to_string())?;
        fs::write(
            folder.join(format!("{}.bundle", batch.0)),
            batch.compile(target)?,
        )
        .unwrap();
        fs::write(folder.join(format!("{}.results", batch.0)), results).unwrap();
        Ok(Vec::new())
    })
}

fn compare(folder: &Path, device: &Device) -> Vec<String> {
    println!("on {:?}", device.info());
    let names = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    let batches = names
        .filter_map(|name| name.to_str()?.strip_suffix(".results")?.parse().ok())
        .map(Batch);
    judge_all(&batches.collect::<Vec<_>>(), |batch| {
        let read = |kind| fs::read(folder.join(format!("{}.{kind}", batch.0))).unwrap();
        let results = String::from_utf8(read("results")).unwrap();
        assert_eq!(
            results.lines().count(),
            batch.seeds().count(),
            "the results of {batch} are cut short"
        );
        // SAFETY: `export` made the bundle.
        let module = unsafe { Module::load(device, &read("bundle")) };
        let module = module.map_err(|error| format!("{batch}: {error}"))?;
        let complaints = batch
            .seeds()
            .zip(results.lines())
            .filter_map(|(seed, expected)| {
                let found = launch::run(device, &module, seed)
                    .map_or_else(|error| error.to_string(), |it| line(&it));
                (found != expected).then(|| {
                    format!("seed {seed} of {batch}:\n    here {found}\nemulator {expected}")
                })
            });
        Ok(complaints.collect())
    })
}

#[test]
#[ignore = "writes programs for another machine"]
fn export() {
    let target = env::var("HRX_RANDOM_TARGET").unwrap_or("sm_90".into());
    assert!(write(&folder(), &chosen_batches(), &target).is_empty());
}

#[test]
#[ignore = "runs exported programs on a GPU"]
fn replay() {
    assert!(compare(&folder(), &Device::open().unwrap()).is_empty());
}

#[test]
fn a_replay_notices_a_difference() {
    let folder = tempfile::tempdir().unwrap();
    let device = Device::emulator().unwrap();
    assert!(write(folder.path(), &[Batch(1)], "gfx1151").is_empty());
    let results = folder.path().join("1.results");
    fs::write(
        &results,
        "0".to_owned() + &fs::read_to_string(&results).unwrap(),
    )
    .unwrap();
    let complaints = compare(folder.path(), &device);
    assert!(
        complaints.len() == 1 && complaints[0].starts_with("seed 10 "),
        "{complaints:?}"
    );
}
