// What random programs compute with. Each function has one defined result on every target.
using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
using f16 = _Float16;
using f32 = float;
using f64 = double;

template <class T> using Pair = T __attribute__((ext_vector_type(2)));

template <class T> T load(const u64* words, u32 index) {
    typedef T __attribute__((may_alias)) Any;
    return ((const Any*)words)[index % (INPUT_WORDS * 8 / sizeof(T))];
}

// The sign and payload of a NaN differ between targets, so none goes to or comes from bits.
template <class Bits, class T> Bits bits_of(T x) { return x == x ? __builtin_bit_cast(Bits, x) : Bits(7); }
template <class T, class Bits> T from_bits(Bits bits) {
    T x = __builtin_bit_cast(T, bits);
    return x == x ? x : T(0.75);
}

template <class T, class Float> T truncate(Float x, f32 low, f32 high) { return x > low && x < high ? T(x) : T(3); }

template <class T> bool divides(T a, T b) { return b != 0 && (b != T(-1) || T(-1) > 0); }
template <class T> T quotient(T a, T b) { return divides(a, b) ? T(a / b) : a; }
template <class T> T modulo(T a, T b) { return divides(a, b) ? T(a % b) : b; }
template <class T> T least(T a, T b) { return a < b ? a : b; }
template <class T> T greatest(T a, T b) { return a > b ? a : b; }
template <class T> T blend(T mask, T a, T b) { return (mask & a) | (~mask & b); }
template <class T> T sum_overflows(T a, T b) { return __builtin_add_overflow(a, b, &a) ? T(1) : a; }
template <class T> T product_overflows(T a, T b) { return __builtin_mul_overflow(a, b, &a) ? T(1) : a; }
template <class T> T sum_saturated(T a, T b) { return __builtin_elementwise_add_sat(Pair<T>{a, b}, Pair<T>{b, a}).x; }
template <class T> T difference_saturated(T a, T b) { return __builtin_elementwise_sub_sat(Pair<T>{a, b}, Pair<T>{b, a}).x; }

// Adding zero hides which of two zeros was chosen.
template <class T> T smaller(T a, T b) { return T(__builtin_elementwise_minnum(a, b) + T(0)); }
template <class T> T larger(T a, T b) { return T(__builtin_elementwise_maxnum(a, b) + T(0)); }
template <class T> T with_sign(T a, T b) { return __builtin_elementwise_copysign(a, b == b ? b : T(1)); }

template <class T> T fused(T a, T b, T c) {
#ifndef __HRX__
    // The host has no such instruction for halves, and through `float` it would round twice.
    if constexpr (sizeof(T) == 2) return T(__builtin_fma(a, b, c));
#endif
    return __builtin_elementwise_fma(a, b, c);
}

template <class T> Pair<T> unpack(u32 word) { return __builtin_bit_cast(Pair<T>, word); }
template <class T> u32 pack(Pair<T> pair) { return __builtin_bit_cast(u32, pair); }
inline Pair<f16> halves(u32 word) { return {from_bits<f16>(u16(word)), from_bits<f16>(u16(word >> 16))}; }
inline u32 pack_halves(Pair<f16> pair) { return bits_of<u16>(f16(pair.x)) | u32(bits_of<u16>(f16(pair.y))) << 16; }

inline void add_by_swapping(u32* cell, u32 amount) {
    for (u32 seen = 0, found; (found = atomicCAS(cell, seen, seen + amount)) != seen;) seen = found;
}

__constant__ const u32 TABLE[8] = {3, 0x80000000, 77, 0xffffffff, 0x3f800000, 12345, 0x7fff, 0xdeadbeef};

inline u32 mix(u32 hash, u64 value) { return hash * 33 + (u32(value) ^ u32(value >> 32) * 5); }
