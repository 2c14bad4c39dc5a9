//! Damaged input gets an answer or an error, never a panic. `HRX_FUZZ_CASES` makes the run longer.

use std::io::Cursor;
use std::{env, panic};

use hrx_object::bundle::{self, Bundle};
use hrx_object::kpack::{Archive, Marker, Payload, Scheme};
use hrx_object::{CodeObject, Error};
use hrx_test_support::Random;

use crate::kpack;

const LIMIT: usize = 1 << 20;

fn fuzz(original: &[u8], read: fn(&[u8]) -> Result<(), Error>) {
    assert_eq!(read(original), Ok(()));
    // Padding is not worth damaging.
    let places: Vec<_> = (0..original.len())
        .filter(|&at| original[at] != 0)
        .collect();
    let cases = env::var("HRX_FUZZ_CASES").map_or(5000, |cases| cases.parse().unwrap());
    let mut refused = 0;
    for seed in 0..cases {
        let mut random = Random::new(seed);
        let mut bytes = original.to_vec();
        for _ in 0..=random.below(4) {
            let any = random.bits();
            let value = random
                .pick(&[any, any, 0, u64::MAX, 1 << 31, bytes.len() as u64])
                .to_le_bytes();
            let at = *random.pick(&places);
            let width = *random.pick(&[1, 1, 4, 8]);
            bytes[at..]
                .iter_mut()
                .zip(&value[..width])
                .for_each(|(byte, new)| *byte = *new);
        }
        if random.below(8) == 0 {
            bytes.truncate(random.below(bytes.len()));
        }
        let outcome =
            panic::catch_unwind(|| read(&bytes)).unwrap_or_else(|_| panic!("seed {seed}"));
        refused += u64::from(outcome.is_err());
    }
    assert!(refused > cases / 10);
}

#[test]
fn code_objects() {
    let Some(bytes) = crate::compile(crate::SOURCE, "gfx1151", 6) else {
        return;
    };
    fuzz(&bytes, |bytes| {
        let object = CodeObject::parse(bytes)?;
        object.elf().dynamic_relocations()?;
        object.elf().dynamic_symbols()?;
        object.elf().symbols().map(drop)
    });
}

#[test]
fn bundles() {
    let plain = bundle::write(&[("gfx1151", crate::SOURCE.as_bytes()), ("sm_90", b"ptx")]);
    fuzz(&plain[..], |bytes| Bundle::parse(bytes).map(drop));
    #[cfg(feature = "zstd")]
    fuzz(&bundle::compress(&plain), |bytes| {
        bundle::decompress(bytes, LIMIT).map(drop)
    });
}

#[test]
fn archives() {
    let last = if cfg!(feature = "zstd") {
        kpack::RUN
    } else {
        Payload::Plain(b"")
    };
    for (scheme, last) in [
        (Scheme::Plain, Payload::Plain(b"two")),
        (Scheme::Zstd, last),
    ] {
        fuzz(
            &kpack::write(scheme, &[Payload::Plain(b"one"), last]),
            |bytes| {
                let mut archive = Archive::open(Cursor::new(bytes))?;
                let entries = archive.entries().to_vec();
                entries
                    .iter()
                    .try_for_each(|entry| archive.read(entry, LIMIT).map(drop))
            },
        );
    }
}

#[test]
fn markers() {
    let marker = Marker::new("app".into(), vec!["a.kpack".into(), "b.kpack".into()]);
    fuzz(&marker.to_bytes(), |bytes| {
        Marker::read(bytes.iter().copied()).map(drop)
    });
}
