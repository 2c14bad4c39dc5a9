//! The records through which a program registers its bundles. `hrx_object::kpack` has their layout.

use anyhow::{Context, Result, bail, ensure};
use hrx_object::kpack::{HIPF, HIPK};

use super::section::Section;
use super::splice::Splice;

const SIZE: usize = 24;
const POINTER: usize = 8;
const INDEX: usize = 16;

pub(crate) struct Wrapper {
    address: u64,
    offset: u64,
    pub(crate) is_split: bool,
    pub(crate) pointer: u64,
    /// After a split, the number in the key of its archive entries.
    pub(crate) index: u32,
}

pub(super) fn parse(section: &Section<'_>) -> Result<Vec<Wrapper>> {
    let mut wrappers = Vec::new();
    let mut at = 0;
    while at < section.data.len() {
        let rest = &section.data[at..];
        // A linker may pad between the contributions of two objects.
        if rest.iter().take(8).all(|&byte| byte == 0) {
            at += 8;
            continue;
        }
        let record = rest.get(..SIZE).context("its last wrapper is cut short")?;
        let is_split = match u32::from_le_bytes(record[..4].try_into()?) {
            HIPF => false,
            HIPK => true,
            magic => bail!(
                "wrapper {} has the magic number {magic:#x}, not HIPF or HIPK",
                wrappers.len()
            ),
        };
        let address = section.address.wrapping_add(at as u64);
        let pointer = u64::from_le_bytes(record[POINTER..INDEX].try_into()?);
        wrappers.push(Wrapper {
            address,
            offset: section.offset + at as u64,
            is_split,
            pointer,
            index: u32::from_le_bytes(record[INDEX..][..4].try_into()?),
        });
        at += SIZE;
    }
    Ok(wrappers)
}

/// The index of the wrapper whose pointer is stored at the address `place`.
pub(super) fn with_pointer_at(wrappers: &[Wrapper], place: u64) -> Option<usize> {
    wrappers
        .binary_search_by_key(&place.checked_sub(POINTER as u64)?, |wrapper| {
            wrapper.address
        })
        .ok()
}

/// Makes every wrapper point to the marker and hold its own index.
pub(super) fn redirect(wrappers: &[Wrapper], marker_address: u64, splice: &mut Splice) {
    for (index, wrapper) in (0u32..).zip(wrappers) {
        splice.patch(wrapper.offset, &HIPK.to_le_bytes());
        splice.patch(
            wrapper.offset + POINTER as u64,
            &marker_address.to_le_bytes(),
        );
        splice.patch(wrapper.offset + INDEX as u64, &index.to_le_bytes());
    }
}

/// Refuses a pointer, stored at `place`, that a split would leave aimed at zeros.
pub(super) fn check_pointer(
    place: u64,
    target: u64,
    bundles: &Section<'_>,
    wrappers: &[Wrapper],
) -> Result<()> {
    ensure!(
        !bundles.addresses().contains(&target) || with_pointer_at(wrappers, place).is_some(),
        "the pointer at {place:#x} leads into the device code but is no wrapper's, so a split would break it"
    );
    Ok(())
}
