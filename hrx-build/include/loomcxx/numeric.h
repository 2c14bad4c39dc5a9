// Floats of eight bits, and numeric conversion.
#pragma once

#include <hrx/loom/vectors.h>

using __float8_e4m3fn = __hrx::float8<3, false>;
using __float8_e5m2 = __hrx::float8<2, true>;

namespace loom {

namespace type {
using float8_e4m3fn_t = __float8_e4m3fn;
using float8_e5m2_t = __float8_e5m2;
}  // namespace type

template <class To, class From> __HRX_INLINE constexpr To convert(From value) { return __hrx::convert_elements<To>(value); }

}  // namespace loom
