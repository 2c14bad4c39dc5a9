#pragma once

#include <hrx/hip/complex.h>

__HRX_COMPLEX(cu)
