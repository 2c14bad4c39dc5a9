//! The program's own memory, used in place.

use std::sync::Arc;

use hrx::Device;

use crate::executors::{Gate, each, message};
use crate::kernels::{Add, Step};
use crate::ordering::load_kernels;

#[test]
fn the_owner_is_kept_until_its_work_is_done() {
    each(|device| {
        load_kernels(device)?;
        let owner: Arc<[u32]> = (0..2000).collect();
        let x = device.wrap(owner.clone())?;
        let mut y = device.zeros(2)?;
        let other = device.wrap(vec![1u32])?;
        let stream = device.stream()?;
        let gate = Gate::close(device, &stream)?;
        Add {
            amount: 1,
            x: &x.slice(1500..),
            y: &mut y,
            n: 2,
        }
        .launch(&stream)?;
        drop(x);
        // Recording is one of the calls that let go of what is unused.
        let graph = device.record(|on| {
            Add {
                amount: 5,
                x: &other,
                y: &mut y,
                n: 1,
            }
            .launch(on)
        })?;
        assert_eq!(Arc::strong_count(&owner), 2);
        drop((gate, other));
        assert_eq!(y.to_vec()?, [1501, 1502]);
        device.synchronize()?;
        assert_eq!(Arc::strong_count(&owner), 1);
        graph.replay(device)?;
        assert_eq!(y.to_vec()?, [6, 1502]);
        Ok(())
    });
}

#[test]
fn kernels_write_the_programs_memory_in_place() {
    each(|device| {
        let owner = vec![1u32, 2, 3];
        let address = owner.as_ptr();
        let mut y = device.wrap_mut(owner)?;
        y.write()?[0] = 10;
        Step { y: &mut y, n: 3 }.launch(device)?;
        device.default_stream().fill(&mut y.slice_mut(2..), 0)?;
        assert_eq!(y.read()?, [31, 7, 0]);
        assert_eq!(y.read()?.as_ptr(), address);

        let graph = device.record(|on| Step { y: &mut y, n: 1 }.launch(on))?;
        assert!(message(graph.replay(device)).contains("not lent"));
        graph.replay_with(device, &[y.lend()])?;
        assert_eq!(y.to_vec()?, [94, 7, 0]);
        assert!(device.wrap(Vec::<u32>::new())?.to_vec()?.is_empty());
        Ok(())
    });
}

#[test]
fn a_gpu_wraps_memory_only_once_at_a_time() -> hrx::Result<()> {
    let device: Device = crate::stand_in::StandIn::new("gfx1151").open()?;
    let owner: Arc<[u8]> = Arc::new([0; 100]);
    let first = device.wrap(owner.clone())?;
    assert!(message(device.wrap(owner.clone())).contains("already wrapped"));
    drop(first);
    device.wrap(owner).map(drop)
}

/// A file that is mapped read-only, and is never unmapped.
#[cfg(unix)]
fn map_read_only(contents: &[u8]) -> &'static [u8] {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    unsafe extern "C" {
        fn mmap(
            at: usize,
            bytes: usize,
            protection: i32,
            flags: i32,
            file: i32,
            offset: i64,
        ) -> *const u8;
    }
    const PROT_READ: i32 = 1;
    const MAP_SHARED: i32 = 1;
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(contents).unwrap();
    // SAFETY: the mapping is new, and nothing else can reach the file.
    unsafe {
        let start = mmap(
            0,
            contents.len(),
            PROT_READ,
            MAP_SHARED,
            file.as_raw_fd(),
            0,
        );
        assert_ne!(start as isize, -1);
        std::slice::from_raw_parts(start, contents.len())
    }
}

#[cfg(unix)]
#[test]
fn a_kernel_reads_a_mapped_file() {
    each(|device| {
        let weights = device.wrap(map_read_only(&[1; 10_000]))?;
        let x = weights.slice(9992..).cast()?;
        let mut y = device.zeros(2)?;
        Add {
            amount: 1,
            x: &x,
            y: &mut y,
            n: 2,
        }
        .launch(device)?;
        assert_eq!(y.to_vec()?, [0x0101_0102; 2]);
        Ok(())
    });
}
