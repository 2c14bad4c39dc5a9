// HIP's older name for the type of `hip_bf16.h`.
#pragma once

using hip_bfloat16 = __bf16;
