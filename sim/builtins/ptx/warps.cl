// The special registers, and the instructions that involve other work-items. A warp is a wave.

// The compiler has a function for each register too.
#define SPECIAL(Type, name, value)                \
  Type ptx_special_##name(void) { return value; } \
  Type __nvvm_read_ptx_sreg_##name(void) { return value; }

#define PER_DIMENSION(name, function)  \
  SPECIAL(uint, name##_x, function(0)) \
  SPECIAL(uint, name##_y, function(1)) \
  SPECIAL(uint, name##_z, function(2))
PER_DIMENSION(tid, local_id)
PER_DIMENSION(ntid, local_size)
PER_DIMENSION(ctaid, group_id)
PER_DIMENSION(nctaid, group_count)

SPECIAL(uint, laneid, get_sub_group_local_id())
SPECIAL(uint, lanemask_eq, own_lane())
SPECIAL(uint, lanemask_lt, earlier_lanes())
SPECIAL(uint, lanemask_le, earlier_lanes() | own_lane())
SPECIAL(uint, lanemask_ge, ~earlier_lanes())
SPECIAL(uint, lanemask_gt, ~(earlier_lanes() | own_lane()))

// Every group runs as if it were alone on the first multiprocessor.
SPECIAL(uint, smid, 0)
SPECIAL(uint, warpid, get_sub_group_id())
SPECIAL(uint, nwarpid, 64)

SPECIAL(ulong, clock64, read_clock())
SPECIAL(uint, clock, read_clock())
SPECIAL(uint, clock_hi, read_clock() >> 32)
SPECIAL(ulong, globaltimer, read_clock())

void ptx_bar_sync(uint barrier) { group_barrier(); }
void ptx_bar_sync_warp(uint members) { wave_barrier(); }
void ptx_exit(void) { leave_kernel(); }

// To the driver, a trap is a fault like any other.
void ptx_trap(void) {
  *(volatile global uint*)0 = 0;
  leave_kernel();
}

uint ptx_activemask_b32(void) { return active_lanes(); }

uint ptx_vote_ballot_sync_b32(bool a, uint members) { return ballot(a) & members; }
bool ptx_vote_any_sync_pred(bool a, uint members) { return ptx_vote_ballot_sync_b32(a, members) != 0; }
bool ptx_vote_all_sync_pred(bool a, uint members) { return !ptx_vote_any_sync_pred(!a, members); }
bool ptx_vote_sync_uni_pred(bool a, uint members) {
  return ptx_vote_any_sync_pred(a, members) != ptx_vote_any_sync_pred(!a, members);
}
uint ptx_vote_ballot_b32(bool a) { return ballot(a); }
bool ptx_vote_any_pred(bool a) { return ptx_vote_any_sync_pred(a, UINT_MAX); }
bool ptx_vote_all_pred(bool a) { return ptx_vote_all_sync_pred(a, UINT_MAX); }
bool ptx_vote_uni_pred(bool a) { return ptx_vote_sync_uni_pred(a, UINT_MAX); }

#define MATCHES(T, suffix)                                     \
  uint ptx_match_any_sync_##suffix(T a, uint members) {        \
    uint same = 0;                                             \
    for (uint lane = 0; lane < 32; ++lane) {                   \
      same |= (uint)(sub_group_shuffle(a, lane) == a) << lane; \
    }                                                          \
    return same & members & active_lanes();                    \
  }
MATCHES(uint, b32)
MATCHES(ulong, b64)

// The third operand of a shuffle has a mask that picks the segment of the warp, and the last lane within a segment.
static int segment_of(uint c) { return c >> 8 & 31; }
static int lane_in_segment(uint lane, uint c) {
  return (get_sub_group_local_id() & segment_of(c)) | (lane & 31 & ~segment_of(c));
}

#define SHUFFLE(plain, synchronized, source, comparison)                                                     \
  bool plain##_predicate(uint a, uint b, uint c) {                                                           \
    const int self = get_sub_group_local_id();                                                               \
    return (source)comparison lane_in_segment(c, c);                                                         \
  }                                                                                                          \
  uint plain(uint a, uint b, uint c) {                                                                       \
    const int self = get_sub_group_local_id();                                                               \
    return shuffle_word(a, plain##_predicate(a, b, c) ? (source) : self);                                    \
  }                                                                                                          \
  bool synchronized##_predicate(uint a, uint b, uint c, uint members) { return plain##_predicate(a, b, c); } \
  uint synchronized(uint a, uint b, uint c, uint members) { return plain(a, b, c); }
SHUFFLE(ptx_shfl_up_b32, ptx_shfl_sync_up_b32, self - (int)(b & 31), >=)
SHUFFLE(ptx_shfl_down_b32, ptx_shfl_down_sync_b32, self + (int)(b & 31), <=)
SHUFFLE(ptx_shfl_bfly_b32, ptx_shfl_bfly_sync_b32, self ^ (int)(b & 31), <=)
SHUFFLE(ptx_shfl_idx_b32, ptx_shfl_idx_sync_b32, ((void)self, lane_in_segment(b, c)), <=)
