#[derive(Clone, Copy, hrx::Element)]
#[repr(C)]
struct Pair {
    second: f32,
    first: f32,
}

hrx::prelude::kernel! {
    #![bind(Pair = Pair)]
    struct Pair { float first, second; };
    [[loom::kernel]] void take(Pair pair) {}
}

#[derive(Clone, Copy, hrx::Element)]
enum Side {
    Left,
}

fn main() {}
