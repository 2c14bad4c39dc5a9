#include <hip/hip_runtime.h>

constexpr unsigned TILE = 32;

// softmax(q * transpose(k) / sqrt(HEAD)) * v, where each is [heads][tokens][HEAD].
//
// Each work-item has one query. Keys and values pass through workgroup memory a tile at a time, and the
// softmax is rescaled as it goes, so the scores are never stored.
__global__ [[loom::workgroup_size(TILE, 1, 1), hrx::items(tokens, heads)]]
void attention([[hrx::len(heads * tokens * HEAD)]] const float* q, [[hrx::len(heads * tokens * HEAD)]] const float* k,
               [[hrx::len(heads * tokens * HEAD)]] const float* v, [[hrx::len(heads * tokens * HEAD)]] float* out,
               unsigned heads, unsigned tokens, bool causal) {
    __shared__ float keys[TILE * HEAD], values[TILE * HEAD];
    size_t head = size_t(blockIdx.y) * tokens * HEAD;
    unsigned token = blockIdx.x * TILE + threadIdx.x;
    // Work-items past the end still help to load, and must reach every barrier.
    size_t own = head + size_t(min(token, tokens - 1)) * HEAD;

    float query[HEAD], sum[HEAD] = {}, greatest = -INFINITY, total = 0;
    for (unsigned d = 0; d < HEAD; ++d) query[d] = q[own + d] * rsqrtf(HEAD);

    unsigned end = causal ? min(tokens, (blockIdx.x + 1) * TILE) : tokens;
    for (unsigned first = 0; first < end; first += TILE) {
        unsigned count = min(TILE, end - first);
        for (unsigned i = threadIdx.x; i < count * HEAD; i += TILE) {
            keys[i] = k[head + size_t(first) * HEAD + i];
            values[i] = v[head + size_t(first) * HEAD + i];
        }
        __syncthreads();
        for (unsigned j = 0; j < count && !(causal && first + j > token); ++j) {
            float score = 0;
            for (unsigned d = 0; d < HEAD; ++d) score += query[d] * keys[j * HEAD + d];
            float next = fmaxf(greatest, score), shrink = expf(greatest - next), weight = expf(score - next);
            for (unsigned d = 0; d < HEAD; ++d) sum[d] = sum[d] * shrink + weight * values[j * HEAD + d];
            total = total * shrink + weight, greatest = next;
        }
        __syncthreads();
    }
    if (token < tokens)
        for (unsigned d = 0; d < HEAD; ++d) out[own + d] = sum[d] / total;
}
