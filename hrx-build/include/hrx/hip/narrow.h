// The arithmetic that HIP spells alike for `__half` and `__hip_bfloat16`, and for pairs of them.
#pragma once

#include <cmath>
#include <hip/hip_vector_types.h>

namespace __hrx {
template <class T> struct narrow_types {};
template <> struct narrow_types<_Float16> { using type = _Float16; };
template <> struct narrow_types<__bf16> { using type = __bf16; };
template <class T> using narrow = typename narrow_types<T>::type;
template <class T> using narrow2 = vector<narrow<T>, 2>;

// The greatest `T` that is at most `exact`, or with `up` the least that is at least it.
template <class T> __HRX_INLINE T directed(double exact, bool up) {
    T nearest = T(float(exact));
    unsigned short bits = __builtin_bit_cast(unsigned short, nearest);
    if (up ? float(nearest) < exact : float(nearest) > exact) bits += up == (exact > 0) ? 1 : -1;
    return __builtin_bit_cast(T, bits);
}
}  // namespace __hrx

#define __HRX_UNARY(name, name2, ...)                                                       \
    template <class T> __HRX_INLINE __hrx::narrow<T> name(T a) { return T(__VA_ARGS__); }   \
    template <class T> __HRX_INLINE __hrx::narrow2<T> name2(__hrx::vector<T, 2> a) { return {name(a.x), name(a.y)}; }
#define __HRX_PAIRWISE(name) \
    template <class T> __HRX_INLINE __hrx::narrow2<T> name##2(__hrx::vector<T, 2> a, __hrx::vector<T, 2> b) { return {T(name(a.x, b.x)), T(name(a.y, b.y))}; }
#define __HRX_BINARY(name, ...) \
    template <class T> __HRX_INLINE __hrx::narrow<T> name(T a, __hrx::same<T> b) { return __VA_ARGS__; } __HRX_PAIRWISE(name)
#define __HRX_COMPARISON(name, op)                                                                                \
    template <class T> __HRX_INLINE bool __h##name(T a, __hrx::narrow<T> b) { return op; } __HRX_PAIRWISE(__h##name) \
    template <class T> __HRX_INLINE bool __hb##name##2(__hrx::vector<T, 2> a, __hrx::vector<T, 2> b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }

__HRX_BINARY(__hadd, a + b)
__HRX_BINARY(__hsub, a - b)
__HRX_BINARY(__hmul, a * b)
__HRX_BINARY(__hdiv, a / b)
__HRX_BINARY(__hmax, __builtin_elementwise_maxnum(a, b))
__HRX_BINARY(__hmin, __builtin_elementwise_minnum(a, b))
__HRX_BINARY(__hmax_nan, a != a ? a : b != b ? b : __hmax(a, b))
__HRX_BINARY(__hmin_nan, a != a ? a : b != b ? b : __hmin(a, b))
__HRX_COMPARISON(eq, a == b)
__HRX_COMPARISON(ne, a < b || a > b)
__HRX_COMPARISON(lt, a < b)
__HRX_COMPARISON(le, a <= b)
__HRX_COMPARISON(gt, a > b)
__HRX_COMPARISON(ge, a >= b)
__HRX_UNARY(__hneg, __hneg2, -a)
__HRX_UNARY(__habs, __habs2, __builtin_elementwise_abs(a))
__HRX_UNARY(hceil, h2ceil, ceilf(a))
__HRX_UNARY(hfloor, h2floor, floorf(a))
__HRX_UNARY(hrint, h2rint, rintf(a))
__HRX_UNARY(htrunc, h2trunc, truncf(a))
__HRX_UNARY(hrcp, h2rcp, 1.0f / a)
__HRX_UNARY(hsqrt, h2sqrt, sqrtf(a))
__HRX_UNARY(hrsqrt, h2rsqrt, rsqrtf(a))
__HRX_UNARY(hexp, h2exp, expf(a))
__HRX_UNARY(hexp2, h2exp2, exp2f(a))
__HRX_UNARY(hexp10, h2exp10, exp10f(a))
__HRX_UNARY(hlog, h2log, logf(a))
__HRX_UNARY(hlog2, h2log2, log2f(a))
__HRX_UNARY(hlog10, h2log10, log10f(a))
__HRX_UNARY(hsin, h2sin, sinf(a))
__HRX_UNARY(hcos, h2cos, cosf(a))
__HRX_UNARY(htanh, h2tanh, tanhf(a))
#undef __HRX_UNARY
#undef __HRX_PAIRWISE
#undef __HRX_BINARY
#undef __HRX_COMPARISON

