#[hrx::kernel(workgroup = 1, groups = 1)]
fn scale(a: f32, y: &mut [f32]) {
    r#"
    y[0] *= a;
    y[idx] *= a;
    "#
}

fn main() {}
