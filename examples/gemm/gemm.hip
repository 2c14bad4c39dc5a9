// c = a * b, for row-major matrices. A workgroup makes TILE x TILE of c, and each lane PATCH x PATCH of that.
constexpr unsigned SIDE = TILE / PATCH, LANES = SIDE * SIDE;
static_assert(TILE % PATCH == 0);

__global__ [[loom::workgroup_size(LANES, 1, 1), hrx::groups((n + TILE - 1) / TILE, (m + TILE - 1) / TILE)]]
[[hrx::require(m <= 1 << 15 && n <= 1 << 15 && k <= 1 << 15)]]
void gemm([[hrx::len(m * k)]] const float* a, [[hrx::len(k * n)]] const float* b, [[hrx::len(m * n)]] float* c,
          unsigned m, unsigned n, unsigned k) {
    __shared__ float rows[DEPTH][TILE + 1], columns[DEPTH][TILE];
    unsigned top = blockIdx.y * TILE, left = blockIdx.x * TILE, x = threadIdx.x % SIDE, y = threadIdx.x / SIDE;
    float sums[PATCH][PATCH] = {};
    for (unsigned start = 0; start < k; start += DEPTH) {
        for (unsigned i = threadIdx.x; i < DEPTH * TILE; i += LANES) {
            unsigned row = top + i / DEPTH, across = start + i % DEPTH, down = start + i / TILE, column = left + i % TILE;
            rows[i % DEPTH][i / DEPTH] = row < m && across < k ? a[row * k + across] : 0;
            columns[i / TILE][i % TILE] = down < k && column < n ? b[down * n + column] : 0;
        }
        __syncthreads();
        for (unsigned d = 0; d < DEPTH; ++d)
#pragma unroll
            for (unsigned i = 0; i < PATCH; ++i)
#pragma unroll
                for (unsigned j = 0; j < PATCH; ++j) sums[i][j] += rows[d][y + i * SIDE] * columns[d][x + j * SIDE];
        __syncthreads();
    }
#pragma unroll
    for (unsigned i = 0; i < PATCH; ++i)
#pragma unroll
        for (unsigned j = 0; j < PATCH; ++j) {
            unsigned row = top + y + i * SIDE, column = left + x + j * SIDE;
            if (row < m && column < n) c[row * n + column] = sums[i][j];
        }
}
