//! A matrix product whose tiling is chosen for each shape.

use std::fmt;

use hrx::{Candidate, DeviceSlice, Queue, Result};

hrx::prelude::kernel! {
    #![compiler("clang")]
    #![unsafe(trusted)]
    #![cfg_attr(feature = "cuda", targets("gfx1151", "sm_90"))]
    #![specialize(TILE: u32 = 32 in 16..=128, PATCH: u32 = 2 in 1..=8, DEPTH: u32 = 16 in 4..=32)]
    file = "gemm.hip"
}

/// An `m` by `k` matrix times a `k` by `n` one.
#[derive(Clone, Copy)]
pub struct Shape {
    pub m: u32,
    pub n: u32,
    pub k: u32,
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}x{}", self.m, self.n, self.k)
    }
}

impl Shape {
    /// The tiling that won for it, or else the default.
    pub fn tiling(self, on: &impl Queue) -> GemmValues {
        GemmValues::tuned(on, &self.to_string()).unwrap_or_default()
    }

    /// Queues `c = a * b`.
    pub fn multiply(
        self,
        tiling: GemmValues,
        on: &impl Queue,
        a: &DeviceSlice<f32>,
        b: &DeviceSlice<f32>,
        c: &mut DeviceSlice<f32>,
    ) -> Result<()> {
        let Self { m, n, k } = self;
        Gemm { a, b, c, m, n, k }.launch_as(tiling, on)
    }
}

/// Small whole numbers, whose sums are exact in any order.
pub fn matrix(rows: u32, columns: u32) -> Vec<f32> {
    (0..rows * columns)
        .map(|i| (i.wrapping_mul(2_654_435_761) >> 29) as f32 - 3.0)
        .collect()
}
