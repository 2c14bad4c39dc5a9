// `__hip_bfloat16` is the compiler's own type, as `std::bfloat16_t` is in Loom.
#pragma once

#include <hrx/hip/narrow.h>

using __hip_bfloat16 = __bf16;
using __hip_bfloat162 = __hrx::vector<__bf16, 2>;

__HRX_NARROW_CONVERSIONS(bfloat16, __bf16)
