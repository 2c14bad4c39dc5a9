//! Takes a compiler's files, and nothing else, out of a wheel or a tar archive.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use hrx_build::__private::is_standard_header;

const MAX_BYTES: u64 = 8 << 30;
/// Where `ustar` ends in the first header of a tar archive.
const TAR_MAGIC_END: u64 = 262;

/// Where the files go, and how many more bytes may.
struct Destination<'a> {
    folder: &'a Path,
    room: u64,
}

impl Destination<'_> {
    fn offer(&mut self, name: &Path, contents: impl Read) -> Result<()> {
        let file = name.file_name().unwrap_or_default().to_string_lossy();
        let is_library = ["libloom", "loomc.", "libiree"]
            .iter()
            .any(|start| file.starts_with(start));
        let is_clang = name == Path::new("ziglang/zig") || name == Path::new("ziglang/zig.exe");
        if !is_library && !is_clang && !is_standard_header(name) {
            return Ok(());
        }
        let stays_inside = name
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        ensure!(
            stays_inside,
            "the entry {} points outside the archive",
            name.display()
        );
        let path = self.folder.join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        let written = io::copy(&mut contents.take(self.room + 1), &mut File::create(path)?)?;
        self.room = self
            .room
            .checked_sub(written)
            .context("its compiler expands to more than 8 GiB")?;
        Ok(())
    }

    fn tar(&mut self, stream: impl Read) -> Result<()> {
        for entry in tar::Archive::new(stream).entries()? {
            let entry = entry?;
            if entry.header().entry_type().is_file() {
                let name = entry.path()?.into_owned();
                self.offer(&name, entry)?;
            }
        }
        Ok(())
    }

    fn zip(&mut self, file: impl Read + Seek) -> Result<()> {
        let mut archive = zip::ZipArchive::new(file)?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            if entry.is_file() {
                let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
                self.offer(Path::new(&name), entry)?;
            }
        }
        Ok(())
    }
}

pub(crate) fn compiler(archive: &Path, folder: &Path) -> Result<()> {
    let mut file = BufReader::new(File::open(archive)?);
    let mut start = Vec::new();
    (&mut file).take(TAR_MAGIC_END).read_to_end(&mut start)?;
    file.rewind()?;
    let mut destination = Destination {
        folder,
        room: MAX_BYTES,
    };
    match start[..] {
        [b'P', b'K', ..] => destination.zip(file),
        [0x1f, 0x8b, ..] => destination.tar(flate2::read::MultiGzDecoder::new(file)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => destination.tar(zstd::Decoder::new(file)?),
        [.., b'u', b's', b't', b'a', b'r'] => destination.tar(file),
        _ => {
            anyhow::bail!(
                "it is not a wheel, a zip, or a tar that is plain or compressed with gzip or zstd"
            )
        }
    }
}
