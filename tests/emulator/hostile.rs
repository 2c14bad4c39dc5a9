//! Damaged objects and senseless code give errors. They never crash the host or reach its memory.

use hrx::Kernel;
use hrx_emu::{Options, Program};
use hrx_test_support::Random;

use crate::assembler::{Assembler, run_on};
use crate::encodings::candidates;

hrx::prelude::kernel! {
    #![compiler("clang")]
    #include <hip/hip_runtime.h>

    __device__ unsigned counter;
    __constant__ unsigned table[4] = {1, 2, 3, 4};
    __attribute__((noinline)) __device__ unsigned twice(unsigned* word) { return *word * 2; }
    __device__ unsigned (*chosen)(unsigned*) = twice;

    __global__ void test(unsigned* words) {
        __shared__ unsigned tile[64];
        unsigned own[20] = {};
        own[words[threadIdx.x] % 20] = table[threadIdx.x % 4];
        tile[threadIdx.x] = chosen(&own[threadIdx.x % 20]) + atomicAdd(&counter, 1u);
        __syncthreads();
        words[threadIdx.x] = tile[63 - threadIdx.x];
    }
}

const GUARD: u32 = 0xabad_cafe;

/// Runs the kernel `test` between guard words, and says whether it came to its end.
fn survives(object: &[u8], check: bool) -> Result<(), String> {
    let kernel = Program::load(object)
        .and_then(|program| program.kernel("test"))
        .map_err(|error| error.to_string())?;
    let mut memory = [GUARD; 768];
    let mut options = Options::default();
    (options.check, options.budget) = (check, 2000);
    let outcome = run_on(&kernel, 64, &mut memory[256..512], &options);
    assert_eq!(
        (&memory[..256], &memory[512..]),
        (&[GUARD; 256][..], &[GUARD; 256][..])
    );
    outcome.map_err(|fault| fault.to_string())
}

fn rounds(usual: usize) -> usize {
    usual * std::env::var("HRX_FUZZ_FACTOR").map_or(1, |factor| factor.parse().unwrap())
}

#[test]
fn damaged_objects() {
    let sound = Test::code_object("gfx1151").unwrap();
    let mut random = Random::new(3);
    assert_eq!(survives(sound, true), Ok(()));
    assert!(
        (0..sound.len())
            .step_by(7)
            .all(|length| survives(&sound[..length], false).is_err())
    );
    let mut refused = 0;
    for round in 0..rounds(10_000) {
        let mut object = sound.to_vec();
        for _ in 0..=random.below(6) {
            let at = random.below(object.len() / 4 - 1) * 4;
            let bits = random.bits();
            let old = u64::from_le_bytes(*object[at..].first_chunk().unwrap());
            let new = [
                old ^ 1 << (bits % 32),
                old ^ 1 << (bits % 32),
                old ^ bits >> 32,
                u64::MAX,
                0,
                bits,
            ];
            object[at..at + 8].copy_from_slice(&random.pick(&new).to_le_bytes());
        }
        refused += usize::from(survives(&object, round % 2 == 0).is_err());
        if round % 16 == 0 {
            _ = hrx_emu::disassemble(&object);
        }
    }
    assert!(
        refused > rounds(1000),
        "the damage was too mild: {refused} refusals"
    );
}

/// Registers start with addresses at the edges of each memory, so that random accesses come close.
#[test]
fn senseless_code() {
    const MARK: u32 = 0x1357_9bdf;
    let mut start = String::from(
        "s_load_b64 s[0:1], s[0:1]\n s_waitcnt 0\n s_mov_b32 s2, -1\n s_mov_b32 s3, 0x31016000\n",
    );
    for pair in (4..100).step_by(2) {
        start += &format!(
            "s_mov_b64 s[{pair}:{}], s[{}:{}]\n",
            pair + 1,
            pair % 4,
            pair % 4 + 1
        );
    }
    for pair in (2..256).step_by(2) {
        let [low, high] = [
            ["s0", "s1"],
            ["0x3c8", "0"],
            ["0xc8", "0x10000"],
            ["s0", "s1"],
        ][pair / 2 % 4];
        start += &format!(
            "v_lshl_add_u32 v{pair}, v0, {}, {low}\n v_mov_b32 v{}, {high}\n",
            pair % 5,
            pair + 1
        );
    }
    for (wave, flushes) in [(32, 0), (64, 3)] {
        let Some(assembler) = Assembler::find(wave) else {
            return;
        };
        let code = format!("{start} .long {MARK}\n .fill 5, 4, 0xbf800000\n s_endpgm");
        let mut object =
            assembler.object(&code, &format!(".amdhsa_float_denorm_mode_32 {flushes}"));
        let at = object
            .windows(4)
            .position(|bytes| bytes == MARK.to_le_bytes())
            .unwrap();
        let candidates = candidates(4, rounds(4));
        let mut ended = 0;
        for (round, words) in candidates.iter().enumerate() {
            object[at..at + 12].copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
            ended += usize::from(survives(&object, round % 4 == 0).is_ok());
        }
        assert!(
            ended > candidates.len() / 10,
            "only {ended} ran to their end"
        );
    }
}

#[test]
fn refusals_say_why() {
    let Some(assembler) = Assembler::find(32) else {
        return;
    };
    for (code, directives, reason) in [
        (
            "s_nop 0",
            "",
            "cannot run this instruction: (the end of the code)",
        ),
        ("s_branch -30000", "", "cannot run this instruction"),
        ("s_setpc_b64 s[0:1]", "", "where there is no code"),
        ("s_branch -1", "", "more than 2000 instructions"),
        (
            "s_round_mode 1",
            "",
            "cannot run this instruction: s_round_mode",
        ),
        (
            "s_endpgm",
            ".amdhsa_float_round_mode_32 2",
            "does not round to nearest",
        ),
        (
            "s_getpc_b64 s[0:1]\n global_store_b32 v1, v0, s[0:1]",
            "",
            "which is read-only",
        ),
        (
            "global_store_b32 v1, v0, s[0:1]",
            "",
            "of the kernel's arguments, which is read-only",
        ),
        (
            "scratch_store_b32 off, v0, off offset:254",
            "",
            "private memory is out of bounds",
        ),
        (
            "ds_add_u32 v1, v0 offset:2",
            "",
            "is not aligned to 4 bytes",
        ),
        (
            "s_endpgm\n .bss\n .zero 0x50000000",
            "",
            "more than the limit of 1 GiB",
        ),
        (
            "s_endpgm\n .data\n .quad absent",
            "",
            "uses `absent`, but does not define it",
        ),
    ] {
        let refusal = survives(&assembler.object(code, directives), false).unwrap_err();
        assert!(refusal.contains(reason), "{code}: {refusal}");
    }
}
