// Kernels that give the right answer only by luck.
#include <hip/hip_runtime.h>

__global__ void no_barrier(int* out) {
    __shared__ int tile[128];
    tile[threadIdx.x] = 0;
    __syncthreads();
    tile[threadIdx.x] = threadIdx.x + 1;
    out[threadIdx.x] = tile[127 - threadIdx.x];
}

__global__ void no_second_barrier(int* out) {
    __shared__ int stage[128];
    for (int step = 1; step < out[128] + 3; step++) {
        stage[threadIdx.x] = step;
        __syncthreads();
        out[threadIdx.x] += stage[(threadIdx.x + 64) % 128];
    }
}

__global__ void plain_sum(int* out) {
    if (threadIdx.x == 9) out[7] += blockIdx.x + 1;
}

__global__ void same_word(int* out) {
    out[threadIdx.x / 2] = threadIdx.x + 1;
}

__global__ void in_place(int* out) {
    unsigned i = blockIdx.x * 128 + threadIdx.x;
    int next = out[i + 1];
    __syncthreads();
    out[i] = next + 1;
}

__global__ void early_total(int* out) {
    if (threadIdx.x == 0) atomicAdd(&out[0], 1);
    __syncthreads();
    if (threadIdx.x == 1) out[1 + blockIdx.x] = out[threadIdx.x - out[9] - 1];
}

__global__ void half_filled(int* out) {
    __shared__ int sums[128];
    if (threadIdx.x < 100) sums[threadIdx.x] = out[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = sums[threadIdx.x ^ 1];
}

__global__ void uncleared_bins(int* out) {
    __shared__ int bins[4];
    atomicAdd(&bins[threadIdx.x % 4], 1);
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x % 4];
}

__global__ void early_return(int* out) {
    if (threadIdx.x >= 100) return;
    out[threadIdx.x] = 1;
    __syncthreads();  // after the return
    out[128 + threadIdx.x] = out[0];
}

__global__ void one_wave_waits(int* out) {
    if (threadIdx.x < 64) __syncthreads();  // in the branch
    out[threadIdx.x] = 1;
}

__global__ void two_barriers(int* out) {
    if (threadIdx.x < 64) {
        out[threadIdx.x] = 1;
        __syncthreads();  // the first
    } else {
        __syncthreads();  // the second
        out[threadIdx.x] = 2;
    }
}
