// For kernels that `rows!` launches.
#pragma once

#define ROWS(name, lanes) \
    [[loom::kernel, loom::workgroup_size(lanes, 1, 1), loom::workgroup_count(1, 1, 1)]] void name(const unsigned* in, unsigned* out)
#define BITS(...) __builtin_bit_cast(unsigned, float(__VA_ARGS__))
