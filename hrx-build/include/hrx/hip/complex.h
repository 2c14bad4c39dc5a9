// The complex numbers that HIP and CUDA spell alike after their prefix. They are pairs of floats.
#pragma once

#include <hip/hip_runtime.h>

#define __HRX_COMPLEX_OF(p, C, F, f)                                                                                  \
    using p##C = __hrx::vector<F, 2>;                                                                                 \
    __HRX_INLINE constexpr p##C make_##p##C(F real, F imaginary) { return {real, imaginary}; }                        \
    __HRX_INLINE constexpr F p##Creal##f(p##C z) { return z.x; }                                                      \
    __HRX_INLINE constexpr F p##Cimag##f(p##C z) { return z.y; }                                                      \
    __HRX_INLINE constexpr F p##Csqabs##f(p##C z) { return z.x * z.x + z.y * z.y; }                                   \
    __HRX_INLINE F p##Cabs##f(p##C z) { return hypot(z.x, z.y); }                                                     \
    __HRX_INLINE constexpr p##C p##Conj##f(p##C z) { return {z.x, -z.y}; }                                            \
    __HRX_INLINE constexpr p##C p##Cadd##f(p##C a, p##C b) { return {a.x + b.x, a.y + b.y}; }                         \
    __HRX_INLINE constexpr p##C p##Csub##f(p##C a, p##C b) { return {a.x - b.x, a.y - b.y}; }                         \
    __HRX_INLINE constexpr p##C p##Cmul##f(p##C a, p##C b) { return {a.x * b.x - a.y * b.y, a.y * b.x + a.x * b.y}; } \
    __HRX_INLINE constexpr p##C p##Cfma##f(p##C a, p##C b, p##C c) { return p##Cadd##f(p##Cmul##f(a, b), c); }        \
    __HRX_INLINE p##C p##Cdiv##f(p##C a, p##C b) {                                                                    \
        auto quotient = __hrx::complex_quotient<_Complex F>(a.x, a.y, b.x, b.y);                                      \
        return {__real__ quotient, __imag__ quotient};                                                                \
    }

#define __HRX_COMPLEX(p)                                                                                              \
    __HRX_COMPLEX_OF(p, FloatComplex, float, f)                                                                       \
    __HRX_COMPLEX_OF(p, DoubleComplex, double, )                                                                      \
    using p##Complex = p##FloatComplex;                                                                               \
    __HRX_INLINE constexpr p##Complex make_##p##Complex(float real, float imaginary) { return {real, imaginary}; }    \
    __HRX_INLINE constexpr p##Complex p##ComplexDoubleToFloat(p##DoubleComplex z) { return {float(z.x), float(z.y)}; } \
    __HRX_INLINE constexpr p##DoubleComplex p##ComplexFloatToDouble(p##Complex z) { return {z.x, z.y}; }
