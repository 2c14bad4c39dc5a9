// What the math functions are built from: exact operations, polynomials, and pairs for twice the precision.
// `T` is `float` or `double` throughout this folder.
#pragma once

namespace __hrx::math {

template <class T> constexpr bool single = sizeof(T) == 4;
template <class T> constexpr int digits = single<T> ? 24 : 53;
template <class T> constexpr T infinity = T(__builtin_inff());
template <class T> constexpr T invalid = T(__builtin_nanf(""));

template <class T> __HRX_INLINE T fma(T a, T b, T c) { return __builtin_elementwise_fma(a, b, c); }
template <class T> __HRX_INLINE T fabs(T x) { return __builtin_elementwise_abs(x); }
template <class T> __HRX_INLINE T fmin(T a, T b) { return __builtin_elementwise_minnum(a, b); }
template <class T> __HRX_INLINE T fmax(T a, T b) { return __builtin_elementwise_maxnum(a, b); }
template <class T> __HRX_INLINE T copysign(T a, T b) { return __builtin_elementwise_copysign(a, b); }
template <class T> __HRX_INLINE T sqrt(T x) { return __builtin_elementwise_sqrt(x); }
template <class T> __HRX_INLINE T ceil(T x) { return __builtin_elementwise_ceil(x); }
template <class T> __HRX_INLINE T floor(T x) { return __builtin_elementwise_floor(x); }
template <class T> __HRX_INLINE T trunc(T x) { return __builtin_elementwise_trunc(x); }
template <class T> __HRX_INLINE T round(T x) { return __builtin_elementwise_round(x); }
template <class T> __HRX_INLINE T rint(T x) { return __builtin_elementwise_roundeven(x); }
template <class T> __HRX_INLINE T nearbyint(T x) { return rint(x); }
template <class T> __HRX_INLINE bool finite(T x) { return fabs(x) < infinity<T>; }
template <class T> __HRX_INLINE bool negative(T x) { return copysign(T(1), x) < 0; }

// A NaN becomes `least`, so the result converts to an integer.
template <class T> __HRX_INLINE T clamp(T x, T least, T most) { return fmin(fmax(x, least), most); }

template <class T> __HRX_INLINE T frexp(T x, int* exponent) {
    if constexpr (single<T>) return __builtin_frexpf(x, exponent);
    else return __builtin_frexp(x, exponent);
}

// For small corrections, where `a` and `b` are of ordinary size and a few ULP do not matter.
template <class T> __HRX_INLINE T rough_quotient(T a, T b) {
    if constexpr (single<T>) return a * native_reciprocal(b);
    else return a / b;
}

// Coefficients start with the constant's.
template <class T, class... Rest> __HRX_INLINE T polynomial(T x, T first, Rest... rest) {
    if constexpr (sizeof...(Rest) == 0) return first;
    else return fma(polynomial<T>(x, rest...), x, first);
}

// The terms `From..=To` of a Taylor series, divided by `x` to the power `From`.
template <double (*Coefficient)(int), int From, int To, class T> __HRX_INLINE T series(T x) {
    constexpr T first = Coefficient(From);
    if constexpr (From == To) return first;
    else return fma(series<Coefficient, From + 1, To>(x), x, first);
}
constexpr double over_factorial(int k) { return k < 2 ? 1 : over_factorial(k - 1) / k; }

// The value `hi + lo`, where `lo` is within a few ULP of `hi`.
template <class T> struct pair { T hi, lo; };

template <class T> constexpr pair<T> constant(double hi, double lo) { return {T(hi), T(hi - T(hi) + lo)}; }
template <class T> constexpr pair<T> ln_2 = constant<T>(0.6931471805599453, 2.3190468138462996e-17);
template <class T> constexpr pair<T> log2_e = constant<T>(1.4426950408889634, 2.0355273740931033e-17);
template <class T> constexpr pair<T> half_pi = constant<T>(1.5707963267948966, 6.123233995736766e-17);

template <class T> __HRX_INLINE pair<T> exact_sum(T a, T b) {
    T hi = a + b, part = hi - a;
    return {hi, (a - (hi - part)) + (b - part)};
}
template <class T> __HRX_INLINE pair<T> operator-(pair<T> a) { return {-a.hi, -a.lo}; }
template <class T> __HRX_INLINE pair<T> operator+(pair<T> a, pair<T> b) {
    pair<T> sum = exact_sum(a.hi, b.hi);
    T lo = sum.lo + (a.lo + b.lo), hi = sum.hi + lo;
    return {hi, lo - (hi - sum.hi)};
}
template <class T> __HRX_INLINE pair<T> operator+(pair<T> a, T b) { return a + pair<T>{b, 0}; }
// An overflow leaves its infinity in `hi`.
template <class T> __HRX_INLINE pair<T> operator*(pair<T> a, T b) {
    T hi = a.hi * b;
    return {hi, fma(a.lo, b, fma(a.hi, b, -hi))};
}
template <class T> __HRX_INLINE pair<T> operator*(pair<T> a, pair<T> b) {
    pair<T> product = a * b.hi;
    return {product.hi, fma(a.hi, b.lo, product.lo)};
}
template <class T> __HRX_INLINE T rounded(pair<T> a) { return a.hi + a.lo; }

}  // namespace __hrx::math
