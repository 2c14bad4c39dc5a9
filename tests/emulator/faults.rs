//! The checks that are always on. The launches are not sound on a GPU; the emulator stops them.

use hrx::prelude::*;
use hrx::{EmulatorOptions, Kernel};

use crate::reports::{emulator, place, report};

kernel! {
    #![compiler("clang")]
    #include <hip/hip_runtime.h>

    __global__ void shift(const float* x, float* y, long long from, long long to) {
        long long i = blockIdx.x * 64 + threadIdx.x;
        float value = x[i + from];
        y[i + to] = value;
    }

    __device__ void plot(short* image, unsigned column, unsigned row) {
        image[row * 16 + column] = 1;
    }

    __global__ void paint(short* image) {
        plot(image, blockIdx.x * 8 + threadIdx.x, blockIdx.y * 8 + threadIdx.y);
    }

    __global__ void uniform(const unsigned* x, unsigned* y, unsigned index) {
        y[threadIdx.x] = x[index];
    }

    __global__ void quads(const float* x, float4* y) {
        y[threadIdx.x] = ((const float4*)x)[threadIdx.x];
    }

    __global__ void count(unsigned* bins) {
        atomicAdd(&bins[threadIdx.x], 1u);
    }

    __global__ void scribble(const int* x) {
        if (threadIdx.x == 5) const_cast<int*>(x)[2] = 1;
    }

    __global__ void optional([[hrx::optional]] int* out) {
        out[threadIdx.x] = 3;
    }

    __global__ void spill_tile(int* out, unsigned offset) {
        __shared__ int tile[64];
        tile[threadIdx.x + offset] = 1;
        __syncthreads();
        out[threadIdx.x] = tile[63 - threadIdx.x] + tile[offset];
    }

    __global__ void collatz(unsigned* steps, unsigned start) {
        for (unsigned n = threadIdx.x == 37 ? start : 1; n != 1; atomicAdd(steps, 1u)) n = n % 2 ? 3 * n + 1 : n / 2;
    }

    __global__ void strange(unsigned* out) {
        if (*out) asm volatile(".long 0xbe80ff00");
        out[1] = 1;
    }
}

fn at(code: &str, workgroup: [u32; 2], lane: [u32; 2]) -> String {
    let [workgroup, lane] = [workgroup, lane].map(|[x, y]| format!("({x}, {y}, 0)"));
    format!(
        "\n  at {}, in workgroup {workgroup}, lane {lane}",
        place(file!(), code)
    )
}

fn groups(count: u32) -> Grid {
    Grid::groups(count).workgroup(64)
}

/// Both slices are cut from one buffer, so a stray access lands in memory that exists.
fn shifted(check: bool, from: i64, to: i64) -> String {
    report(emulator(check), |device| {
        let mut whole = device.zeros(512)?;
        let mut inner = whole.slice_mut(128..384);
        let (x, mut y) = inner.split_at_mut(128);
        // SAFETY: see the top of the file.
        unsafe {
            Shift {
                x: &x,
                y: &mut y,
                from,
                to,
            }
            .launch_with(device, groups(2))
        }
    })
}

#[test]
fn an_access_outside_the_slice_is_reported() {
    for check in [false, true] {
        let (read, write) = (
            |group, lane| at("= x[i", group, lane),
            |group, lane| at("y[i + to]", group, lane),
        );
        assert_eq!(
            shifted(check, 1, 0),
            "shift: a read of `x[128]` is out of bounds: `x` has 128 elements".to_owned()
                + &read([1, 0], [63, 0])
        );
        assert_eq!(
            shifted(check, 0, -1),
            "shift: a write of `y[-1]` is out of bounds: `y` has 128 elements".to_owned()
                + &write([0, 0], [0, 0])
        );
        assert!(shifted(check, 0, 1 << 30).contains("`y[1073741824]`"));
        assert!(shifted(check, -(1 << 32), 0).contains("`x[-4294967296]`"));
        assert!(shifted(check, 0, 1 << 50).contains("outside every argument"));
    }
}

#[test]
fn the_report_has_coordinates_and_the_line_within_a_called_function() {
    let text = report(emulator(false), |device| {
        let grid = Grid::groups([2, 2]).workgroup([8, 8]);
        // SAFETY: see the top of the file.
        unsafe {
            Paint {
                image: &mut device.zeros(250)?,
            }
            .launch_with(device, grid)
        }
    });
    let message = "paint: a write of `image[250]` is out of bounds: `image` has 250 elements";
    let call = format!(
        "\n    in `plot`, called at {}",
        place(file!(), "plot(image,")
    );
    assert_eq!(
        text,
        message.to_owned() + &at("image[row", [1, 1], [2, 7]) + &call
    );
}

