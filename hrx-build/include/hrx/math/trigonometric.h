// The circular functions and their inverses. The polynomials that are not Taylor's are Chebyshev fits.
#pragma once

#include <hrx/math/arithmetic.h>

namespace __hrx::math {

// `quarters` right angles and `rest`, which is at most half of one.
template <class T> struct angle { int quarters; T rest; };

// Payne and Hanek's reduction: only those bits of 2 / pi take part that decide the quadrant and the rest.
template <class T> __HRX_INLINE angle<T> reduce_great(T x) {
    static constexpr u64 two_over_pi[] = {
        0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
        0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
        0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
    using u128 = unsigned __int128;
    int exponent;
    u64 mantissa = scale(frexp(x, &exponent), digits<T>);
    u32 first = exponent - digits<T> - 2 + 64;
    auto window = [=](u32 word) __HRX_LAMBDA {
        const u64* at = two_over_pi + first / 64 + word;
        return at[0] << first % 64 | at[1] >> 1 >> (63 - first % 64);
    };
    u128 turn = (u128(mantissa * window(0)) << 64) + u128(mantissa) * window(1) + (u128(mantissa) * window(2) >> 64);
    bool past_half = turn >> 125 & 1;
    u128 size = past_half ? -(turn << 2) : turn << 2;
    int zeros = __builtin_clzll(u64(size >> 64) | 1);
    u64 top = size << zeros >> 64, low = top & ~0ull >> digits<T>;
    T rest = scale(rounded(pair<T>{T(top - low), T(low)} * half_pi<T>), -64 - zeros);
    return {int(turn >> 126) + past_half, past_half ? -rest : rest};
}

// Of a number that is not negative.
template <class T> __HRX_INLINE angle<T> reduce(T x) {
    constexpr T limit = single<T> ? 0x1p16 : 0x1p30;
    if (__builtin_expect(x >= limit && finite(x), 0)) return reduce_great(x);
    constexpr T first = half_pi<T>.hi, second = half_pi<T>.lo;
    constexpr T third = single<T> ? (half_pi<double>.hi - first - second) + half_pi<double>.lo : -1.4973849048591698e-33;
    T quarters = rint(x * T(0.6366197723675814));
    return {int(fmin(quarters, limit)), fma(-quarters, third, fma(-quarters, second, fma(-quarters, first, x)))};
}

// The same, of a number of half turns.
template <class T> __HRX_INLINE angle<T> reduce_half_turns(T x) {
    T twice = 2 * (x - 2 * floor(x / 2)), quarters = rint(twice);
    return {int(fmin(quarters, T(4))), rounded(half_pi<T> * (twice - quarters))};
}

constexpr double sin_term(int k) { return (k % 2 ? -1 : 1) * over_factorial(2 * k + 1); }
constexpr double cos_term(int k) { return (k % 2 ? -1 : 1) * over_factorial(2 * k); }

// The sine of `a` and `more` right angles.
template <class T> __HRX_INLINE T sine(angle<T> a, int more = 0) {
    T z = a.rest * a.rest;
    T odd = fma(a.rest * z, series<sin_term, 1, single<T> ? 4 : 8>(z), a.rest);
    T size = (a.quarters + more) & 1 ? series<cos_term, 0, single<T> ? 5 : 8>(z) : odd;
    // The subtraction keeps an exact zero positive.
    return (a.quarters + more) & 2 ? 0 - size : size;
}

template <class T> __HRX_INLINE T odd_in(T x, T value) { return negative(x) ? -value : value; }
template <class T> __HRX_INLINE T sin(T x) { return odd_in(x, sine(reduce(fabs(x)))); }
template <class T> __HRX_INLINE T cos(T x) { return sine(reduce(fabs(x)), 1); }
template <class T> __HRX_INLINE T sinpi(T x) { return odd_in(x, sine(reduce_half_turns(fabs(x)))); }
template <class T> __HRX_INLINE T cospi(T x) { return sine(reduce_half_turns(fabs(x)), 1); }
template <class T> __HRX_INLINE void sincos(T x, T* sin, T* cos) {
    angle<T> a = reduce(fabs(x));
    *sin = odd_in(x, sine(a)), *cos = sine(a, 1);
}
template <class T> __HRX_INLINE T tan(T x) {
    T sin, cos;
    sincos(x, &sin, &cos);
    return sin / cos;
}

// `quarters` right angles less `x`.
template <class T> __HRX_INLINE T complement(T quarters, T x) { return fma(quarters, half_pi<T>.hi, fma(quarters, half_pi<T>.lo, -x)); }

// For `x` from 0 to 1.
template <class T> __HRX_INLINE T small_atan(T x) {
    T z = x * x;
    if constexpr (single<T>) {
        return fma(x * z, polynomial<T>(z, -0.333333313f, 0.199997395f, -0.142785683f, 0.110337645f, -0.0865688026f,
            0.0625016913f, -0.0358715393f, 0.0135077713f, -0.00238699722f), x);
    } else {
        return fma(x * z, polynomial<T>(z, -0.3333333333333333, 0.19999999999999554, -0.14285714285648404,
            0.11111111107234799, -0.09090908969557403, 0.07692305354678655, -0.06666636435777692, 0.05882074956371294,
            -0.05261265735709454, 0.04752086773576656, -0.04308119655330471, 0.03872640214042631, -0.033750132001619707,
            0.027567942297344637, -0.02023870698639347, 0.012756172907694256, -0.00657568334415167, 0.002622977891906075,
            -0.0007518472526973774, 0.0001368724853148112, -1.1832505417555595e-05), x);
    }
}

template <class T> __HRX_INLINE T atan2(T y, T x) {
    T up = fabs(y), along = fabs(x);
    bool steep = up > along;
    T slope = up == along ? T(up != 0) : (steep ? along : up) / (steep ? up : along), a = small_atan(slope);
    return copysign(steep ? complement<T>(1, negative(x) ? -a : a) : negative(x) ? complement<T>(2, a) : a, y);
}
template <class T> __HRX_INLINE T atan(T x) { return atan2(x, T(1)); }

// The arcsine of `x` up to a half, and above that half of its arccosine.
template <class T> __HRX_INLINE T folded_asin(T x) {
    T z = x > T(0.5) ? (1 - x) / 2 : x * x, s = x > T(0.5) ? sqrt(z) : x;
    if constexpr (single<T>) {
        return fma(s * z, polynomial<T>(z, 0.166666657f, 0.0750009418f, 0.0445994027f, 0.0311006624f, 0.0171492379f,
            0.0336908475f), s);
    } else {
        return fma(s * z, polynomial<T>(z, 0.16666666666666669, 0.07499999999998433, 0.04464285714635543,
            0.030381944138531247, 0.02237217294214989, 0.017352392720869973, 0.013971212973552933, 0.011479177415184902,
            0.010322814350185798, 0.005457506718640282, 0.017400879442694216, -0.014851887071247485,
            0.028757851367421747), s);
    }
}
template <class T> __HRX_INLINE T asin(T x) {
    T a = folded_asin(fabs(x));
    return copysign(fabs(x) > T(0.5) ? complement<T>(1, 2 * a) : a, x);
}
template <class T> __HRX_INLINE T acos(T x) {
    T a = folded_asin(fabs(x));
    return x > T(0.5) ? 2 * a : x < T(-0.5) ? complement<T>(2, 2 * a) : complement<T>(1, copysign(a, x));
}

}  // namespace __hrx::math
