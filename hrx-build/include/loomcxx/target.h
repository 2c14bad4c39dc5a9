// What a configuration function may ask of the target.
#pragma once

namespace loom::target {
namespace subgroup {
__HRX_INLINE constexpr unsigned size() { return __hrx::wave_size; }
}
// The name of earlier revisions.
__HRX_INLINE constexpr unsigned subgroup_size() { return subgroup::size(); }
}  // namespace loom::target
