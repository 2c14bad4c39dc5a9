// CUDA's host API, so that a source's host code compiles. That code is left out of the object.
#pragma once

#ifdef __HRX_STANDARD__

#include <hip/hip_runtime.h>
#include <hrx/host/cuda_names.h>

#define CUDART_CB
#define CUDARTAPI
extern const cudaStream_t cudaStreamLegacy, cudaStreamPerThread;

#define __HRX_API(name) cuda##name
#define __HRX_PROPERTIES cudaDeviceProp
#define __HRX_POINTER_ATTRIBUTES cudaPointerAttributes
#include <hrx/host/structs.h>

cudaExtent make_cudaExtent(size_t, size_t, size_t);
cudaPos make_cudaPos(size_t, size_t, size_t);
cudaPitchedPtr make_cudaPitchedPtr(void*, size_t, size_t, size_t);

#endif
