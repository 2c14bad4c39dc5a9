//! C++ and Rust as they are found in other people's programs.

use hrx::prelude::*;

use crate::device;

kernel! {
    #![compiler("clang")]
    #![unsafe(trusted)]
    #![instance(doubled = apply<twice>)]
    #![define(TWICE(x) = 2 * (x))]
    #include <array>
    #include <hip/hip_fp16.h>
    #include <hip/hip_runtime.h>

    struct Sizes { static constexpr int count = 2; };
    struct Base { int first; short second; };
    struct Derived : Sizes, public Base {
        int rest[count];
        union { struct { half scale, least; }; half2 both; };
        std::array<short, 2> pair;
    };
    class Hidden { int value; public: int get() const { return value; } };
    namespace a { struct Params { int x; }; }
    namespace b { struct Params { float x; }; }

    __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void gather(Derived d, Hidden h, a::Params p, b::Params q, [[hrx::len(TWICE(warpSize) / 8)]] int* out) {
        int values[] = {d.first, d.second, d.rest[1], int(d.both.y), d.pair[1], h.get(), p.x, int(q.x)};
        for (int i = 0; i < 8; ++i) out[i] = values[i];
    }

    namespace one::two {
    using Real = float;
    float halve(float x) { return x / 2; }
    __global__ void halve(Real* x, int = 0);
    }
    __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void one::two::halve([[hrx::len(1)]] Real* x, int) { *x = std::max(halve(*x), 0.0f); }

    __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void sqrt([[hrx::len(1)]] float* x) { *x = sqrt(*x); }

    float twice(float x) { return 2 * x; }
    template <float (*F)(float)> __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void apply([[hrx::len(1)]] float* x) { *x = F(*x); }
}

#[test]
fn bases_anonymous_members_and_private_ones_are_fields() {
    let device = device();
    let least = hrx::f16::from_f32(4.0);
    let mut out = device.zeros::<i32>(8).unwrap();
    let d = Derived {
        first: 1,
        second: 2,
        rest: [0, 3],
        scale: hrx::f16::ZERO,
        least,
        pair: [0, 5],
    };
    let gather = Gather {
        d,
        h: Hidden { value: 6 },
        p: AParams { x: 7 },
        q: BParams { x: 8.0 },
        out: &mut out,
    };
    gather.launch(&device).unwrap();
    assert_eq!(out.to_vec().unwrap(), [1, 2, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn a_kernel_can_have_the_name_of_another_function() {
    let device = device();
    let mut x = device.upload(&[18.0]).unwrap();
    Halve { x: &mut x, arg1: 0 }.launch(&device).unwrap();
    Sqrt { x: &mut x }.launch(&device).unwrap();
    assert_eq!(x.to_vec().unwrap(), [3.0]);
}

#[test]
fn a_template_can_take_a_function() {
    let device = device();
    let mut x = device.upload(&[4.0]).unwrap();
    Doubled { x: &mut x }.launch(&device).unwrap();
    assert_eq!(x.to_vec().unwrap(), [8.0]);
}

#[test]
fn a_cuda_file_needs_no_include() {
    #[hrx::kernel(
        compiler = "clang",
        file = "tests/bindings/kernels/bare.cu",
        groups = 1
    )]
    #[inline]
    fn lanes(#[len(32_usize as u64)] out: &mut [i32]);

    let device = device();
    let mut out = device.zeros::<i32>(32).unwrap();
    // SAFETY: each of the 32 lanes writes its own element.
    unsafe { Lanes { out: &mut out }.launch(&device).unwrap() };
    assert_eq!(out.to_vec().unwrap(), (0..32).collect::<Vec<_>>());
}

/// Each macro here needs `Point`, and the module has items with the names of generated variables.
#[allow(nonstandard_style, dead_code)]
mod shared {
    use hrx::prelude::*;

    const on: u8 = 0;
    const bytes: u8 = 0;
    struct grid(u8);

    #[hrx::kernel(
        compiler = "clang",
        header("tests/bindings/kernels/opened.h"),
        workgroup = 1,
        groups = 1,
        unsafe(trusted)
    )]
    fn first(point: Point, #[len(1)] sum: &mut [f32]) {
        "*sum += point.x;"
    }

    mod inner {
        hrx::prelude::kernel! {
            #![compiler("clang")]
            #include "tests/bindings/kernels/shapes.h"
            __global__ void apart(shapes::Point) {}
        }
    }

    kernel! {
        #![compiler("clang")]
        #![unsafe(trusted)]
        #include "tests/bindings/kernels/shapes.h"
        [[loom::kernel, loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
        void second(shapes::Shape shape, [[hrx::len(1)]] float* sum) { *sum += shape.centre.y; }
    }

    kernel! {
        #![compiler("clang")]
        #include "tests/bindings/kernels/shapes.h"
        __global__ void third(shapes::Shape) {}
    }

    #[test]
    fn the_blocks_of_a_module_share_its_types() {
        let device = crate::device();
        let point = Point { x: 1.0, y: 2.0 };
        let mut sum = device.zeros::<f32>(1).unwrap();
        let Third { arg0: shape } = Third {
            arg0: Shape {
                centre: point,
                ..Shape::default()
            },
        };
        First {
            point,
            sum: &mut sum,
        }
        .launch(&device)
        .unwrap();
        Second {
            shape,
            sum: &mut sum,
        }
        .launch(&device)
        .unwrap();
        assert_eq!(sum.to_vec().unwrap(), [3.0]);
    }
}
