// CUDA's 8-bit floats. The one with four bits of exponent is Loom's, which saturates in the same way.
#pragma once

#include <hip/hip_fp16.h>
#include <hrx/hip/fp8.h>
#include <loomcxx/numeric.h>

enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };

using __nv_fp8_e4m3 = __float8_e4m3fn;
using __nv_fp8_e5m2 = __hrx::fp8<__NV_E5M2>;
using __nv_fp8x2_e4m3 = __hrx::fp8_vector<__NV_E4M3, 2>;
using __nv_fp8x2_e5m2 = __hrx::fp8_vector<__NV_E5M2, 2>;
using __nv_fp8x4_e4m3 = __hrx::fp8_vector<__NV_E4M3, 4>;
using __nv_fp8x4_e5m2 = __hrx::fp8_vector<__NV_E5M2, 4>;

__HRX_FP8(nv)
