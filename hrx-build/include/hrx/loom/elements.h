// The compiler's vectors, element by element. A scalar counts as its own one element.
#pragma once

namespace __hrx {

template <class T, class = decltype(sizeof(0))> struct elements {
    using type = T;
    static constexpr int count = 0;
};
template <class T> struct elements<T, decltype(__builtin_vectorelements(T))> {
    using type = __remove_cvref(decltype(T()[0]));
    static constexpr int count = __builtin_vectorelements(T);
};
template <class T> using element = typename elements<T>::type;
// Zero for a scalar.
template <class T> constexpr int element_count = elements<T>::count;

// clang has no conversion between its two floats of 16 bits.
template <class To, class From> __HRX_INLINE constexpr To to_element(From value) {
    if constexpr (__is_floating_point(From) && sizeof(From) == 2 && !__is_same(To, From)) return To(float(value));
    else return To(value);
}

template <class, int... Index> struct positions {
    template <class T, class At> static __HRX_INLINE constexpr T fill(At at) { return T{to_element<element<T>>(at(Index))...}; }
};

// The `T` whose element `i` is `at(i)`.
template <class T, class At> __HRX_INLINE constexpr T generate(At at) {
    return __make_integer_seq<positions, int, element_count<T> ? element_count<T> : 1>::template fill<T>(at);
}

template <class T> __HRX_INLINE constexpr element<T> element_at(T value, int index) {
    if constexpr (element_count<T> != 0) return value[index];
    else return value;
}

template <class To, class From> __HRX_INLINE constexpr To convert_elements(From value) {
    static_assert(element_count<To> == element_count<From>, "a conversion keeps the number of elements");
    return generate<To>([=](int i) __HRX_LAMBDA { return element_at(value, i); });
}

}  // namespace __hrx
