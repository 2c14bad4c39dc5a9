//! The registers that a wave starts with.

use super::plan::{Plan, coordinates};
use crate::machine::{EXEC, LANES, Row, Wave, slot};

/// At most 31 hold the values of the launch, and four more those of the workgroup.
const FIRST_REGISTERS: usize = 36;

pub(super) struct Starter<'a> {
    plan: &'a Plan<'a>,
    /// The size of the current workgroup, and its product.
    size: [u32; 3],
    pub lanes: u32,
    /// The first register of each 32 lanes: their packed coordinates.
    lane_ids: Vec<Row>,
    scalars: [u32; FIRST_REGISTERS],
    /// The axes along which the kernel asks for its workgroup's position.
    axes: Vec<usize>,
}

impl<'a> Starter<'a> {
    pub(super) fn new(plan: &'a Plan<'a>) -> Self {
        let axes = (0..3)
            .filter(|axis| plan.descriptor.system_values >> axis & 1 != 0)
            .collect();
        Self {
            plan,
            size: [0; 3],
            lanes: 0,
            lane_ids: Vec::new(),
            scalars: user_registers(plan),
            axes,
        }
    }

    /// Goes on to the workgroup at `position`.
    pub(super) fn move_to(&mut self, position: [u32; 3]) {
        let size = self.plan.workgroup_at(position);
        if size != self.size {
            self.resize(size);
        }
        for (register, &axis) in (self.plan.descriptor.user_registers as usize..).zip(&self.axes) {
            self.scalars[register] = position[axis];
        }
    }

    fn resize(&mut self, size: [u32; 3]) {
        self.size = size;
        self.lanes = size.iter().product();
        let rows = self.lanes.next_multiple_of(self.plan.code.shape.lanes()) as usize / LANES;
        self.lane_ids = vec![Row::ZERO; rows];
        for lane in 0..self.lanes as usize {
            let [x, y, z] = coordinates(lane as u64, size);
            self.lane_ids[lane / LANES].0[lane % LANES] =
                (x | y << 10 | z << 20) & self.plan.descriptor.lane_id_mask;
        }
    }

    /// The lanes that the wave starting at `first_thread` has.
    pub(super) fn lanes_of(&self, first_thread: u32) -> u64 {
        u64::MAX >> (64 - (self.lanes - first_thread).min(self.plan.code.shape.lanes()))
    }

    #[inline]
    pub(super) fn prepare(&self, wave: &mut Wave, first_thread: u32) {
        let shape = self.plan.code.shape;
        let descriptor = self.plan.descriptor;
        wave.first_thread = first_thread;
        wave.scalars[..FIRST_REGISTERS].copy_from_slice(&self.scalars);
        if descriptor.system_values & 8 != 0 {
            // A bit for the first wave, the wave's number, and how many there are.
            wave.scalars[descriptor.user_registers as usize + self.axes.len()] =
                u32::from(first_thread == 0) << 31
                    | (first_thread / shape.lanes()) << 20
                    | self.lanes.div_ceil(shape.lanes());
        }
        let exec = self.lanes_of(first_thread);
        wave.scalars[EXEC as usize] = exec as u32;
        wave.scalars[EXEC as usize + 1] = (exec >> 32) as u32;
        wave.scalars[slot::MODE as usize] = descriptor.mode;
        let first = first_thread as usize / LANES;
        wave.rows[shape.row(0, 0) as usize] = self.lane_ids[first];
        if shape.wave64 {
            wave.rows[shape.row(1, 0) as usize] = self.lane_ids[first + 1];
        }
    }
}

fn user_registers(plan: &Plan<'_>) -> [u32; FIRST_REGISTERS] {
    let pointers = &plan.pointers;
    // The private segment's buffer, the packet, the queue, the arguments, the dispatch's number, flat
    // scratch, and the private segment's size.
    let values = [
        (0, 4),
        (pointers.packet, 2),
        (pointers.queue, 2),
        (pointers.arguments, 2),
        (pointers.packet_index, 2),
        (0, 2),
        (plan.scratch_bytes, 1),
    ];
    let mut registers = [0; FIRST_REGISTERS];
    let mut next = 0;
    for (kind, (value, words)) in values.into_iter().enumerate() {
        if plan.descriptor.user_values >> kind & 1 != 0 {
            (registers[next], registers[next + 1]) = (value as u32, (value >> 32) as u32);
            next += words;
        }
    }
    registers
}
