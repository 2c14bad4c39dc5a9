// For kernels that `rows!` launches.
#pragma once

#define ROWS(name, lanes) \
    [[loom::kernel, loom::workgroup_size(lanes, 1, 1), loom::workgroup_count(1, 1, 1)]] void name(const unsigned* in, unsigned* out)
#define BITS(...) __builtin_bit_cast(unsigned, float(__VA_ARGS__))

// Around a value that HIP 6.2's headers lack, or get wrong. With those, `assert_rows` passes over its column.
#ifdef __HRX_ROCM__
#define OURS(...) 0x5c1bbed0u
#else
#define OURS(...) (__VA_ARGS__)
#endif
