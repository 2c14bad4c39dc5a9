//! `#[hrx::kernel]`, with a body and with a file.

use hrx::{Align16, Grid, Kernel, f16};

use crate::device;

/// Multiplies in place.
#[hrx::kernel(workgroup = 256, items = n, unsafe(trusted))]
pub(crate) fn scale(a: f32, #[len(n)] y: &mut [f32], n: u32) {
    r#"
    unsigned i = blockIdx.x * 256u + threadIdx.x;
    if (i < n) y[i] *= a;
    "#
}

#[test]
fn a_body_is_the_kernel() {
    let device = device();
    let mut y = device.upload(&[1.0; 300]).unwrap();
    Scale {
        a: 3.0,
        y: &mut y,
        n: 299,
    }
    .launch(&device)
    .unwrap();
    assert_eq!(y.to_vec().unwrap()[297..], [3.0, 3.0, 1.0]);
}

#[test]
fn a_declaration_binds_a_kernel_of_a_file() {
    #[hrx::kernel(file = "tests/bindings/kernels/offset.cpp", define(STEP = 2))]
    fn offset(input: &[i32], output: &mut [i32], n: u32);

    // The file leaves these open, and the declaration adds them.
    #[hrx::kernel(file = "tests/bindings/kernels/offset.cpp", workgroup = 32, items = count, unsafe(trusted))]
    fn negate(#[len(count)] values: &mut [f32], count: i32);

    let device = device();
    let input = device.upload(&[1, 2]).unwrap();
    let mut output = device.zeros(2).unwrap();
    // SAFETY: it keeps to n.
    unsafe {
        Offset {
            input: &input,
            output: &mut output,
            n: 2,
        }
        .launch_with(&device, Grid::groups(1))
    }
    .unwrap();
    assert_eq!(output.to_vec().unwrap(), [3, 4]);

    let mut values = device.upload(&[1.0; 40]).unwrap();
    Negate {
        values: &mut values,
        count: 40,
    }
    .launch(&device)
    .unwrap();
    assert_eq!(values.to_vec().unwrap(), [-1.0; 40]);
    assert!(
        Negate {
            values: &mut values,
            count: 41
        }
        .launch(&device)
        .is_err()
    );
}

#[hrx::kernel(compiler = "clang", workgroup = [4, 2], items = [width, height], require = width > 0, unsafe(trusted))]
fn shade(
    #[len(width * height)]
    #[write_only]
    #[align(32)]
    pixels: &mut [Align16<[f32; 4]>],
    #[len(1)] tint: Option<&[f16]>,
    width: u32,
    height: u32,
) {
    "unsigned x = blockIdx.x * 4 + threadIdx.x, y = blockIdx.y * 2 + threadIdx.y;
    if (x < width && y < height) pixels[y * width + x] = make_float4(x, y, tint ? (float)*tint : 0.f, 1);"
}

#[test]
fn vectors_options_and_two_axes() {
    let device = device();
    let mut pixels = device.zeros(16).unwrap();
    let tint = device.upload(&[f16::ONE]).unwrap();
    Shade {
        pixels: &mut pixels,
        tint: Some(&tint),
        width: 5,
        height: 3,
    }
    .launch(&device)
    .unwrap();
    assert_eq!(pixels.to_vec().unwrap()[14], Align16([4.0, 2.0, 1.0, 1.0]));
    assert_eq!(
        Shade::contract().parameters[0]
            .buffer
            .as_ref()
            .unwrap()
            .access,
        hrx::Access::Write
    );
    let misaligned = Shade {
        pixels: &mut pixels.slice_mut(1..),
        tint: None,
        width: 1,
        height: 1,
    }
    .launch(&device);
    assert!(matches!(
        misaligned,
        Err(hrx::Error::Misaligned { needed: 32, .. })
    ));
}

#[test]
fn a_headers_struct_is_generated() {
    mod generated {
        #[hrx::kernel(
            header = "tests/bindings/kernels/affine.h",
            workgroup = 1,
            groups = 1,
            unsafe(trusted)
        )]
        pub(super) fn mirror(#[len(1)] map: &mut [Affine]) {
            "map->scale = -map->scale;"
        }
    }
    let device = device();
    let mut map = device
        .upload(&[generated::Affine {
            scale: 1.0,
            shift: 2.0,
        }])
        .unwrap();
    generated::Mirror { map: &mut map }.launch(&device).unwrap();
    assert_eq!(map.to_vec().unwrap()[0].scale, -1.0);
}

#[derive(Clone, Copy, hrx::Element)]
#[repr(C)]
struct Affine {
    scale: f32,
    shift: f32,
}

#[hrx::kernel(
    compiler = "clang",
    header = "tests/bindings/kernels/affine.h",
    workgroup = 1,
    groups = 1,
    unsafe(trusted)
)]
fn apply(map: Affine, #[len(1)] value: &mut [f32]) {
    "*value = *value * map.scale + map.shift;"
}

#[test]
fn a_rust_type_of_the_same_name_is_used() {
    let device = device();
    let mut value = device.upload(&[2.0]).unwrap();
    Apply {
        map: Affine {
            scale: 3.0,
            shift: 1.0,
        },
        value: &mut value,
    }
    .launch(&device)
    .unwrap();
    assert_eq!(value.to_vec().unwrap(), [7.0]);
}
