// As nvcc's users write it: nothing is included.
extern "C" __attribute__((global)) void __attribute__((reqd_work_group_size(32, 1, 1))) lanes(int* out) {
    out[threadIdx.x] = threadIdx.x;
}
