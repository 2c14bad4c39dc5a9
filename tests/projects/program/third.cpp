#include "third.h"

[[loom::kernel, loom::workgroup_size(1, 1, 1), loom::workgroup_count(1, 1, 1)]]
void third([[hrx::len(3)]] int* out) { out[2] = THIRD; }
