// Barriers, fences, and the work-group and sub-group functions that are not generic. A sub-group is a wave.

// Its name exists only with sub-groups.
#define SUB_GROUP_SCOPE 4

// All memory is sequentially consistent, so flags, orders and scopes matter only to the race check. Functions with no
// scope have that of the device, which is how programs for OpenCL 1.x use them.
static uint reach_of(uint scope) {
  return ((scope == memory_scope_work_item) | (scope == memory_scope_work_group) | (scope == SUB_GROUP_SCOPE)) * GROUP_SCOPED;
}

void barrier(cl_mem_fence_flags flags) { fenced_barrier(flags); }
void work_group_barrier(cl_mem_fence_flags flags) { fenced_barrier(flags); }
void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) { fenced_barrier(flags | reach_of(scope)); }
void sub_group_barrier(cl_mem_fence_flags flags) { wave_barrier(); }
void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) { wave_barrier(); }

static uint directions_of(uint order) {
  const uint acquires = (order != memory_order_relaxed) & (order != memory_order_release);
  const uint releases = (order != memory_order_relaxed) & (order != memory_order_acquire);
  return acquires * ACQUIRING | releases * RELEASING;
}

void mem_fence(cl_mem_fence_flags flags) { fence(flags | ACQUIRING | RELEASING); }
void read_mem_fence(cl_mem_fence_flags flags) { fence(flags | ACQUIRING); }
void write_mem_fence(cl_mem_fence_flags flags) { fence(flags | RELEASING); }
void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  fence(flags | directions_of(order) | reach_of(scope));
}

// An atomic with an order is a relaxed one between these two.
void fence_before_atomic(uint order, uint scope) {
  fence(ALL_MEMORY | (directions_of(order) & RELEASING) | reach_of(scope));
}
void fence_after_atomic(uint order, uint scope) {
  fence(ALL_MEMORY | (directions_of(order) & ACQUIRING) | reach_of(scope));
}

static uint group_size(void) { return local_size(0) * local_size(1) * local_size(2); }

static uint enqueued_group_size(void) {
  return enqueued_local_size(0) * enqueued_local_size(1) * enqueued_local_size(2);
}

static uint in_waves(uint work_items) { return work_items >> ctz(wave_width()); }

uint get_sub_group_id(void) { return in_waves(local_linear_id()); }
uint get_sub_group_local_id(void) { return local_linear_id() & (wave_width() - 1); }
uint get_sub_group_size(void) { return min(wave_width(), group_size() - (local_linear_id() & -wave_width())); }
uint get_max_sub_group_size(void) { return min(wave_width(), enqueued_group_size()); }
uint get_num_sub_groups(void) { return in_waves(group_size() + wave_width() - 1); }
uint get_enqueued_num_sub_groups(void) { return in_waves(enqueued_group_size() + wave_width() - 1); }

// Sets of lanes, with a bit for each.

static ulong active_lanes(void) { return ballot(1); }
static ulong own_lane(void) { return 1UL << get_sub_group_local_id(); }
static ulong earlier_lanes(void) { return own_lane() - 1; }
static ulong first_lanes(uint count) { return ULONG_MAX >> (64 - count); }
static ulong possible_lanes(void) { return first_lanes(get_max_sub_group_size()); }
static ulong cluster_lanes(uint size) { return first_lanes(size) << (get_sub_group_local_id() & -size); }
static uint first_of(ulong lanes) { return ctz(lanes); }
static uint last_of(ulong lanes) { return 63 - (uint)clz(lanes); }

// The nearest of `lanes` before the caller's own, or its own if there is none.
static uint previous_of(ulong lanes) {
  const ulong earlier = lanes & earlier_lanes();
  return earlier == 0 ? get_sub_group_local_id() : last_of(earlier);
}

int sub_group_all(int predicate) { return ballot(!predicate) == 0; }
int sub_group_any(int predicate) { return ballot(predicate) != 0; }
int sub_group_non_uniform_all(int predicate) { return sub_group_all(predicate); }
int sub_group_non_uniform_any(int predicate) { return sub_group_any(predicate); }
int sub_group_elect(void) { return (active_lanes() & earlier_lanes()) == 0; }

static uint4 to_ballot(ulong lanes) { return (uint4)((uint)lanes, (uint)(lanes >> 32), 0, 0); }
static ulong from_ballot(uint4 value) { return upsample(value.y, value.x); }

uint4 get_sub_group_eq_mask(void) { return to_ballot(own_lane()); }
uint4 get_sub_group_lt_mask(void) { return to_ballot(earlier_lanes()); }
uint4 get_sub_group_le_mask(void) { return to_ballot(earlier_lanes() | own_lane()); }
uint4 get_sub_group_ge_mask(void) { return to_ballot(possible_lanes() & ~earlier_lanes()); }
uint4 get_sub_group_gt_mask(void) { return to_ballot(possible_lanes() & ~(earlier_lanes() | own_lane())); }

uint4 sub_group_ballot(int predicate) { return to_ballot(ballot(predicate)); }
int sub_group_inverse_ballot(uint4 value) { return (from_ballot(value) & own_lane()) != 0; }
int sub_group_ballot_bit_extract(uint4 value, uint lane) { return (from_ballot(value) >> lane) & 1; }
uint sub_group_ballot_bit_count(uint4 value) { return popcount(from_ballot(value) & possible_lanes()); }
uint sub_group_ballot_exclusive_scan(uint4 value) { return popcount(from_ballot(value) & earlier_lanes()); }
uint sub_group_ballot_inclusive_scan(uint4 value) { return popcount(from_ballot(value & get_sub_group_le_mask())); }
uint sub_group_ballot_find_lsb(uint4 value) { return first_of(from_ballot(value) & possible_lanes()); }
uint sub_group_ballot_find_msb(uint4 value) { return last_of(from_ballot(value) & possible_lanes()); }

static int logical_and(int predicate, ulong lanes) { return (ballot(!predicate) & lanes) == 0; }
static int logical_or(int predicate, ulong lanes) { return (ballot(predicate) & lanes) != 0; }
static int logical_xor(int predicate, ulong lanes) { return popcount(ballot(predicate) & lanes) & 1; }

#define LOGICAL_FUNCTIONS(operation)                                                                       \
  int sub_group_non_uniform_reduce_##operation(int x) { return operation(x, ULONG_MAX); }                  \
  int sub_group_non_uniform_scan_exclusive_##operation(int x) { return operation(x, earlier_lanes()); }    \
  int sub_group_non_uniform_scan_inclusive_##operation(int x) { return operation(x, own_lane() * 2 - 1); } \
  int sub_group_clustered_reduce_##operation(int x, uint size) { return operation(x, cluster_lanes(size)); }
LOGICAL_FUNCTIONS(logical_and)
LOGICAL_FUNCTIONS(logical_or)
LOGICAL_FUNCTIONS(logical_xor)
