// HIP's compiler library, for host code.
#pragma once

#include <hip/hip_runtime.h>

enum hiprtcResult { HIPRTC_SUCCESS, HIPRTC_ERROR_COMPILATION = 6 };
using hiprtcProgram = struct _hiprtcProgram*;
const char* hiprtcGetErrorString(hiprtcResult);
hiprtcResult hiprtcVersion(...), hiprtcCreateProgram(...), hiprtcCompileProgram(...), hiprtcDestroyProgram(...), hiprtcGetCode(...),
    hiprtcGetCodeSize(...), hiprtcGetProgramLog(...), hiprtcGetProgramLogSize(...), hiprtcAddNameExpression(...),
    hiprtcGetLoweredName(...);
