// Arithmetic and conversions that round up, down or towards zero. Each rounds to nearest, finds on which side of that
// the exact result lies, and takes one step if it must.
#pragma once

#include <hrx/math/algebraic.h>

namespace __hrx::math {

enum class towards { ru, rd, rz };

// `side` has the sign of the exact result less `nearest`.
template <towards Mode, class T, class Side> __HRX_INLINE T stepped(T nearest, Side side) {
    bool up = Mode == towards::ru || (Mode == towards::rz && nearest < 0);
    bool down = Mode == towards::rd || (Mode == towards::rz && nearest > 0);
    if (up && side > 0) return nextafter(nearest, infinity<T>);
    return down && side < 0 ? nextafter(nearest, -infinity<T>) : nearest;
}

// The sign of `a * b + c - result`, exactly. The product is scaled to about 1, so that nothing underflows.
template <class T> __HRX_INLINE T side_of(T a, T b, T c, T result) {
    if (!finite(a) || !finite(b) || !finite(c)) return 0;
    if (!finite(result)) return -result;
    if (a == 0 || b == 0) return c - result;
    int of_a, of_b, of_c;
    a = frexp(a, &of_a), b = frexp(b, &of_b);
    T fraction = frexp(c, &of_c);
    int gap = of_c - of_a - of_b, far = 3 * digits<T>;
    if (c != 0 && gap > far) return c == result ? a * b : c - result;
    c = scale(fraction, gap < -far ? -far : gap), result = scale(result, -of_a - of_b);
    pair<T> product = pair<T>{a, 0} * b, low = exact_sum(c, product.lo), high = exact_sum(product.hi, low.hi);
    return ((high.hi - result) + high.lo) + low.lo;
}

template <towards Mode, class T> __HRX_INLINE T directed_fma(T a, T b, T c) {
    T nearest = fma(a, b, c), side = side_of(a, b, c, nearest);
    // Terms that cancel give -0 when rounding down, and +0 otherwise.
    if (Mode == towards::rd && nearest == 0 && side == 0) return -fma(-a, b, -c);
    return stepped<Mode>(nearest, side);
}
template <towards Mode, class T> __HRX_INLINE T directed_product(T a, T b) { return stepped<Mode>(a * b, side_of(a, b, T(0), a * b)); }

template <towards Mode, class T> __HRX_INLINE T directed_quotient(T a, T b) {
    T nearest = a / b;
    if (!finite(a) || !finite(b) || b == 0) return nearest;
    return stepped<Mode>(nearest, finite(nearest) ? side_of(nearest, b, T(0), a) * (b < 0 ? 1 : -1) : -nearest);
}

template <towards Mode, class T> __HRX_INLINE T directed_root(T x) { return stepped<Mode>(sqrt(x), -side_of(sqrt(x), sqrt(x), T(0), x)); }

template <towards Mode, class To, class From> __HRX_INLINE To directed_conversion(From x) {
    To nearest = To(x);
    if constexpr (__is_integral(From)) return stepped<Mode>(nearest, (double(x & ~From(2047)) - nearest) + double(x & 2047));
    else return stepped<Mode>(nearest, x - nearest);
}

}  // namespace __hrx::math

#define __HRX_FUNCTION(F, name, mode, parameters, function, ...) \
    template <class T = F> __HRX_INLINE F __##name##_##mode parameters { return __hrx::math::function<__hrx::math::towards::mode, T>(__VA_ARGS__); }
#define __HRX_ARITHMETIC(F, letter, fma, mode)                                         \
    __HRX_FUNCTION(F, letter##add, mode, (F x, F y), directed_fma, x, 1, y)            \
    __HRX_FUNCTION(F, letter##sub, mode, (F x, F y), directed_fma, x, 1, -y)           \
    __HRX_FUNCTION(F, letter##mul, mode, (F x, F y), directed_product, x, y)           \
    __HRX_FUNCTION(F, letter##div, mode, (F x, F y), directed_quotient, x, y)          \
    __HRX_FUNCTION(F, letter##rcp, mode, (F x), directed_quotient, 1, x)               \
    __HRX_FUNCTION(F, letter##sqrt, mode, (F x), directed_root, x)                     \
    __HRX_FUNCTION(F, fma, mode, (F x, F y, F z), directed_fma, x, y, z)               \
    __HRX_FUNCTION(F, ll2##F, mode, (long long x), directed_conversion, x)             \
    __HRX_FUNCTION(F, ull2##F, mode, (unsigned long long x), directed_conversion, x)
#define __HRX_MODE(mode)                                                               \
    __HRX_ARITHMETIC(float, f, fmaf, mode) __HRX_ARITHMETIC(double, d, fma, mode)      \
    __HRX_FUNCTION(float, int2float, mode, (int x), directed_conversion, x)            \
    __HRX_FUNCTION(float, uint2float, mode, (unsigned x), directed_conversion, x)      \
    __HRX_FUNCTION(float, double2float, mode, (double x), directed_conversion, x)
__HRX_MODE(ru) __HRX_MODE(rd) __HRX_MODE(rz)
#undef __HRX_MODE
#undef __HRX_ARITHMETIC
#undef __HRX_FUNCTION
