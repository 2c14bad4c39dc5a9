#include <hip/hip_runtime.h>
#include <hrx/host/cuda.h>
