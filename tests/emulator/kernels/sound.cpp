// Kernels that share memory correctly, in the ways most easily taken for a race.
#include <hip/hip_runtime.h>

// Each leaves in out[0] the sum of 1 + item over all items. The rest of `out` starts as zeros.
__device__ unsigned own_term() { return blockIdx.x * 128 + threadIdx.x + 1; }

__device__ unsigned workgroup_sum() {
    __shared__ unsigned sums[128];
    sums[threadIdx.x] = own_term();
    for (unsigned half = 64; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    __syncthreads();
    return sums[0];
}

__global__ void tree(unsigned* out) {
    unsigned sum = workgroup_sum();
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

__global__ void last_workgroup(unsigned* out) {
    __shared__ bool last;
    unsigned sum = workgroup_sum();
    if (threadIdx.x == 0) {
        out[2 + blockIdx.x] = sum;
        __threadfence();
        last = atomicAdd(&out[1], 1u) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (last && threadIdx.x == 70) {
        for (unsigned group = 0; group < gridDim.x; group++) out[0] += out[2 + group];
    }
}

__global__ void locked(unsigned* out) {
    unsigned sum = workgroup_sum();
    if (threadIdx.x != 0) return;
    while (atomicCAS(&out[1], 0u, 1u)) {}
    __threadfence();
    out[0] += sum;
    __threadfence();
    atomicExch(&out[1], 0u);
}

__global__ void chained(unsigned* out) {
    unsigned sum = workgroup_sum();
    if (threadIdx.x != 0) return;
    while (__scoped_atomic_load_n(&out[1], __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE) != blockIdx.x) {}
    out[0] += sum;
    __scoped_atomic_store_n(&out[1], blockIdx.x + 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
}

__global__ void swapping(unsigned* out) {
    unsigned seen = *out, expected;
    do expected = seen;
    while ((seen = atomicCAS(out, expected, expected + own_term())) != expected);
}

// The first wave waits for the last.
__global__ void handed_over(unsigned* out) {
    __shared__ unsigned ready, message;
    if (threadIdx.x == 0) ready = 0;
    unsigned sum = workgroup_sum();
    if (threadIdx.x == 127) {
        message = sum;
        __scoped_atomic_store_n(&ready, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_WRKGRP);
    } else if (threadIdx.x == 0) {
        while (!__scoped_atomic_load_n(&ready, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP)) {}
        atomicAdd(out, message);
    }
}

// Neighbouring bytes belong to different waves, and every lane raises the same flag.
__global__ void bytes_and_flags(unsigned* out) {
    __shared__ unsigned char ones[128];
    unsigned place = threadIdx.x % 32 * 4 + threadIdx.x / 32;
    ((unsigned char*)&out[2])[place * gridDim.x + blockIdx.x] = ones[place] = 1;
    out[1] = 1;
    __syncthreads();
    atomicAdd(out, ones[threadIdx.x] * own_term());
}

// A copy of the struct takes in padding that nothing has written.
__global__ void padded(unsigned* out) {
    struct alignas(16) Record { unsigned char tag; unsigned long long value; };
    __shared__ Record records[128];
    records[threadIdx.x].tag = 1;
    records[threadIdx.x].value = own_term();
    __syncthreads();
    Record other = records[127 - threadIdx.x];
    atomicAdd(out, other.tag * unsigned(other.value));
}

__global__ void through_global(unsigned* out) {
    unsigned* mine = out + 1 + blockIdx.x * 128;
    mine[threadIdx.x] = own_term();
    __syncthreads();
    atomicAdd(out, mine[127 - threadIdx.x]);
}
