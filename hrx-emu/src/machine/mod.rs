//! The state of a wave, and the operations that change it.
//!
//! An instruction is lowered to a few [`Op`]s. Each works on 32 lanes, and names its operands by their
//! place in the [`Wave`], so running one takes an indirect call and no decoding.

pub(crate) mod control;
pub(crate) mod cross_lane;
pub(crate) mod device;
pub(crate) mod dot;
mod dot2;
pub(crate) mod float;
pub(crate) mod half;
pub(crate) mod integer;
pub(crate) mod lane;
pub(crate) mod matrix;
pub(crate) mod memory;
pub(crate) mod observer;
mod racy;
mod row;
pub(crate) mod scalar;
pub(crate) mod simd;
mod space;
pub(crate) mod steps;
pub(crate) mod transcendental;
mod versions;
mod wave;

pub(crate) use lane::{active_lanes, lanes};
pub(crate) use row::{LANE_BITS, LANES, Row, each_lane};
pub(crate) use simd::{Level, Versions};
pub(crate) use versions::versions;
pub(crate) use wave::{EXEC, M0, NULL, SCC, VCC, Wave, slot};

use crate::fault::Violation;
use device::{LaterMaps, Supervisor};
use memory::{Access, AddressSpace, Area};
use observer::Observer;

/// Carries out an [`Op`]. Unsafe to call only because it may use the vector instructions of a [`Level`].
pub(crate) type Handler = unsafe fn(&mut Wave, &Op, &mut Group<'_>) -> Flow;

#[derive(Clone, Copy)]
pub(crate) struct Op {
    pub run: Handler,
    /// Rows or scalar slots, as the handler reads them.
    pub sources: [u16; 4],
    pub result: u16,
    /// The slot that says which lanes are active.
    pub exec: u8,
    /// The slot that takes a result of one bit per lane.
    pub mask_result: u8,
    /// Which 32 lanes of the wave it works on.
    pub half: u8,
    pub access: Access,
    /// The handler's own. A scalar source is its slot ORed with its constant.
    pub constants: [u64; 3],
    /// Where its instruction lies in the code object.
    pub address: u32,
    /// The number of that instruction. Those of a routine are consecutive, and no two of a kernel share one.
    pub ordinal: u32,
}

/// What follows an [`Op`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    Next,
    /// Go to the op whose index is the first constant.
    Branch,
    /// Go to the address in [`slot::TARGET`].
    Jump,
    Barrier,
    /// The wave sleeps, so the others should run.
    Sleep,
    End,
    /// The instruction cannot be emulated.
    Refuse,
    /// See [`Group::violation`].
    Fault,
}

/// What the waves of a workgroup share.
pub(crate) struct Group<'a> {
    pub global: &'a AddressSpace<'a>,
    pub supervisor: Option<&'a dyn Supervisor>,
    pub later_maps: &'a LaterMaps,
    pub shared: Vec<u8>,
    pub observers: Vec<Box<dyn Observer + 'a>>,
    pub violation: Option<Violation>,
}

/// Runs ops that need nothing but the wave's registers.
pub(crate) fn compute(wave: &mut Wave, ops: &[Op]) {
    let mut group = Group {
        global: &AddressSpace::new(0, Vec::new()),
        supervisor: None,
        later_maps: &LaterMaps::default(),
        shared: Vec::new(),
        observers: Vec::new(),
        violation: None,
    };
    for op in ops {
        // SAFETY: lowering chose the handler with a `Level` that this host has.
        unsafe { (op.run)(wave, op, &mut group) };
    }
}

impl<'a> Group<'a> {
    /// The area that holds all of an access, or else what is wrong with it.
    pub(crate) fn find(
        &mut self,
        address: u64,
        bytes: u64,
        write: bool,
    ) -> Result<&'a Area<'a>, Violation> {
        let found = self.global.find(address, bytes, write);
        let (Err(_), Some(supervisor)) = (&found, self.supervisor) else {
            return found;
        };
        self.global = self.later_maps.keep(supervisor.remap());
        self.global.find(address, bytes, write)
    }

    #[cold]
    pub(crate) fn fail(&mut self, violation: Violation) -> Flow {
        self.violation = Some(violation);
        Flow::Fault
    }
}
