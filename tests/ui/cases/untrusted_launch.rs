#[hrx::kernel(workgroup = 1, groups = 1)]
fn add(a: f32, x: &[f32], y: &mut [f32]) {
    "*y = a + *x;"
}

fn run(device: &hrx::Device, x: &hrx::Buffer<f32>, y: &mut hrx::Buffer<f32>) {
    let _ = Add { a: 1.0, x, y }.launch(device);
}

fn main() {
    let _ = run;
}
