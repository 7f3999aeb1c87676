// The instructions of PTX, for sim/compiler/assembly. Each function is named after one: the opcode, the modifiers in
// alphabetical order, then the types. Its result is the first operand and its parameters are the others. A second
// result, as in "d|p", comes from the function whose name goes on with _predicate.

#define T uint
#define SUFFIX u32
#include "integer.cl"
#define T int
#define SUFFIX s32
#include "integer.cl"
#define T ulong
#define SUFFIX u64
#include "integer.cl"
#define T long
#define SUFFIX s64
#include "integer.cl"
#define T ushort
#define SUFFIX u16
#include "integer.cl"
#define T short
#define SUFFIX s16
#include "integer.cl"

#include "floating.cl"
#include "warps.cl"
#include "words.cl"
