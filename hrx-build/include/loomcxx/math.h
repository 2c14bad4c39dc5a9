// Division that may go through a reciprocal.
#pragma once

#include <loomcxx/kernel.h>
#include <loomcxx/scalar.h>

namespace loom {
template <class T> __HRX_INLINE T divide_reciprocal(T a, T b) { return T(__hrx::math::rough_quotient<__hrx::math::working<T>>(a, b)); }
template <class T> __HRX_INLINE T reciprocal(T a) { return divide_reciprocal(T(1), a); }
__HRX_INLINE constexpr float infinity() { return __builtin_inff(); }
}  // namespace loom
