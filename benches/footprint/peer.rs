//! Saxpy with hrx-rs. The benchmark builds it, and does not run it.

use hrx::loom::{Compiler, CxxSource, Specialization};

const SOURCE: &str = "#include <hip/hip_runtime.h>
__global__ [[loom::workgroup_size(256, 1, 1), loom::workgroup_count(1, 1, 1)]]
void saxpy(float a, const float* x, float* y, unsigned n) {
    if (threadIdx.x < n) y[threadIdx.x] += a * x[threadIdx.x];
}";

fn main() -> hrx::Result<()> {
    let mut stream = hrx::Stream::open()?;
    let module =
        Compiler::for_stream(None, &stream)?.import_cxx(CxxSource::new("saxpy.cpp", SOURCE))?;
    let artifact = module.compile(&Specialization::new("saxpy"))?;
    let x = stream.allocate(12)?;
    let y = stream.allocate(12)?;
    stream.upload(
        x.binding(),
        [1f32, 2.0, 3.0].map(f32::to_ne_bytes).as_flattened(),
    )?;
    stream.upload(y.binding(), &[0; 12])?;
    let mut constants = hrx::Constants::new();
    constants.push(2f32)?;
    constants.push(3u32)?;
    // SAFETY: the kernel touches three elements of each buffer.
    unsafe {
        let kernel = stream.load_artifact(&artifact)?;
        stream.dispatch(
            &kernel,
            [1; 3],
            [256, 1, 1],
            &constants,
            &[x.binding(), y.binding()],
        )?;
    }
    println!("{:?}", stream.read(y.binding())?.wait(&mut stream)?);
    Ok(())
}
