//! What can be told about a kernel's machine code without running it.
//!
//! Machine code has lost what the source said, such as which loads are atomic. These questions recover as
//! much as the checker needs. Each is asked only when it matters, and answered once.

mod uses;
mod waits;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock};

pub(crate) use uses::Uses;
pub(crate) use waits::Pending;

use crate::image::Image;
use crate::isa::{self, Action, Control, Fence, Instruction};
use crate::lock;

pub(crate) struct Analysis {
    image: Arc<Image>,
    wave64: bool,
    entry: u32,
    uses: Mutex<BTreeMap<u32, Arc<Uses>>>,
    /// For each instruction that has been looked at, whether its routine may use a register too early.
    hasty: Mutex<BTreeMap<u32, bool>>,
    acquires: OnceLock<bool>,
}

impl Analysis {
    /// Of the kernel that starts at `entry`.
    pub(crate) fn new(image: Arc<Image>, wave64: bool, entry: u32) -> Self {
        Self {
            image,
            wave64,
            entry,
            uses: Mutex::default(),
            hasty: Mutex::default(),
            acquires: OnceLock::new(),
        }
    }

    pub(crate) fn decode(&self, address: u32) -> Option<Instruction> {
        isa::decode(self.image.code_at(address), self.wave64).ok()
    }

    /// All the instructions that direct branches reach from `entry`. An unknown one is `None`.
    pub(crate) fn routine(&self, entry: u32) -> BTreeMap<u32, Option<Box<Instruction>>> {
        let mut found = BTreeMap::new();
        let mut pending = vec![entry];
        while let Some(address) = pending.pop() {
            if found.contains_key(&address) {
                continue;
            }
            let instruction = self.decode(address).map(Box::new);
            if let Some(instruction) = &instruction {
                pending.extend(instruction.successors(address));
            }
            found.insert(address, instruction);
        }
        found
    }

    /// What becomes of the value that the load or the atomic operation at `address` returns.
    pub(crate) fn uses(&self, address: u32) -> Arc<Uses> {
        let mut known = lock(&self.uses);
        known
            .entry(address)
            .or_insert_with(|| Arc::new(Uses::of(self, address)))
            .clone()
    }

    /// Whether some path from `entry` uses a register that a load has yet to fill.
    pub(crate) fn may_skip_a_wait(&self, entry: u32) -> bool {
        let mut known = lock(&self.hasty);
        if let Some(&answer) = known.get(&entry) {
            return answer;
        }
        let routine = self.routine(entry);
        let answer = waits::may_skip_a_wait(&routine, entry);
        known.extend(routine.keys().map(|&address| (address, answer)));
        answer
    }

    /// Whether the kernel may have an acquire fence that is not part of a barrier. Without one, nothing
    /// but barriers orders its waves.
    pub(crate) fn acquires(&self) -> bool {
        *self.acquires.get_or_init(|| {
            let mut follows_barrier = false;
            for instruction in self.routine(self.entry).values().flatten() {
                match instruction.spec.action {
                    Action::Control(Control::Barrier) => follows_barrier = true,
                    Action::Fence(Fence::AcquireWorkgroup) if follows_barrier => {
                        follows_barrier = false
                    }
                    Action::Fence(Fence::AcquireWorkgroup | Fence::AcquireDevice)
                    | Action::Control(Control::SwapPc | Control::SetPc) => return true,
                    _ => {}
                }
            }
            false
        })
    }

    /// Whether `answer` says yes on some path from the instruction at `start`, before it says no.
    fn reaches(
        &self,
        start: u32,
        mut answer: impl FnMut(u32, &Instruction) -> Option<bool>,
    ) -> bool {
        let mut pending: Vec<_> = self
            .decode(start)
            .iter()
            .flat_map(|it| it.successors(start))
            .collect();
        let mut seen = BTreeSet::new();
        while let Some(address) = pending.pop() {
            if !seen.insert(address) {
                continue;
            }
            let Some(instruction) = self.decode(address) else {
                continue;
            };
            match answer(address, &instruction) {
                Some(true) => return true,
                Some(false) => {}
                None if seen.len() > SEARCH_LIMIT => return true,
                None => pending.extend(instruction.successors(address)),
            }
        }
        false
    }
}

/// The most steps that one question takes. Beyond them it gives the answer that is safe to act on.
const SEARCH_LIMIT: usize = 1 << 14;
