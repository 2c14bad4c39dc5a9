// The option `indirect`: a kernel's grid is read from memory. The launch starts the most workgroups that it may have,
// and those beyond it end at once.
#pragma once

namespace __hrx {

struct counts { u32 x, y, z; };
static __shared__ counts indirect_grid;

// Whether this workgroup is part of the grid.
__HRX_INLINE bool enter_indirect_grid(const u32* groups) {
    counts wanted = {groups[0], groups[1], groups[2]};
    if (wanted.x > __HRX_GROUP_COUNT(x) || wanted.y > __HRX_GROUP_COUNT(y) || wanted.z > __HRX_GROUP_COUNT(z)) __builtin_trap();
    if (__HRX_GROUP_ID(x) >= wanted.x || __HRX_GROUP_ID(y) >= wanted.y || __HRX_GROUP_ID(z) >= wanted.z) return false;
    if ((__HRX_ITEM_ID(x) | __HRX_ITEM_ID(y) | __HRX_ITEM_ID(z)) == 0) indirect_grid = wanted;
    barrier();
    return true;
}

}  // namespace __hrx

#undef __HRX_GROUP_COUNT
#define __HRX_GROUP_COUNT(axis) ::__hrx::indirect_grid.axis
