//! What loads and stores do to doubts: private memory keeps them, and other memory must not get them.

use std::rc::Rc;

use super::Checker;
use super::doubts::{Doubt, value};
use super::finding::{Bug, Finding, Location};
use super::shadow::Kind;
use crate::isa::Place;
use crate::machine::lane::active_lanes;
use crate::machine::observer::{Touch, Verdict};
use crate::machine::{LANES, Op, Wave};

/// The register that holds this byte of a lane's access, and the bit at which it starts.
fn locate(op: &Op, byte: u8) -> (Place, u8) {
    let byte = byte + op.access.first_byte;
    (
        Place::Vector(op.access.register).plus(byte / 4),
        byte % 4 * 8,
    )
}

fn lane_of_wave(op: &Op, lane: usize) -> usize {
    usize::from(op.half) * LANES + lane
}

/// Calls `visit` with each offset and the lanes of the wave that use it. Mostly they all use one.
fn each_offset(op: &Op, touch: &Touch<'_>, mut visit: impl FnMut(u64, u64)) {
    let mut offset = touch.offset(touch.lanes.trailing_zeros() as usize);
    let mut lanes = 0;
    active_lanes!(lane in touch.lanes => {
        if touch.offset(lane) != offset {
            visit(offset, lanes);
            (offset, lanes) = (touch.offset(lane), 0);
        }
        lanes |= 1 << lane_of_wave(op, lane);
    });
    visit(offset, lanes);
}

impl Checker<'_> {
    pub(super) fn check_stored_value(&self, wave: &Wave, op: &Op, touch: &Touch<'_>) -> Verdict {
        let doubts = &self.waves[self.index(wave)].doubts;
        active_lanes!(lane in touch.lanes => {
            for byte in 0..touch.bytes {
                let (register, at) = locate(op, byte);
                let doubt = doubts.get(register, lane_of_wave(op, lane)).and_then(|it| it.within(0xff << at));
                if let Some(doubt) = doubt.filter(|doubt| !doubt.cause.may_be_copied()) {
                    return Err(self.report(&doubt.cause));
                }
            }
        });
        Ok(())
    }

    pub(super) fn store_private(&mut self, wave: &Wave, op: &Op, touch: &Touch<'_>) {
        let index = self.index(wave);
        let state = &mut self.waves[index];
        each_offset(op, touch, |offset, lanes| {
            state.private.write(offset, touch.bytes, lanes)
        });
        if state.doubts.is_empty() && state.private.doubts.is_empty() {
            return;
        }
        active_lanes!(lane in touch.lanes => {
            let offset = touch.offset(lane);
            let lane = lane_of_wave(op, lane);
            for byte in 0..touch.bytes {
                let (register, at) = locate(op, byte);
                let key = (offset + u64::from(byte), lane);
                match state.doubts.get(register, lane).and_then(|it| it.within(0xff << at)) {
                    Some(doubt) => state.private.doubts.insert(key, Doubt { flips: doubt.flips.map(|flips| flips >> at), ..doubt }),
                    None => state.private.doubts.remove(&key),
                };
            }
        });
    }

    pub(super) fn load_private(&mut self, wave: &mut Wave, op: &Op, touch: &Touch<'_>) {
        let index = self.index(wave);
        let state = &mut self.waves[index];
        let mut is_sure = true;
        each_offset(op, touch, |offset, lanes| {
            let mut kept = state
                .private
                .doubts
                .range((offset, 0)..(offset + u64::from(touch.bytes), 0));
            is_sure &=
                state.private.unwritten(offset, touch.bytes, lanes) == 0 && kept.next().is_none();
        });
        if is_sure {
            return;
        }
        active_lanes!(lane in touch.lanes => {
            let offset = touch.offset(lane);
            let thread = wave.thread(op, lane);
            let lane = lane_of_wave(op, lane);
            let unwritten = state.private.unwritten(offset, touch.bytes, 1 << lane);
            let mut cause = None;
            for byte in 0..touch.bytes {
                let (register, at) = locate(op, byte);
                let offset = offset + u64::from(byte);
                if unwritten >> byte & 1 != 0 {
                    let is_padding = unwritten.count_ones() < touch.bytes.into();
                    let bug = Bug::Unwritten { kind: Kind::Read, at: Location::Private(offset), is_padding };
                    let cause = cause.get_or_insert_with(|| Rc::new(Finding { bug, thread, instruction: op.address }));
                    let loaded = value(wave, self.subject.code.shape, register, lane);
                    state.doubts.add(register, lane, Doubt::new(loaded, 0xff << at, cause.clone()));
                } else if let Some(kept) = state.private.doubts.get(&(offset, lane)) {
                    state.doubts.add(register, lane, Doubt { flips: kept.flips.map(|flips| flips << at), ..kept.clone() });
                }
            }
        });
        state.watch(wave);
    }
}
