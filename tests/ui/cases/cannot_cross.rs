hrx::prelude::kernel! {
    struct Step { float (*apply)(float); };

    [[loom::kernel]] void by_reference(float& value) {}
    [[loom::kernel]] void function(Step step) {}
}

hrx::prelude::kernel! {
    #![unsafe(trusted)]
    struct List { float* items; };

    [[loom::kernel]] void unbounded(List list) {}
}

fn main() {}
