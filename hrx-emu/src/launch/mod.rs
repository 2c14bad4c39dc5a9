//! One run of a kernel: its memory is laid out, and its workgroups are spread over threads.

mod arguments;
mod printing;
mod workgroup;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::thread;

use hrx_object::KernelMetadata;

use crate::code::Code;
use crate::descriptor::Descriptor;
use crate::device::LaterMaps;
use crate::fault::{Site, Trouble};
use crate::machine::memory::{AddressSpace, RACES_ARE_DEFINED};
use crate::{Dispatch, Fault, FaultKind, Options, Supervisor, lines};
use arguments::{HOSTCALL_BUFFER, Segments};
use workgroup::Worker;

const WORKGROUP_LIMIT: u32 = 1024;
const SHARED_LIMIT: u64 = 64 << 10;
const SCRATCH_LIMIT: u64 = 256 << 10;
/// The private memory, all told, of a lane that recurses or calls through a pointer. HIP 6 gives no more.
const STACK_BYTES: u32 = 16 << 10;
/// More threads are started only after this many instructions, which take about as long as starting one.
const INSTRUCTIONS_ALONE: u64 = 30_000;

/// A launch whose memory is laid out.
pub(crate) struct Plan<'a> {
    pub name: &'a str,
    pub code: &'a Code,
    pub descriptor: &'a Descriptor,
    pub options: &'a Options,
    pub supervisor: Option<&'a dyn Supervisor>,
    pub space: &'a AddressSpace<'a>,
    pub pointers: Pointers,
    /// In work-items.
    pub grid: [u32; 3],
    pub workgroup: [u32; 3],
    pub shared_bytes: u64,
    pub scratch_bytes: u64,
}

/// What a wave can ask to find in its first scalar registers.
pub(crate) struct Pointers {
    pub arguments: u64,
    pub packet: u64,
    pub queue: u64,
    pub packet_index: u64,
}

/// What the threads of a launch share.
struct Launch<'a> {
    plan: &'a Plan<'a>,
    groups: [u32; 3],
    later_maps: LaterMaps,
    next_group: AtomicU64,
    /// The number of workgroups, or that of the first to fault. Those before it still run, so that the
    /// fault reported does not depend on timing.
    end_group: AtomicU64,
    trouble: Mutex<Option<(u64, Trouble)>>,
}

/// Does what a runtime would for `dispatch`, and runs it.
///
/// # Safety
/// As for [`Kernel::run`](crate::Kernel::run).
pub(crate) unsafe fn run(
    metadata: &KernelMetadata,
    descriptor: &Descriptor,
    code: &Code,
    dispatch: &Dispatch<'_>,
) -> Result<(), Fault> {
    let refuse = |message| refusal(&metadata.name, message);
    let shared_bytes =
        u64::from(descriptor.shared_bytes) + u64::from(dispatch.dynamic_shared_bytes);
    let scratch_bytes = if descriptor.dynamic_stack {
        descriptor.scratch_bytes.max(STACK_BYTES)
    } else {
        descriptor.scratch_bytes
    };
    let grid = grid_for(metadata, dispatch).map_err(refuse)?;
    let mut segments =
        Segments::new(metadata, dispatch, shared_bytes as u32, scratch_bytes).map_err(refuse)?;
    let (space, pointers) = segments.map(&code.image, dispatch).map_err(refuse)?;
    let plan = Plan {
        name: &metadata.name,
        code,
        descriptor,
        options: &dispatch.options,
        supervisor: None,
        space: &space,
        pointers,
        grid,
        workgroup: dispatch.workgroup,
        shared_bytes,
        scratch_bytes: scratch_bytes.into(),
    };
    // SAFETY: the caller's promise covers the regions, and the rest of the space is ours.
    let outcome = unsafe { plan.run() };
    if let Some((_, buffer)) = &segments.printf {
        buffer.print(&code.image.object, &metadata.name);
    }
    outcome.map_err(|fault| match fault.kind() {
        FaultKind::Memory { address } if address >> 12 == HOSTCALL_BUFFER >> 12 => fault.with_message(
            "it makes a hostcall, as hipcc's `printf` does, which needs HIP: run the program under \
             `cargo hrx emulate`, or compile with `-mprintf-kind=buffered`",
        ),
        _ => fault,
    })
}

fn refusal(kernel: &str, message: String) -> Fault {
    Fault::new(FaultKind::Geometry, kernel, message, Vec::new())
}

fn volume(sizes: [u32; 3]) -> u128 {
    sizes.into_iter().map(u128::from).product()
}

fn check_workgroup(workgroup: [u32; 3], limit: u32) -> Result<(), String> {
    if (1..=limit.into()).contains(&volume(workgroup)) {
        return Ok(());
    }
    Err(format!(
        "the workgroup is {workgroup:?}, but it must have from 1 to {limit} lanes"
    ))
}

/// Checks the dispatch against what the kernel was compiled for, and counts its work-items.
fn grid_for(metadata: &KernelMetadata, dispatch: &Dispatch<'_>) -> Result<[u32; 3], String> {
    let (workgroup, groups) = (dispatch.workgroup, dispatch.groups);
    check_workgroup(workgroup, WORKGROUP_LIMIT.min(metadata.max_workgroup_size))?;
    if let Some(required) = metadata
        .required_workgroup_size
        .filter(|&required| required != workgroup)
    {
        return Err(format!(
            "the workgroup is {workgroup:?}, but the kernel was compiled for {required:?}"
        ));
    }
    match [0, 1, 2].map(|axis| groups[axis].checked_mul(workgroup[axis])) {
        [Some(x), Some(y), Some(z)] => Ok([x, y, z]),
        _ => Err(too_many(groups, workgroup)),
    }
}

