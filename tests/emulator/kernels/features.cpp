// Instructions that only builtins reach, and calls that need a stack.
#include <hip/hip_runtime.h>

template <class T, int N> using Vector = T __attribute__((ext_vector_type(N)));

// Each lane holds 256 / warpSize sums of the 16 x 16.
constexpr int WAVE = __HRX_WAVEFRONT_SIZE__, SUMS = 256 / WAVE;
#if __HRX_WAVEFRONT_SIZE__ == 32
#define WMMA(types) __builtin_amdgcn_wmma_##types##_w32
#else
#define WMMA(types) __builtin_amdgcn_wmma_##types##_w64
#endif

// Six products of a and b, plus 3, each through other types. The elements fit in four signed bits.
__global__ void products(const int* a, const int* b, int* out) {
    Vector<_Float16, 16> halves[2];
    Vector<short, 16> brains[2];
    Vector<signed char, 16> bytes[2];
    unsigned long long nibbles[2] = {};
    unsigned line = threadIdx.x % 16;
    for (int side = 0; side < 2; side++) {
        for (int k = 0; k < 16; k++) {
            int value = side ? b[k * 16 + line] : a[line * 16 + k];
            halves[side][k] = value, bytes[side][k] = value;
            brains[side][k] = __float_as_uint(value) >> 16;
            nibbles[side] |= (value & 15ull) << 4 * k;
        }
    }
    using Four = Vector<int, 4>;
    using Two = Vector<int, 2>;
    Vector<float, SUMS> real = 3;
    Vector<int, SUMS> whole = 3;
    auto p0 = WMMA(f32_16x16x16_f16)(halves[0], halves[1], real);
    auto p1 = WMMA(f32_16x16x16_bf16)(brains[0], brains[1], real);
    auto p2 = WMMA(f16_16x16x16_f16)(halves[0], halves[1], Vector<_Float16, 2 * SUMS>(3), true);
    auto p3 = WMMA(bf16_16x16x16_bf16)(brains[0], brains[1], Vector<short, 2 * SUMS>(0x4040), false);
    auto p4 = WMMA(i32_16x16x16_iu8)(true, (Four)bytes[0], true, (Four)bytes[1], whole, false);
    auto p5 = WMMA(i32_16x16x16_iu4)(true, __builtin_bit_cast(Two, nibbles[0]), true, __builtin_bit_cast(Two, nibbles[1]), whole, false);
    for (int sum = 0; sum < SUMS; sum++) {
        int* to = out + sum * WAVE + threadIdx.x;
        to[0] = p0[sum], to[256] = p1[sum], to[512] = p2[2 * sum + 1];
        to[768] = __uint_as_float(unsigned(p3[2 * sum]) << 16), to[1024] = p4[sum], to[1280] = p5[sum];
    }
}

// Rows of 64 results. Each lane starts with 100 more than its number.
__global__ void neighbours(int* out) {
    int mine = 100 + threadIdx.x, sum = mine;
    out += threadIdx.x;
    sum += __builtin_amdgcn_update_dpp(0, sum, 0x111, 15, 15, true);
    sum += __builtin_amdgcn_update_dpp(0, sum, 0x112, 15, 15, true);
    sum += __builtin_amdgcn_update_dpp(0, sum, 0x114, 15, 15, true);
    out[0] = sum + __builtin_amdgcn_update_dpp(0, sum, 0x118, 15, 15, true);
    out[64] = __builtin_amdgcn_update_dpp(-1, mine, 0x103, 15, 0b1011, false);
    out[128] = __builtin_amdgcn_mov_dpp8(mine, 01234567);
    out[192] = __builtin_amdgcn_permlanex16(0, mine, 0x76543210, 0xfedcba98, false, false);
    out[256] = __builtin_amdgcn_ds_swizzle(mine, 0x141f);
    out[320] = __builtin_amdgcn_ds_permute((threadIdx.x + 1) * 4, mine);
    out[384] = __builtin_amdgcn_readlane(mine, 7) - threadIdx.x / WAVE * WAVE;
}

// A buffer's range hides the rest of the slice: loads beyond it give zero, and stores are dropped.
__global__ void ranged(const unsigned* x, unsigned* y, unsigned readable, unsigned writable) {
    auto from = __builtin_amdgcn_make_buffer_rsrc((void*)x, 0, 4 * readable, 0x31016000);
    auto to = __builtin_amdgcn_make_buffer_rsrc(y, 0, 4 * writable, 0x31016000);
    Vector<unsigned, 4> words = __builtin_amdgcn_raw_buffer_load_b128(from, threadIdx.x * 16, 0, 0);
    __builtin_amdgcn_raw_buffer_store_b128(words + 1, to, threadIdx.x * 16, 0, 0);
}

__global__ void quotients(const double* x, const double* y, double* wide, float* narrow, _Float16* packed) {
    unsigned i = blockIdx.x * 64 + threadIdx.x;
    wide[2 * i] = x[i] / y[i], wide[2 * i + 1] = __builtin_sqrt(x[i]);
    float a = __uint_as_float(__double_as_longlong(x[i])), b = __uint_as_float(__double_as_longlong(y[i]));
    narrow[2 * i] = a / b, narrow[2 * i + 1] = __builtin_sqrtf(a);
    using Pair = Vector<_Float16, 2>;
    ((Pair*)packed)[i] = __builtin_bit_cast(Pair, a) * __builtin_bit_cast(Pair, b).yx;
}

__attribute__((noinline)) __device__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__attribute__((noinline)) __device__ unsigned square(unsigned n) {
    volatile unsigned odd[40];
    for (unsigned i = 0; i < 40; i++) odd[i] = 2 * i + 1;
    unsigned sum = 0;
    while (n) sum += odd[--n];
    return sum;
}

__global__ void calls(unsigned* out) {
    out[threadIdx.x] = (out[threadIdx.x] % 2 ? fibonacci : square)(threadIdx.x % 11);
}
