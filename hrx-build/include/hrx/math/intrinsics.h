// HIP's fast approximations, and its operations that name their rounding.
#pragma once

#include <hrx/math/algebraic.h>

// As on the hardware, subnormal arguments and results count as zero.
__HRX_INLINE float __expf(float x) { return __hrx::native_exp2(x * 1.44269504f); }
__HRX_INLINE float __exp2f(float x) { return __hrx::native_exp2(x); }
__HRX_INLINE float __exp10f(float x) { return __hrx::native_exp2(x * 3.32192809f); }
__HRX_INLINE float __logf(float x) { return __hrx::native_log2(x) * 0.693147181f; }
__HRX_INLINE float __log2f(float x) { return __hrx::native_log2(x); }
__HRX_INLINE float __log10f(float x) { return __hrx::native_log2(x) * 0.301029996f; }
__HRX_INLINE float __powf(float x, float y) { return __hrx::native_exp2(y * __hrx::native_log2(x)); }
__HRX_INLINE float __sinf(float x) { return __hrx::native_sin(x); }
__HRX_INLINE float __cosf(float x) { return __hrx::native_cos(x); }
__HRX_INLINE void __sincosf(float x, float* sin, float* cos) { *sin = __sinf(x), *cos = __cosf(x); }
__HRX_INLINE float __fdividef(float x, float y) { return x * __hrx::native_reciprocal(y); }
__HRX_INLINE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }

#define __HRX_FUNCTION(Result, name, parameters, ...) template <class T = float> __HRX_INLINE Result name parameters { return __VA_ARGS__; }
__HRX_FUNCTION(float, __saturatef, (float x), __hrx::math::clamp<T>(x, 0, 1))
__HRX_FUNCTION(float, __frsqrt_rn, (float x), 1 / __builtin_sqrt(x))
__HRX_FUNCTION(float, __fmaf_rn, (float x, float y, float z), __builtin_fmaf(x, y, z))
__HRX_FUNCTION(double, __fma_rn, (double x, double y, double z), __builtin_fma(x, y, z))
__HRX_FUNCTION(float, __double2float_rn, (double x), x)

// These never fuse with their neighbours.
#define __HRX_ROUNDED(letter, F)                                    \
    __HRX_FUNCTION(F, __##letter##add_rn, (F x, F y), x + y)        \
    __HRX_FUNCTION(F, __##letter##sub_rn, (F x, F y), x - y)        \
    __HRX_FUNCTION(F, __##letter##mul_rn, (F x, F y), x * y)        \
    __HRX_FUNCTION(F, __##letter##div_rn, (F x, F y), x / y)        \
    __HRX_FUNCTION(F, __##letter##rcp_rn, (F x), 1 / x)             \
    __HRX_FUNCTION(F, __##letter##sqrt_rn, (F x), __builtin_elementwise_sqrt(x))
__HRX_ROUNDED(f, float)
__HRX_ROUNDED(d, double)
#undef __HRX_ROUNDED

#define __HRX_TO_INTEGER(F, I, name, rounding) \
    template <class T = F> __HRX_INLINE I name(F x) { return __hrx::math::saturated<I>(__hrx::math::rounding(T(x))); }
#define __HRX_CONVERSIONS(F, I, name)               \
    __HRX_TO_INTEGER(F, I, __##F##2##name##_rn, rint)  \
    __HRX_TO_INTEGER(F, I, __##F##2##name##_rz, trunc) \
    __HRX_TO_INTEGER(F, I, __##F##2##name##_ru, ceil)  \
    __HRX_TO_INTEGER(F, I, __##F##2##name##_rd, floor) \
    __HRX_FUNCTION(F, __##name##2##F##_rn, (I x), x)
__HRX_CONVERSIONS(float, int, int)
__HRX_CONVERSIONS(float, unsigned, uint)
__HRX_CONVERSIONS(float, long long, ll)
__HRX_CONVERSIONS(float, unsigned long long, ull)
__HRX_CONVERSIONS(double, int, int)
__HRX_CONVERSIONS(double, unsigned, uint)
__HRX_CONVERSIONS(double, long long, ll)
__HRX_CONVERSIONS(double, unsigned long long, ull)
#undef __HRX_CONVERSIONS
#undef __HRX_TO_INTEGER
#undef __HRX_FUNCTION
