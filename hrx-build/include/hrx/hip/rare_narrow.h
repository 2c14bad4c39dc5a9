// The less common functions on `__half` and `__hip_bfloat16`.
#pragma once

#include <hrx/hip/raw.h>

using __half_raw = __hrx::raw<_Float16>;
using __half2_raw = __hrx::raw2<_Float16>;
using __hip_bfloat16_raw = __hrx::raw<__bf16>;
using __hip_bfloat162_raw = __hrx::raw2<__bf16>;

#define __HRX_UNORDERED(name, ...)                                                                                                      \
    template <class T> __HRX_INLINE bool __h##name(T a, __hrx::narrow<T> b) { return !(__VA_ARGS__); }                                  \
    template <class T> __HRX_INLINE __hrx::narrow2<T> __h##name##2(__hrx::vector<T, 2> a, __hrx::vector<T, 2> b) { return {T(__h##name(a.x, b.x)), T(__h##name(a.y, b.y))}; } \
    template <class T> __HRX_INLINE bool __hb##name##2(__hrx::vector<T, 2> a, __hrx::vector<T, 2> b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
__HRX_UNORDERED(equ, a < b || a > b) __HRX_UNORDERED(neu, a == b)
__HRX_UNORDERED(ltu, a >= b) __HRX_UNORDERED(leu, a > b) __HRX_UNORDERED(gtu, a <= b) __HRX_UNORDERED(geu, a < b)
#undef __HRX_UNORDERED

#define __HRX_SATURATING(name)                                                                                                          \
    template <class T, class... Rest> __HRX_INLINE __hrx::narrow<T> name##_sat(T a, Rest... rest) { return __saturatef(name(a, rest...)); } \
    template <class T, class... Rest> __HRX_INLINE __hrx::narrow2<T> name##2_sat(__hrx::vector<T, 2> a, Rest... rest) { return {name##_sat(a.x, rest.x...), name##_sat(a.y, rest.y...)}; }
__HRX_SATURATING(__hadd) __HRX_SATURATING(__hsub) __HRX_SATURATING(__hmul) __HRX_SATURATING(__hfma)
#undef __HRX_SATURATING

template <class T> __HRX_INLINE __hrx::narrow2<T> __hisnan2(__hrx::vector<T, 2> a) { return {T(__hisnan(a.x)), T(__hisnan(a.y))}; }
template <class T> __HRX_INLINE __hrx::narrow2<T> __hisinf2(__hrx::vector<T, 2> a) { return {T(__hisinf(a.x) != 0), T(__hisinf(a.y) != 0)}; }

#define __HRX_WITH_INTEGER(name, I)                                                                                                     \
    template <class R = I> __HRX_INLINE R __half2##name##_rn(_Float16 a) { return __hrx::math::saturated<R>(rintf(a)); }                \
    template <class R = I> __HRX_INLINE R __half2##name##_rz(_Float16 a) { return __hrx::math::saturated<R>(truncf(a)); }               \
    template <class R = I> __HRX_INLINE R __half2##name##_ru(_Float16 a) { return __hrx::math::saturated<R>(ceilf(a)); }                \
    template <class R = I> __HRX_INLINE R __half2##name##_rd(_Float16 a) { return __hrx::math::saturated<R>(floorf(a)); }               \
    __HRX_DIRECTED(half, _Float16, name, I)
__HRX_WITH_INTEGER(short, short) __HRX_WITH_INTEGER(ushort, unsigned short) __HRX_WITH_INTEGER(ull, unsigned long long)
#undef __HRX_WITH_INTEGER
__HRX_DIRECTED(half, _Float16, ll, long long)
template <class R = _Float16> __HRX_INLINE R __ll2half_rn(long long a) { return R(float(a)); }
template <class R = _Float16> __HRX_INLINE R __ull2half_rn(unsigned long long a) { return R(float(a)); }
