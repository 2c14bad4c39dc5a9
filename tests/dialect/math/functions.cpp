#include <hip/hip_runtime.h>

constexpr unsigned hash(const char* name) { return *name ? *name + 31 * hash(name + 1) : 0; }

// `float` goes through C's names, and `double` through the overloads.
#define ONE(name) case hash(#name): return sizeof(T) == 4 ? name##f(x) : name(x);
#define TWO(name) case hash(#name): return sizeof(T) == 4 ? name##f(x, y) : name(x, y);

template <class T> T apply(unsigned function, T x, T y) {
    switch (function) {
#ifndef SOME
        ONE(fabs) ONE(ceil) ONE(floor) ONE(trunc) ONE(round) ONE(rint) ONE(nearbyint) ONE(logb) ONE(sqrt) ONE(rsqrt)
        ONE(cbrt) ONE(rcbrt) ONE(exp2) ONE(exp10) ONE(expm1) ONE(log2) ONE(log10) ONE(sinh) ONE(cosh) ONE(tanh)
        ONE(asinh) ONE(acosh) ONE(atanh) ONE(cos) ONE(tan) ONE(sinpi) ONE(cospi) ONE(asin) ONE(acos) ONE(atan)
        ONE(erf) ONE(erfc) ONE(erfcx) ONE(erfinv) ONE(erfcinv) ONE(normcdf) ONE(normcdfinv) ONE(lgamma) ONE(tgamma)
        TWO(fdim) TWO(copysign) TWO(fmod) TWO(remainder) TWO(hypot) TWO(rhypot) TWO(atan2) TWO(fmin) TWO(fmax)
#endif
        ONE(exp) ONE(log) ONE(log1p) ONE(sin) TWO(pow)
        case hash("__expf"): return __expf(x);
        case hash("__exp10f"): return __exp10f(x);
        case hash("__logf"): return __logf(x);
        case hash("__log10f"): return __log10f(x);
        case hash("__powf"): return __powf(x, y);
        case hash("__sinf"): return __sinf(x);
        case hash("__cosf"): return __cosf(x);
        case hash("__fdividef"): return __fdividef(x, y);
    }
    __builtin_trap();
}

#define EVALUATE(name, T)                                                                                              \
    __global__ [[loom::workgroup_size(64, 1, 1), hrx::items(n)]]                                                       \
    void name(unsigned function, [[hrx::len(2 * n)]] const T* pairs, [[hrx::len(n)]] T* results, unsigned n) {         \
        unsigned i = blockIdx.x * 64 + threadIdx.x;                                                                    \
        if (i < n) results[i] = apply(function, pairs[2 * i], pairs[2 * i + 1]);                                       \
    }
EVALUATE(floats, float)
EVALUATE(doubles, double)
