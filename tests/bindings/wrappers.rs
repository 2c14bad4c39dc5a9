//! Kernels that `macro_rules!` stamps out, and options that other macros and `cfg` give.

use hrx::prelude::*;

use crate::{assert_refused, device, single};

/// Launches one work-item on `[10]`, and gives what that becomes.
macro_rules! after {
    ($kernel:ident { $($fields:tt)* }) => {{
        let device = device();
        let out = &mut device.upload(&[10i32]).unwrap();
        // SAFETY: one work-item uses the one element.
        unsafe { $kernel { out, $($fields)* }.launch_with(&device, single()) }.unwrap();
        out.to_vec().unwrap()[0]
    }};
}

#[test]
fn an_expression_keeps_its_grouping() {
    macro_rules! scaled {
        ($factor:expr) => {
            kernel! {
                #![define(FACTOR = $factor)]
                [[loom::kernel]] void in_body(int* out) { *out = *out * $factor; }
                [[loom::kernel]] void in_option(int* out) { *out = *out * FACTOR; }
            }
            #[hrx::kernel(workgroup = 1, groups = 1, unsafe(trusted))]
            fn in_contract(#[len(n * $factor)] y: &mut [i32], n: u32) {
                ""
            }
        };
    }
    scaled!(2 + 3);
    assert_eq!([after!(InBody {}), after!(InOption {})], [50, 50]);
    let device = device();
    let y = &mut device.zeros(49).unwrap();
    assert_refused(InContract { y, n: 10 }.launch(&device), "= 50");
}

#[test]
fn a_directive_ends_at_its_own_line() {
    macro_rules! stepping {
        ($name:ident, $step:expr, $($body:tt)*) => {
            kernel! {
                [[loom::kernel]] void $name(int* out) {
                    #define STEP $step
                    $($body)*
                }
            }
        };
    }
    stepping!(forth, 1 + 3, *out += 2 * STEP;);
    assert_eq!(after!(Forth {}), 18);
}

#[test]
fn a_wrapper_that_is_used_twice_shares_its_struct() {
    macro_rules! unary {
        ($name:ident, $operator:tt) => {
            kernel! {
                struct Step { int by; };
                [[loom::kernel]] void $name(int* out, Step step) { *out = *out $operator step.by; }
            }
        };
    }
    unary!(plus, +);
    unary!(times, *);
    let step = Step { by: 3 };
    assert_eq!([after!(Plus { step }), after!(Times { step })], [13, 30]);
}

mod private_first {
    #[hrx::kernel(header = "tests/bindings/kernels/extent.h")]
    fn wide(out: &mut [i32], size: Extent) {
        "*out = size.width;"
    }

    #[hrx::kernel(header = "tests/bindings/kernels/extent.h")]
    pub(super) fn high(out: &mut [i32], size: Extent) {
        "*out = size.height;"
    }
}

#[test]
fn a_shared_struct_is_as_visible_as_any_of_its_kernels() {
    use private_first::{Extent, High};
    let size = Extent {
        width: 1,
        height: 2,
    };
    assert_eq!(after!(High { size }), 2);
}

#[test]
fn cfg_chooses_parameters_and_options() {
    #[hrx::kernel(
        cfg_attr(test, define(BASE = 100)),
        cfg_attr(not(test), define(BASE = 0))
    )]
    fn chosen(out: &mut [i32], #[cfg(not(test))] absent: f64, #[cfg(test)] present: i32) {
        "*out = BASE + present;"
    }
    kernel! {
        #![cfg_attr(any(), define(BASE = 1))]
        #![cfg_attr(all(), define(BASE = 2))]
        [[loom::kernel]] void based(int* out) { *out = BASE; }
    }
    assert_eq!([after!(Chosen { present: 5 }), after!(Based {})], [105, 2]);
}

#[test]
fn the_standard_macros_give_paths_and_sources() {
    kernel! {
        #![include(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bindings/kernels"))]
        concat!("#include <extent.h>\n[[loom::kernel]] void ", stringify!(measured), "(int* out) { *out = sizeof(Extent); }")
    }
    kernel! { include_str!("kernels/seven.cpp") }
    assert_eq!([after!(Measured {}), after!(Seven {})], [8, 7]);
}

#[test]
fn a_vector_type_can_be_bound() {
    #[derive(Clone, Copy, Debug, PartialEq, hrx::Element)]
    #[repr(C, align(16))]
    struct Point([f32; 3], f32);

    kernel! {
        #![bind(float4 = Point)]
        #include <hip/hip_runtime.h>
        __global__ void total(float4* point) { point->w = point->x + point->y + point->z; }
    }
    let device = device();
    let point = &mut device.upload(&[Point([1.0, 2.0, 3.0], 0.0)]).unwrap();
    // SAFETY: one work-item uses the one element.
    unsafe { Total { point }.launch_with(&device, single()) }.unwrap();
    assert_eq!(point.to_vec().unwrap()[0].1, 6.0);
}
