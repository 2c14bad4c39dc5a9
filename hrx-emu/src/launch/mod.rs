//! One run of a kernel: its memory is laid out, and its workgroups are spread over threads.

mod arguments;
mod workgroup;

use std::io::{self, Write};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::thread;

use hrx_object::KernelMetadata;

use crate::code::Code;
use crate::descriptor::Descriptor;
use crate::fault::{Site, Trouble};
use crate::machine::memory::{AddressSpace, RACES_ARE_DEFINED};
use crate::{Dispatch, Fault, Options, lines};
use arguments::{Pointers, Segments};
use workgroup::Worker;

const WORKGROUP_LIMIT: u64 = 1024;
const SHARED_LIMIT: u64 = 64 << 10;
const SCRATCH_LIMIT: u64 = 256 << 10;
/// The private memory that each lane gets for recursion and indirect calls.
const STACK_BYTES: u64 = 16 << 10;
/// More threads are started only after this many instructions, which take about as long as starting one.
const INSTRUCTIONS_ALONE: u64 = 30_000;

/// What the threads of a launch share.
struct Launch<'a> {
    code: &'a Code,
    descriptor: &'a Descriptor,
    options: &'a Options,
    space: AddressSpace<'a>,
    pointers: Pointers,
    groups: [u32; 3],
    workgroup: [u32; 3],
    shared_bytes: u32,
    scratch_bytes: u32,
    next_group: AtomicU64,
    /// The number of workgroups, or that of the first to fault. Those before it still run, so that the
    /// fault reported does not depend on timing.
    end_group: AtomicU64,
    trouble: Mutex<Option<(u64, Trouble)>>,
}

/// # Safety
/// As for [`Kernel::run`](crate::Kernel::run).
pub(crate) unsafe fn run(
    metadata: &KernelMetadata,
    descriptor: &Descriptor,
    code: &Code,
    dispatch: &Dispatch<'_>,
) -> Result<(), Fault> {
    let refuse = |message| Fault::new(&metadata.name, message, Vec::new());
    let shared_bytes =
        u64::from(descriptor.shared_bytes) + u64::from(dispatch.dynamic_shared_bytes);
    let scratch_bytes = u64::from(descriptor.scratch_bytes)
        + if descriptor.dynamic_stack {
            STACK_BYTES
        } else {
            0
        };
    let count = validate(metadata, dispatch, shared_bytes, scratch_bytes).map_err(refuse)?;
    let mut segments = Segments::new(
        metadata,
        dispatch,
        shared_bytes as u32,
        scratch_bytes as u32,
    )
    .map_err(refuse)?;
    let (space, pointers) = segments.map(&code.image, dispatch).map_err(refuse)?;
    let launch = Launch {
        code,
        descriptor,
        options: &dispatch.options,
        space,
        pointers,
        groups: dispatch.groups,
        workgroup: dispatch.workgroup,
        shared_bytes: shared_bytes as u32,
        scratch_bytes: scratch_bytes.next_multiple_of(4) as u32,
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
    let fault = trouble.map(|(group, trouble)| launch.fault(&metadata.name, group, trouble));
    if let Some((_, buffer)) = &segments.printf {
        let (text, is_full) = buffer.text(&code.image.object);
        // `print!` would panic on a closed pipe.
        let _ = io::stdout().write_all(text.as_bytes());
        if is_full {
            let _ = writeln!(
                io::stderr(),
                "hrx: `{}` filled the 1 MiB that one launch can print",
                metadata.name
            );
        }
    }
    fault.map_or(Ok(()), Err)
}

/// Checks the dispatch against the limits of the kernel and the device, and counts its workgroups.
fn validate(
    metadata: &KernelMetadata,
    dispatch: &Dispatch<'_>,
    shared: u64,
    scratch: u64,
) -> Result<u64, String> {
    let volume = |sizes: [u32; 3]| sizes.into_iter().map(u128::from).product::<u128>();
    let (workgroup, groups) = (dispatch.workgroup, dispatch.groups);
    let limit = WORKGROUP_LIMIT.min(metadata.max_workgroup_size.into());
    if !(1..=limit.into()).contains(&volume(workgroup)) {
        return Err(format!(
            "the workgroup is {workgroup:?}, but it must have from 1 to {limit} lanes"
        ));
    }
    if let Some(required) = metadata
        .required_workgroup_size
        .filter(|&required| required != workgroup)
    {
        return Err(format!(
            "the workgroup is {workgroup:?}, but the kernel was compiled for {required:?}"
        ));
    }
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
    if volume(groups) > 1 << 62
        || (0..3).any(|axis| groups[axis].checked_mul(workgroup[axis]).is_none())
    {
        return Err(format!(
            "{groups:?} workgroups of {workgroup:?} are too many: an axis holds fewer than 2^32 lanes"
        ));
    }
    Ok(volume(groups) as u64)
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
        let threads = if self.options.check || !RACES_ARE_DEFINED {
            1
        } else {
            (self.options.threads as u64).clamp(1, 1024).min(count)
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
                if group >= self.end_group.load(Relaxed) {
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

    #[cold]
    fn fault(&self, kernel: &str, group: u64, trouble: Trouble) -> Fault {
        let site = |group, thread: u32, address| Site {
            workgroup: coordinates(group, self.groups),
            lane: coordinates(thread.into(), self.workgroup),
            address,
            source: lines::find(&self.code.image.object, address),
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
        Fault::new(kernel, trouble.message, sites)
    }
}