template <class T> __HRX_INLINE __hrx::narrow<T> __hfma(T a, __hrx::same<T> b, __hrx::same<T> c) { return __builtin_elementwise_fma(a, b, c); }
template <class T> __HRX_INLINE __hrx::narrow2<T> __hfma2(__hrx::vector<T, 2> a, __hrx::vector<T, 2> b, __hrx::vector<T, 2> c) {
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
template <class T> __HRX_INLINE __hrx::narrow2<T> __h2div(__hrx::vector<T, 2> a, __hrx::vector<T, 2> b) { return a / b; }
template <class T, class = __hrx::narrow<T>> __HRX_INLINE bool __hisnan(T a) { return a != a; }
template <class T, class = __hrx::narrow<T>> __HRX_INLINE int __hisinf(T a) { return (a == __builtin_inff()) - (a == -__builtin_inff()); }

template <class T> __HRX_INLINE float __low2float(__hrx::vector<T, 2> a) { return a.x; }
template <class T> __HRX_INLINE float __high2float(__hrx::vector<T, 2> a) { return a.y; }
template <class T> __HRX_INLINE __hrx::narrow2<T> __lowhigh2highlow(__hrx::vector<T, 2> a) { return {a.y, a.x}; }

#define __HRX_DIRECTED(name, T, from, From)                                                                             \
    template <class R = T> __HRX_INLINE R __##from##2##name##_ru(From a) { return __hrx::directed<R>(a, true); }        \
    template <class R = T> __HRX_INLINE R __##from##2##name##_rd(From a) { return __hrx::directed<R>(a, false); }       \
    template <class R = T> __HRX_INLINE R __##from##2##name##_rz(From a) { return __hrx::directed<R>(a, double(a) < 0); }
#define __HRX_TO_INTEGERS(name, T, mode)                                                                                \
    template <class R = int> __HRX_INLINE R __##name##2int_##mode(T a) { return __float2int_##mode(a); }                \
    template <class R = unsigned> __HRX_INLINE R __##name##2uint_##mode(T a) { return __float2uint_##mode(a); }         \
    template <class R = long long> __HRX_INLINE R __##name##2ll_##mode(T a) { return __float2ll_##mode(a); }

// The conversions, whose names hold the type's: `half` or `bfloat16`.
#define __HRX_NARROW_CONVERSIONS(name, T)                                                                              \
    __HRX_INLINE T __float2##name(float a) { return T(a); }                                                            \
    __HRX_INLINE T __float2##name##_rn(float a) { return T(a); }                                                       \
    __HRX_INLINE T __double2##name(double a) { return T(a); }                                                          \
    __HRX_INLINE T __int2##name##_rn(int a) { return T(double(a)); }                                                   \
    __HRX_INLINE T __uint2##name##_rn(unsigned a) { return T(double(a)); }                                             \
    __HRX_INLINE T __short2##name##_rn(short a) { return T(a); }                                                       \
    __HRX_INLINE T __ushort2##name##_rn(unsigned short a) { return T(a); }                                             \
    __HRX_INLINE float __##name##2float(T a) { return a; }                                                             \
    __HRX_DIRECTED(name, T, float, float) __HRX_DIRECTED(name, T, int, int) __HRX_DIRECTED(name, T, uint, unsigned)    \
    __HRX_TO_INTEGERS(name, T, rn) __HRX_TO_INTEGERS(name, T, rz)                                                      \
    __HRX_TO_INTEGERS(name, T, ru) __HRX_TO_INTEGERS(name, T, rd)                                                      \
    __HRX_INLINE short __##name##_as_short(T a) { return __builtin_bit_cast(short, a); }                               \
    __HRX_INLINE unsigned short __##name##_as_ushort(T a) { return __builtin_bit_cast(unsigned short, a); }            \
    __HRX_INLINE T __short_as_##name(short a) { return __builtin_bit_cast(T, a); }                                     \
    __HRX_INLINE T __ushort_as_##name(unsigned short a) { return __builtin_bit_cast(T, a); }                           \
    __HRX_INLINE __hrx::vector<T, 2> make_##name##2(T x, T y) { return {x, y}; }                                       \
    __HRX_INLINE __hrx::vector<T, 2> __halves2##name##2(T x, T y) { return {x, y}; }                                   \
    __HRX_INLINE __hrx::vector<T, 2> __##name##2##name##2(T a) { return {a, a}; }                                      \
    __HRX_INLINE __hrx::vector<T, 2> __float2##name##2_rn(float a) { return {T(a), T(a)}; }                            \
    __HRX_INLINE __hrx::vector<T, 2> __floats2##name##2_rn(float x, float y) { return {T(x), T(y)}; }                  \
    __HRX_INLINE __hrx::vector<T, 2> __float22##name##2_rn(float2 a) { return {T(a.x), T(a.y)}; }                      \
    __HRX_INLINE float2 __##name##22float2(__hrx::vector<T, 2> a) { return {float(a.x), float(a.y)}; }                 \
    __HRX_INLINE T __low2##name(__hrx::vector<T, 2> a) { return a.x; }                                                 \
    __HRX_INLINE T __high2##name(__hrx::vector<T, 2> a) { return a.y; }                                                \
    __HRX_INLINE __hrx::vector<T, 2> __low2##name##2(__hrx::vector<T, 2> a) { return {a.x, a.x}; }                     \
    __HRX_INLINE __hrx::vector<T, 2> __high2##name##2(__hrx::vector<T, 2> a) { return {a.y, a.y}; }                    \
    __HRX_INLINE __hrx::vector<T, 2> __lows2##name##2(__hrx::vector<T, 2> a, __hrx::vector<T, 2> b) { return {a.x, b.x}; } \
    __HRX_INLINE __hrx::vector<T, 2> __highs2##name##2(__hrx::vector<T, 2> a, __hrx::vector<T, 2> b) { return {a.y, b.y}; }

#ifdef __HRX_STANDARD__
#include <hrx/hip/rare_narrow.h>
#endif
