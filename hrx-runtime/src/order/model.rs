//! Runs `usage` and `timeline` under loom, which tries every interleaving and every stale read.
//!
//! The driver here is as lazy as a driver may be: it runs work only when something waits for it. So a
//! dependency that was missed shows as work that has not run.

use std::sync::Arc;

use loom::cell::UnsafeCell;
use loom::thread;

use super::sync::{Mutex, WEAKENED, lock};
use super::{Claim, Extent, Intent, Timeline, Usage};
use crate::Result;
use crate::driver::Origin;
use crate::driver::{
    Block, Driver, GuardedDriver, Handle, Launch, Node, Placement, Resource, Symbol, Transfer,
};

#[derive(Clone, Copy)]
enum Step {
    Kernel,
    Follow(Place),
}

/// A stream, and a number of its steps.
#[derive(Clone, Copy, Default)]
struct Place {
    stream: usize,
    steps: usize,
}

#[derive(Default)]
struct Queue {
    steps: Vec<Step>,
    done: usize,
}

#[derive(Default)]
struct State {
    streams: Vec<Queue>,
    events: Vec<Place>,
}

#[derive(Default)]
struct LazyDevice {
    state: Mutex<State>,
    /// How many kernels have run. It stands for their memory: loom reports a read that races with them.
    kernels_run: UnsafeCell<usize>,
}

// SAFETY: loom checks every access to the cell.
unsafe impl Sync for LazyDevice {}

impl LazyDevice {
    fn run_to(&self, state: &mut State, place: Place) {
        while state.streams[place.stream].done < place.steps {
            let queue = &mut state.streams[place.stream];
            let step = queue.steps[queue.done];
            queue.done += 1;
            match step {
                // SAFETY: loom checks the access.
                Step::Kernel => self.kernels_run.with_mut(|count| unsafe { *count += 1 }),
                Step::Follow(other) => self.run_to(state, other),
            }
        }
    }
}

impl Driver for Arc<LazyDevice> {
    fn create_stream(&self) -> Result<Handle> {
        let mut state = lock(&self.state);
        state.streams.push(Queue::default());
        Ok(Handle(state.streams.len() - 1))
    }

    fn create_event(&self, _: bool) -> Result<Handle> {
        let mut state = lock(&self.state);
        state.events.push(Place::default());
        Ok(Handle(state.events.len() - 1))
    }

    unsafe fn record(&self, Handle(stream): Handle, event: Handle) -> Result<()> {
        let mut state = lock(&self.state);
        let steps = state.streams[stream].steps.len();
        state.events[event.0] = Place { stream, steps };
        Ok(())
    }

    unsafe fn follow(&self, stream: Handle, event: Handle) -> Result<()> {
        let mut state = lock(&self.state);
        let step = Step::Follow(state.events[event.0]);
        state.streams[stream.0].steps.push(step);
        Ok(())
    }

    unsafe fn is_reached(&self, event: Handle) -> Result<bool> {
        let state = lock(&self.state);
        let place = state.events[event.0];
        Ok(state.streams[place.stream].done >= place.steps)
    }

    unsafe fn wait_for_event(&self, event: Handle) -> Result<()> {
        let mut state = lock(&self.state);
        let place = state.events[event.0];
        self.run_to(&mut state, place);
        Ok(())
    }

    unsafe fn wait_for_stream(&self, Handle(stream): Handle) -> Result<()> {
        let mut state = lock(&self.state);
        let steps = state.streams[stream].steps.len();
        self.run_to(&mut state, Place { stream, steps });
        Ok(())
    }

    unsafe fn release(&self, _: Resource) {}

    fn allocate(&self, _: usize, _: Placement) -> Result<Block> {
        unreachable!()
    }
    fn free_memory(&self) -> Result<usize> {
        unreachable!()
    }
    fn synchronize(&self) -> Result<()> {
        unreachable!()
    }
    unsafe fn transfer(&self, _: Handle, _: Transfer) -> Result<()> {
        unreachable!()
    }
    unsafe fn launch(&self, _: Handle, _: &Launch<'_>) -> Result<()> {
        unreachable!()
    }
    unsafe fn milliseconds(&self, _: Handle, _: Handle) -> Result<f32> {
        unreachable!()
    }
    unsafe fn load(&self, _: &[u8], _: Option<&'static Origin>) -> Result<Handle> {
        unreachable!()
    }
    unsafe fn symbol(&self, _: Handle, _: &str) -> Result<Symbol> {
        unreachable!()
    }
    unsafe fn variable(&self, _: Handle, _: &str) -> Result<Extent> {
        unreachable!()
    }
    unsafe fn register(&self, _: usize, _: usize, _: Intent) -> Result<Block> {
        unreachable!()
    }
    unsafe fn update_graph(&self, _: Handle, _: usize, _: &Launch<'_>) -> Result<()> {
        unreachable!()
    }
    unsafe fn create_graph(&self, _: &[Node<'_>]) -> Result<Handle> {
        unreachable!()
    }
    unsafe fn launch_graph(&self, _: Handle, _: Handle) -> Result<()> {
        unreachable!()
    }
}

/// Two streams and one buffer.
struct World {
    device: Arc<LazyDevice>,
    streams: [Arc<Timeline>; 2],
    buffer: Usage,
}

impl World {
    fn new() -> Arc<Self> {
        let device = Arc::new(LazyDevice::default());
        let driver = Arc::new(GuardedDriver::new(Box::new(device.clone())));
        Arc::new(Self {
            device,
            streams: [(); 2].map(|()| Arc::new(Timeline::create(&driver).unwrap())),
            buffer: Usage::new(),
        })
    }

