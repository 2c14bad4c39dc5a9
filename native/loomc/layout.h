// What the layout check is written with. It holds hrx-build's declarations against the real headers, or
// against the stand-in's.
#pragma once

#include <stddef.h>

#ifdef REAL_HEADERS
#include <loomc/compile.h>
#include <loomc/import/cxx.h>
#include <loomc/target/amdgpu.h>
#else
#include "types.h"
#endif
#include "functions.h"

#define CONSTANT(name, value) static_assert(name == value, #name " is not " #value)
#define SIZE(type, size) static_assert(sizeof(type) == size, #type " does not have " #size " bytes")
#define FIELD(type, field, offset, size) \
    static_assert(offsetof(type, field) == offset && sizeof(type::field) == size, #type "::" #field " is not " #size " bytes at " #offset)
#define FUNCTION(name) static_assert(sizeof(&name), "")
