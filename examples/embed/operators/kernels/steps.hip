// The rest of one token's work. Its position is in device memory, so that one graph serves every token.
// Any position or token is kept in bounds, since safe code can write one.
#include <hip/hip_bf16.h>
#include <loomcxx/kernel.h>

using namespace loom::kernel;

/// The dimensions of one head of attention.
constexpr unsigned HEAD = 64;
/// The most tokens of a text.
constexpr unsigned CONTEXT = 1024;

/// Copies the embedding of the token at `position`.
__global__ [[loom::workgroup_size(64, 1, 1), hrx::items(width), hrx::require(words > 0)]]
void look_up([[hrx::len(size_t(words) * width)]] const __hip_bfloat16* table, [[hrx::len(CONTEXT)]] const unsigned* tokens,
             [[hrx::len(1)]] const unsigned* position, [[hrx::len(width), hrx::write_only]] float* x, unsigned words, unsigned width) {
    unsigned i = blockIdx.x * 64 + threadIdx.x;
    if (i < width) x[i] = table[size_t(min(tokens[*position % CONTEXT], words - 1)) * width + i];
}

/// Divides `x` by its root mean square, and scales it by `gains`.
__global__ [[loom::workgroup_size(256, 1, 1), loom::workgroup_count(1, 1, 1), hrx::require(width < 1 << 30)]]
void normalise([[hrx::len(width)]] const float* x, [[hrx::len(width)]] const __hip_bfloat16* gains,
               [[hrx::len(width), hrx::write_only]] float* y, unsigned width, float epsilon) {
    float squares = 0;
    for (unsigned i = threadIdx.x; i < width; i += 256) squares += x[i] * x[i];
    float scale = rsqrtf(workgroup::reduce::addf(squares) / width + epsilon);
    for (unsigned i = threadIdx.x; i < width; i += 256) y[i] = x[i] * scale * float(gains[i]);
}

/// Turns each head of `query` and `key` by the position, and appends the key and the value to their caches.
__global__ [[loom::workgroup_size(HEAD / 2, 1, 1), hrx::groups(heads), hrx::require(shared_heads <= heads && heads <= 1024)]]
void rotate([[hrx::len(heads * HEAD)]] float* query, [[hrx::len(shared_heads * HEAD)]] const float* key,
            [[hrx::len(shared_heads * HEAD)]] const float* value, [[hrx::len(shared_heads * CONTEXT * HEAD)]] float* keys,
            [[hrx::len(shared_heads * CONTEXT * HEAD)]] float* values, [[hrx::len(1)]] const unsigned* position,
            unsigned heads, unsigned shared_heads, float base) {
    unsigned now = *position % CONTEXT, low = blockIdx.x * HEAD + threadIdx.x, high = low + HEAD / 2;
    float sin, cos;
    sincosf(now / powf(base, 2.0f * threadIdx.x / HEAD), &sin, &cos);
    float a = query[low], b = query[high];
    query[low] = a * cos - b * sin, query[high] = b * cos + a * sin;
    if (blockIdx.x >= shared_heads) return;
    unsigned slot = (blockIdx.x * CONTEXT + now) * HEAD + threadIdx.x;
    keys[slot] = key[low] * cos - key[high] * sin, keys[slot + HEAD / 2] = key[high] * cos + key[low] * sin;
    values[slot] = value[low], values[slot + HEAD / 2] = value[high];
}

/// Each head's mix of the values so far. Several heads share one of keys and values.
__global__ [[loom::workgroup_size(HEAD, 1, 1), hrx::groups(heads), hrx::require(0 < shared_heads && shared_heads <= heads && heads <= 1024)]]
void attend([[hrx::len(heads * HEAD)]] const float* query, [[hrx::len(shared_heads * CONTEXT * HEAD)]] const float* keys,
            [[hrx::len(shared_heads * CONTEXT * HEAD)]] const float* values, [[hrx::len(1)]] const unsigned* position,
            [[hrx::len(heads * HEAD), hrx::write_only]] float* y, unsigned heads, unsigned shared_heads) {
    __shared__ float shares[CONTEXT];
    unsigned count = *position % CONTEXT + 1, cache = blockIdx.x * shared_heads / heads * CONTEXT * HEAD;
    float most = -INFINITY, total = 0, mix = 0;
    for (unsigned t = threadIdx.x; t < count; t += HEAD) {
        float score = 0;
        for (unsigned i = 0; i < HEAD; ++i) score += query[blockIdx.x * HEAD + i] * keys[cache + t * HEAD + i];
        most = fmaxf(most, shares[t] = score * rsqrtf(HEAD));
    }
    most = workgroup::reduce::maxnumf(most);
    for (unsigned t = threadIdx.x; t < count; t += HEAD) total += shares[t] = expf(shares[t] - most);
    total = workgroup::reduce::addf(total);
    __syncthreads();
#pragma unroll 8
    for (unsigned t = 0; t < count; ++t) mix += shares[t] * values[cache + t * HEAD + threadIdx.x];
    y[blockIdx.x * HEAD + threadIdx.x] = mix / total;
}

/// Moves on by one position. Past the `given` tokens, it puts the likeliest one there.
__global__ [[loom::workgroup_size(1024, 1, 1), loom::workgroup_count(1, 1, 1), hrx::require(words < 1 << 30)]]
void choose([[hrx::len(words)]] const float* logits, [[hrx::len(CONTEXT)]] unsigned* tokens, [[hrx::len(1)]] unsigned* position,
            [[hrx::len(1)]] const unsigned* given, unsigned words) {
    float best = -INFINITY;
    unsigned word = 0;
#pragma unroll 8
    for (unsigned i = threadIdx.x; i < words; i += 1024)
        if (logits[i] > best) best = logits[i], word = i;
    float most = workgroup::reduce::maxnumf(best);
    word = workgroup::reduce::minui(best == most ? word : ~0u);
    if (threadIdx.x != 0) return;
    unsigned next = ++*position;
    if (next >= *given && next < CONTEXT) tokens[next] = word;
}
