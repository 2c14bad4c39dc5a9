// HIP's device surface.
#pragma once

#include <cassert>
#include <cfloat>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <hip/hip_vector_types.h>
#include <hip/hip_version.h>
#include <hrx/hip/atomics.h>
#include <hrx/hip/barriers.h>
#include <hrx/hip/coordinates.h>
#include <hrx/hip/integers.h>
#include <hrx/hip/machine.h>
#include <hrx/hip/warp.h>

// HIP's and Loom's own versions of this header bring in these names too.
#include <cmath>
#include <algorithm>
#include <limits>
#include <loomcxx/math.h>
#include <type_traits>

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long;

#ifdef __HRX_STANDARD__
#include <hrx/hip/rare.h>
#include <hrx/host/hip.h>
#endif
