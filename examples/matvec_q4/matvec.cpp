#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <cstddef>
#include <cstdint>

// 32 weights. Each is (nibble - 8) * scale, and a byte's low nibble comes first.
struct Block {
    __half scale;
    uint8_t nibbles[16];
};

// y = weights * x. The 32 work-items of a workgroup share one row.
__global__ [[loom::workgroup_size(32, 1, 1), hrx::items(rows * 32), hrx::require(columns % 32 == 0)]]
void matvec([[hrx::len(rows * (columns / 32))]] const Block* weights, [[hrx::len(columns)]] const float* x,
            [[hrx::len(rows)]] float* y, unsigned rows, unsigned columns) {
    const Block* row = weights + size_t(blockIdx.x) * (columns / 32);
    float sum = 0;
    for (unsigned b = threadIdx.x; b < columns / 32; b += 32) {
        float dot = 0;
        for (unsigned i = 0; i < 16; ++i) {
            int pair = row[b].nibbles[i];
            dot += ((pair & 15) - 8) * x[b * 32 + 2 * i] + ((pair >> 4) - 8) * x[b * 32 + 2 * i + 1];
        }
        sum += dot * __half2float(row[b].scale);
    }
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor(sum, step, 32);
    if (threadIdx.x == 0) y[blockIdx.x] = sum;
}
