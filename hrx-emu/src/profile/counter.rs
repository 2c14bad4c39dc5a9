//! The observer that counts what each instruction does.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::counts::Counts;
use crate::code::Code;
use crate::isa::{Action, Control, EXEC, Encoding, Instruction, Segment};
use crate::lock;
use crate::machine::lane::active_lanes;
use crate::machine::memory::Memory;
use crate::machine::observer::{Observer, Touch, Verdict};
use crate::machine::{Op, Wave};

/// The profiler's bit of [`Wave::watchers`].
const WATCHER: u8 = 2;
const CACHE_LINE: u64 = 128;
const BANKS: u64 = 32;
const TRANSCENDENTAL: [&str; 7] = [
    "v_rcp", "v_rsq", "v_sqrt", "v_exp", "v_log", "v_sin", "v_cos",
];

/// The counts of a launch, by the address of the instruction.
#[derive(Default)]
pub(crate) struct LaunchCounts(pub(super) Mutex<BTreeMap<u32, Counts>>);

/// One instruction of the kernel.
struct Site {
    address: u32,
    runs: u64,
    has_lanes: bool,
    /// All but what follows from its kind and `runs`.
    counts: Counts,
}

/// The words that the running op has touched. Its lanes may be told of one by one.
#[derive(Default)]
struct Access {
    site: usize,
    /// Tells it from the next op of the same instruction.
    op: usize,
    is_atomic: bool,
    /// Device addresses of bytes: the start and the end for each lane.
    global: Vec<(u64, u64)>,
    shared_words: Vec<u64>,
}

pub(crate) struct Counter<'a> {
    code: &'a Code,
    total: &'a LaunchCounts,
    /// By ordinal.
    sites: Vec<Option<Box<Site>>>,
    access: Access,
}

fn has_lanes(instruction: &Instruction) -> bool {
    !matches!(
        instruction.encoding,
        Encoding::Scalar | Encoding::ScalarMemory
    ) && !matches!(instruction.spec.action, Action::Nothing | Action::Fence(_))
}

/// The count that an instruction of this kind adds to.
fn kind<'c>(instruction: &Instruction, counts: &'c mut Counts) -> &'c mut u64 {
    match (instruction.spec.action, instruction.encoding) {
        (
            Action::Control(
                Control::Branch
                | Control::BranchOn(..)
                | Control::SetPc
                | Control::SwapPc
                | Control::Call,
            ),
            _,
        ) => &mut counts.branch_instructions,
        (Action::Nothing | Action::Fence(_) | Action::Control(_), _) => {
            &mut counts.other_instructions
        }
        (Action::Matrix(_), _) => &mut counts.matrix_instructions,
        (_, Encoding::Scalar | Encoding::ScalarMemory) => &mut counts.scalar_instructions,
        (_, Encoding::Shared) => &mut counts.shared_instructions,
        (_, Encoding::Flat(Segment::Scratch)) => &mut counts.private_instructions,
        (_, Encoding::Flat(_) | Encoding::Buffer) => &mut counts.global_instructions,
        _ if TRANSCENDENTAL
            .iter()
            .any(|name| instruction.spec.name.starts_with(name)) =>
        {
            &mut counts.transcendental_instructions
        }
        _ => &mut counts.vector_instructions,
    }
}

/// The cache lines that these ranges of bytes touch, and the fewest that could hold as many.
fn cache_lines(ranges: &mut [(u64, u64)]) -> (u64, u64) {
    ranges.sort_unstable();
    let mut lines = 0;
    let mut bytes = 0;
    let mut covered = 0;
    for &(start, end) in &*ranges {
        if end > covered {
            bytes += end - start.max(covered);
            lines +=
                end.div_ceil(CACHE_LINE) - (start / CACHE_LINE).max(covered.div_ceil(CACHE_LINE));
            covered = end;
        }
    }
    (lines, bytes.div_ceil(CACHE_LINE))
}

/// A bank serves one word in each pass. Lanes that want the same word share it, unless they update it.
fn bank_conflicts(words: &mut Vec<u64>, is_atomic: bool) -> u64 {
    if !is_atomic {
        words.sort_unstable();
        words.dedup();
    }
    let mut demand = [0; BANKS as usize];
    for word in &*words {
        demand[(word % BANKS) as usize] += 1;
    }
    demand.into_iter().max().unwrap_or(0) - (words.len() as u64).div_ceil(BANKS)
}

