// What the layout check is written with. It holds hrx-build's declarations against the real headers, or
// against the stand-in's.
#pragma once

#include <stddef.h>

#ifdef REAL_HEADERS
#include <loomc/compile.h>
#include <loomc/emit.h>
#include <loomc/import/cxx.h>
#include <loomc/link.h>
#include <loomc/target/amdgpu.h>
#else
#include "types.h"
#endif
#include "functions.h"

#define CONSTANT(name, value) static_assert(name == value, #name " is not " #value)
#ifdef REAL_HEADERS
// Later revisions append fields.
#define SIZE(type, size) static_assert(sizeof(type) >= size, #type " has fewer than " #size " bytes")
#else
#define SIZE(type, size) static_assert(sizeof(type) == size, #type " does not have " #size " bytes")
#endif
#define FIELD(type, field, offset, size) \
    static_assert(offsetof(type, field) == offset && sizeof(type::field) == size, #type "::" #field " is not " #size " bytes at " #offset)
#define FUNCTION(name) static_assert(sizeof(&name), "")
