//! One kernel, built several times.

use hrx::prelude::*;
use hrx::{Kernel, f16};

use crate::device;

kernel! {
    #![compiler("clang")]
    #![unsafe(trusted)]
    #![instance(double_f32 = twice<float>, double_f16 = twice<_Float16>)]
    #include <hip/hip_runtime.h>

    template <typename T>
    __global__ [[loom::workgroup_size(32, 1, 1), hrx::items(n)]]
    void twice([[hrx::len(n)]] T* values, T extra, unsigned n) {
        unsigned i = blockIdx.x * 32 + threadIdx.x;
        if (i < n) values[i] += values[i] + extra;
    }
}

fn twice<T: TwiceTypes>(value: T) -> T {
    let device = device();
    let mut values = device.upload(&[value]).unwrap();
    Twice {
        values: &mut values,
        extra: value,
        n: 1,
    }
    .launch(&device)
    .unwrap();
    values.to_vec().unwrap()[0]
}

#[test]
fn a_program_is_generic_over_the_element_type() {
    assert_eq!((twice(1.5f32), twice(f16::ONE)), (4.5, f16::from_f32(3.0)));
    assert_eq!(
        (DoubleF32::NAME, DoubleF16::NAME),
        ("double_f32", "double_f16")
    );
}

#[test]
fn a_variant_of_other_types_is_refused() {
    let device = device();
    let mut values = device.upload(&[1.0f32]).unwrap();
    let result = Twice {
        values: &mut values,
        extra: 0.0,
        n: 1,
    }
    .launch_as(TwiceVariant::DoubleF16, &device);
    assert!(
        matches!(result, Err(hrx::Error::ArgumentType { .. })),
        "{result:?}"
    );
}

kernel! {
    #![unsafe(trusted)]
    #![variant(tile16, TILE = 16)]
    #![variant(tile32, TILE = 32)]
    #include <hip/hip_runtime.h>

    __global__ [[loom::workgroup_size(TILE, 1, 1), hrx::items(n)]]
    void tiles([[hrx::len(n)]] unsigned* out, unsigned n) {
        unsigned i = blockIdx.x * TILE + threadIdx.x;
        if (i < n) out[i] = blockIdx.x;
    }
}

#[test]
fn a_program_chooses_at_run_time() {
    let device = device();
    let mut out = device.zeros(64).unwrap();
    let last = TilesVariant::ALL.iter().map(|&variant| {
        Tiles {
            out: &mut out,
            n: 64,
        }
        .launch_as(variant, &device)
        .unwrap();
        (
            variant.contract().workgroup.unwrap()[0],
            out.to_vec().unwrap()[63],
        )
    });
    assert_eq!(last.collect::<Vec<_>>(), [(16, 3), (32, 1)]);
    TilesTile16 {
        out: &mut out,
        n: 64,
    }
    .launch(&device)
    .unwrap();
    assert_eq!(out.to_vec().unwrap()[63], 3);
}

#[test]
fn types_by_tiles_have_a_list_for_each_type_and_a_symbol_for_each_build() {
    kernel! {
        #![compiler("clang")]
        #![instance(tiled_f32 = tiled<float>, tiled_i16 = tiled<short>)]
        #![variant(t64, TILE = 64)]
        #![variant(t128, TILE = 128)]
        template <class T> [[loom::kernel]] void tiled(T* y) { *y = TILE; }
    }
    assert_eq!(
        <i16 as TiledTypes>::VARIANTS,
        [TiledVariant::I16T64, TiledVariant::I16T128]
    );
    let symbols = <f32 as TiledTypes>::VARIANTS
        .iter()
        .map(|it| it.contract().symbol.as_str());
    assert_eq!(
        symbols.collect::<Vec<_>>(),
        ["tiled_f32_t64", "tiled_f32_t128"]
    );
}
