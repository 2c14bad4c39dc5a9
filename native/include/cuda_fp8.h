// CUDA's 8-bit float with four bits of exponent, which saturates as Loom's does.
#pragma once

#include <hip/hip_fp16.h>
#include <loomcxx/numeric.h>

using __nv_fp8_storage_t = unsigned char;
using __nv_fp8_e4m3 = __float8_e4m3fn;
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

__HRX_INLINE __half __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits, __nv_fp8_interpretation_t format) {
    return format == __NV_E4M3 ? float(__builtin_bit_cast(__float8_e4m3fn, bits)) : float(__builtin_bit_cast(__float8_e5m2, bits));
}
