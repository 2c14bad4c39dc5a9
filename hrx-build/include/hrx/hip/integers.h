// Bit and integer intrinsics, and `min`, `max` and `abs`.
#pragma once

#include <hip/hip_vector_types.h>

__HRX_INLINE unsigned __popc(unsigned x) { return __builtin_popcount(x); }
__HRX_INLINE unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__HRX_INLINE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__HRX_INLINE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__HRX_INLINE unsigned __ffs(unsigned x) { return x ? __builtin_ctz(x) + 1 : 0; }
__HRX_INLINE unsigned __ffsll(unsigned long long x) { return x ? __builtin_ctzll(x) + 1 : 0; }
__HRX_INLINE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__HRX_INLINE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

__HRX_INLINE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return (__hrx::u64(high) << 32 | low) >> (shift < 32 ? shift : 32);
}
__HRX_INLINE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return (__hrx::u64(high) << 32 | low) << (shift < 32 ? shift : 32) >> 32;
}
__HRX_INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) { return __funnelshift_rc(low, high, shift & 31); }
__HRX_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) { return __funnelshift_lc(low, high, shift & 31); }

__HRX_INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    unsigned bytes = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) bytes |= unsigned((__hrx::u64(high) << 32 | low) >> (selectors >> 4 * i & 7) * 8 & 255) << 8 * i;
    return bytes;
}

__HRX_INLINE unsigned __bitextract_u32(unsigned word, unsigned offset, unsigned width) { return word >> (offset & 31) & ~(~0u << (width & 31)); }
__HRX_INLINE unsigned __bitinsert_u32(unsigned word, unsigned field, unsigned offset, unsigned width) {
    unsigned mask = ~(~0u << (width & 31)) << (offset & 31);
    return (word & ~mask) | (field << (offset & 31) & mask);
}

__HRX_INLINE int __mul24(int a, int b) { return unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8); }
__HRX_INLINE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__HRX_INLINE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
__HRX_INLINE unsigned __umulhi(unsigned a, unsigned b) { return __hrx::u64(a) * b >> 32; }
__HRX_INLINE long long __mul64hi(long long a, long long b) { return __int128(a) * b >> 64; }
__HRX_INLINE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
__HRX_INLINE int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
__HRX_INLINE int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
__HRX_INLINE unsigned __uhadd(unsigned a, unsigned b) { return (__hrx::u64(a) + b) >> 1; }
__HRX_INLINE unsigned __urhadd(unsigned a, unsigned b) { return (__hrx::u64(a) + b + 1) >> 1; }
__HRX_INLINE unsigned __sad(int a, int b, unsigned sum) { return sum + (a > b ? unsigned(a) - b : unsigned(b) - a); }
__HRX_INLINE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }

// HIP lacks the functions from here to `__vcmpne4`, so ported sources define their own. An argument reaches
// ours only through a constructor, which makes any function of the source's the better match.
namespace __hrx {
struct word {
    unsigned bits;
    __HRX_INLINE word(unsigned bits) : bits(bits) {}
};
template <bool IsSigned> struct bytes : word {
    template <class T, __type_pack_element<__is_signed(T) == IsSigned, void, int> = 0> __HRX_INLINE bytes(T bits) : word(bits) {}
};
}

// Adds the products of four pairs of bytes.
template <class = void> __HRX_INLINE int __dp4a(__hrx::bytes<true> a, __hrx::bytes<true> b, __hrx::word sum) {
    return __hrx::dot4<true, true>(a.bits, b.bits, sum.bits);
}
template <class = void> __HRX_INLINE unsigned __dp4a(__hrx::bytes<false> a, __hrx::bytes<false> b, __hrx::word sum) {
    return __hrx::dot4<false, false>(a.bits, b.bits, sum.bits);
}

// Operations on each of the bytes in a word.
#define __HRX_BYTEWISE(name, Byte, ...)                                                  \
    template <class Word = unsigned> __HRX_INLINE Word name(__hrx::word x, __hrx::word y) { \
        using Bytes = Byte __attribute__((ext_vector_type(4)));                          \
        Bytes a = __builtin_bit_cast(Bytes, Word(x.bits)), b = __builtin_bit_cast(Bytes, Word(y.bits)); \
        return __builtin_bit_cast(Word, __VA_ARGS__);                                    \
    }
__HRX_BYTEWISE(__vadd4, unsigned char, a + b)
__HRX_BYTEWISE(__vsub4, unsigned char, a - b)
__HRX_BYTEWISE(__vaddss4, signed char, __builtin_elementwise_add_sat(a, b))
__HRX_BYTEWISE(__vsubss4, signed char, __builtin_elementwise_sub_sat(a, b))
__HRX_BYTEWISE(__vcmpeq4, signed char, a == b)
__HRX_BYTEWISE(__vcmpne4, signed char, a != b)
#undef __HRX_BYTEWISE

#define __HRX_REINTERPRET(name, To, From) __HRX_INLINE To name(From x) { return __builtin_bit_cast(To, x); }
__HRX_REINTERPRET(__float_as_int, int, float)
__HRX_REINTERPRET(__float_as_uint, unsigned, float)
__HRX_REINTERPRET(__int_as_float, float, int)
__HRX_REINTERPRET(__uint_as_float, float, unsigned)
__HRX_REINTERPRET(__double_as_longlong, long long, double)
__HRX_REINTERPRET(__longlong_as_double, double, long long)
#undef __HRX_REINTERPRET
__HRX_INLINE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__HRX_INLINE int __double2loint(double x) { return __double_as_longlong(x); }
__HRX_INLINE double __hiloint2double(int high, int low) { return __longlong_as_double(__hrx::u64(high) << 32 | unsigned(low)); }

// Two type parameters make these less special than a source's own `min(T, T)`, which is then preferred.
template <class A, class B> __HRX_INLINE constexpr auto min(A a, B b) -> decltype(a + b) {
    using T = decltype(a + b);
    if constexpr (__is_floating_point(T)) return __builtin_elementwise_minnum(T(a), T(b));
    else return T(b) < T(a) ? T(b) : T(a);
}
template <class A, class B> __HRX_INLINE constexpr auto max(A a, B b) -> decltype(a + b) {
    using T = decltype(a + b);
    if constexpr (__is_floating_point(T)) return __builtin_elementwise_maxnum(T(a), T(b));
    else return T(a) < T(b) ? T(b) : T(a);
}
__HRX_INLINE unsigned umin(unsigned a, unsigned b) { return b < a ? b : a; }
__HRX_INLINE unsigned umax(unsigned a, unsigned b) { return a < b ? b : a; }
