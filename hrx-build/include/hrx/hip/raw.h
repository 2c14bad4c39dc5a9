// The structs in which HIP and CUDA show the bits of a 16-bit float.
#pragma once

#include <hip/hip_vector_types.h>

namespace __hrx {

template <class T> struct raw {
    union { unsigned short x; T data; };

    raw() = default;
    template <class Bits, __type_pack_element<__is_integral(Bits), void, int> = 0> __HRX_INLINE constexpr raw(Bits bits) : x(bits) {}
    __HRX_INLINE constexpr raw(T value) : x(__builtin_bit_cast(unsigned short, value)) {}
    __HRX_INLINE constexpr operator T() const { return __builtin_bit_cast(T, x); }
};

template <class T> struct alignas(4) raw2 {
    unsigned short x, y;

    raw2() = default;
    __HRX_INLINE constexpr raw2(unsigned short x, unsigned short y) : x(x), y(y) {}
    __HRX_INLINE constexpr raw2(vector<T, 2> pair) : x(raw<T>(pair.x).x), y(raw<T>(pair.y).x) {}
    __HRX_INLINE constexpr operator vector<T, 2>() const { return {T(raw<T>(x)), T(raw<T>(y))}; }
};

}  // namespace __hrx
