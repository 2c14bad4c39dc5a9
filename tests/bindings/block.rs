//! The forms and options of `kernel!`.

use std::process::Command;

use hrx::Kernel;
use hrx::prelude::*;
use hrx_test_support::{run, tool};

use crate::device;

kernel! {
    #![unsafe(trusted)]
    #include <hip/hip_runtime.h>

    // A helper needs no __device__, and it's fine for a comment to hold an apostrophe.
    unsigned scramble(unsigned i) { return i ^ 97u; }

    [[loom::kernel, loom::workgroup_size(64, 1, 1), loom::workgroup_count(256, 1, 1)]]
    void scrambled([[hrx::len(64 * 256)]] unsigned* output) {
        unsigned i = blockIdx.x * 64 + threadIdx.x;
        output[i] = scramble(i);
    }

    [[loom::kernel, loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void nothing() {}
}

#[test]
fn a_fixed_grid_gives_every_value() {
    let device = device();
    let mut output = device.zeros(16384).unwrap();
    Scrambled {
        output: &mut output,
    }
    .launch(&device)
    .unwrap();
    assert_eq!(
        output.to_vec().unwrap(),
        (0..16384).map(|i| i ^ 0x61).collect::<Vec<_>>()
    );
    Nothing.launch(&device).unwrap();
    device.synchronize().unwrap();
}

#[test]
fn llvm_calls_the_object_gfx1151_and_the_symbol_is_not_mangled() {
    let Some(readelf) = tool("llvm-readelf") else {
        return;
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, Scrambled::code_object("gfx1151").unwrap()).unwrap();
    let listing = run(Command::new(readelf)
        .args(["-h", "--dyn-syms"])
        .arg(file.path()));
    assert!(
        listing.contains("gfx1151") && listing.contains(" scrambled.kd"),
        "{listing}"
    );
    assert_eq!(
        (Scrambled::NAME, Scrambled::code_object("gfx900")),
        ("scrambled", None)
    );
}

#[test]
fn a_short_buffer_is_refused() {
    let device = device();
    let error = Scrambled {
        output: &mut device.zeros(100).unwrap(),
    }
    .launch(&device)
    .unwrap_err();
    assert_eq!(
        error.to_string(),
        "scrambled: `output` has 100 elements, but the kernel needs 16384"
    );
}

#[test]
fn a_string_holds_what_rusts_lexer_refuses() {
    kernel! { r#"
        #define JOIN(a, b) \
            a##b
        [[loom::kernel, loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
        void JOIN(spell, ings)([[hrx::len(3)]] float* out) {
            out[0] = 1'000; out[1] = 0x1.8p1f; out[2] = '\033';
        }
    "# }
    let device = device();
    let mut out = device.zeros(3).unwrap();
    // SAFETY: it writes three elements.
    unsafe { Spellings { out: &mut out }.launch(&device) }.unwrap();
    assert_eq!(out.to_vec().unwrap(), [1000.0, 3.0, 27.0]);
}

#[test]
fn a_file_takes_options_and_hip_spellings() {
    kernel! { #![define(STEP = 5 * 2)] file = "tests/bindings/kernels/offset.cpp" }
    let device = device();
    let input = device.upload(&[1, 2, 3]).unwrap();
    let mut output = device.zeros(3).unwrap();
    let mut values = device.upload(&[1.0, -2.0]).unwrap();
    // SAFETY: both kernels keep to their counts.
    unsafe {
        Offset {
            input: &input,
            output: &mut output,
            n: 3,
        }
        .launch(&device)
        .unwrap();
        let mut negate = |size: u32| {
            Negate {
                values: &mut values,
                count: 2,
            }
            .launch_with(&device, Grid::groups(1).workgroup(size))
        };
        negate(128).unwrap();
        assert!(
            matches!(negate(256), Err(hrx::Error::Geometry { .. })),
            "__launch_bounds__ is checked"
        );
    }
    assert_eq!(
        (output.to_vec().unwrap(), values.to_vec().unwrap()),
        (vec![11, 12, 13], vec![-1.0, 2.0])
    );
}

#[test]
fn one_buffer_is_input_and_output_through_an_unsafe_view() {
    kernel! { file = "tests/bindings/kernels/offset.cpp" }
    let device = device();
    let mut values = device.upload(&[1, 2, 3]).unwrap();
    // SAFETY: each work-item reads and writes only its own element.
    unsafe {
        let (input, mut output) = values.in_place();
        Offset {
            input: &input,
            output: &mut output,
            n: 3,
        }
        .launch(&device)
        .unwrap();
    }
    assert_eq!(values.to_vec().unwrap(), [2, 3, 4]);
}

macro_rules! constant_kernel {
    ($name:ident, $value:expr) => {
        kernel! {
            #![unsafe(trusted)]
            #include <hip/hip_runtime.h>
            #define TWICE(x) ((x) * 2)
            __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
            void $name([[hrx::len(1)]] float* out) {
                int sum = 0;
                for (int i = 0; i < 4; ++i) sum += - -i << 1 >> 1;
                sum--;
                out[0] = TWICE($value) + sum + 0.5f;
            }
        }
    };
}

#[test]
fn another_macro_can_make_the_input() {
    constant_kernel!(made, 1 + 2);
    let device = device();
    let mut out = device.zeros(1).unwrap();
    Made { out: &mut out }.launch(&device).unwrap();
    assert_eq!(out.to_vec().unwrap(), [11.5]);
}

kernel! {
    #![unsafe(trusted)]
    #include <hip/hip_runtime.h>

    constexpr unsigned LANES = 4;

    __global__ [[loom::workgroup_size(8, 1, 1), hrx::items(n / LANES), hrx::require(n % LANES == 0)]]
    void keywords([[hrx::len(n / LANES)]] int* ref, [[hrx::optional, hrx::len(1)]] const int* in,
                  int type, int, int self, unsigned n) {
        unsigned i = blockIdx.x * 8 + threadIdx.x;
        if (i < n / LANES) ref[i] = (in ? *in : -1) * type + self;
    }
}

#[test]
fn keywords_unnamed_parameters_options_and_requirements() {
    let device = device();
    let mut out = device.zeros(2).unwrap();
    let seven = device.upload(&[7]).unwrap();
    let mut launch = |r#in, n| {
        Keywords {
            r#ref: &mut out,
            r#in,
            r#type: 10,
            arg3: 0,
            self_: 1,
            n,
        }
        .launch(&device)?;
        out.to_vec()
    };
    assert_eq!(launch(Some(&seven), 8).unwrap(), [71, 71]);
    assert_eq!(launch(None, 4).unwrap(), [-9, 71]);
    assert_eq!(
        launch(None, 6).unwrap_err().to_string(),
        "keywords: the kernel requires n % 4 == 0, but n = 6"
    );
}
