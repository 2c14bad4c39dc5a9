//! Pointers in structs, and pointers to pointers.

use hrx::prelude::*;

use crate::{device, single};

kernel! {
    #![compiler("clang")]
    #![optional(Tensor.bias)]
    #include <hip/hip_runtime.h>

    struct Shape { short rows; long columns; };
    struct Tensor { const float* data; Shape shape; const float* bias; char tag; };
    struct Pair { Tensor in[2]; float* out; };
    struct Job { const int* from; int* to = nullptr; int add; };

    __global__ void describe(char before, Pair pair, int after) {
        for (Tensor in : pair.in) *pair.out++ = in.data[in.shape.rows * in.shape.columns] + (in.bias ? *in.bias : 0) + in.tag;
        *pair.out = before + after;
    }
    __global__ void gather(const float* const* rows, float** sums, int n) {
        for (int i = 0; i < n; ++i) *sums[i] = rows[i][0] + rows[i][1];
    }
    __global__ void run(const Job* jobs, int n) {
        for (int i = 0; i < n; ++i) if (jobs[i].to) *jobs[i].to = *jobs[i].from + jobs[i].add;
    }
}

#[test]
fn a_struct_holds_a_borrow_for_each_pointer() -> hrx::Result<()> {
    let device = device();
    let data = device.upload(&[0.0, 1.0, 2.0, 3.0, 4.0])?;
    let bias = device.upload(&[0.5])?;
    let mut out = device.zeros(3)?;
    let plain = Tensor {
        data: &data,
        shape: Shape {
            rows: 1,
            columns: 3,
        },
        bias: None,
        tag: 10,
    };
    let biased = Tensor {
        bias: Some(&bias),
        shape: Shape {
            rows: 2,
            columns: 2,
        },
        ..plain
    };
    let pair = Pair {
        r#in: [plain, biased],
        out: &mut out,
    };
    // SAFETY: each shape is within `data`, and `out` has three elements.
    unsafe {
        Describe {
            before: 7,
            pair,
            after: 100,
        }
        .launch_with(&device, single())?;
    }
    assert_eq!(out.to_vec()?, [13.0, 14.5, 107.0]);
    Ok(())
}

#[test]
fn a_pointer_to_pointers_is_a_vec_of_borrows() -> hrx::Result<()> {
    let device = device();
    let first = device.upload(&[1.0, 2.0])?;
    let second = device.upload(&[30.0, 40.0])?;
    let mut low = device.zeros(1)?;
    let mut high = device.zeros(1)?;
    let gather = Gather {
        rows: vec![&first, &second],
        sums: vec![&mut low, &mut high],
        n: 2,
    };
    // SAFETY: there are two rows of two, and a sum for each.
    unsafe { gather.launch_with(&device, single())? };
    assert_eq!([low.to_vec()?, high.to_vec()?], [[3.0], [70.0]]);
    Ok(())
}

#[test]
fn an_array_of_structs_with_pointers_is_a_vec() -> hrx::Result<()> {
    let device = device();
    let from = device.upload(&[5])?;
    let mut to = device.zeros(1)?;
    let jobs = vec![
        Job {
            from: &from,
            to: None,
            add: 1,
        },
        Job {
            from: &from,
            to: Some(&mut to),
            add: 2,
        },
    ];
    // SAFETY: there are two jobs, of one element each.
    unsafe { Run { jobs, n: 2 }.launch_with(&device, single())? };
    assert_eq!(to.to_vec()?, [7]);
    Ok(())
}

#[test]
fn the_emulator_holds_an_inner_pointer_to_its_slice() -> hrx::Result<()> {
    let device = Device::emulator()?;
    let row = device.upload(&[1.0, 2.0])?;
    let mut sum = device.zeros(1)?;
    let half = row.slice(..1);
    let gather = Gather {
        rows: vec![&half],
        sums: vec![&mut sum],
        n: 1,
    };
    // SAFETY: the emulator stops the read past the slice.
    let launch = unsafe { gather.launch_with(&device, single()) };
    crate::assert_refused(launch.and_then(|()| device.synchronize()), "rows");
    Ok(())
}
