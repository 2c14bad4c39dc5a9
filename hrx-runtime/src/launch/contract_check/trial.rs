//! Runs one case on the emulator, in buffers of its own.

use hrx_emu::{Dispatch, Fault, Options, Program, Promise, Region};

use super::cases::{Allowed, Case};
use super::random::Random;
use crate::Access;
use crate::plan::Plan;

/// What one wave may run. Hostile counts make long loops, which prove nothing.
const BUDGET: u64 = 1_000_000;
const PAGE: usize = 4096;

/// # Errors
/// With the kernel's fault.
pub(super) fn run(
    program: &Program,
    plan: &Plan,
    case: &Case,
    allowed: Allowed,
) -> crate::Result<Result<(), Fault>> {
    let kernel = program
        .kernel(&plan.contract.symbol)
        .map_err(|error| crate::Error::invalid_code(error.to_string()))?;
    let Allowed {
        mut packed,
        geometry,
        lengths,
    } = allowed;
    let mut random = Random(!case.seed);
    let mut memories: Vec<Vec<u8>> = Vec::new();
    let mut regions = Vec::new();
    for ((parameter, slot), length) in plan
        .contract
        .parameters
        .iter()
        .zip(&plan.slots)
        .zip(lengths)
    {
        let (Some(buffer), Some(offset)) = (&parameter.buffer, parameter.offset) else {
            continue;
        };
        if buffer.optional && case.has_nulls {
            continue;
        }
        let bytes = length * parameter.layout.size as usize;
        let align = slot.align.min(PAGE);
        let mut memory = vec![0; bytes + 2 * PAGE];
        // Aligned as the contract asks, and no better.
        let start = memory.as_ptr().align_offset(PAGE) + align % PAGE;
        case.contents.fill(
            &mut memory[start..][..bytes],
            &parameter.layout,
            &mut random,
        );
        let address = memory.as_mut_ptr().wrapping_add(start);
        memories.push(memory);
        packed[slot.offset..][..8].copy_from_slice(&(address as u64).to_ne_bytes());
        regions.push(Region {
            name: &parameter.name,
            address,
            bytes,
            element_size: parameter.layout.size as usize,
            writable: buffer.access != Access::Read,
            promise: Promise {
                bytes: None,
                write_only: buffer.access == Access::Write,
            },
            argument_offset: Some(offset as usize),
        });
    }
    let mut options = Options::default();
    options.check = true;
    options.budget = BUDGET;
    options.threads = 1;
    options.seed = if case.is_shuffled { case.seed } else { 0 };
    let dispatch = Dispatch {
        groups: geometry.groups,
        workgroup: geometry.workgroup,
        dynamic_shared_bytes: geometry.shared_bytes,
        arguments: &packed[..plan.sent],
        regions: &regions,
        options,
    };
    // SAFETY: each region lies within one of `memories`, which nothing else uses.
    Ok(unsafe { kernel.run(&dispatch) })
}
