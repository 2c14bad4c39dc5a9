//! What a build left.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::device::expand::Limit;
use crate::device::inventory::{EmbeddedKernel, embedded_kernels};
use crate::mapped::Mapped;

/// The executable's hash and kernels. Only ELF and PE/COFF files say which kernels they hold.
pub(crate) fn read(path: &Path) -> Result<(String, Vec<EmbeddedKernel>)> {
    let hash = super::hash(path)?;
    ensure!(
        crate::program::is_executable(path),
        "{} is not executable",
        path.display()
    );
    let is_known = matches!(
        *Mapped::open(path)?,
        [0x7f, b'E', b'L', b'F', ..] | [b'M', b'Z', ..]
    );
    Ok((
        hash,
        if is_known {
            embedded_kernels(path, Limit::default())?
        } else {
            Vec::new()
        },
    ))
}
