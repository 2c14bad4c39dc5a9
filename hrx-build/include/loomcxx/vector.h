// Loom's operations on the compiler's vectors.
#pragma once

#include <hrx/loom/kinds.h>
#include <loomcxx/view.h>

namespace loom::vector {

#define __HRX_EACH(Result, ...) __hrx::generate<Result>([&](int i) __HRX_LAMBDA { return __VA_ARGS__; })
#define __HRX_VIEW class Shape, class T, class Encoding
// A vector lies along the view's last axis.
#define __HRX_ELEMENT(view, i) view.__at(origin)[(i) * view.__strides.values[Shape::rank - 1]]

template <class Result, memory_access = memory_access::none, __HRX_VIEW>
__HRX_INLINE Result load(type::view<Shape, T, Encoding> source, type::indices<Shape::rank> origin) { return __HRX_EACH(Result, __HRX_ELEMENT(source, i)); }

template <class Result, __HRX_VIEW, class Mask>
__HRX_INLINE Result load_mask(type::view<Shape, T, Encoding> source, type::indices<Shape::rank> origin, Mask mask, Result otherwise) {
    return __HRX_EACH(Result, mask[i] ? __HRX_ELEMENT(source, i) : otherwise[i]);
}

template <class Result, __HRX_VIEW, class Mask>
__HRX_INLINE Result load_expand(type::view<Shape, T, Encoding> source, type::indices<Shape::rank> origin, Mask mask, Result otherwise) {
    int next = 0;
    return __HRX_EACH(Result, mask[i] ? __HRX_ELEMENT(source, next++) : otherwise[i]);
}

template <memory_access = memory_access::none, class Vector, __HRX_VIEW>
__HRX_INLINE void store(Vector value, type::view<Shape, T, Encoding> destination, type::indices<Shape::rank> origin) {
#pragma unroll
    for (int i = 0; i < __hrx::element_count<Vector>; ++i) __HRX_ELEMENT(destination, i) = value[i];
}

template <class Vector, __HRX_VIEW, class Mask>
__HRX_INLINE void store_mask(Vector value, type::view<Shape, T, Encoding> destination, type::indices<Shape::rank> origin, Mask mask) {
#pragma unroll
    for (int i = 0; i < __hrx::element_count<Vector>; ++i) if (mask[i]) __HRX_ELEMENT(destination, i) = value[i];
}

template <class Vector, __HRX_VIEW, class Mask>
__HRX_INLINE void store_compress(Vector value, type::view<Shape, T, Encoding> destination, type::indices<Shape::rank> origin, Mask mask) {
#pragma unroll
    for (int i = 0, next = 0; i < __hrx::element_count<Vector>; ++i) if (mask[i]) __HRX_ELEMENT(destination, next++) = value[i];
}

template <class Result, class Source> __HRX_INLINE Result slice(Source source, type::indices<1> first) { return __HRX_EACH(Result, source[first.values[0] + i]); }
template <class Result, class Scalar> __HRX_INLINE Result iota(Scalar base, Scalar step) { return __HRX_EACH(Result, base + Scalar(i) * step); }
template <class Result, class Source> __HRX_INLINE Result bitcast(Source source) { return __builtin_bit_cast(Result, source); }
template <class Result, type::size_type Index, class Source> __HRX_INLINE Result extract(Source source) { return source[Index]; }
template <class Result, class Source> __HRX_INLINE Result extract(Source source, type::index index) { return source[index]; }
template <class Mask, class Vector> __HRX_INLINE Vector select(Mask mask, Vector yes, Vector no) { return __HRX_EACH(Vector, mask[i] ? yes[i] : no[i]); }

template <type::size_type Axis, class Result, class Vector> __HRX_INLINE Result interleave(Vector even, Vector odd) {
    static_assert(Axis == 0 && __hrx::element_count<Result> == 2 * __hrx::element_count<Vector>, "the result has the elements of both vectors");
    return __HRX_EACH(Result, i % 2 ? odd[i / 2] : even[i / 2]);
}

template <type::size_type Axis, class Result, class... Parts> __HRX_INLINE Result concat(Parts... parts) {
    static_assert(Axis == 0 && __hrx::element_count<Result> == (__hrx::element_count<Parts> + ...), "the result has the elements of all parts");
    Result whole;
    int next = 0;
    auto append = [&](auto part) __HRX_LAMBDA {
#pragma unroll
        for (int i = 0; i < __hrx::element_count<decltype(part)>; ++i) whole[next++] = part[i];
    };
    return (append(parts), ...), whole;
}

#define __HRX_COMPARE(name, ...) \
    template <class Result, class V> __HRX_INLINE Result name(V a, V b) { using E [[maybe_unused]] = __hrx::element<V>; return __HRX_EACH(Result, __VA_ARGS__); }
#define __HRX_ORDERS(name, op) \
    namespace cmpi { \
    __HRX_COMPARE(s##name, __hrx::kind::signed_bits<E>(a[i]) op __hrx::kind::signed_bits<E>(b[i])) \
    __HRX_COMPARE(u##name, __hrx::kind::bits<E>(a[i]) op __hrx::kind::bits<E>(b[i])) \
    } \
    namespace cmpf { __HRX_COMPARE(o##name, a[i] op b[i]) __HRX_COMPARE(u##name, a[i] op b[i] || a[i] != a[i] || b[i] != b[i]) }
__HRX_ORDERS(lt, <) __HRX_ORDERS(le, <=) __HRX_ORDERS(gt, >) __HRX_ORDERS(ge, >=)
namespace cmpi { __HRX_COMPARE(eq, a[i] == b[i]) __HRX_COMPARE(ne, a[i] != b[i]) }
namespace cmpf {
__HRX_COMPARE(oeq, a[i] == b[i]) __HRX_COMPARE(one, a[i] < b[i] || a[i] > b[i]) __HRX_COMPARE(ord, a[i] == a[i] && b[i] == b[i])
__HRX_COMPARE(une, a[i] != b[i]) __HRX_COMPARE(ueq, !(a[i] < b[i] || a[i] > b[i])) __HRX_COMPARE(uno, a[i] != a[i] || b[i] != b[i])
}  // namespace cmpf
#undef __HRX_ORDERS
#undef __HRX_COMPARE

template <class Vector> __HRX_INLINE Vector absf(Vector a) { return __builtin_elementwise_abs(a); }
template <class Vector> __HRX_INLINE Vector absi(Vector a) { return __builtin_elementwise_abs(a); }

// A reduction goes in the order of the elements, from `total`.
#define __HRX_COMBINATIONS(name, floating)                                                                                 \
    template <class Vector> __HRX_INLINE Vector name(Vector a, Vector b) { return __hrx::kind::combine<__hrx::kind::name>(__hrx::kind::checked<floating>(a), b); } \
    namespace reduce {                                                                                                     \
    template <class Vector> __HRX_INLINE __hrx::element<Vector> name(Vector values, __hrx::element<Vector> total) {        \
        _Pragma("unroll") for (int i = 0; i < __hrx::element_count<Vector>; ++i) {                                         \
            total = __hrx::kind::name::apply<decltype(total)>(__hrx::kind::checked<floating>(total), values[i]);           \
        }                                                                                                                  \
        return total;                                                                                                      \
    }                                                                                                                      \
    }
__HRX_KINDS(__HRX_COMBINATIONS)
#undef __HRX_COMBINATIONS

template <class Vector> __HRX_INLINE __hrx::element<Vector> dotf(Vector a, Vector b, __hrx::element<Vector> total) {
#pragma unroll
    for (int i = 0; i < __hrx::element_count<Vector>; ++i) total = __builtin_elementwise_fma(a[i], b[i], total);
    return total;
}

// Each total takes the products of two neighbours.
template <class Vector, class Totals> __HRX_INLINE Totals dot2f(Vector a, Vector b, Totals totals) {
    static_assert(__hrx::element_count<Vector> == 2 * __hrx::element_count<Totals>, "each total takes two elements");
    return __HRX_EACH(Totals, __builtin_fmaf(a[2 * i + 1], b[2 * i + 1], __builtin_fmaf(a[2 * i], b[2 * i], totals[i])));
}

// Each total takes the products of four neighbouring bytes.
template <class A, class B, class Totals> __HRX_INLINE Totals dot4i(A a, B b, Totals totals) {
    static_assert(sizeof(__hrx::element<A>) == 1 && sizeof(__hrx::element<B>) == 1 && sizeof(__hrx::element<Totals>) == 4, "this takes bytes, and totals of 32 bits");
    Totals left = __builtin_bit_cast(Totals, a), right = __builtin_bit_cast(Totals, b);
    return __HRX_EACH(Totals, __hrx::dot4<__is_signed(__hrx::element<A>), __is_signed(__hrx::element<B>)>(left[i], right[i], totals[i]));
}

#undef __HRX_ELEMENT
#undef __HRX_VIEW
#undef __HRX_EACH

}  // namespace loom::vector
