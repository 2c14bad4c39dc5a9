//! Signals that a packet sets once.

use std::ptr::null;
use std::sync::Arc;

use super::agent::Agent;
use super::sys::{self, call};
use crate::{Result, lock};

/// Making a signal takes a system call, so this many are kept for reuse.
const SPARE_SIGNALS: usize = 256;
/// How often in a second a wait looks for a fault, after which no signal is ever set.
const LOOKS_PER_SECOND: u64 = 50;

/// It is 1 until its packet has run. Its queue holds it for as long as a packet names it.
pub(super) struct Signal {
    agent: &'static Agent,
    pub(super) handle: u64,
}

impl Signal {
    pub(super) fn new(agent: &'static Agent) -> Result<Arc<Self>> {
        let mut handle = lock(&agent.spare_signals).pop().unwrap_or(0);
        // SAFETY: a spare signal is live and unused, and the pointer is to a local.
        unsafe {
            if handle == 0 {
                call!(agent.api, signal_create, 1, 0, null(), &mut handle)?;
            } else {
                (agent.api.signal_reset.function)(handle, 1);
            }
        }
        Ok(Arc::new(Self { agent, handle }))
    }

    pub(super) fn is_set(&self) -> bool {
        // SAFETY: the signal is live.
        unsafe { (self.agent.api.signal_load.function)(self.handle) < 1 }
    }

    pub(super) fn wait(&self) -> Result<()> {
        let wait = self.agent.api.signal_wait.function;
        let timeout = self.agent.ticks_per_second / LOOKS_PER_SECOND;
        loop {
            // SAFETY: the signal is live.
            let value = unsafe {
                wait(
                    self.handle,
                    sys::HSA_SIGNAL_CONDITION_LT,
                    1,
                    timeout,
                    sys::HSA_WAIT_STATE_BLOCKED,
                )
            };
            self.agent.health()?;
            if value < 1 {
                return Ok(());
            }
        }
    }

    /// When its packet ended, in the system's ticks.
    pub(super) fn time(&self) -> Result<u64> {
        let mut start_and_end = [0u64; 2];
        let Agent { api, handle, .. } = self.agent;
        // SAFETY: the signal is live, and the array has the layout of the result.
        unsafe {
            call!(
                api,
                signal_times,
                *handle,
                self.handle,
                start_and_end.as_mut_ptr().cast()
            )?
        };
        Ok(start_and_end[1])
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        let mut spare = lock(&self.agent.spare_signals);
        if spare.len() < SPARE_SIGNALS {
            spare.push(self.handle);
        } else {
            // SAFETY: no packet names it.
            unsafe { (self.agent.api.signal_destroy.function)(self.handle) };
        }
    }
}
