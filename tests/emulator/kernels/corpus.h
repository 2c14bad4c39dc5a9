// What the kernels of the corpus share. Each runs as 4 workgroups of 128 lanes, in waves of 32.
// `o` starts as 4096 zeros, and `in[i]` is `i`.
#include <cassert>
#include <hip/hip_runtime.h>

#define T threadIdx.x
#define B blockIdx.x
#define I (blockIdx.x * 128 + threadIdx.x)

using Halves = _Float16 __attribute__((ext_vector_type(16)));
using Floats = float __attribute__((ext_vector_type(8)));

__device__ inline unsigned peek(unsigned* p) { return __scoped_atomic_load_n(p, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE); }
__device__ inline void poke(unsigned* p, unsigned v) { __scoped_atomic_store_n(p, v, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE); }
__device__ inline unsigned acquire(unsigned* p) { return __scoped_atomic_load_n(p, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE); }
__device__ inline void release(unsigned* p, unsigned v) { __scoped_atomic_store_n(p, v, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE); }
__device__ inline unsigned acquire_block(unsigned* p) { return __scoped_atomic_load_n(p, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP); }
__device__ inline void release_block(unsigned* p, unsigned v) { __scoped_atomic_store_n(p, v, __ATOMIC_RELEASE, __MEMORY_SCOPE_WRKGRP); }
__device__ inline void lock(unsigned* p) { while (atomicCAS(p, 0u, 1u)) {} __threadfence(); }
__device__ inline void unlock(unsigned* p) { __threadfence(); atomicExch(p, 0u); }

// The `round`th barrier of the whole grid.
__device__ inline void grid_barrier(unsigned* count, unsigned round) {
    __threadfence();
    __syncthreads();
    if (T == 0) {
        atomicAdd(count, 1u);
        while (peek(count) < round * gridDim.x) __builtin_amdgcn_s_sleep(1);
        __threadfence();
    }
    __syncthreads();
}

__device__ inline Halves halves_of(const unsigned* in, unsigned row) {
    Halves values;
    for (int k = 0; k < 16; k++) values[k] = in[row * 16 + k] % 7;
    return values;
}

__device__ inline unsigned multiply(Halves a, Halves b) { return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, Floats{})[0]; }
