//! Queued work keeps its memory and its order, whatever safe code does meanwhile.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

use hrx::Device;
use hrx_test_support::Random;

use crate::executors::{Gate, each, in_own_process};
use crate::kernels::{Add, Step};

pub(crate) const BRIEF: Duration = Duration::from_millis(5);

/// A driver may wait for the whole device when it loads code, so that is done before any gate closes.
pub(crate) fn load_kernels(device: &Device) -> hrx::Result<()> {
    let x = device.zeros(1)?;
    let mut y = device.zeros(1)?;
    Add {
        amount: 0,
        x: &x,
        y: &mut y,
        n: 1,
    }
    .launch(device)?;
    Step { y: &mut y, n: 1 }.launch(device)?;
    device.synchronize()
}

#[test]
fn a_dropped_buffer_outlives_its_work_and_stalls_nothing() {
    each(|device| {
        load_kernels(device)?;
        let stream = device.stream()?;
        let x = device.upload(&[1; 64])?;
        let mut y = device.zeros(64)?;
        let gate = Gate::close(device, &stream)?;
        Add {
            amount: 1,
            x: &x,
            y: &mut y,
            n: 64,
        }
        .launch(&stream)?;
        drop(x);
        let successor = device.upload(&[50u32; 64])?;
        assert!(!stream.wait_timeout(BRIEF)?, "the work is still held up");
        drop(gate);
        assert!(stream.wait_timeout(Duration::from_secs(600))?);
        assert_eq!(
            (y.to_vec()?, successor.to_vec()?),
            (vec![2; 64], vec![50; 64])
        );
        Ok(())
    });
}

#[test]
fn a_stream_waits_only_for_work_on_the_same_buffer() {
    each(|device| {
        load_kernels(device)?;
        let slow = device.stream()?;
        let other = device.stream()?;
        let mut x = device.upload(&[1])?;
        let mut y = device.zeros(1)?;
        let mut apart = device.upload(&[2])?;
        let gate = Gate::close(device, &slow)?;
        Add {
            amount: 1,
            x: &x,
            y: &mut y,
            n: 1,
        }
        .launch(&slow)?;
        Step {
            y: &mut apart,
            n: 1,
        }
        .launch(&other)?;
        assert_eq!(
            (apart.to_vec()?, x.to_vec()?),
            (vec![7], vec![1]),
            "neither conflicts with the held read"
        );
        other.fill(&mut x, 100)?;
        assert!(!other.wait_timeout(BRIEF)?, "the write waits for the read");
        drop((gate, slow));
        assert_eq!((y.to_vec()?, x.to_vec()?), (vec![2], vec![100]));
        Ok(())
    });
}

#[test]
fn forgetting_a_view_or_an_event_loses_no_order() {
    let device = Device::emulator().unwrap();
    let stream = device.stream().unwrap();
    let mut y = device.mapped(1).unwrap();
    let gate = Gate::close(&device, &stream).unwrap();
    let mut view = y.slice_mut(..);
    Step { y: &mut view, n: 1 }.launch(&stream).unwrap();
    std::mem::forget((view, stream.event().unwrap(), stream));
    thread::scope(|scope| {
        let reader = scope.spawn(|| y.read().unwrap()[0]);
        thread::sleep(BRIEF);
        drop(gate);
        assert_eq!(reader.join().unwrap(), 1);
    });
}

#[test]
fn random_work_on_many_streams_gives_the_result_of_its_order() {
    each(|device| {
        let mut random = Random::new(5);
        let streams = [
            device.stream()?,
            device.stream()?,
            device.default_stream().clone(),
        ];
        let mut buffers = (0..5)
            .map(|_| device.zeros::<u32>(64))
            .collect::<hrx::Result<Vec<_>>>()?;
        let mut model = [0u32; 5];
        for round in 0..1500 {
            let stream = random.pick(&streams);
            let from = random.below(5);
            let to = (from + 1 + random.below(4)) % 5;
            let [x, y] = buffers.get_disjoint_mut([from, to]).unwrap();
            model[to] = match random.below(10) {
                0..4 => Add {
                    amount: round,
                    x,
                    y,
                    n: 64,
                }
                .launch(stream)
                .map(|()| model[from].wrapping_add(round))?,
                4..6 => Step { y, n: 64 }
                    .launch(stream)
                    .map(|()| model[to].wrapping_mul(3).wrapping_add(1))?,
                6 => stream.copy(y, x).map(|()| model[from])?,
                7 => stream.fill(y, round).map(|()| round)?,
                8 => device.zeros(64).map(|fresh| *y = fresh).map(|()| 0)?,
                _ => {
                    assert_eq!(y.to_vec()?, [model[to]; 64], "in round {round}");
                    model[to]
                }
            };
        }
        Ok(())
    });
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

#[test]
fn an_event_is_waited_for_awaited_and_timed() {
    each(|device| {
        let stream = device.stream()?;
        let follower = device.stream()?;
        let start = stream.event()?;
        start.wait()?;
        let gate = Gate::close(device, &stream)?;
        let end = stream.event()?;
        let mut future = pin!(stream.event()?);
        follower.wait_for(&end)?;
        assert!(!end.is_done()? && !follower.wait_timeout(BRIEF)?);

        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        assert!(
            future
                .as_mut()
                .poll(&mut Context::from_waker(&waker))
                .is_pending()
        );
        drop(gate);
        loop {
            thread::park();
            if let Poll::Ready(result) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
                break result?;
            }
        }
        assert!(end.elapsed_since(&start)? > Duration::ZERO);
        assert_eq!(start.elapsed_since(&end)?, Duration::ZERO);
        follower.synchronize()
    });
}

#[test]
fn a_recording_does_not_disturb_a_thread_that_waits() {
    each(|device| {
        let mut y = device.zeros(64)?;
        let done = AtomicBool::new(false);
        thread::scope(|scope| {
            let waiter = scope.spawn(|| {
                while !done.load(Relaxed) {
                    device.synchronize()?;
                    thread::yield_now();
                }
                Ok(())
            });
            let mut record = || {
                device.record(|on| (0..200).try_for_each(|_| Step { y: &mut y, n: 64 }.launch(on)))
            };
            let recorded = (0..20).try_for_each(|_| record().map(drop));
            done.store(true, Relaxed);
            recorded.and(waiter.join().unwrap())
        })
    });
}

#[test]
fn an_event_answers_while_another_thread_waits_for_it() {
    each(|device| {
        let stream = device.stream()?;
        let follower = device.stream()?;
        let gate = Gate::close(device, &stream)?;
        let event = stream.event()?;
        thread::scope(|scope| {
            let waiter = scope.spawn(|| event.wait());
            thread::sleep(10 * BRIEF);
            // If either call blocked, it would return only once the gate gave up.
            follower.wait_for(&event)?;
            assert!(!event.is_done()?);
            drop(gate);
            waiter.join().unwrap()
        })
    });
}

#[test]
fn a_program_may_end_with_work_queued_and_awaited() {
    if !in_own_process(&[]) {
        return;
    }
    let device = Device::open().unwrap();
    let mut y = device.zeros(1 << 20).unwrap();
    for _ in 0..50 {
        Step {
            y: &mut y,
            n: 1 << 20,
        }
        .launch(&device)
        .unwrap();
    }
    let mut event = Box::pin(device.default_stream().event().unwrap());
    let _ = event.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    std::mem::forget(event);
}
