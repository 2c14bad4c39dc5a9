//! Damaged files get an answer or an error, never a crash. `HRX_FUZZ_CASES` makes the run longer.

use std::{env, fs};

use hrx_test_support::Random;
use object::{Object, ObjectSection};

use crate::workshop::{GENERIC, WINDOWS, Workshop, archive_path};

/// Where the structure of a file is: at both ends, and at the start of each section.
fn landmarks(bytes: &[u8]) -> Vec<(usize, usize)> {
    let mut places = vec![
        (0, 64),
        (0, 1024),
        (0, 1024),
        (bytes.len().saturating_sub(2048), 2048),
    ];
    if let Ok(file) = object::File::parse(bytes) {
        places = places.repeat(8);
        places.extend(
            file.sections()
                .filter_map(|section| Some((section.file_range()?.0 as usize, 128))),
        );
    }
    places
}

fn damage(original: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = original.to_vec();
    let places = landmarks(original);
    for _ in 0..=random.below(3) {
        let (start, length) = *random.pick(&places);
        let at = (start + random.below(length)).min(bytes.len() - 8);
        match random.below(3) {
            0 => bytes[at] = random.bits() as u8,
            1 => bytes[at & !3] ^= 1 << random.below(8),
            _ => {
                let lie = *random.pick(&[
                    0,
                    1,
                    4096,
                    bytes.len() as u64,
                    u32::MAX.into(),
                    1 << 47,
                    u64::MAX,
                ]);
                bytes[at & !7..][..8].copy_from_slice(&lie.to_le_bytes());
            }
        }
    }
    if random.below(16) == 0 {
        bytes.truncate(random.below(bytes.len()));
    }
    bytes
}

#[test]
fn damaged_files_never_crash_a_command() {
    let shop = need!(Workshop::new());
    shop.unit("a", &["gfx1151"], "");
    shop.unit("b", &["gfx1151"], "--offload-compress");
    shop.unit("w", &["gfx1151"], WINDOWS);
    shop.link("app", "a.o b.o");
    shop.link("lib.so", "a.o -shared -fuse-ld=lld");
    shop.link_windows("app.exe", "w.o /debug");
    shop.run("llvm-ar rc liba.a a.o b.o");
    shop.split("app app.exe --compress");
    let split = "split -o tree/new victim";
    let verify = "verify --artifacts-dir tree";
    let subjects = [
        ("app".to_owned(), "victim", split),
        ("lib.so".to_owned(), "victim", split),
        ("app.exe".to_owned(), "victim", split),
        ("liba.a".to_owned(), "victim", "inspect victim"),
        ("app".to_owned(), "victim", "inspect victim"),
        (format!("{GENERIC}/app"), "tree/app_generic/victim", verify),
        (
            format!("{GENERIC}/app.exe"),
            "tree/app_generic/victim",
            verify,
        ),
        (
            archive_path("gfx1151"),
            "tree/app_gfx1151/victim.kpack",
            verify,
        ),
    ];
    let cases = env::var("HRX_FUZZ_CASES").map_or(150, |cases| cases.parse().unwrap());
    for (file, victim, command) in subjects {
        let original = shop.read(&file);
        let mut accepted = 0;
        for seed in 0..cases {
            let _ = fs::remove_dir_all(shop.path("tree"));
            shop.write(victim, damage(&original, &mut Random::new(seed)));
            fs::write(
                shop.path(victim).with_file_name("artifact_manifest.txt"),
                "",
            )
            .unwrap();
            let output = shop.output(&format!("cargo-hrx {command}"));
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(
                matches!(output.status.code(), Some(0..=2)),
                "{command} on {file}, seed {seed}: {message}"
            );
            accepted += u64::from(output.status.success());
        }
        assert!(accepted < cases, "no damage to {file} was noticed");
    }
}
