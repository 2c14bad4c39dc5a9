// Linked into another source.
__device__ int calls;

__device__ float tripled(float x) {
    atomicAdd(&calls, 1);
    return 3 * x;
}
