// The rest of <cmath>, as HIP has it.
#pragma once

#pragma float_control(precise, on, push)
#pragma clang fp contract(off)
#include <hrx/math/directed.h>
#pragma float_control(pop)

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define MAXFLOAT __FLT_MAX__

using float_t = float;
using double_t = double;

template <class T> __HRX_INLINE constexpr int fpclassify(T x) {
    return __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, __hrx::math::result<T>(x));
}

#define __HRX_ORDER(name, ...) template <class A, class B> __HRX_INLINE constexpr bool name(A x, B y) { return __VA_ARGS__; }
__HRX_ORDER(isgreater, x > y) __HRX_ORDER(isgreaterequal, x >= y) __HRX_ORDER(isless, x < y) __HRX_ORDER(islessequal, x <= y)
__HRX_ORDER(islessgreater, x < y || x > y) __HRX_ORDER(isunordered, x != x || y != y)
#undef __HRX_ORDER

#define __HRX_RARE(F, suffix)                                                                                                       \
    template <class T = F> __HRX_INLINE int __isnan##suffix(F x) { return isnan(T(x)); }                                            \
    template <class T = F> __HRX_INLINE int __isinf##suffix(F x) { return isinf(T(x)); }                                            \
    template <class T = F> __HRX_INLINE int __finite##suffix(F x) { return isfinite(T(x)); }                                        \
    template <class T = F> __HRX_INLINE int __signbit##suffix(F x) { return signbit(T(x)); }                                        \
    template <class T = F> __HRX_INLINE F powi##suffix(F x, int n) { return pow(double(T(x)), double(n)); }                         \
    template <class T = F> __HRX_INLINE F scalbln##suffix(F x, long n) { return ldexp(T(x), n < -9999 ? -9999 : n > 9999 ? 9999 : n); } \
    template <class T = F> __HRX_INLINE F norm4d##suffix(F x, F y, F z, F w) { return __hrx::math::length<false, T>(x, y, z, w); }  \
    template <class T = F> __HRX_INLINE F rnorm4d##suffix(F x, F y, F z, F w) { return __hrx::math::length<true, T>(x, y, z, w); }  \
    template <class T = F> __HRX_INLINE F norm##suffix(int count, const F* values) {                                                \
        T sum = 0;                                                                                                                  \
        for (int i = 0; i < count; ++i) sum += values[i] * values[i];                                                               \
        return sqrt(sum);                                                                                                           \
    }                                                                                                                               \
    template <class T = F> __HRX_INLINE F rnorm##suffix(int count, const F* values) { return 1 / norm##suffix<T>(count, values); }
__HRX_RARE(float, f)
__HRX_RARE(double, )
#undef __HRX_RARE

namespace std {
using ::float_t, ::double_t, ::fpclassify, ::scalbln, ::scalblnf;
using ::isgreater, ::isgreaterequal, ::isless, ::islessequal, ::islessgreater, ::isunordered;
template <class T> __HRX_INLINE T hypot(T x, T y, T z) { return ::norm3d(x, y, z); }
template <class T> __HRX_INLINE constexpr T lerp(T a, T b, T t) { return t == 1 ? b : a + t * (b - a); }
}  // namespace std
