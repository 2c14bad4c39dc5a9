#![deny(warnings)]

hrx::prelude::kernel! {
    [[loom::kernel]] void compare(int* y) { y[0] == 1; }
}

fn main() {}
