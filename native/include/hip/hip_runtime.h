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
#include <hrx/hip/atomics.h>
#include <hrx/hip/barriers.h>
#include <hrx/hip/coordinates.h>
#include <hrx/hip/integers.h>
#include <hrx/hip/machine.h>
#include <hrx/hip/warp.h>

// These are slow to read, so hrx says when a source can have no use for them. Loom's own version of this
// header brings in its names too.
#ifndef __HRX_UNUSED_MATH__
#include <cmath>
#endif
#ifndef __HRX_UNUSED_STD__
#include <algorithm>
#include <limits>
#endif
#ifndef __HRX_UNUSED_LOOM__
#include <loomcxx/math.h>
#include <type_traits>
#endif

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long;
