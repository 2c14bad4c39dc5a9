//! Compiles the third kernel.

fn main() {
    hrx_build::Build::new().file("kernels/third.cpp").compile("third");
}