impl<'a> Counter<'a> {
    pub(crate) fn new(total: &'a LaunchCounts, code: &'a Code) -> Self {
        Self {
            code,
            total,
            sites: Vec::new(),
            access: Access::default(),
        }
    }

    fn site(&mut self, op: &Op) -> &mut Site {
        let ordinal = op.ordinal as usize;
        if self.sites.len() <= ordinal {
            self.sites.resize_with(ordinal + 1, || None);
        }
        self.sites[ordinal].get_or_insert_with(|| {
            let has_lanes = self
                .code
                .analysis
                .decode(op.address)
                .is_some_and(|it| has_lanes(&it));
            Box::new(Site {
                address: op.address,
                runs: 0,
                has_lanes,
                counts: Counts::default(),
            })
        })
    }

    fn finish_access(&mut self) {
        let access = &mut self.access;
        if std::mem::take(&mut access.op) != 0
            && let Some(Some(site)) = self.sites.get_mut(access.site)
        {
            let (lines, least) = cache_lines(&mut access.global);
            site.counts.cache_lines += lines;
            site.counts.least_cache_lines += least;
            site.counts.bank_conflicts +=
                bank_conflicts(&mut access.shared_words, access.is_atomic);
            access.global.clear();
            access.shared_words.clear();
        }
    }

    fn count(&mut self, op: &Op, touch: &Touch<'_>, writes: bool, is_atomic: bool) -> Verdict {
        if touch.is_scalar() {
            return Ok(());
        }
        let identity = std::ptr::from_ref(op) as usize;
        if self.access.op != identity {
            self.finish_access();
        }
        let lanes = u64::from(touch.lanes.count_ones());
        let size = u64::from(touch.bytes);
        let counts = &mut self.site(op).counts;
        counts.atomics += if is_atomic { lanes } else { 0 };
        *match touch.memory {
            Memory::Global(_) if writes => &mut counts.global_bytes_written,
            Memory::Global(_) => &mut counts.global_bytes_read,
            Memory::Shared => &mut counts.shared_bytes,
            Memory::Private => &mut counts.private_bytes,
        } += lanes * size;
        let access = &mut self.access;
        access.site = op.ordinal as usize;
        access.op = identity;
        access.is_atomic = is_atomic;
        active_lanes!(lane in touch.lanes => {
            let offset = touch.offset(lane);
            match touch.memory {
                Memory::Global(area) => access.global.push((area.start + offset, area.start + offset + size)),
                Memory::Shared => access.shared_words.extend(offset / 4..(offset + size).div_ceil(4)),
                Memory::Private => {}
            }
        });
        Ok(())
    }
}

impl Observer for Counter<'_> {
    fn enter(&mut self, wave: &mut Wave, _: u32) {
        wave.watchers |= WATCHER;
    }

    fn instruction(&mut self, wave: &mut Wave, op: &Op) -> Verdict {
        self.finish_access();
        let size = self.code.shape.lanes();
        let site = self.site(op);
        site.runs += 1;
        if site.has_lanes {
            site.counts.active_lanes += u64::from((wave.pair(EXEC) << (64 - size)).count_ones());
            site.counts.available_lanes += u64::from(size);
        }
        Ok(())
    }

    fn loaded(&mut self, _: &mut Wave, op: &Op, touch: &Touch<'_>) -> Verdict {
        self.count(op, touch, false, false)
    }

    fn storing(&mut self, _: &mut Wave, op: &Op, touch: &Touch<'_>, _: &[u8]) -> Verdict {
        self.count(op, touch, true, false)
    }

    fn updating(&mut self, _: &mut Wave, op: &Op, touch: &Touch<'_>) -> Verdict {
        self.count(op, touch, true, true)
    }
}

impl Drop for Counter<'_> {
    fn drop(&mut self) {
        self.finish_access();
        let mut total = lock(&self.total.0);
        for site in self.sites.iter_mut().flatten() {
            let Some(instruction) = self.code.analysis.decode(site.address) else {
                continue;
            };
            site.counts.instructions = site.runs;
            *kind(&instruction, &mut site.counts) = site.runs;
            if instruction.control() == Some(Control::Barrier) {
                site.counts.barriers = site.runs;
            }
            *total.entry(site.address).or_default() += &site.counts;
        }
    }
}
