// `__half` is the compiler's own type, as in Loom.
#pragma once

#include <hrx/hip/narrow.h>

using __half = _Float16;
using __half2 = __hrx::vector<__half, 2>;
using half = __half;
using half2 = __half2;

__HRX_NARROW_CONVERSIONS(half, __half)
