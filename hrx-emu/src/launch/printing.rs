//! The buffer of a kernel that prints, which a runtime provides and reads when the kernel ends.

use hrx_object::CodeObject;
use hrx_object::printf::{BUFFER_BYTES, EMPTY, Formats};

use crate::machine::memory::Area;

/// In words, since the kernel updates the first one atomically.
pub(super) struct PrintBuffer(Vec<u64>);

impl PrintBuffer {
    pub(super) fn new() -> Self {
        let mut words = vec![0; BUFFER_BYTES / 8];
        words[0] = u64::from_ne_bytes(EMPTY);
        Self(words)
    }

    pub(super) fn area(&mut self) -> Area<'_> {
        let area = Area::internal(
            "printf's buffer",
            0,
            self.0.as_mut_ptr().cast(),
            BUFFER_BYTES,
        );
        Area {
            writable: true,
            changes: true,
            ..area
        }
    }

    pub(super) fn print(&self, object: &[u8], kernel: &str) {
        if self.0[0].to_ne_bytes() == EMPTY {
            return;
        }
        let mut formats = Formats::default();
        if let Ok(object) = CodeObject::parse(object) {
            formats.add(&object);
        }
        // SAFETY: these are the bytes of the words.
        let bytes = unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), BUFFER_BYTES) };
        formats.print(bytes, &format!("`{kernel}`"));
    }
}
