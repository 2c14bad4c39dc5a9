#include <hip/hip_runtime.h>

__global__ [[loom::workgroup_size(256, 1, 1), hrx::items(n)]]
void saxpy(float a, [[hrx::len(n)]] const float* x, [[hrx::len(n)]] float* y, unsigned n) {
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

__global__ [[loom::workgroup_size(16, 16, 1), hrx::items(n, n), hrx::require(n % 16 == 0)]]
void matmul([[hrx::len(n * n)]] const float* a, [[hrx::len(n * n)]] const float* b, [[hrx::len(n * n)]] float* c, unsigned n) {
    __shared__ float left[16][16], right[16][16];
    unsigned x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
    float sum = 0;
    for (unsigned tile = 0; tile < n; tile += 16) {
        left[y][x] = a[row * n + tile + x];
        right[y][x] = b[(tile + y) * n + column];
        __syncthreads();
        for (unsigned k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

template <class Join> __device__ float across_workgroup(float value, Join join) {
    __shared__ float parts[8];
    for (unsigned step = 16; step; step /= 2) value = join(value, __shfl_xor(value, step));
    if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
    __syncthreads();
    value = parts[0];
    for (unsigned wave = 1; wave < 8; wave++) value = join(value, parts[wave]);
    return value;
}

// One workgroup for each row.
__global__ [[loom::workgroup_size(256, 1, 1), hrx::items(256 * n)]]
void softmax([[hrx::len(n * n)]] const float* x, [[hrx::len(n * n)]] float* y, unsigned n) {
    x += blockIdx.x * n, y += blockIdx.x * n;
    float top = -INFINITY, sum = 0;
    for (unsigned i = threadIdx.x; i < n; i += 256) top = fmaxf(top, x[i]);
    top = across_workgroup(top, [](float a, float b) { return fmaxf(a, b); });
    for (unsigned i = threadIdx.x; i < n; i += 256) sum += y[i] = expf(x[i] - top);
    sum = across_workgroup(sum, [](float a, float b) { return a + b; });
    for (unsigned i = threadIdx.x; i < n; i += 256) y[i] /= sum;
}

// The mean of 5 x 5 pixels, with the edges repeated.
__global__ [[loom::workgroup_size(16, 16, 1), hrx::items(n, n), hrx::require(n % 16 == 0)]]
void blur([[hrx::len(n * n)]] const float* x, [[hrx::len(n * n)]] float* y, int n) {
    int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int down = -2; down <= 2; down++) {
        for (int right = -2; right <= 2; right++) {
            sum += x[min(max(row + down, 0), n - 1) * n + min(max(column + right, 0), n - 1)];
        }
    }
    y[row * n + column] = sum * 0.04f;
}
