// Floats of eight bits, and their vectors. clang has no such floats, so they are classes here.
#pragma once

#include <hrx/loom/elements.h>

namespace __hrx {

// With no `Infinity`, only the last code is a NaN, and what is too great becomes the greatest number.
template <int Fraction, bool Infinity> struct float8 {
    static constexpr int bias = (64 >> Fraction) - 1;
    static constexpr u32 overflow = Infinity ? 0x7c : 0x7e;
    unsigned char __x;

    float8() = default;
    template <class T, class = decltype(float(T()))> __HRX_INLINE constexpr float8(T value) : __x() {
        if constexpr (sizeof(T) <= 4 && !__is_integral(T)) __x = round<u32, 23, 127>(float(value));
        else __x = round<u64, 52, 1023>(double(value));
    }

    __HRX_INLINE constexpr operator float() const {
        u32 size = __x & 0x7f;
        float value = size > overflow ? __builtin_nanf("")
                    : Infinity && size == overflow ? __builtin_inff()
                    : size >> Fraction ? __builtin_bit_cast(float, (size << (23 - Fraction)) + ((127 - bias) << 23))
                                       : size * (1.0f / (1 << (bias - 1 + Fraction)));
        return __x & 0x80 ? -value : value;
    }

    // To nearest, and ties to even, from a format with these bits of fraction and this bias.
    template <class Bits, int Digits, int Bias, class T> static __HRX_INLINE constexpr u32 round(T value) {
        Bits all = __builtin_bit_cast(Bits, value), one = Bits(1) << Digits;
        int exponent = int(all << 1 >> (Digits + 1)) - Bias + bias;
        int dropped = Digits - Fraction + (exponent < 1 ? 1 - exponent : 0);
        dropped = dropped < Digits + 2 ? dropped : Digits + 2;
        Bits significand = (all & (one - 1)) | one, half = Bits(1) << (dropped - 1);
        u32 size = ((significand + half - 1 + (significand >> dropped & 1)) >> dropped) + (exponent < 1 ? 0 : (exponent - 1) << Fraction);
        return u32(all >> (8 * sizeof(Bits) - 1)) << 7 | (value != value ? 0x7f : size < overflow ? size : overflow);
    }

    __HRX_INLINE constexpr float8 operator-() const { return __builtin_bit_cast(float8, (unsigned char)(__x ^ 0x80)); }
};

// Two of one format give that format. With any other operand, one converts to `float`.
#define __HRX_OPERATOR(op)                                                                                                      \
    template <int F, bool I> __HRX_INLINE constexpr float8<F, I> operator op(float8<F, I> a, float8<F, I> b) { return float(a) op float(b); } \
    template <int F, bool I, class T> __HRX_INLINE constexpr float8<F, I>& operator op##=(float8<F, I>& a, T b) { return a = a op b; }
__HRX_OPERATOR(+) __HRX_OPERATOR(-) __HRX_OPERATOR(*) __HRX_OPERATOR(/)
#undef __HRX_OPERATOR

namespace math {
template <class T, bool, bool> struct types;
template <int F, bool I> struct types<float8<F, I>, false, false> {
    using result = float8<F, I>;
    using working = float;
};
}  // namespace math

// An aggregate, so that braces fill it as they do the compiler's vectors.
template <class T, u64 Count> struct alignas(u64(1) << (63 - __builtin_clzll(2 * Count - 1))) float8_vector {
    T __lanes[Count];

    __HRX_INLINE constexpr T& operator[](long index) { return __lanes[index]; }
    __HRX_INLINE constexpr T operator[](long index) const { return __lanes[index]; }
    __HRX_INLINE constexpr float8_vector operator-() const {
        return generate<float8_vector>([&](int i) __HRX_LAMBDA { return -__lanes[i]; });
    }
#define __HRX_OPERATOR(op)                                                                             \
    friend __HRX_INLINE constexpr float8_vector operator op(float8_vector a, float8_vector b) {        \
        return generate<float8_vector>([&](int i) __HRX_LAMBDA { return a[i] op b[i]; });              \
    }                                                                                                  \
    __HRX_INLINE constexpr float8_vector& operator op##=(float8_vector b) { return *this = *this op b; }
    __HRX_OPERATOR(+) __HRX_OPERATOR(-) __HRX_OPERATOR(*) __HRX_OPERATOR(/)
#undef __HRX_OPERATOR
};
template <class T, u64 Count> struct elements<float8_vector<T, Count>> {
    using type = T;
    static constexpr int count = Count;
};

}  // namespace __hrx
