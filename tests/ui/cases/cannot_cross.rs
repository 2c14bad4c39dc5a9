hrx::prelude::kernel! {
    struct List { float* items; };
    struct Flags { unsigned low : 4; };
    union Either { int i; float f; };

    [[loom::kernel]] void by_reference(float& value) {}
    [[loom::kernel]] void inner_pointer(List list) {}
    [[loom::kernel]] void table(float** rows) {}
    [[loom::kernel]] void bits(Flags flags) {}
    [[loom::kernel]] void either(Either value) {}
}

fn main() {}