#[test]
fn scalar_wide_and_atomic_accesses_are_checked() {
    // SAFETY: see the top of the file.
    let reports = unsafe {
        [
            report(emulator(false), |on| {
                Uniform {
                    x: &on.zeros(9)?,
                    y: &mut on.zeros(64)?,
                    index: 9,
                }
                .launch_with(on, groups(1))
            }),
            report(emulator(false), |on| {
                Quads {
                    x: &on.zeros(254)?,
                    y: &mut on.zeros(64)?,
                }
                .launch_with(on, groups(1))
            }),
            report(emulator(false), |on| {
                Count {
                    bins: &mut on.zeros(40)?,
                }
                .launch_with(on, groups(1))
            }),
            report(emulator(false), |on| {
                Count {
                    bins: &mut on.zeros(0)?,
                }
                .launch_with(on, groups(1))
            }),
            report(emulator(false), |on| {
                Optional { out: None }.launch_with(on, groups(1))
            }),
            report(emulator(false), |on| {
                SpillTile {
                    out: &mut on.zeros(64)?,
                    offset: 2,
                }
                .launch_with(on, groups(1))
            }),
        ]
    };
    let expected = [
        ("read of `x[9]`", "= x[index]", 0),
        ("read of `x[254]`", "(const float4*)x", 63),
        ("write of `bins[40]`", "atomicAdd(&bins", 40),
        ("write of `bins[0]`", "atomicAdd(&bins", 0),
        ("through a null pointer", "= 3;", 0),
        (
            "byte 256 of workgroup memory",
            "tile[threadIdx.x + offset]",
            62,
        ),
    ];
    for (report, (what, code, lane)) in reports.iter().zip(expected) {
        assert!(
            report.contains(what) && report.ends_with(&at(code, [0, 0], [lane, 0])),
            "{what}: {report}"
        );
    }
}

#[test]
fn a_write_through_a_read_only_argument_is_reported() {
    let text = report(emulator(false), |device| {
        // SAFETY: see the top of the file.
        unsafe {
            Scribble {
                x: &device.zeros(4)?,
            }
            .launch_with(device, groups(1))
        }
    });
    assert_eq!(
        text,
        "scribble: a write to `x[2]`, which is read-only".to_owned()
            + &at("const_cast", [0, 0], [5, 0])
    );
}

#[test]
fn the_first_workgroup_to_fault_is_reported_on_any_number_of_threads() {
    for threads in [1, 2, 7] {
        let text = report(
            Device::emulator_with(EmulatorOptions::new().threads(threads)).unwrap(),
            |on| {
                let x = on.zeros(640_003)?;
                let mut y = on.zeros(1 << 20)?;
                // SAFETY: see the top of the file.
                unsafe {
                    Shift {
                        x: &x,
                        y: &mut y,
                        from: 0,
                        to: 0,
                    }
                    .launch_with(on, groups(1 << 14))
                }
            },
        );
        assert!(text.ends_with(&at("= x[i", [10_000, 0], [3, 0])), "{text}");
    }
}

#[test]
fn a_kernel_that_outruns_its_budget_is_stopped() {
    let device = |budget| Device::emulator_with(EmulatorOptions::new().budget(budget)).unwrap();
    // SAFETY: the kernel touches only `steps[0]`.
    let launch = |on: &Device, steps: &mut Buffer<u32>, start| unsafe {
        Collatz { steps, start }.launch_with(on, groups(1))
    };
    for (budget, start) in [(200_000, 0), (200, 27)] {
        let message = format!(
            "collatz: a wave has run more than {budget} instructions; if it does end, raise HRX_EMULATOR_BUDGET"
        );
        let text = report(device(budget), |on| launch(on, &mut on.zeros(1)?, start));
        assert_eq!(text, message + &at("n != 1", [0, 0], [37, 0]));
    }
    let device = device(20_000);
    let mut steps = device.zeros(1).unwrap();
    launch(&device, &mut steps, 27).unwrap();
    assert_eq!(steps.to_vec().unwrap(), [111]);
}

#[test]
fn an_unknown_instruction_is_printed_once_it_is_reached() {
    // SAFETY: the kernel touches only `out[..2]`.
    let launch = |on: &Device, out: &mut Buffer<u32>| unsafe {
        Strange { out }.launch_with(on, Grid::groups(1).workgroup(1))
    };
    let device = emulator(false);
    let mut out = device.zeros(2).unwrap();
    launch(&device, &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [0, 1]);
    let message =
        "strange: the emulator cannot run this instruction: .long 0xbe80ff00 ; SOP1 opcode 255";
    let text = report(device, |on| launch(on, &mut on.upload(&[1, 0])?));
    assert_eq!(
        text,
        message.to_owned() + &at("asm volatile", [0, 0], [0, 0])
    );
    let listing = hrx_emu::disassemble(Strange::code_object("gfx1151").unwrap()).unwrap();
    assert!(
        listing.contains("strange:\n") && listing.contains(".long 0xbe80ff00"),
        "{listing}"
    );
}

kernel! {
    #![compiler("clang")]
    #include <hip/hip_runtime.h>

    // As hipcc's `printf` starts: the hidden argument at byte 80 is the hostcall buffer.
    __global__ void call_the_host(unsigned* out) { *out = ((unsigned**)__builtin_amdgcn_implicitarg_ptr())[10][6]; }
}

#[test]
fn a_hostcall_is_refused_by_name() {
    let report = report(emulator(false), |device| {
        let out = &mut device.zeros(1)?;
        // SAFETY: see the top of the file.
        unsafe { CallTheHost { out }.launch_with(device, groups(1)) }
    });
    assert!(report.contains("it makes a hostcall"), "{report}");
}
