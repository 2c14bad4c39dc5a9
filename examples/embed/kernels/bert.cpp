// The steps of a BERT encoder. The tokens of all sentences lie one after another, with no padding.
#include <hip/hip_runtime.h>

constexpr unsigned LANES = 32;

struct Token {
    unsigned id;
    // Its sentence.
    unsigned first, count;
};

float lane_sum(float value) {
    for (int step = LANES / 2; step > 0; step /= 2) value += __shfl_xor(value, step, LANES);
    return value;
}

// The sum of each token's word, position and type vectors.
__global__ [[loom::workgroup_size(LANES, 1, 1), hrx::items(width, rows), hrx::require(words > 0 && positions > 0)]]
void look_up([[hrx::len(rows)]] const Token* tokens, [[hrx::len(words * width)]] const float* by_word,
             [[hrx::len(positions * width)]] const float* by_position, [[hrx::len(width)]] const float* by_type,
             [[hrx::len(rows * width)]] float* out, unsigned rows, unsigned width, unsigned words, unsigned positions) {
    size_t column = blockIdx.x * LANES + threadIdx.x, row = blockIdx.y;
    size_t word = min(tokens[row].id, words - 1), position = min(blockIdx.y - tokens[row].first, positions - 1);
    if (column < width)
        out[row * width + column] = by_word[word * width + column] + by_type[column] + by_position[position * width + column];
}

// Adds `delta`, then normalises each row.
__global__ [[loom::workgroup_size(LANES, 1, 1), hrx::items(rows * LANES)]]
void add_and_normalise([[hrx::len(rows * width)]] float* state, [[hrx::optional, hrx::len(rows * width)]] const float* delta,
                       [[hrx::len(width)]] const float* weight, [[hrx::len(width)]] const float* bias,
                       unsigned rows, unsigned width, float epsilon) {
    size_t start = size_t(blockIdx.x) * width;
    float* row = state + start;
    float sum = 0, squares = 0;
    for (size_t i = threadIdx.x; i < width; i += LANES) sum += row[i] += delta ? delta[start + i] : 0;
    float mean = lane_sum(sum) / width;
    for (size_t i = threadIdx.x; i < width; i += LANES) squares += (row[i] - mean) * (row[i] - mean);
    float scale = rsqrtf(lane_sum(squares) / width + epsilon);
    for (size_t i = threadIdx.x; i < width; i += LANES) row[i] = (row[i] - mean) * scale * weight[i] + bias[i];
}

// out = x * transpose(weight) + bias. A workgroup makes a 32x32 tile, and each work-item 8 rows of it.
__global__ [[loom::workgroup_size(32, 4, 1), hrx::items(outputs, (rows + 7) / 8), hrx::require(inputs % 32 == 0)]]
void linear([[hrx::len(rows * inputs)]] const float* x, [[hrx::len(outputs * inputs)]] const float* weight,
            [[hrx::optional, hrx::len(outputs)]] const float* bias, [[hrx::len(rows * outputs)]] float* out,
            unsigned rows, unsigned inputs, unsigned outputs, bool gelu) {
    // The spare column keeps a wave's reads in different banks.
    __shared__ float xs[32][32], weights[32][33];
    size_t left = blockIdx.x * 32ull, top = blockIdx.y * 32ull;
    unsigned tx = threadIdx.x, first = threadIdx.y * 8;
    float sums[8] = {};
    for (size_t at = 0; at < inputs; at += 32) {
        for (unsigned r = first; r < first + 8; ++r) {
            xs[r][tx] = top + r < rows ? x[(top + r) * inputs + at + tx] : 0;
            weights[r][tx] = left + r < outputs ? weight[(left + r) * inputs + at + tx] : 0;
        }
        __syncthreads();
        for (unsigned k = 0; k < 32; ++k)
            for (unsigned r = 0; r < 8; ++r) sums[r] += xs[first + r][k] * weights[tx][k];
        __syncthreads();
    }
    for (unsigned r = 0; r < 8; ++r) {
        if (top + first + r >= rows || left + tx >= outputs) continue;
        float y = sums[r] + (bias ? bias[left + tx] : 0);
        out[(top + first + r) * outputs + left + tx] = gelu ? 0.5f * y * (1 + erff(y * 0.70710678f)) : y;
    }
}

// Each token attends to its own sentence. A head has 32 dimensions: one for each work-item.
__global__ [[loom::workgroup_size(LANES, 1, 1), hrx::items(width, rows), hrx::require(width % LANES == 0)]]
void attend([[hrx::len(rows)]] const Token* tokens, [[hrx::len(rows * width)]] const float* q,
            [[hrx::len(rows * width)]] const float* k, [[hrx::len(rows * width)]] const float* v,
            [[hrx::len(rows * width)]] float* out, unsigned rows, unsigned width) {
    size_t column = blockIdx.x * LANES + threadIdx.x, row = blockIdx.y;
    Token token = tokens[row];
    float query = q[row * width + column] * rsqrtf(LANES), greatest = -INFINITY, total = 0, sum = 0;
    for (size_t other = token.first; other < min(token.first + token.count, rows); ++other) {
        float score = lane_sum(query * k[other * width + column]);
        float next = fmaxf(greatest, score), shrink = expf(greatest - next), weight = expf(score - next);
        sum = sum * shrink + weight * v[other * width + column];
        total = total * shrink + weight, greatest = next;
    }
    out[row * width + column] = sum / total;
}

// The mean of each sentence's rows, scaled to length 1. `starts` holds its first token.
__global__ [[loom::workgroup_size(LANES, 1, 1), hrx::items(sentences * LANES)]]
void pool([[hrx::len(sentences)]] const Token* starts, [[hrx::len(rows * width)]] const float* state,
          [[hrx::len(sentences * width)]] float* out, unsigned sentences, unsigned rows, unsigned width) {
    Token token = starts[blockIdx.x];
    float* own = out + size_t(blockIdx.x) * width;
    float squares = 0;
    for (size_t i = threadIdx.x; i < width; i += LANES) {
        float sum = 0;
        for (size_t row = token.first; row < min(token.first + token.count, rows); ++row) sum += state[row * width + i];
        own[i] = sum, squares += sum * sum;
    }
    float scale = rsqrtf(lane_sum(squares));
    for (size_t i = threadIdx.x; i < width; i += LANES) own[i] *= scale;
}