    fn launch(&self, stream: usize, intent: Intent) {
        self.launch_on(stream, Extent::WHOLE, intent);
    }

    fn launch_on(&self, stream: usize, extent: Extent, intent: Intent) {
        let uses = [Claim {
            usage: &self.buffer,
            extent,
            intent,
        }]
        .into_iter();
        let queue = |_: &dyn Driver| {
            lock(&self.device.state).streams[stream]
                .steps
                .push(Step::Kernel);
            Ok(())
        };
        Usage::around(&self.streams[stream], uses, queue).unwrap();
    }

    fn kernels_run(&self) -> usize {
        // SAFETY: loom checks the access.
        self.device.kernels_run.with(|count| unsafe { *count })
    }

    fn side_by_side(self: &Arc<Self>, first: fn(&Self), second: fn(&Self)) {
        let world = self.clone();
        let other = thread::spawn(move || first(&world));
        second(self);
        other.join().unwrap();
    }
}

const LOW: Extent = Extent { start: 0, end: 4 };
const HIGH: Extent = Extent { start: 4, end: 8 };

/// The ways in which another thread ends the first stream's epoch, or prunes the buffer's uses.
const DISTURBANCES: [fn(&World); 5] = [
    |world| world.streams[0].synchronize().unwrap(),
    |world| world.buffer.whole(Intent::Write).wait().unwrap(),
    |world| _ = world.buffer.is_idle(),
    |world| world.launch(0, Intent::Read),
    |world| world.launch_on(0, LOW, Intent::Read),
];

/// The first launch settles the buffer, so that the second takes no lock.
fn launch_while(disturbance: fn(&World)) -> (Arc<World>, usize) {
    let world = World::new();
    world.launch(0, Intent::Read);
    world.side_by_side(disturbance, |world| world.launch(0, Intent::Read));
    let launched = lock(&world.device.state).streams[0].steps.len();
    (world, launched)
}

#[test]
fn the_host_waits_for_a_launch_that_raced_with_the_end_of_its_epoch() {
    for disturbance in DISTURBANCES {
        loom::model(move || {
            let (world, launched) = launch_while(disturbance);
            world.buffer.whole(Intent::Write).wait().unwrap();
            assert_eq!(world.kernels_run(), launched);
        });
    }
}

#[test]
fn another_stream_waits_for_a_launch_that_raced_with_the_end_of_its_epoch() {
    for disturbance in DISTURBANCES {
        loom::model(move || {
            let (world, launched) = launch_while(disturbance);
            world.launch(1, Intent::Write);
            world.streams[1].synchronize().unwrap();
            assert_eq!(world.kernels_run(), launched + 1);
        });
    }
}

#[test]
fn after_two_threads_wrote_two_halves_either_stream_waits_for_both() {
    for reader in 0..2 {
        loom::model(move || {
            let world = World::new();
            world.launch(0, Intent::Write);
            world.side_by_side(
                |world| world.launch_on(1, LOW, Intent::Write),
                |world| world.launch_on(0, HIGH, Intent::Write),
            );
            world.launch(reader, Intent::Read);
            world.streams[reader].synchronize().unwrap();
            assert_eq!(world.kernels_run(), 4);
        });
    }
}

#[test]
fn scattered_uses_keep_the_list_short_and_are_all_waited_for() {
    loom::model(|| {
        let world = World::new();
        for index in 0..20 {
            world.launch_on(
                0,
                Extent {
                    start: 8 * index,
                    end: 8 * index + 4,
                },
                Intent::Write,
            );
        }
        assert_eq!(world.buffer.listed(), 8);
        let read = |start| Claim {
            usage: &world.buffer,
            extent: Extent {
                start,
                end: start + 4,
            },
            intent: Intent::Read,
        };
        read(4).wait().unwrap();
        assert_eq!(world.kernels_run(), 0);
        read(8 * 15).wait().unwrap();
        assert_eq!(world.kernels_run(), 20);
    });
}

fn read_what_another_thread_waited_for() {
    let world = World::new();
    world.launch(0, Intent::Write);
    world.side_by_side(
        |world| world.streams[0].synchronize().unwrap(),
        |world| {
            thread::yield_now();
            world.buffer.whole(Intent::Read).wait().unwrap();
            assert_eq!(world.kernels_run(), 1);
        },
    );
}

#[test]
fn a_thread_sees_the_results_that_another_waited_for() {
    loom::model(read_what_another_thread_waited_for);
}

#[test]
#[should_panic = "Causality violation"]
fn the_model_fails_with_relaxed_loads() {
    WEAKENED.set(true);
    loom::model(read_what_another_thread_waited_for);
}
