//! All timelines of one device.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use super::Timeline;
use crate::driver::GuardedDriver;
use crate::{Result, lock};

/// Each stream that is dropped looks at this many retired ones. More than one keeps the list short.
const POLLS_PER_RETIREMENT: usize = 3;

#[derive(Default)]
pub(crate) struct Timelines {
    /// Those that may have work, by id.
    active: Mutex<HashMap<u64, Arc<Timeline>>>,
    /// Those of them that get no more, each with its last epoch.
    retired: Mutex<VecDeque<(Arc<Timeline>, u64)>>,
}

impl Timelines {
    pub(crate) fn add(&self, timeline: Timeline) -> Arc<Timeline> {
        let timeline = Arc::new(timeline);
        lock(&self.active).insert(timeline.id, timeline.clone());
        timeline
    }

    /// Lets go of the driver's stream once its work is done, however long buffers remember the timeline.
    pub(crate) fn retire(&self, timeline: Arc<Timeline>) {
        let last = timeline.seal();
        lock(&self.retired).push_back((timeline, last));
        self.release_retired(POLLS_PER_RETIREMENT);
    }

    fn release_retired(&self, polls: usize) {
        for _ in 0..polls {
            let Some((timeline, last)) = lock(&self.retired).pop_front() else {
                return;
            };
            if timeline.poll(last) {
                lock(&self.active).remove(&timeline.id);
                timeline.release();
            } else {
                lock(&self.retired).push_back((timeline, last));
            }
        }
    }

    pub(crate) fn synchronize(&self, driver: &GuardedDriver) -> Result<()> {
        let timelines: Vec<_> = lock(&self.active).values().cloned().collect();
        let epochs: Vec<_> = timelines.iter().map(|timeline| timeline.close()).collect();
        driver.call(|driver| driver.synchronize())?;
        for (timeline, epoch) in timelines.iter().zip(epochs) {
            timeline.complete(epoch);
        }
        let retired = lock(&self.retired).len();
        self.release_retired(retired);
        Ok(())
    }
}
