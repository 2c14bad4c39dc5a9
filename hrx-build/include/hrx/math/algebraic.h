// Roots, remainders, and the parts of a number.
#pragma once

#include <hrx/math/arithmetic.h>

namespace __hrx::math {

template <class T> __HRX_INLINE T rsqrt(T x) {
    if constexpr (single<T>) {
        bool subnormal = x < __FLT_MIN__;
        return native_rsqrt(subnormal ? x * 0x1p24f : x) * (subnormal ? 0x1p12f : 1.0f);
    } else {
        return 1 / sqrt(x);
    }
}

template <class T> __HRX_INLINE T cbrt(T x) {
    int exponent;
    T fraction = frexp(fabs(x), &exponent);
    int third = exponent / 3;
    T cube = scale(fraction, exponent - 3 * third);
    T root = native_exp2(native_log2(float(cube)) * (1.0f / 3));
    for (int step = 0; step < (single<T> ? 1 : 2); ++step) {
        pair<T> square = pair<T>{root, 0} * root;
        root += rough_quotient(fma(-square.lo, root, fma(-square.hi, root, cube)), 3 * square.hi);
    }
    return x == 0 || !finite(x) ? x : copysign(scale(root, third), x);
}
template <class T> __HRX_INLINE T rcbrt(T x) { return 1 / cbrt(x); }

// The length of a vector or its reciprocal, with no overflow on the way.
template <bool Reciprocal, class T, class... Rest> __HRX_INLINE T length(T first, Rest... rest) {
    T greatest = fabs(first);
    ((greatest = fmax(greatest, fabs(rest))), ...);
    int exponent;
    frexp(greatest, &exponent);
    T sum = scale(first, -exponent) * scale(first, -exponent);
    ((sum = fma(scale(rest, -exponent), scale(rest, -exponent), sum)), ...);
    if (greatest == infinity<T>) return Reciprocal ? 0 : greatest;
    return Reciprocal ? scale(rsqrt(sum), -exponent) : scale(sqrt(sum), exponent);
}
template <class T> __HRX_INLINE T hypot(T x, T y) { return length<false>(x, y); }
template <class T> __HRX_INLINE T rhypot(T x, T y) { return length<true>(x, y); }
template <class T> __HRX_INLINE T norm3d(T x, T y, T z) { return length<false>(x, y, z); }
template <class T> __HRX_INLINE T rnorm3d(T x, T y, T z) { return length<true>(x, y, z); }

template <class T> __HRX_INLINE T fmod(T x, T y) {
    T rest = fabs(x), divisor = fabs(y);
    if (!finite(x) || !(divisor > 0)) return invalid<T>;
    // Long division. Each digit is small enough to be exact, or one too great.
    while (rest >= divisor) {
        int above, below;
        frexp(rest, &above), frexp(divisor, &below);
        int shift = above - below - (digits<T> - 3);
        T step = scale(divisor, shift > 0 ? shift : 0);
        rest = fma(-trunc(rest / step), step, rest);
        if (rest < 0) rest += step;
    }
    return copysign(rest, x);
}

template <class T> __HRX_INLINE T remquo(T x, T y, int* quotient) {
    T divisor = fabs(y), rest = fmod(fabs(x), 8 * divisor);
    int low = 0;
    for (int bit = 4; bit; bit >>= 1) {
        if (rest >= bit * divisor) rest -= bit * divisor, low += bit;
    }
    if (rest > divisor - rest || (rest == divisor - rest && low & 1)) rest -= divisor, ++low;
    *quotient = negative(x) == negative(y) ? low : -low;
    return negative(x) ? -rest : rest;
}
template <class T> __HRX_INLINE T remainder(T x, T y) {
    int quotient;
    return remquo(x, y, &quotient);
}

template <class T> __HRX_INLINE T fdim(T x, T y) { return x <= y ? 0 : x - y; }

template <class T> __HRX_INLINE T modf(T x, T* whole) {
    *whole = trunc(x);
    return copysign(fabs(x) == infinity<T> ? 0 : x - *whole, x);
}

template <class T> __HRX_INLINE int ilogb(T x) {
    int exponent;
    frexp(x, &exponent);
    return x == 0 || x != x ? -__INT_MAX__ - 1 : finite(x) ? exponent - 1 : __INT_MAX__;
}
template <class T> __HRX_INLINE T logb(T x) { return x == 0 ? -infinity<T> : finite(x) ? T(ilogb(x)) : fabs(x); }

// This one takes the 16-bit types too.
template <class T> __HRX_INLINE T nextafter(T from, T to) {
    using Bits = __type_pack_element<sizeof(T) / 4, unsigned short, u32, u64>;
    if (!(from < to || from > to)) return from == to ? to : from + to;
    if (from == 0) return __builtin_bit_cast(T, Bits(Bits(to < 0) << (8 * sizeof(T) - 1) | 1));
    return __builtin_bit_cast(T, Bits(__builtin_bit_cast(Bits, from) + ((from < to) == (from > 0) ? 1 : -1)));
}

// A whole number as the integer type `I`: the nearest that it has, and 0 for a NaN.
template <class I, class T> __HRX_INLINE I saturated(T x) {
    constexpr I most = ~0ull >> (64 - 8 * sizeof(I) + __is_signed(I)), least = ~most;
    return x >= T(most) ? most : x > T(least) ? I(x) : x == x ? least : 0;
}

}  // namespace __hrx::math
