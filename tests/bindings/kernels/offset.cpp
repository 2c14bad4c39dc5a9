#include <hip/hip_runtime.h>

#ifndef STEP
#define STEP 1
#endif

__global__ [[loom::workgroup_size(64, 1, 1), hrx::items(n)]]
void offset([[hrx::len(n)]] const int* input, [[hrx::len(n)]] int* output, unsigned n) {
    unsigned i = blockIdx.x * 64 + threadIdx.x;
    if (i < n) output[i] = input[i] + STEP;
}

// As hipcc's users write it: nothing is declared.
extern "C" __global__ void __launch_bounds__(128) negate(float* __restrict__ values, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[i] = -values[i];
}
