// One translation unit. NAME comes from the command line.
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long long, void*);

// Makes the object span whole pages, as real ones do.
static __attribute__((device)) int table[4096] = {1, 2, 3};

extern "C" __attribute__((global)) void NAME(float factor, float* values) {
    __attribute__((shared)) float tile[64];
    unsigned i = __builtin_amdgcn_workitem_id_x();
    tile[i] = values[i] * factor + table[i];
    __builtin_amdgcn_s_barrier();
    values[i] = tile[63 - i];
}
