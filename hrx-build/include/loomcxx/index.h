// Loom's coordinates and byte offsets, which under clang are plain integers of 64 bits.
#pragma once

namespace loom::type {

using size_type = __SIZE_TYPE__;
using index = long;
using offset = unsigned long;

template <size_type Count> struct indices {
    index values[Count ? Count : 1];
    // All zeros, for hrx's own headers.
    __HRX_INLINE constexpr indices(decltype(nullptr)) : values{} {}
    template <class... Values, class = char[(__is_constructible(index, Values) && ...) ? 1 : -1]>
    __HRX_INLINE constexpr indices(Values... values) : values{index(values)...} {
        static_assert(sizeof...(Values) == Count, "this takes one value for each axis, or for each dynamic extent");
    }
};
template <class... Values> indices(Values...) -> indices<sizeof...(Values)>;

struct divrem_result { index quotient, remainder; };

}  // namespace loom::type

namespace loom::index {
template <class To = type::index, class From> __HRX_INLINE constexpr To cast(From value) { return static_cast<To>(value); }
__HRX_INLINE type::offset scale(type::index value, type::offset stride) { return value * stride; }
__HRX_INLINE type::divrem_result divrem(type::index a, type::index b) { return {a / b, a % b}; }
__HRX_INLINE type::index min(type::index a, type::index b) { return b < a ? b : a; }
__HRX_INLINE type::index max(type::index a, type::index b) { return a < b ? b : a; }
__HRX_INLINE type::index madd(type::index a, type::index b, type::index c) { return a * b + c; }
}  // namespace loom::index

namespace loom::offset {
template <class To = type::offset, class From> __HRX_INLINE constexpr To cast(From value) { return static_cast<To>(value); }
}
