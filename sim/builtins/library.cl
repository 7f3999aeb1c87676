// The built-in functions that are compositions. An element-wise function is here for scalars only, and for half only
// where float would give another answer: sim/compiler/builtins/builtins.cpp derives the other overloads. A function
// that returns bool is a test, which a caller sees as 1 for a scalar and as -1 in a vector.
//
// Every function is flattened when the product is built, and a conditional expression becomes a select. The engine pays
// for each operation, and little for a branch that no work-item takes, so rare cases go under RARELY.
// Nothing here may use size_t, because the same code serves devices with 32-bit and with 64-bit addresses.

#include <opencl-c-base.h>

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "types.cl"

#pragma clang attribute push(__attribute__((overloadable)), apply_to = function)
#include "primitives.cl"
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)

#define T int
#include "integer.cl"
#define T uint
#include "integer.cl"
#define T long
#include "integer.cl"
#define T ulong
#include "integer.cl"
#define T short
#include "integer.cl"
#define T ushort
#include "integer.cl"
#define T char
#include "integer.cl"
#define T uchar
#include "integer.cl"

#define T float
#include "floating.cl"
#define T double
#include "floating.cl"
#include "half.cl"
#include "native.cl"

#include "groups.cl"
#define T uint
#include "collectives.cl"
#define T int
#include "collectives.cl"
#define T ulong
#include "collectives.cl"
#define T long
#include "collectives.cl"
#define T ushort
#include "collectives.cl"
#define T short
#include "collectives.cl"
#define T uchar
#include "collectives.cl"
#define T char
#include "collectives.cl"
#define T float
#include "collectives.cl"
#define T double
#include "collectives.cl"
#define T half
#include "collectives.cl"

#include "extensions.cl"

#include "amd.cl"
#include "ptx/ptx.cl"

#include "gcn.cl"

#pragma clang attribute pop
#pragma clang attribute pop
