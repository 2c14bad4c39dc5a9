// Products of a matrix of bfloat16 with a vector. LANES lanes share a row, and a workgroup takes ROWS rows.
#include <hip/hip_bf16.h>

static_assert((LANES & (LANES - 1)) == 0 && LANES * ROWS % 32 == 0, "a row's lanes must lie in one whole wave");

// The product of one row with `x`, in each of the row's lanes.
__device__ static float dot(const __hip_bfloat16* row, const float* x, unsigned columns) {
    float sum = 0;
#pragma unroll 4
    for (unsigned i = threadIdx.x; i < columns / 4; i += LANES) {
        uint2 weights = reinterpret_cast<const uint2*>(row)[i];
        float4 part = reinterpret_cast<const float4*>(x)[i];
        sum += __uint_as_float(weights.x << 16) * part.x + __uint_as_float(weights.x & 0xffff0000) * part.y +
               __uint_as_float(weights.y << 16) * part.z + __uint_as_float(weights.y & 0xffff0000) * part.w;
    }
    for (unsigned step = LANES / 2; step; step /= 2) sum += __shfl_xor(sum, step, LANES);
    return sum;
}

/// `y = matrix * x`, or with `add`, `y += matrix * x`.
__global__ [[loom::workgroup_size(LANES, ROWS, 1), hrx::groups((rows + ROWS - 1) / ROWS), hrx::require(columns % 4 == 0 && rows < 1 << 30)]]
void project([[hrx::len(size_t(rows) * columns), loom::assume_aligned(8)]] const __hip_bfloat16* matrix,
             [[hrx::len(columns), loom::assume_aligned(16)]] const float* x, [[hrx::len(rows)]] float* y,
             unsigned rows, unsigned columns, bool add) {
    unsigned row = blockIdx.x * ROWS + threadIdx.y;
    // Lanes past the last row repeat it, so that every lane is there for the shuffles.
    float sum = dot(matrix + size_t(min(row, rows - 1)) * columns, x, columns);
    if (threadIdx.x == 0 && row < rows) y[row] = add ? y[row] + sum : sum;
}

/// `y = silu(gate * x) * (up * x)`.
__global__ [[loom::workgroup_size(LANES, ROWS, 1), hrx::groups((rows + ROWS - 1) / ROWS), hrx::require(columns % 4 == 0 && rows < 1 << 30)]]
void gated([[hrx::len(size_t(rows) * columns), loom::assume_aligned(8)]] const __hip_bfloat16* gate,
           [[hrx::len(size_t(rows) * columns), loom::assume_aligned(8)]] const __hip_bfloat16* up,
           [[hrx::len(columns), loom::assume_aligned(16)]] const float* x, [[hrx::len(rows), hrx::write_only]] float* y,
           unsigned rows, unsigned columns) {
    unsigned row = blockIdx.x * ROWS + threadIdx.y;
    size_t start = size_t(min(row, rows - 1)) * columns;
    float opening = dot(gate + start, x, columns), value = dot(up + start, x, columns);
    if (threadIdx.x == 0 && row < rows) y[row] = opening / (1 + expf(-opening)) * value;
}
