//! Input files, mapped so that only the parts that are read cost anything.

use std::cell::Cell;
use std::fs::{self, File};
use std::ops::Deref;
use std::path::Path;

use anyhow::{Result, ensure};
use memmap2::Mmap;

/// About this many bytes of a file stay resident.
pub(crate) const WINDOW: usize = 8 << 20;

pub(crate) struct Mapped {
    map: Mmap,
    read: Cell<usize>,
}

impl Mapped {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        // Opening a pipe would wait for ever.
        ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
        let file = File::open(path)?;
        // SAFETY: this program never writes to its inputs. Like a linker, it requires that nothing else
        // does so while it runs.
        let map = unsafe { Mmap::map(&file)? };
        Ok(Self {
            map,
            read: Cell::new(0),
        })
    }

    /// Notes that `length` more bytes are being read. Now and then that gives back the pages read so far,
    /// so that resident memory does not grow with the file.
    pub(crate) fn advance(&self, length: usize) {
        let before = self.read.get();
        self.read.set(before + length);
        if before >= WINDOW {
            self.read.set(length);
            // SAFETY: the mapping is shared and read-only, so each page comes back with the same bytes.
            #[cfg(unix)]
            let _ = unsafe {
                self.map
                    .unchecked_advise(memmap2::UncheckedAdvice::DontNeed)
            };
        }
    }
}

impl Deref for Mapped {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.map
    }
}
