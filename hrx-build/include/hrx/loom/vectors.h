// What hrx writes in place of a source's vector attributes and its `__builtin_convertvector`.
#pragma once

#include <hrx/lanes.h>
#include <hrx/loom/float8.h>

namespace __hrx {

template <class T, u64 Count> struct extended { using type = T __attribute__((ext_vector_type(Count))); };
template <class T, u64 Bytes> struct sized { typedef T type __attribute__((vector_size(Bytes))); };
template <int F, bool I, u64 Count> struct extended<float8<F, I>, Count> { using type = float8_vector<float8<F, I>, Count>; };
template <int F, bool I, u64 Bytes> struct sized<float8<F, I>, Bytes> : extended<float8<F, I>, Bytes> {};
template <class T, u64 Count> using vector_of = typename extended<T, Count>::type;
template <class T, u64 Bytes> using vector_of_bytes = typename sized<T, Bytes>::type;

template <class From, class To> __HRX_INLINE constexpr To convert_vector(From value, identity<To>) {
    constexpr bool both_narrow = sizeof(element<From>) == 2 && sizeof(element<To>) == 2;
    if constexpr (__is_class(From) || __is_class(To) || both_narrow) return convert_elements<To>(value);
    else return __builtin_convertvector(value, To);
}

}  // namespace __hrx
