// Floats of eight bits: the Open Compute Project's two, and AMD's two FNUZ forms.
#pragma once

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <hrx/hip/fp8.h>

#define HIP_FP8_TYPE_OCP 1
#define HIP_FP8_TYPE_FNUZ 1

enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };

#define __HRX_FORMAT(name, format)                                \
    using __hip_fp8_##name = __hrx::fp8<format>;                  \
    using __hip_fp8x2_##name = __hrx::fp8_vector<format, 2>;      \
    using __hip_fp8x4_##name = __hrx::fp8_vector<format, 4>;
__HRX_FORMAT(e4m3, __HIP_E4M3) __HRX_FORMAT(e5m2, __HIP_E5M2)
__HRX_FORMAT(e4m3_fnuz, __HIP_E4M3_FNUZ) __HRX_FORMAT(e5m2_fnuz, __HIP_E5M2_FNUZ)
#undef __HRX_FORMAT

__HRX_FP8(hip)
