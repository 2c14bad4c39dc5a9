//! How every program is launched, and what is kept of its results.

use hrx::{Access, Argument, Contract, Device, Layout, Module, Parameter};
use hrx_test_support::Random;

use crate::generator::kernel_name;

pub(crate) const GROUPS: usize = 2;
/// Leaves the second wave of 64 half empty.
pub(crate) const THREADS: usize = 96;
pub(crate) const INPUT_WORDS: usize = 256;
/// Each row of the output has one word for each lane.
pub(crate) const ROWS: usize = 12;
pub(crate) const TOTALS: usize = 9;

/// Floats of each width at the edges of their ranges, and integers at theirs.
const EDGES: [u64; 8] = [
    0,
    u64::MAX,
    1 << 63,
    0x7ff0_0000_0000_0000,
    0x0000_0001_007f_ffff,
    0x7f7f_ffff_ff80_0000,
    0x7bff_7c00_8001_03ff,
    0x3ff0_0000_3f80_0000,
];

/// A program's arguments.
pub(crate) struct Data {
    pub input: Vec<u64>,
    pub output: Vec<u64>,
    pub totals: Vec<u64>,
    pub scalars: [u64; 2],
}

impl Data {
    pub(crate) fn new(seed: u64) -> Self {
        let mut random = Random::new(!seed);
        let mut word = || match random.below(8) {
            0 => *random.pick(&EDGES),
            1 => random.bits() >> random.below(64),
            2 => f64::from(random.signed_unit() * 100.0).to_bits() ^ random.bits() >> 40,
            3 => (0..2).fold(0, |word, _| {
                word << 32 | u64::from((random.signed_unit() * 100.0).to_bits())
            }),
            _ => random.bits(),
        };
        Self {
            scalars: [word(), word()],
            input: (0..INPUT_WORDS).map(|_| word()).collect(),
            output: vec![0; ROWS * GROUPS * THREADS],
            totals: vec![0; TOTALS],
        }
    }

    /// A hash of each row, and one of the totals.
    pub(crate) fn digest(&self) -> Vec<u32> {
        let hash = |words: &[u64]| {
            words
                .iter()
                .fold(0, |hash, word| Random::new(hash ^ word).bits()) as u32
        };
        self.output
            .chunks(GROUPS * THREADS)
            .chain([&self.totals[..]])
            .map(hash)
            .collect()
    }

    /// Says where `self` first differs from `expected`.
    pub(crate) fn difference(&self, expected: &Self) -> Option<String> {
        let words = |data: &Self| [&data.output[..], &data.totals].concat();
        let (at, (found, wanted)) = words(self)
            .into_iter()
            .zip(words(expected))
            .enumerate()
            .find(|(_, (a, b))| a != b)?;
        let row = at / (GROUPS * THREADS);
        let item = at % (GROUPS * THREADS);
        Some(format!(
            "row {row}, item {item} is {found:#x}, but on the host it is {wanted:#x}"
        ))
    }
}

pub(crate) fn run(device: &Device, module: &Module, seed: u64) -> hrx::Result<Data> {
    let name = kernel_name(seed);
    let word = Layout::of::<u64>;
    let data = Data::new(seed);
    let contract = Contract::new(&name)
        .parameter(Parameter::buffer("input", 0, word(), Access::Read))
        .parameter(Parameter::buffer("output", 8, word(), Access::ReadWrite))
        .parameter(Parameter::buffer("totals", 16, word(), Access::ReadWrite))
        .parameter(Parameter::constant("first", 24, word()))
        .parameter(Parameter::constant("second", 32, word()))
        .workgroup([THREADS as u32, 1, 1])
        .groups([GROUPS as u32, 1, 1]);
    let buffers = [
        device.upload(&data.input)?,
        device.upload(&data.output)?,
        device.upload(&data.totals)?,
    ];
    let arguments = buffers.iter().map(|buffer| Argument::buffer(buffer));
    let arguments: Vec<_> = arguments
        .chain(data.scalars.iter().map(Argument::value))
        .collect();
    // SAFETY: the generator keeps every index in range, and nothing else uses the buffers.
    unsafe {
        module
            .function(&name, &contract)?
            .launch(device, &arguments)?
    };
    Ok(Data {
        output: buffers[1].to_vec()?,
        totals: buffers[2].to_vec()?,
        ..data
    })
}
