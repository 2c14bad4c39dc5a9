use hrx::prelude::*;

kernel! {
    #include <hip/hip_runtime.h>

    __global__ [[loom::workgroup_size(64, 1, 1), hrx::items(n)]]
    void scale(float a, float* y, unsigned n) {
        unsigned i = blockIdx.x * 64 + threadIdx.x;
        /* größe */ if (i < n) y[idx] *= a;
        y = a;
    }
}

fn main() -> hrx::Result<()> {
    let device = Device::open()?;
    unsafe { Scale { a: 1.0, y: &mut device.zeros(1)?, n: 1 }.launch(&device) }
}
