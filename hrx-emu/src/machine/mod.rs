//! The state of a wave, and the operations that change it.
//!
//! An instruction is lowered to a few [`Op`]s. Each works on 32 lanes, and names its operands by their
//! place in the [`Wave`], so running one takes an indirect call and no decoding.

pub(crate) mod control;
pub(crate) mod cross_lane;
pub(crate) mod dot;
pub(crate) mod float;
pub(crate) mod half;
pub(crate) mod integer;
pub(crate) mod lane;
pub(crate) mod matrix;
pub(crate) mod memory;
pub(crate) mod scalar;
pub(crate) mod simd;
pub(crate) mod steps;
pub(crate) mod transcendental;
mod wave;

pub(crate) use lane::lanes;
pub(crate) use simd::{Level, Versions, versions};
pub(crate) use wave::{LANE_BITS, LANES, Row, Wave, slot};

use crate::check::Checker;
use crate::code::Code;
use crate::device::{LaterMaps, Supervisor};
use crate::fault::Trouble;
use memory::{Access, AddressSpace, Area};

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
    /// How many instructions come before that one in the routine.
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
    /// Let the other waves run.
    Yield,
    End,
    /// The instruction cannot be emulated.
    Refuse,
    /// See [`Group::trouble`].
    Fault,
}

/// What the waves of a workgroup share.
pub(crate) struct Group<'a> {
    pub code: &'a Code,
    pub global: &'a AddressSpace<'a>,
    pub supervisor: Option<&'a dyn Supervisor>,
    pub later_maps: &'a LaterMaps,
    pub shared: Vec<u8>,
    pub checker: Option<Box<Checker>>,
    pub trouble: Option<Trouble>,
}

impl<'a> Group<'a> {
    /// The area that holds all of an access, or else what is wrong with it.
    pub(crate) fn find(
        &mut self,
        address: u64,
        bytes: u64,
        write: bool,
    ) -> Result<&'a Area<'a>, Trouble> {
        let found = self.global.find(address, bytes, write);
        let (Err(_), Some(supervisor)) = (&found, self.supervisor) else {
            return found;
        };
        self.global = self.later_maps.keep(supervisor.remap());
        self.global.find(address, bytes, write)
    }

    #[cold]
    pub(crate) fn fail(&mut self, trouble: Trouble) -> Flow {
        self.trouble = Some(trouble);
        Flow::Fault
    }
}
