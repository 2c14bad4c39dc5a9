// HIP's host API, so that a source's host code compiles. That code is left out of the object.
#pragma once

#include <hrx/host/hip_names.h>

#define HIP_SYMBOL(variable) variable
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define hipStreamPerThread ((hipStream_t)2)
#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void*)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void*)2)
#define HIP_LAUNCH_PARAM_END ((void*)3)

using hipDevice_t = int;
using hipDeviceptr_t = void*;

#define __HRX_API(name) hip##name
#define __HRX_PROPERTIES hipDeviceProp_t
#define __HRX_POINTER_ATTRIBUTES hipPointerAttribute_t
#include <hrx/host/structs.h>

hipExtent make_hipExtent(size_t, size_t, size_t);
hipPos make_hipPos(size_t, size_t, size_t);
hipPitchedPtr make_hipPitchedPtr(void*, size_t, size_t, size_t);
