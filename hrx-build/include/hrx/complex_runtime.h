// What clang calls for `*` and `/` on its own complex types, with the infinities of C's Annex G.
#pragma once

namespace __hrx {

// An infinity as 1, and anything else as 0, with its sign.
template <class T> __HRX_INLINE T direction(T x) { return __builtin_elementwise_copysign(T(__builtin_isinf(x) ? 1 : 0), x); }
template <class T> __HRX_INLINE T nan_as_zero(T x) { return x != x ? __builtin_elementwise_copysign(T(0), x) : x; }

template <class Complex, class T> __HRX_INLINE Complex complex_product(T a, T b, T c, T d) {
    T real = a * c - b * d, imaginary = a * d + b * c;
    if (real == real || imaginary == imaginary) return {real, imaginary};
    bool first_is_infinite = __builtin_isinf(a) || __builtin_isinf(b), second_is_infinite = __builtin_isinf(c) || __builtin_isinf(d);
    bool overflowed = __builtin_isinf(a * c) || __builtin_isinf(b * d) || __builtin_isinf(a * d) || __builtin_isinf(b * c);
    if (!first_is_infinite && !second_is_infinite && !overflowed) return {real, imaginary};
    a = first_is_infinite ? direction(a) : nan_as_zero(a), b = first_is_infinite ? direction(b) : nan_as_zero(b);
    c = second_is_infinite ? direction(c) : nan_as_zero(c), d = second_is_infinite ? direction(d) : nan_as_zero(d);
    return {T(__builtin_inff()) * (a * c - b * d), T(__builtin_inff()) * (a * d + b * c)};
}

template <class Complex, class T> __HRX_INLINE Complex complex_quotient(T a, T b, T c, T d) {
    // The divisor is scaled to about 1, so that its square neither overflows nor vanishes.
    int exponent = 0;
    T greater = __builtin_elementwise_maxnum(__builtin_elementwise_abs(c), __builtin_elementwise_abs(d));
    if (__builtin_isfinite(greater)) __builtin_frexp(greater, &exponent);
    T x = scale(c, -exponent), y = scale(d, -exponent), square = x * x + y * y;
    T real = scale((a * x + b * y) / square, -exponent), imaginary = scale((b * x - a * y) / square, -exponent);
    if (real == real || imaginary == imaginary) return {real, imaginary};
    T infinity = T(__builtin_inff());
    if (square == 0) return {__builtin_elementwise_copysign(infinity, c) * a, __builtin_elementwise_copysign(infinity, c) * b};
    if ((__builtin_isinf(a) || __builtin_isinf(b)) && __builtin_isfinite(c) && __builtin_isfinite(d)) {
        return {infinity * (direction(a) * c + direction(b) * d), infinity * (direction(b) * c - direction(a) * d)};
    }
    if (!__builtin_isinf(greater) || !__builtin_isfinite(a) || !__builtin_isfinite(b)) return {real, imaginary};
    return {0 * (a * direction(c) + b * direction(d)), 0 * (b * direction(c) - a * direction(d))};
}

}  // namespace __hrx

// clang emits an inline function when a call needs its name, so a source with no complex number pays nothing.
extern "C" {
__HRX_INLINE _Complex float __mulsc3(float a, float b, float c, float d) { return __hrx::complex_product<_Complex float>(a, b, c, d); }
__HRX_INLINE _Complex double __muldc3(double a, double b, double c, double d) { return __hrx::complex_product<_Complex double>(a, b, c, d); }
__HRX_INLINE _Complex float __divsc3(float a, float b, float c, float d) { return __hrx::complex_quotient<_Complex float>(a, b, c, d); }
__HRX_INLINE _Complex double __divdc3(double a, double b, double c, double d) { return __hrx::complex_quotient<_Complex double>(a, b, c, d); }
}
