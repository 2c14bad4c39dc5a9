#include <hip/hip_runtime.h>

// No Rust type stands for a reference.
__global__ void unbindable(int& value) { value = 0; }

__global__ void biased(int* out, const int* bias) { *out += bias ? *bias : 1; }
__global__ void scaled(int* out, const int* factor) { *out *= factor ? *factor : 2; }
