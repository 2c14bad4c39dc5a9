// Loom's names for the functions of one floating-point or integer type.
#pragma once

#ifdef __HRX_ROCM__
#error "Loom's math is built on hrx's own <cmath>, so it cannot go with the option `rocm`"
#endif


#include <cmath>
#include <hrx/loom/kinds.h>

namespace __hrx::math {
template <class T> __HRX_INLINE T logistic(T x) {
    T small = exp(-fabs(x));
    return (x < 0 ? small : 1) / (1 + small);
}
template <class T> __HRX_INLINE T silu(T x) { return x * logistic(x); }
template <class T> __HRX_INLINE T softplus(T x) { return (x > 0 ? x : 0) + log1p(exp(-fabs(x))); }
template <class T> __HRX_INLINE T sign(T x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
template <class T> __HRX_INLINE T sinturns(T x) { return sinpi(copysign(2 * (x - trunc(x)), x)); }
template <class T> __HRX_INLINE T costurns(T x) { return cospi(2 * (x - trunc(x))); }
}  // namespace __hrx::math

namespace loom::scalar {

#define __HRX_WIDE(x) __hrx::math::working<T>(x)
#define __HRX_ONE_AS(name, function) template <class T> __HRX_INLINE T name(T a) { return T(__hrx::math::function(__HRX_WIDE(a))); }
#define __HRX_ONE(name) __HRX_ONE_AS(name##f, name)
#define __HRX_TWO(name, ...) template <class T> __HRX_INLINE T name(T a, T b) { return T(__VA_ARGS__); }
#define __HRX_KIND(name) __HRX_TWO(name, __hrx::kind::name::apply(__HRX_WIDE(a), __HRX_WIDE(b)))

__HRX_ONE(ceil) __HRX_ONE(floor) __HRX_ONE(round) __HRX_ONE(trunc) __HRX_ONE_AS(roundevenf, rint) __HRX_ONE_AS(absf, fabs)
__HRX_ONE(sign) __HRX_ONE(sqrt) __HRX_ONE(rsqrt) __HRX_ONE(cbrt) __HRX_ONE(erf) __HRX_ONE(erfc)
__HRX_ONE(exp) __HRX_ONE(exp2) __HRX_ONE(expm1) __HRX_ONE(log) __HRX_ONE(log2) __HRX_ONE(log10) __HRX_ONE(log1p)
__HRX_ONE(sin) __HRX_ONE(cos) __HRX_ONE(tan) __HRX_ONE(sinturns) __HRX_ONE(costurns) __HRX_ONE(asin) __HRX_ONE(acos) __HRX_ONE(atan)
__HRX_ONE(sinh) __HRX_ONE(cosh) __HRX_ONE(tanh) __HRX_ONE(asinh) __HRX_ONE(acosh) __HRX_ONE(atanh)
__HRX_ONE(logistic) __HRX_ONE(silu) __HRX_ONE(softplus)
__HRX_TWO(addf, a + b) __HRX_TWO(subf, a - b) __HRX_TWO(mulf, a * b) __HRX_TWO(divf, a / b)
__HRX_TWO(remf, ::fmod(a, b)) __HRX_TWO(powf, ::pow(a, b)) __HRX_TWO(atan2f, ::atan2(a, b)) __HRX_TWO(copysignf, ::copysign(a, b))
__HRX_KIND(minimumf) __HRX_KIND(maximumf) __HRX_KIND(minnumf) __HRX_KIND(maxnumf)

template <class T> __HRX_INLINE T negf(T a) { return -a; }
template <class T> __HRX_INLINE T fmaf(T a, T b, T c) { return ::fma(a, b, c); }
template <class T> __HRX_INLINE T ldexpf(T a, int exponent) { return ::ldexp(a, exponent); }

template <class T> struct frexpf_result { T fraction; int exponent; };
template <class T> __HRX_INLINE frexpf_result<T> frexpf(T a) {
    int exponent;
    T fraction = ::frexp(a, &exponent);
    return {fraction, __hrx::math::finite(__HRX_WIDE(a)) ? exponent : 0};
}

// These count within the width of `T`.
template <class T> __HRX_INLINE T ctlzi(T a) { return __builtin_clzg(__hrx::kind::bits<T>(a), int(8 * sizeof(T))); }
template <class T> __HRX_INLINE T cttzi(T a) { return __builtin_ctzg(__hrx::kind::bits<T>(a), int(8 * sizeof(T))); }
template <class T> __HRX_INLINE T ctpopi(T a) { return __builtin_popcountg(__hrx::kind::bits<T>(a)); }

// What is not declared again here is no faster for being approximate.
namespace approximate {
using namespace scalar;
#define __HRX_FAST(name) template <class T> __HRX_INLINE T name(T a) { return sizeof(T) > 4 ? scalar::name(a) : T(__##name(a)); }
__HRX_FAST(expf) __HRX_FAST(exp2f) __HRX_FAST(logf) __HRX_FAST(log2f) __HRX_FAST(log10f) __HRX_FAST(sinf) __HRX_FAST(cosf)
#undef __HRX_FAST
}  // namespace approximate

#undef __HRX_KIND
#undef __HRX_TWO
#undef __HRX_ONE
#undef __HRX_ONE_AS
#undef __HRX_WIDE

}  // namespace loom::scalar
