use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use hrx_object::Error;
use hrx_object::kpack::{Archive, Marker, Payload, Scheme, Writer};

/// A zstd frame of one run-length block: 1000 times `a`.
pub(crate) const RUN: Payload<'_> = Payload::Zstd {
    frame: b"\x28\xb5\x2f\xfd\x60\xe8\x02\x43\x1f\x00a",
    size: 1000,
};

pub(crate) fn write(scheme: Scheme, payloads: &[Payload<'_>]) -> Vec<u8> {
    let mut writer = Writer::new(Cursor::new(Vec::new()), "app", "gfx1151", scheme).unwrap();
    for (index, payload) in payloads.iter().enumerate() {
        writer
            .add(&[format!("app#{index}")], *payload, Some("hash"))
            .unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn read(source: impl Read + Seek, index: usize, limit: usize) -> Result<Vec<u8>, Error> {
    let mut archive = Archive::open(source)?;
    assert!(archive.find("app#0", "gfx1100").is_none() && archive.find("app", "gfx1151").is_none());
    let entry = archive
        .find(&format!("app#{index}"), "gfx1151")
        .unwrap()
        .clone();
    assert_eq!(entry.sha256.as_deref(), Some("hash"));
    archive.read(&entry, limit)
}

struct Counted<'a>(Cursor<&'a [u8]>, &'a Cell<usize>);

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .read(buffer)
            .inspect(|count| self.1.set(self.1.get() + count))
    }
}

impl Seek for Counted<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn only_the_wanted_entry_is_read() {
    // Sizes on both sides of a zstd block, and enough entries for the long forms of MessagePack.
    let sizes = [0, 1, 128 << 10, (128 << 10) + 1, 400_000]
        .into_iter()
        .chain(200..220);
    let objects: Vec<Vec<u8>> = sizes
        .map(|size| (0..size).map(|at| (at % 251) as u8).collect())
        .collect();
    for scheme in [Scheme::Plain, Scheme::Zstd] {
        let bytes = write(
            scheme,
            &objects
                .iter()
                .map(|object| Payload::Plain(object))
                .collect::<Vec<_>>(),
        );
        for (index, object) in objects.iter().enumerate() {
            let count = Cell::new(0);
            assert!(
                read(Counted(Cursor::new(&bytes), &count), index, object.len()).unwrap() == *object
            );
            assert!(count.get() < object.len() + 4096);
        }
        assert!(matches!(
            read(Cursor::new(&bytes), 4, 399_999),
            Err(Error::TooLarge { .. })
        ));
    }
}

#[test]
fn real_compression_needs_the_feature() {
    let expected = if cfg!(feature = "zstd") {
        Ok(vec![b'a'; 1000])
    } else {
        Err(Error::NeedsZstd)
    };
    assert_eq!(
        read(Cursor::new(write(Scheme::Zstd, &[RUN])), 0, 1000),
        expected
    );
    assert!(Error::NeedsZstd.to_string().contains("feature `zstd`"));
}

#[test]
fn every_truncation_is_an_error() {
    for scheme in [Scheme::Plain, Scheme::Zstd] {
        let bytes = write(scheme, &[Payload::Plain(b"object")]);
        assert!(
            (0..bytes.len()).all(|length| Archive::open(Cursor::new(&bytes[..length])).is_err())
        );
    }
}

#[test]
fn deep_nesting_takes_no_stack() {
    let header = [&b"KPAK\x01\0\0\0"[..], &16u64.to_le_bytes()].concat();
    let bytes = [
        &header[..],
        b"\x82\xa1x",
        &vec![0x91; 1_000_000],
        b"\xc0\xa3toc\x80",
    ]
    .concat();
    assert_eq!(Archive::open(Cursor::new(bytes)).unwrap().entries(), []);
}

#[test]
fn a_key_cannot_be_written_twice() {
    let mut writer = Writer::new(Cursor::new(Vec::new()), "app", "gfx1151", Scheme::Plain).unwrap();
    assert!(
        writer
            .add(&["a#0".into(), "a#0".into()], Payload::Plain(b""), None)
            .is_err()
    );
}

#[test]
fn a_marker_is_read_to_its_end_and_no_further() {
    let marker = Marker::new(
        "é/".repeat(40),
        vec!["../.kpack/a_@GFXARCH@.kpack".into(), "/all.kpack".into()],
    );
    let bytes = marker.to_bytes();
    let beyond = std::iter::from_fn(|| panic!("read past the marker"));
    assert_eq!(
        Marker::read(bytes.iter().copied().chain(beyond)).unwrap(),
        marker
    );
    assert!((0..bytes.len()).all(|length| Marker::read(bytes[..length].iter().copied()).is_err()));
    assert!(Marker::read(std::iter::repeat(0x91)).is_err());
    assert_eq!(
        marker.archive_paths(Path::new("/opt/bin/a"), "gfx90a:xnack-"),
        ["/opt/bin/../.kpack/a_gfx90a:xnack-.kpack", "/all.kpack"].map(Path::new)
    );
}
