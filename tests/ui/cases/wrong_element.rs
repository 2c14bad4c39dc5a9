#[hrx::kernel(workgroup = 1, groups = 1)]
fn add(a: f32, x: &[f32], y: &mut [f32]) {
    "*y = a + *x;"
}

fn run(x: &hrx::Buffer<i32>, y: &mut hrx::Buffer<f32>) {
    let _ = Add { a: 1.0, x, y };
}

fn main() {
    let _ = run;
}
