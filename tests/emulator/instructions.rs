//! Single instructions in forms that the pinned clang does not emit, but Loom or another LLVM may.

use hrx_emu::{Options, Program};

use crate::assembler::{Assembler, run_on};

/// Statements, which find the lane's number in `v0` and the argument in `s[0:1]`, and what they leave in `v1`.
type Case = (&'static str, fn(u32) -> u32);

fn assert_cases(wave: u32, directives: &str, cases: &[Case]) {
    let Some(assembler) = Assembler::find(wave) else { return };
    let restore = if wave == 32 { "s_mov_b32 exec_lo, -1" } else { "s_mov_b64 exec, -1" };
    for (code, expected) in cases {
        let program = format!(
            "s_load_b64 s[0:1], s[0:1]; v_lshlrev_b32 v100, 2, v0; {code}; {restore}; \
             global_store_b32 v100, v1, s[0:1]; s_endpgm"
        );
        let object = assembler.object(&program.replace(';', "\n"), directives);
        let mut words = vec![0; 128];
        let kernel = Program::load(&object).unwrap().kernel("test").unwrap();
        run_on(&kernel, wave, &mut words, &Options::default()).unwrap();
        let expected: Vec<_> = (0..wave).map(expected).collect();
        assert_eq!(format!("{:x?}", &words[..wave as usize]), format!("{expected:x?}"), "{code}");
    }
}

#[test]
fn halves_of_registers() {
    assert_cases(32, "", &[
        ("v_mov_b32 v1, 0x11112222; v_mov_b16 v1.h, v0.l", |lane| lane << 16 | 0x2222),
        ("v_mov_b32 v1, 0x40003c00; v_add_f16 v1.l, -v1.h, v1.l", |_| 0x4000_bc00),
        ("v_mov_b32 v1, 0x40003c00; v_fmac_f16 v1.h, v1.l, v1.h", |_| 0x4400_3c00),
        ("v_mov_b32 v1, 0x11112222; v_swap_b16 v1.l, v1.h", |_| 0x2222_1111),
        ("v_mov_b32 v1, 0xfff00007; v_add_nc_u16 v1.h, v1.h, v0.l clamp", |lane| (0xfff0 + lane).min(0xffff) << 16 | 7),
        ("v_lshlrev_b32 v2, 16, v0; v_alignbit_b32 v1, 1, 0, v2.h", |lane| (1u64 << 32 >> lane) as u32),
        ("v_mov_b32 v2, 0x40003c00; v_pk_mul_f16 v1, v2, v2 op_sel:[1,0] neg_hi:[0,1]", |_| 0xc400_4000),
        ("v_mov_b32 v2, 0x40003c00; v_fma_mix_f32 v1, v2, 4.0, -v2 op_sel:[1,0,0] op_sel_hi:[1,0,1]", |_| 7f32.to_bits()),
    ]);
}

#[test]
fn modes_and_modifiers() {
    const DOUBLED: &str = "v_add_f32 v1, 2.0, 1.0 mul:2";
    const DENORMAL: &str = "v_mul_f32 v1, 0x800000, 0.5";
    assert_cases(32, "", &[(DOUBLED, |_| 3f32.to_bits()), (DENORMAL, |_| 0)]);
    assert_cases(32, ".amdhsa_ieee_mode 0", &[(DOUBLED, |_| 6f32.to_bits())]);
    let keeping = ".amdhsa_ieee_mode 0\n.amdhsa_float_denorm_mode_32 3";
    assert_cases(32, keeping, &[(DOUBLED, |_| 3f32.to_bits()), (DENORMAL, |_| 0x40_0000)]);
    assert_cases(32, "", &[
        ("v_cvt_f32_u32 v1, v0; v_fma_f32 v1, v1, 0.5, -|2.0| clamp", |lane| (lane as f32 / 2.0 - 2.0).clamp(0.0, 1.0).to_bits()),
        ("v_div_scale_f32 v1, vcc_lo, 0x800000, 1.0, 0x800000; v_mov_b32 v1, vcc_lo", |_| u32::MAX),
        ("v_cvt_f32_u32 v1, v0; v_mullit_f32 v1, 2.0, 4.0, v1", |lane| if lane == 0 { f32::MIN } else { 8.0 }.to_bits()),
        ("v_mov_b32 v2, 7; v_mov_b32 v1, v0; v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v2, v1; v_lshl_or_b32 v1, v1, 8, v2", |lane| 0x700 | lane),
        ("v_dot4_i32_iu8 v1, 0xff02, 0xff02, v0 neg_lo:[1,0,0]", |lane| lane.wrapping_sub(251)),
    ]);
}

#[test]
fn inactive_lanes_in_permutations() {
    assert_cases(32, "", &[
        ("v_mov_b32 v1, 99; s_mov_b32 exec_lo, 0x55555555; v_mov_b32 v1, v0 row_xmask:1", |_| 99),
        ("v_mov_b32 v1, 99; s_mov_b32 exec_lo, 0x55555555; v_mov_b32 v1, v0 row_xmask:1 bound_ctrl:1", |lane| lane % 2 * 99),
        ("v_mov_b32 v1, 99; s_mov_b32 exec_lo, 0x55555555; v_mov_b32 v1, v0 row_xmask:1 fi:1", |lane| [lane + 1, 99][lane as usize % 2]),
        ("v_mov_b32 v1, 99; s_mov_b32 exec_lo, 0xff; ds_bpermute_b32 v1, v100, v0 offset:8", |lane| match lane {
            0..6 => lane + 2,
            6..8 => 0,
            _ => 99,
        }),
        ("s_mov_b32 exec_lo, 0x300; v_readfirstlane_b32 s2, v0; v_writelane_b32 v1, s2, 3", |lane| u32::from(lane == 3) * 8),
    ]);
}

#[test]
fn waves_of_64() {
    assert_cases(64, "", &[
        ("v_cmp_lt_u32 vcc, 40, v0; v_add_co_ci_u32 v1, vcc, -1, v1, vcc; v_cndmask_b32 v1, 5, 6, vcc", |lane| 5 + u32::from(lane > 40)),
        ("v_cmpx_gt_u32 50, v0; v_mbcnt_lo_u32_b32 v1, exec_lo, 1; v_mbcnt_hi_u32_b32 v1, exec_hi, v1", |lane| if lane < 50 { lane + 1 } else { 0 }),
        ("v_mov_b32 v1, v0; v_permlane64_b32 v1, v1", |lane| lane ^ 32),
        ("v_mov_b32 v1, v0 row_mirror row_mask:0xa", |lane| (lane ^ 15) * (lane / 16 % 2)),
        ("s_mov_b32 m0, 0x10008; ds_store_addtid_b32 v0 offset:4; ds_load_b32 v1, v100 offset:12", |lane| lane),
        ("ds_store_b32 v100, v0 offset:20; s_mov_b32 m0, 16; ds_load_addtid_b32 v1 offset:4", |lane| lane),
        ("global_store_addtid_b32 v0, s[0:1] offset:256; global_load_b32 v1, v100, s[0:1] offset:256", |lane| lane),
    ]);
}

/// The two halves of a sum become one op, but only where nothing could tell.
#[test]
fn sums_of_64_bits() {
    assert_cases(32, "", &[
        ("s_mov_b64 s[4:5], -9; v_add_co_u32 v0, vcc_lo, s4, v0; v_add_co_ci_u32 v1, null, s5, v1, vcc_lo", |lane| u32::from(lane > 8).wrapping_sub(1)),
        ("s_mov_b64 s[4:5], -9; v_add_co_u32 v0, vcc_lo, s4, v0; v_add_co_ci_u32 v1, null, s5, v1, vcc_lo; v_mov_b32 v1, vcc_lo", |_| u32::MAX << 9),
        ("s_mov_b64 s[4:5], -9; v_add_co_u32 v0, s5, s4, v0; v_add_co_ci_u32 v1, null, s5, v1, s5", |lane| (u32::MAX << 9) + u32::from(lane > 8)),
        ("s_mov_b64 s[4:5], 5; v_add_co_u32 v1, vcc_lo, s4, v0; v_add_co_ci_u32 v2, null, s5, v1, vcc_lo; v_mov_b32 v1, v2", |lane| lane + 5),
        ("s_mov_b32 s5, 7; s_cbranch_scc0 2; v_add_co_u32 v0, vcc_lo, s4, v0; v_add_co_ci_u32 v1, null, s5, v1, vcc_lo", |_| 7),
    ]);
}

#[test]
fn structured_buffers_and_their_atomics() {
    assert_cases(32, "", &[
        (
            "s_mov_b32 s4, s0; s_or_b32 s5, s1, 0x80000; s_mov_b32 s6, 10; s_mov_b32 s7, 0x10016000; v_add_nc_u32 v1, 1, v0; \
             buffer_store_b32 v1, v0, s[4:7], 0 idxen offset:4; global_load_b32 v1, v100, s[0:1]",
            |lane| if lane % 2 == 1 && lane < 20 { lane / 2 + 1 } else { 0 },
        ),
        (
            "s_mov_b64 s[4:5], s[0:1]; s_mov_b32 s6, 64; s_mov_b32 s7, 0x31016000; v_mov_b32 v1, 3; \
             buffer_atomic_add_u32 v0, v100, s[4:7], 0 offen; buffer_atomic_max_u32 v1, v100, s[4:7], 0 offen glc",
            |lane| if lane < 16 { lane } else { 0 },
        ),
    ]);
}
