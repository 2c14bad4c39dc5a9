hrx::prelude::kernel! {
    #![unsafe(trusted)]
    [[loom::kernel]] void unbounded(float* y) {}
    [[loom::kernel]] void unknown([[hrx::len(m)]] float* y, unsigned n) {}
    [[loom::kernel]] void fractional([[hrx::len(a)]] float* y, float a) {}
    [[loom::kernel, hrx::item(n)]] void misspelt(unsigned n) {}
    [[loom::kernel, loom::workgroup_size(64, 64, 1)]] void crowded() {}
}

fn main() {}
