// The error function and its kin, and the gamma function. The polynomials are Chebyshev fits.
#pragma once

#include <hrx/math/exponential.h>
#include <hrx/math/trigonometric.h>

namespace __hrx::math {

// For `x` from -1 to 1.
template <class T> __HRX_INLINE T small_erf(T x) {
    if constexpr (single<T>) {
        return fma(x, polynomial<T>(x * x, 0.128379166f, -0.37612626f, 0.112835944f, -0.0268542115f, 0.00518908724f,
            -0.00080168643f, 7.87587487e-05f), x);
    } else {
        return fma(x, polynomial<T>(x * x, 0.12837916709551256, -0.37612638903183543, 0.11283791670945006,
            -0.02686617064323777, 0.0052239776071164225, -0.0008548325975389692, 0.00012055294904839707,
            -1.492473690741966e-05, 1.6447424703317362e-06, -1.6208483801871705e-07, 1.3720064546777686e-08,
            -7.795898827002142e-10), x);
    }
}

// `exp(x^2) erfc(x)` for `x` from 0 on. Times `1 + 2x` it is nearly constant, as Shepherd and Laframboise saw.
template <class T> __HRX_INLINE T positive_erfcx(T x) {
    T q = x > T(1e17) ? 1 : (x - 4) / (x + 4), above_one;
    if constexpr (single<T>) {
        above_one = polynomial<T>(q, 0.232995123f, -0.139621079f, 0.015379684f, 0.0680961311f, -0.101039954f,
            0.0937404409f, -0.066323258f, 0.0371399187f, -0.0162222739f, 0.00508280937f, -0.000716339448f,
            -0.000248632306f, 0.000116607996f);
    } else {
        above_one = polynomial<T>(q, 0.2329951186255525, -0.13962111684056228, 0.015379652102619974,
            0.06809705425466839, -0.10103906603631811, 0.09373283499911264, -0.06633036581186058, 0.037167515526338006,
            -0.01619773406293477, 0.005031970069102255, -0.0007577732435942596, -0.00019925715247265006,
            0.00015062142608652666, -2.4397731143028056e-05, -1.1221135665983637e-05, 5.706578299249335e-06,
            2.9173425575996877e-07, -8.210647933398188e-07, 7.77194323794197e-08, 1.0631817594559517e-07,
            -2.072580246662976e-08, -1.2338731406898518e-08, 3.2323973360321638e-09, 9.297625269335235e-10,
            -2.7641202191644294e-10);
    }
    return fma(T(0.5), above_one, T(0.5)) / (x + T(0.5));
}

// `exp(factor x^2)` times two to the power `shift`, where `factor` is a power of two.
template <class T> __HRX_INLINE T gaussian(T x, T factor, int shift = 0) { return exp2(pair<T>{factor * x, 0} * x * log2_e<T>, shift); }

template <class T> __HRX_INLINE T erfcx(T x) {
    T positive = positive_erfcx(fabs(x));
    return x < 0 ? gaussian(x, T(1), 1) - positive : positive;
}
template <class T> __HRX_INLINE T erfc(T x) {
    T tail = positive_erfcx(fabs(x)) * gaussian(x, T(-1));
    return fabs(x) < T(0.5) ? 1 - small_erf(x) : x < 0 ? 2 - tail : tail;
}
template <class T> __HRX_INLINE T normcdf(T x) {
    T scaled = x * T(0.7071067811865476), tail = positive_erfcx(fabs(scaled)) * gaussian(x, T(-0.5), -1);
    return fabs(scaled) < T(0.5) ? fma(T(0.5), small_erf(scaled), T(0.5)) : x > 0 ? 1 - tail : tail;
}

template <class T> __HRX_INLINE T erf(T x) {
    T a = fabs(x), tail;
    if constexpr (single<T>) {
        tail = native_exp2(polynomial<T>(fmin(a, 4.0f) - 1, -2.66841674f, -3.8072257f, -1.21634305f, -0.0599811152f,
            0.0145392036f, -0.0029637299f, 0.000462008029f, -4.75524284e-05f, 2.36191022e-06f));
    } else {
        tail = positive_erfcx(a) * gaussian(a, T(-1));
    }
    return a > 1 ? copysign(1 - tail, x) : small_erf(x);
}

// The `x` whose `erf` is `y`. `tail` is `1 - |y|`, and exact where it is small. Newton's steps refine a guess.
template <class T> __HRX_INLINE T inverse_erf(T y, T tail) {
    constexpr T half_root_pi = 0.886226925452758;
    constexpr int steps = single<T> ? 2 : 3;
    if (!(tail > 0)) return tail == 0 ? copysign(infinity<T>, y) : invalid<T>;
    if (tail > T(0.5)) {
        T x = half_root_pi * y * polynomial<T>(y * y, 1, T(0.26), T(0.18));
        for (int step = 0; step < steps; ++step) x = fma(y - small_erf(x), half_root_pi * exp(x * x), x);
        return copysign(x, y);
    }
    // Winitzki's approximation.
    T logged = log(tail), w = -logged - log(2 - tail), b = T(4.33) - w / 2, x = sqrt(sqrt(fma(b, b, T(6.8) * w)) - b);
    for (int step = 0; step < steps; ++step) {
        T scaled = positive_erfcx(x);
        x = fma(log(scaled) - fma(x, x, logged), half_root_pi * scaled, x);
    }
    return copysign(x, y);
}
template <class T> __HRX_INLINE T erfinv(T y) { return inverse_erf(y, 1 - fabs(y)); }
template <class T> __HRX_INLINE T erfcinv(T y) { return inverse_erf(1 - y, y > 1 ? 2 - y : y); }
template <class T> __HRX_INLINE T normcdfinv(T p) { return T(1.4142135623730951) * inverse_erf(2 * p - 1, 2 * (p > T(0.5) ? 1 - p : p)); }

template <class T> __HRX_INLINE pair<T> precise_log(pair<T> x) { return precise_log(fabs(x.hi)) + x.lo / x.hi; }

// The logarithm of the size of the gamma function, away from its poles. `T` is `double`.
template <class T> inline pair<T> log_gamma(T signed_x) {
    bool reflected = signed_x < -0.5;
    T x = reflected ? -signed_x : signed_x;
    pair<T> result;
    if (x >= 12) {
        // Stirling's series.
        T tail = polynomial<T>(1 / (x * x), 1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360,
            1.0 / 156, -3617.0 / 122400) / x;
        result = (precise_log(x) + -1.0) * exact_sum(x, -0.5) + (pair<T>{0.9189385332046728, -3.8782941580672414e-17} + -0.5) + tail;
    } else {
        // The recurrence, from within a half of 2.
        T whole = rint(x), t = x - whole;
        pair<T> product = whole == 0 ? exact_sum(1.0, x) * x : pair<T>{whole == 1 ? x : 1, 0};
        for (T k = 2; k < whole; ++k) product = product * (t + k);
        result = (whole < 2 ? -precise_log(product) : precise_log(product)) + pair<T>{t, 0} * polynomial<T>(t,
            0.42278433509846713, 0.3224670334241132, -0.06735230105319563, 0.02058080842778338, -0.007385551028935545,
            0.002890510330865901, -0.0011927539009983087, 0.0005096695196526673, -0.00022315497746292723,
            9.945761692157133e-05, -4.4923727564247656e-05, 2.050601970174762e-05, -9.45628851510172e-06,
            4.3828545383846665e-06, -1.9743106888421067e-06, 9.242852225162277e-07, -5.811277768921246e-07,
            2.7475390051909663e-07);
    }
    if (!reflected) return result;
    constexpr pair<T> ln_pi = {1.1447298858494002, 1.0265951162707826e-17};
    return ln_pi + -(result + precise_log(pair<T>{sinpi(x), 0} * x));
}

template <class T> __HRX_INLINE T lgamma(T x) {
    if (x != x) return x;
    double result = rounded(log_gamma(double(x)));
    return (x <= 0 && trunc(x) == x) || result != result ? infinity<T> : T(result);
}
template <class T> __HRX_INLINE T tgamma(T x) {
    if (x == 0 || x > 172) return copysign(infinity<T>, x);
    if (x != x || (x < 0 && trunc(x) == x)) return invalid<T>;
    T size = exp2(log_gamma(double(x)) * log2_e<double>);
    return x < 0 && floor(x) != 2 * floor(floor(x) / 2) ? -size : size;
}

}  // namespace __hrx::math
