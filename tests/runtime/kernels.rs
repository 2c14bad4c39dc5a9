//! The kernels that the suite shares.

hrx::prelude::kernel! {
    #![unsafe(trusted)]
    #include <hip/hip_runtime.h>

    __global__ [[loom::workgroup_size(64, 1, 1), hrx::items(n)]]
    void add(unsigned amount, [[hrx::len(n)]] const unsigned* x, [[hrx::len(n)]] unsigned* y, unsigned n) {
        unsigned i = blockIdx.x * 64u + threadIdx.x;
        if (i < n) y[i] = x[i] + amount;
    }

    __global__ [[loom::workgroup_size(64, 1, 1), hrx::items(n)]]
    void step([[hrx::len(n)]] unsigned* y, unsigned n) {
        unsigned i = blockIdx.x * 64u + threadIdx.x;
        if (i < n) y[i] = y[i] * 3u + 1u;
    }

    __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void spin([[hrx::len(1)]] const unsigned* flag) {
        // The bound frees a GPU whose test has hung.
        for (unsigned i = 0; i < 50000000u && *(const volatile unsigned*)flag == 0u; ++i) {}
    }
}

hrx::prelude::kernel! {
    #include <hip/hip_runtime.h>

    __global__ [[loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
    void poke(unsigned* y, unsigned long long index) { y[index] = 1u; }
}
