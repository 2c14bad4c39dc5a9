//! Structs and enums: generated, shared between blocks, and bound to the user's own.

use hrx::prelude::*;

use crate::device;

kernel! {
    #![compiler("clang")]
    #![unsafe(trusted)]
    #![include("tests/bindings/kernels")]
    #include <hip/hip_runtime.h>
    #include "shapes.h"

    #define COUNT 3
    #if COUNT > 2
    typedef int64_t Total;
    #else
    typedef char Total;
    #endif

    enum Side { left = -1, right = 1 };

    struct alignas(32) Scene {
        bool visible;
        shapes::Shape shapes[COUNT];
        short grid[2][3];
        alignas(16) Total total;
        Side side;
    };

    namespace draw {
    using shapes::Shape;

    __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void advance(char step, Scene scene, [[hrx::len(1)]] Scene* next, [[hrx::len(1)]] Shape* last) {
        scene.shapes[1].centre.y += step;
        scene.total += scene.grid[1][2];
        scene.side = Side(-scene.side);
        *next = scene;
        *last = scene.shapes[COUNT - 1];
    }
    }

    __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void scribble([[hrx::len(1)]] Scene* scene, [[hrx::len(1)]] bool* flag) {
        for (unsigned i = 0; i < sizeof(Scene); ++i) ((unsigned char*)scene)[i] = 0x42;
        *(unsigned char*)flag = 0x42;
    }
}

const SQUARE: Shape = Shape {
    kind: Kind::square,
    centre: Point { x: 1.0, y: 2.0 },
    size: 3.0,
};

#[test]
fn nested_padded_and_aligned_structs_cross_both_ways() {
    assert_eq!(
        (size_of::<Shape>(), size_of::<Scene>(), align_of::<Scene>()),
        (24, 128, 32)
    );
    let scene = Scene {
        visible: true,
        shapes: [SQUARE; 3],
        grid: [[0; 3], [0, 0, 7]],
        total: 1 << 40,
        side: Side::left,
    };
    let device = device();
    let mut next = device.zeros(1).unwrap();
    let mut last = device.zeros(1).unwrap();
    Advance {
        step: 5,
        scene,
        next: &mut next,
        last: &mut last,
    }
    .launch(&device)
    .unwrap();
    let mut expected = Scene {
        total: (1 << 40) + 7,
        side: Side::right,
        ..scene
    };
    expected.shapes[1].centre.y = 7.0;
    assert_eq!(
        (next.to_vec().unwrap(), last.to_vec().unwrap()),
        (vec![expected], vec![SQUARE])
    );
}

#[test]
fn no_bytes_make_an_invalid_bool_or_enum() {
    let device = device();
    let mut scene = device.zeros(1).unwrap();
    let mut flag = device.zeros(1).unwrap();
    Scribble {
        scene: &mut scene,
        flag: &mut flag,
    }
    .launch(&device)
    .unwrap();
    let scene = scene.to_vec().unwrap()[0];
    let flag = flag.to_vec().unwrap()[0];
    assert_eq!([u8::from(scene.visible), u8::from(flag)], [1, 1]);
    assert_eq!(
        format!("{:?} {:?}", scene.shapes[0].kind, Kind::circle),
        "Kind(66) circle"
    );
}

mod second_block {
    use super::{SQUARE, device, kernel};

    kernel! {
        #![compiler("clang")]
        #![unsafe(trusted)]
        #![bind(Shape = super::Shape)]
        #include "tests/bindings/kernels/shapes.h"

        [[loom::kernel, loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
        void area(shapes::Shape shape, [[hrx::len(1)]] double* out) { *out = shape.size * shape.size; }
    }

    #[test]
    fn two_blocks_share_a_headers_struct() {
        let device = device();
        let mut out = device.zeros(1).unwrap();
        Area {
            shape: SQUARE,
            out: &mut out,
        }
        .launch(&device)
        .unwrap();
        assert_eq!(out.to_vec().unwrap(), [9.0]);
    }
}

#[test]
fn a_users_own_type_is_bound() {
    #[derive(Clone, Copy, Debug, PartialEq, hrx::Element)]
    #[repr(C)]
    struct Mine {
        alive: bool,
        position: [f32; 2],
    }
    kernel! {
        #![unsafe(trusted)]
        #![bind(Particle = Mine)]
        typedef struct { bool alive; float position[2]; } Particle;

        [[loom::kernel, loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
        void fall([[hrx::len(1)]] Particle* particle) { particle->position[1] -= 1; particle->alive = false; }
    }
    let device = device();
    let mut particle = device
        .upload(&[Mine {
            alive: true,
            position: [1.0, 1.0],
        }])
        .unwrap();
    Fall {
        particle: &mut particle,
    }
    .launch(&device)
    .unwrap();
    assert_eq!(
        particle.to_vec().unwrap(),
        [Mine {
            alive: false,
            position: [1.0, 0.0]
        }]
    );
}

#[test]
fn packed_structs_and_templates_cross() {
    kernel! {
        #![compiler("clang")]
        #![unsafe(trusted)]
        struct __attribute__((packed)) Header { char tag; int length; };
        template <typename T, int N> struct Row { T values[N]; };

        [[loom::kernel, loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
        void weigh(Header header, Row<short, 3> row, [[hrx::len(1)]] int* out) {
            *out = header.tag + header.length * row.values[2];
        }
    }
    let device = device();
    let mut out = device.zeros(1).unwrap();
    let header = Header { tag: 1, length: 10 };
    let row = RowI16x3 { values: [0, 0, 4] };
    Weigh {
        header,
        row,
        out: &mut out,
    }
    .launch(&device)
    .unwrap();
    assert_eq!((size_of::<Header>(), out.to_vec().unwrap()), (5, vec![41]));
}

#[test]
fn a_packed_member_and_an_enum_over_bool_cross() {
    kernel! {
        #![unsafe(trusted)]
        enum class Switch : bool { off, on };
        struct Cell { Switch state; unsigned count [[gnu::packed]]; };

        [[loom::kernel, loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
        void turn([[hrx::len(2)]] Cell* cells, Switch to) { cells[1].state = to, cells[1].count += 7; }
    }
    let device = device();
    let cell = Cell {
        state: Switch::off,
        count: 1 << 24,
    };
    let mut cells = device.upload(&[cell; 2]).unwrap();
    Turn {
        cells: &mut cells,
        to: Switch::on,
    }
    .launch(&device)
    .unwrap();
    assert_eq!(
        cells.to_vec().unwrap(),
        [
            cell,
            Cell {
                state: Switch(true),
                count: (1 << 24) + 7
            }
        ]
    );
}
