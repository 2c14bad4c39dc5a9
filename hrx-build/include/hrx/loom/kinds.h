// The ways to combine two values, which Loom's reductions, scans and atomics share.
#pragma once

#include <hrx/loom/elements.h>

// Applies `X` to the name of each, and to whether it is for floating-point values.
#define __HRX_KINDS(X)                                                                                     \
    X(addi, false) X(muli, false) X(minsi, false) X(maxsi, false) X(minui, false) X(maxui, false)          \
    X(andi, false) X(ori, false) X(xori, false)                                                            \
    X(addf, true) X(mulf, true) X(minimumf, true) X(maximumf, true) X(minnumf, true) X(maxnumf, true)

namespace __hrx::kind {

template <class T> using bits = __make_unsigned(T);
template <class T> using signed_bits = __make_signed(T);

// `seed` is what no values combine to. Integers wrap, and the kind says how they compare.
#define __HRX_KIND(name, seed_value, ...)                                          \
    struct name {                                                                  \
        template <class T> static __HRX_INLINE T seed() { return T(seed_value); }  \
        template <class T> static __HRX_INLINE T apply(T a, T b) { return T(__VA_ARGS__); } \
    };
__HRX_KIND(addi, 0, bits<T>(a) + bits<T>(b))
__HRX_KIND(muli, 1, 1u * bits<T>(a) * bits<T>(b))
__HRX_KIND(minsi, bits<T>(-1) >> 1, signed_bits<T>(b) < signed_bits<T>(a) ? b : a)
__HRX_KIND(maxsi, ~(bits<T>(-1) >> 1), signed_bits<T>(a) < signed_bits<T>(b) ? b : a)
__HRX_KIND(minui, -1, bits<T>(b) < bits<T>(a) ? b : a)
__HRX_KIND(maxui, 0, bits<T>(a) < bits<T>(b) ? b : a)
__HRX_KIND(andi, -1, a & b)
__HRX_KIND(ori, 0, a | b)
__HRX_KIND(xori, 0, a ^ b)
__HRX_KIND(addf, -0.0f, a + b)
__HRX_KIND(mulf, 1, a * b)
__HRX_KIND(minimumf, __builtin_inff(), __builtin_elementwise_minimum(a, b))
__HRX_KIND(maximumf, -__builtin_inff(), __builtin_elementwise_maximum(a, b))
__HRX_KIND(minnumf, __builtin_inff(), __builtin_elementwise_minnum(a, b))
__HRX_KIND(maxnumf, -__builtin_inff(), __builtin_elementwise_maxnum(a, b))
#undef __HRX_KIND

// The same, of scalars or of vectors.
template <class Kind, class T> __HRX_INLINE T seed() {
    return generate<T>([](int) __HRX_LAMBDA { return Kind::template seed<element<T>>(); });
}
template <class Kind, class T> __HRX_INLINE T combine(T a, T b) {
    return generate<T>([=](int i) __HRX_LAMBDA { return Kind::apply(element_at(a, i), element_at(b, i)); });
}

template <bool Floating, class T> __HRX_INLINE T checked(T value) {
    static_assert(__is_floating_point(element<T>) == Floating, "a name that ends in `f` takes floating-point values, and one that ends in `i` takes integers");
    return value;
}

}  // namespace __hrx::kind
