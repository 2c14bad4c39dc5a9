// Exponentials, logarithms, powers and the hyperbolic functions.
#pragma once

#include <hrx/math/arithmetic.h>

namespace __hrx::math {

constexpr double exp2_term(int k) { return k == 0 ? 1 : exp2_term(k - 1) * ln_2<double>.hi / k; }

// Two to the power `x + shift`.
template <class T> __HRX_INLINE T exp2(pair<T> x, int shift = 0) {
    constexpr T limit = single<T> ? 160 : 1100;
    T whole = rint(clamp(x.hi, -limit, limit)), rest = fabs(x.hi) > limit ? 0 : (x.hi - whole) + x.lo;
    if constexpr (single<T>) return scale(native_exp2(rest), int(whole) + shift);
    else return scale(series<exp2_term, 0, 13>(rest), int(whole) + shift);
}
template <class T> __HRX_INLINE T exp2(T x) { return exp2(pair<T>{x, -T(0)}); }
template <class T> __HRX_INLINE T exp(T x) { return exp2(log2_e<T> * x); }
template <class T> __HRX_INLINE T exp10(T x) {
    constexpr pair<T> log2_10 = constant<T>(3.321928094887362, 1.661617516973592e-16);
    return exp2(log2_10 * x);
}

template <class T> __HRX_INLINE T expm1(T x) {
    T bounded = clamp<T>(x, -40, single<T> ? 89 : 710);
    T octaves = fabs(x) < T(0.41) ? 0 : rint(bounded * log2_e<T>.hi);
    T rest = fma(-octaves, ln_2<T>.lo, fma(-octaves, ln_2<T>.hi, bounded));
    T small = fma(rest * rest, series<over_factorial, 2, single<T> ? 8 : 14>(rest), rest);
    // Half of the power, since the whole may overflow where the result does not.
    T half = scale(T(1), int(octaves) - 1);
    return x == 0 || x != x ? x : octaves == 0 ? small : 2 * fma(small, half, half - T(0.5));
}

// A positive number as `2^octaves * (1 + rest)`, with `1 + rest` within a factor of the root of 2 of 1.
template <class T> struct octave { T octaves, rest; };
template <class T> __HRX_INLINE octave<T> nearest_octave(T x) {
    int exponent;
    T fraction = frexp(x, &exponent);
    bool low = fraction < T(0.7071067811865476);
    return {T(exponent - low), (low ? fraction + fraction : fraction) - 1};
}

// The logarithm of `1 + f` is `2 atanh(s)`, for `s = f / (2 + f)`.
constexpr double atanh_term(int k) { return 2.0 / (2 * k + 1); }

// The logarithm in the base where that of 2 is `of_2` and that of e is `of_e`, plus `extra`.
template <class T> __HRX_INLINE T logarithm(T x, pair<T> of_2, pair<T> of_e, T extra = 0) {
    auto [octaves, f] = nearest_octave(x);
    T s = rough_quotient(f, 2 + f), z = s * s, half_square = T(0.5) * f * f;
    T beyond_f = fma(s, fma(z, series<atanh_term, 1, single<T> ? 4 : 10>(z), half_square), -half_square);
    T low = fma(beyond_f, of_e.hi, fma(f, of_e.lo, fma(octaves, of_2.lo, extra)));
    T result = fma(octaves, of_2.hi, fma(f, of_e.hi, low));
    return x > 0 ? (finite(x) ? result : x) : x == 0 ? -infinity<T> : invalid<T>;
}
template <class T> __HRX_INLINE T log(T x) { return logarithm<T>(x, ln_2<T>, {1, 0}); }
template <class T> __HRX_INLINE T log2(T x) { return logarithm<T>(x, {1, 0}, log2_e<T>); }
template <class T> __HRX_INLINE T log10(T x) {
    constexpr pair<T> of_2 = constant<T>(0.3010299956639812, -2.8037281277851704e-18);
    constexpr pair<T> of_e = constant<T>(0.4342944819032518, 1.098319650216765e-17);
    return logarithm(x, of_2, of_e);
}
template <class T> __HRX_INLINE T log1p(T x) {
    pair<T> sum = exact_sum(T(1), x);
    return sum.hi == 1 ? x : logarithm<T>(sum.hi, ln_2<T>, {1, 0}, rough_quotient(sum.lo, sum.hi));
}

// The natural logarithm of a positive finite number, with the dozen more bits that a power uses up.
template <class T> __HRX_INLINE pair<T> precise_log(T x) {
    constexpr pair<T> two_thirds = constant<T>(0.6666666666666666, 3.700743415417188e-17);
    auto [octaves, f] = nearest_octave(x);
    pair<T> divisor = exact_sum(T(2), f);
    T hi = rough_quotient(f, divisor.hi);
    pair<T> s = exact_sum(hi, rough_quotient(fma(-hi, divisor.lo, fma(-hi, divisor.hi, f)), divisor.hi));
    pair<T> z = s * s, tail = two_thirds + z.hi * series<atanh_term, 2, single<T> ? 6 : 12>(z.hi);
    return ln_2<T> * octaves + (pair<T>{2 * s.hi, 2 * s.lo} + s * z * tail);
}

template <class T> __HRX_INLINE T pow(T x, T y) {
    T base = fabs(x), size = exp2(precise_log(base) * log2_e<T> * y);
    if (base == 0 || base == infinity<T>) size = y != y ? y : (base == 0) == (y < 0) ? infinity<T> : 0;
    // Otherwise the hardware's rounding could take the greatest number to infinity.
    if (y == 1) size = base;
    if (y == 0 || (base == 1 && (x > 0 || y == y))) size = 1;
    bool whole = trunc(y) == y, odd = whole && trunc(y / 2) != y / 2;
    return x < 0 && finite(x) && !whole ? invalid<T> : odd ? copysign(size, x) : size;
}

template <class T> __HRX_INLINE T cosh(T x) {
    T half = exp2(log2_e<T> * fabs(x), -1);
    return half + T(0.25) / half;
}
constexpr double sinh_term(int k) { return over_factorial(2 * k + 1); }
template <class T> __HRX_INLINE T sinh(T x) {
    T a = fabs(x), half = exp2(log2_e<T> * a, -1);
    return copysign(a < 1 ? fma(a * a * a, series<sinh_term, 1, single<T> ? 5 : 9>(a * a), a) : half - T(0.25) / half, x);
}
template <class T> __HRX_INLINE T tanh(T x) {
    T grown = expm1(2 * fabs(x));
    return copysign(fabs(x) > 20 ? 1 : grown / (grown + 2), x);
}

// Past `1e9`, the 1 under each root is lost.
template <class T> __HRX_INLINE T asinh(T x) {
    T a = fabs(x);
    bool great = a > T(1e9);
    return copysign(log1p(great ? a - 1 : fma(a, a / (1 + sqrt(fma(a, a, T(1)))), a)) + (great ? ln_2<T>.hi : 0), x);
}
template <class T> __HRX_INLINE T acosh(T x) {
    T t = x - 1;
    bool great = x > T(1e9);
    return x < 1 ? invalid<T> : log1p(great ? t : t + sqrt(fma(t, t, t + t))) + (great ? ln_2<T>.hi : 0);
}
template <class T> __HRX_INLINE T atanh(T x) {
    T a = fabs(x), twice = a + a;
    return a > 1 ? invalid<T> : copysign(T(0.5) * log1p(twice + twice * a / (1 - a)), x);
}

}  // namespace __hrx::math
