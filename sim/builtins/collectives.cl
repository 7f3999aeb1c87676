// The work-group and sub-group functions of T.

T sub_group_shuffle(T x, uint lane) {
#if BITS == 64
  const ulong bits = AS(ulong, x);
  return AS(T, upsample(shuffle_word(bits >> 32, lane), shuffle_word(bits, lane)));
#else
  return AS(T, (U)shuffle_word(AS(U, x), lane));
#endif
}

T sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle(x, get_sub_group_local_id() ^ mask); }
T sub_group_shuffle_up(T x, uint delta) { return sub_group_shuffle(x, get_sub_group_local_id() - delta); }
T sub_group_shuffle_down(T x, uint delta) { return sub_group_shuffle(x, get_sub_group_local_id() + delta); }
T sub_group_broadcast(T x, uint lane) { return sub_group_shuffle(x, lane); }
T sub_group_non_uniform_broadcast(T x, uint lane) { return sub_group_shuffle(x, lane); }
T sub_group_broadcast_first(T x) { return sub_group_shuffle(x, first_of(active_lanes())); }
int sub_group_non_uniform_all_equal(T x) { return sub_group_all(x == sub_group_broadcast_first(x)); }

T sub_group_clustered_rotate(T x, int delta, uint size) {
  const uint self = get_sub_group_local_id();
  return sub_group_shuffle(x, (self & -size) | ((self + delta) & (size - 1)));
}
T sub_group_rotate(T x, int delta) { return sub_group_clustered_rotate(x, delta, wave_width()); }

T intel_sub_group_broadcast(T x, uint lane) { return sub_group_shuffle(x, lane); }
T intel_sub_group_shuffle(T x, uint lane) { return sub_group_shuffle(x, lane); }
T intel_sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle_xor(x, mask); }

// The lanes of `first` and then those of `second` make one row.
T intel_sub_group_shuffle_down(T first, T second, uint delta) {
  const uint place = get_sub_group_local_id() + delta;
  const bool is_in_first = place < get_max_sub_group_size();
  const uint lane = is_in_first ? place : place - get_max_sub_group_size();
  const T from_first = sub_group_shuffle(first, lane);
  const T from_second = sub_group_shuffle(second, lane);
  return is_in_first ? from_first : from_second;
}

T intel_sub_group_shuffle_up(T first, T second, uint delta) {
  return intel_sub_group_shuffle_down(first, second, get_max_sub_group_size() - delta);
}

#define HAS_WORK_GROUP_FUNCTIONS (BITS >= 32 || IS_FLOATING)
#define SCRATCH(slot) (*(local T*)(group_scratch() + (slot)))

#if HAS_WORK_GROUP_FUNCTIONS
static T broadcast_from(T x, bool is_source) {
  if (is_source) {
    SCRATCH(0) = x;
  }
  group_barrier();
  const T result = SCRATCH(0);
  group_barrier();
  return result;
}

// For each width of size_t.
#define BROADCASTS(Size)                                                                                         \
  T work_group_broadcast(T value, Size x) { return broadcast_from(value, local_linear_id() == (uint)x); }        \
  T work_group_broadcast(T value, Size x, Size y) { return work_group_broadcast(value, y * local_size(0) + x); } \
  T work_group_broadcast(T value, Size x, Size y, Size z) {                                                      \
    return work_group_broadcast(value, x, z * local_size(1) + y);                                                \
  }
BROADCASTS(uint)
BROADCASTS(ulong)
#endif

#if BITS == 16 && IS_FLOATING
static half min(half x, half y) { return y < x || x != x ? y : x; }
static half max(half x, half y) { return y > x || x != x ? y : x; }
#endif

#define IS_CORE_OPERATION 1

#define OPERATION _add
#define COMBINE(x, y) (x + y)
#define IDENTITY 0
#include "scans.cl"

#define OPERATION _min
#define COMBINE(x, y) min(x, y)
#define IDENTITY HIGHEST
#include "scans.cl"

#define OPERATION _max
#define COMBINE(x, y) max(x, y)
#define IDENTITY LOWEST
#include "scans.cl"

// The others come only in the non-uniform and clustered forms.
#undef IS_CORE_OPERATION

#define OPERATION _mul
#define COMBINE(x, y) (x * y)
#define IDENTITY 1
#include "scans.cl"

#if !IS_FLOATING
#define OPERATION _and
#define COMBINE(x, y) (x & y)
#define IDENTITY -1
#include "scans.cl"

#define OPERATION _or
#define COMBINE(x, y) (x | y)
#define IDENTITY 0
#include "scans.cl"

#define OPERATION _xor
#define COMBINE(x, y) (x ^ y)
#define IDENTITY 0
#include "scans.cl"

#if BITS == 32 && IS_SIGNED
int work_group_all(int predicate) { return work_group_reduce_min(predicate != 0); }
int work_group_any(int predicate) { return work_group_reduce_max(predicate != 0); }
#endif
#endif

#undef T
