//! Sources that only a compiler reads rightly. Each kernel stores the value that its contract names.

use hrx::prelude::*;

use crate::{device, single};

/// Checks that `LENGTH` is `$value` after the C++ `$before`, in the contract and in the kernel.
macro_rules! lengths {
    ($($name:ident: $value:literal, $before:literal;)*) => {$(
        #[test]
        fn $name() {
            kernel! { concat!(
                "#include <hip/hip_runtime.h>\n",
                $before,
                "\n__global__ void store([[hrx::len(LENGTH)]] unsigned* out) { *out = LENGTH; }"
            ) }
            let device = device();
            let launch = |length| {
                let out = &mut device.zeros(length)?;
                // SAFETY: one work-item writes the first element.
                unsafe { Store { out }.launch_with(&device, single()) }?;
                out.to_vec()
            };
            assert_eq!(launch($value).unwrap()[0], $value);
            assert!(launch($value - 1).is_err());
        }
    )*};
}

lengths! {
    a_popped_macro: 64,
        "#define LENGTH 64\n#pragma push_macro(\"LENGTH\")\n#undef LENGTH\n#define LENGTH 4\n#pragma pop_macro(\"LENGTH\")";
    unsigned_wrap_around: 64, "#define LENGTH ((3u - 4) / (1u << 26) + 1)";
    a_narrowing_cast: 64, "#define LENGTH ((unsigned char)-192)";
    a_complement: 65, "constexpr unsigned none = 0;\n#define LENGTH ((~none >> 26) + 2)";
    a_member_that_wraps: 15, "struct C { static constexpr unsigned n = (0u - 1) >> 28; };\n#define LENGTH C::n";
    an_enumerator_that_wraps: 7, "enum { LENGTH = (0u - 1) / (1 << 29) };";
    a_macro_of_our_headers: 256, "#include <cmath>\n#ifndef M_PI\n#define LENGTH 64\n#else\n#define LENGTH 256\n#endif";
    a_builtin_that_is_absent: 8, "#if __has_builtin(__absent)\n#define LENGTH 4\n#else\n#define LENGTH 8\n#endif";
    an_overload: 9, "constexpr int f(int) { return 2; }\nconstexpr int f(long) { return 9; }\n#define LENGTH f(1l)";
    a_loop: 64, "constexpr int up(int n) { int p = 1; while (p < n) p *= 2; return p; }\n#define LENGTH up(33)";
    a_switch: 12, "constexpr int f(int n) { switch (n) { case 1: return 12; default: return 3; } }\n#define LENGTH f(1)";
    a_function_template: 16, "template <class T> constexpr int lanes() { return 32 / sizeof(T); }\n#define LENGTH lanes<short>()";
    a_pack: 6, "template <int... N> constexpr int sum = (N + ...);\n#define LENGTH (sum<1, 2, 3>)";
    a_partial_specialisation: 5,
        "template <class T> struct Size { enum { n = 2 }; };\ntemplate <class T> struct Size<T*> { enum { n = 5 }; };\n#define LENGTH Size<int*>::n";
    a_renumbered_line: 102, "#line 100\n#if 1\n#endif\nenum { LENGTH = __LINE__ };";
    a_float: 7, "constexpr float factor = 1.5f;\n#define LENGTH int(5 * factor)";
}

#[test]
fn a_condition_in_an_arm_is_kept() {
    kernel! {
        #![unsafe(trusted)]
        [[loom::kernel, loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
        #ifdef __FLT_MAX__
        [[hrx::require(n > 0)]]
        #endif
        void positive(int n) {}
    }
    let device = device();
    Positive { n: 1 }.launch(&device).unwrap();
    crate::assert_refused(Positive { n: 0 }.launch(&device), "n > 0");
}

#[test]
fn the_compiler_gives_the_types_that_the_reader_cannot() {
    kernel! {
        #![instance(doubled = "apply<twice>", summed = "sum<int, short>")]
        #include <hip/hip_runtime.h>
        template <class T> struct Wider { using type = T; };
        template <class T> struct Wider<T*> { using type = long; };
        __device__ int twice(int n) { return 2 * n; }

        __global__ void mixed(Wider<int*>::type* out, decltype(1.0f * 2) factor) { *out *= factor; }
        template <int (*F)(int)> __global__ void apply(long* out) { *out = F(*out); }
        template <class... T> __global__ void sum(long* out, T... terms) { *out += (terms + ...); }
    }
    let device = device();
    let out = &mut device.upload(&[3i64]).unwrap();
    // SAFETY: one work-item uses the one element.
    unsafe {
        let factor = 2.0f32;
        Mixed { out, factor }
            .launch_with(&device, single())
            .unwrap();
        Doubled { out }.launch_with(&device, single()).unwrap();
        let sum = Summed {
            out,
            terms0: 100i32,
            terms1: 20i16,
        };
        sum.launch_with(&device, single()).unwrap();
    }
    assert_eq!(out.to_vec().unwrap(), [132]);
}