fn too_many(groups: [u32; 3], workgroup: [u32; 3]) -> String {
    format!(
        "{groups:?} workgroups of {workgroup:?} are too many: an axis holds fewer than 2^32 lanes"
    )
}

impl Plan<'_> {
    /// # Safety
    /// For the whole call, the memory of the space is valid for what each area allows.
    pub(crate) unsafe fn run(&self) -> Result<(), Fault> {
        let groups = self
            .validate()
            .map_err(|message| refusal(self.name, message))?;
        let count = volume(groups) as u64;
        let launch = Launch {
            plan: self,
            groups,
            later_maps: LaterMaps::default(),
            next_group: AtomicU64::new(0),
            end_group: AtomicU64::new(count),
            trouble: Mutex::new(None),
        };
        launch.spread(count);
        let trouble = launch
            .trouble
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        trouble.map_or(Ok(()), |(group, trouble)| Err(launch.fault(group, trouble)))
    }

    /// Checks the launch against the limits of the device, and counts its workgroups.
    fn validate(&self) -> Result<[u32; 3], String> {
        let (shared, scratch) = (self.shared_bytes, self.scratch_bytes);
        check_workgroup(self.workgroup, WORKGROUP_LIMIT)?;
        if shared > SHARED_LIMIT {
            return Err(format!(
                "it needs {shared} bytes of workgroup memory, but the device has {SHARED_LIMIT}"
            ));
        }
        if scratch > SCRATCH_LIMIT {
            return Err(format!(
                "each lane needs {scratch} bytes of private memory, but the limit is {SCRATCH_LIMIT}"
            ));
        }
        let groups = [0, 1, 2].map(|axis| self.grid[axis].div_ceil(self.workgroup[axis]));
        if volume(groups) > 1 << 62 {
            return Err(too_many(groups, self.workgroup));
        }
        Ok(groups)
    }

    /// The size of the workgroup at `position`, which the edge of the grid may cut short.
    fn workgroup_at(&self, position: [u32; 3]) -> [u32; 3] {
        let size = |axis: usize| {
            self.workgroup[axis].min(self.grid[axis] - position[axis] * self.workgroup[axis])
        };
        [size(0), size(1), size(2)]
    }
}

/// The coordinates of the `index`th point of a box.
fn coordinates(index: u64, [x, y, _]: [u32; 3]) -> [u32; 3] {
    let (x, y) = (u64::from(x), u64::from(y));
    if index < x {
        [index as u32, 0, 0]
    } else {
        [index % x, index / x % y, index / x / y].map(|it| it as u32)
    }
}

impl Launch<'_> {
    fn spread(&self, count: u64) {
        let threads = if self.plan.options.check || !RACES_ARE_DEFINED {
            1
        } else {
            (self.plan.options.threads as u64).clamp(1, 1024).min(count)
        };
        if threads <= 1 {
            return self.work(1, &mut |_| {});
        }
        thread::scope(|scope| {
            let mut unstarted = threads - 1;
            self.work(threads, &mut |instructions| {
                while instructions > INSTRUCTIONS_ALONE
                    && unstarted > 0
                    && self.next_group.load(Relaxed) < count
                {
                    unstarted -= 1;
                    // If the host refuses a thread, those that it gave do the work.
                    let _ = thread::Builder::new()
                        .spawn_scoped(scope, move || self.work(threads, &mut |_| {}));
                }
            });
        });
    }

    /// Runs workgroups until none is left, telling `progress` now and then how many instructions it has run.
    fn work(&self, threads: u64, progress: &mut dyn FnMut(u64)) {
        let mut worker = Worker::new(self);
        // Workgroups are taken in order, so one that waits for an earlier one does not wait for ever.
        let mut batch = 1;
        loop {
            let first = self.next_group.fetch_add(batch, Relaxed);
            for group in first..first + batch {
                if !self.should_run(group) {
                    return;
                }
                if let Err(trouble) = worker.run(group, progress) {
                    let mut first = self.trouble.lock().unwrap_or_else(PoisonError::into_inner);
                    if self.end_group.fetch_min(group, Relaxed) > group {
                        *first = Some((group, trouble));
                    }
                    return;
                }
            }
            batch = (self.end_group.load(Relaxed).saturating_sub(first) / (8 * threads))
                .clamp(1, 2 * batch)
                .min(64);
        }
    }

    fn should_run(&self, group: u64) -> bool {
        group < self.end_group.load(Relaxed) && !self.plan.options.stop.load(Relaxed)
    }

    #[cold]
    fn fault(&self, group: u64, trouble: Trouble) -> Fault {
        let site = |group, thread: u32, address| {
            let workgroup = coordinates(group, self.groups);
            Site {
                workgroup,
                lane: coordinates(thread.into(), self.plan.workgroup_at(workgroup)),
                address,
                source: lines::find(&self.plan.code.image.object, address),
            }
        };
        let mut sites = vec![site(
            group,
            trouble.thread.unwrap_or(0),
            trouble.address.unwrap_or(0),
        )];
        sites.extend(
            trouble
                .other
                .map(|other| site(other.group, other.thread, other.address)),
        );
        Fault::new(trouble.kind, self.plan.name, trouble.message, sites)
    }
}
