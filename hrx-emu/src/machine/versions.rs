//! Handlers that are compiled for each level of the host's vector instructions.

/// Compiles a handler's body for each level, which it sees as `LEVEL`.
macro_rules! versions {
    (|$wave:pat_param, $op:pat_param, $group:pat_param| $body:expr) => {{
        use $crate::machine::{Flow, Group, Op, Wave};

        #[inline(always)]
        fn body<const LEVEL: u8>($wave: &mut Wave, $op: &Op, $group: &mut Group<'_>) -> Flow {
            $body
        }

        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2")]
        fn avx2(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Flow {
            body::<{ $crate::machine::simd::AVX2 }>(wave, op, group)
        }

        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2,avx512f,avx512bw,avx512dq,avx512vl")]
        fn avx512(wave: &mut Wave, op: &Op, group: &mut Group<'_>) -> Flow {
            body::<{ $crate::machine::simd::AVX512 }>(wave, op, group)
        }

        #[cfg(target_arch = "x86_64")]
        let versions: $crate::machine::Versions =
            [body::<{ $crate::machine::simd::PORTABLE }>, avx2, avx512];
        #[cfg(not(target_arch = "x86_64"))]
        let versions: $crate::machine::Versions = [body::<{ $crate::machine::simd::PORTABLE }>; 3];
        versions
    }};
}
pub(crate) use versions;
