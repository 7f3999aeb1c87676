// The instructions that exist only for 32 bits, and those on predicates.

bool ptx_and_pred(bool a, bool b) { return a & b; }
bool ptx_or_pred(bool a, bool b) { return a | b; }
bool ptx_xor_pred(bool a, bool b) { return a != b; }
bool ptx_not_pred(bool a) { return !a; }

int ptx_add_sat_s32(int a, int b) { return add_sat(a, b); }
int ptx_sub_sat_s32(int a, int b) { return sub_sat(a, b); }
int ptx_mad_hi_sat_s32(int a, int b, int c) { return add_sat(mul_hi(a, b), c); }
int ptx_mad24_hi_sat_s32(int a, int b, int c) { return add_sat(ptx_mul24_hi_s32(a, b), c); }

// f(x, ...) is f(0, ...) ^ (x & (f(0, ...) ^ f(1, ...))). With a constant table, few of the terms remain.
static uint logic_of_1(uint c, uint table) { return -(table & 1) ^ (c & -((table ^ table >> 1) & 1)); }
static uint logic_of_2(uint b, uint c, uint table) {
  return logic_of_1(c, table) ^ (b & logic_of_1(c, table ^ table >> 2));
}
uint ptx_lop3_b32(uint a, uint b, uint c, uint table) {
  return logic_of_2(b, c, table) ^ (a & logic_of_2(b, c, table ^ table >> 4));
}

uint ptx_shf_l_wrap_b32(uint low, uint high, uint count) { return funnel_left(high, low, count); }
uint ptx_shf_r_wrap_b32(uint low, uint high, uint count) { return funnel_right(high, low, count); }
uint ptx_shf_clamp_l_b32(uint low, uint high, uint count) { return count < 32 ? funnel_left(high, low, count) : low; }
uint ptx_shf_clamp_r_b32(uint low, uint high, uint count) { return count < 32 ? funnel_right(high, low, count) : high; }

uint ptx_bmsk_clamp_b32(uint start, uint length) { return ptx_shl_b32(~ptx_shl_b32(UINT_MAX, length), start); }
uint ptx_bmsk_wrap_b32(uint start, uint length) { return ptx_bmsk_clamp_b32(start & 31, length & 31); }

// The top bit of a selector asks for copies of the byte's sign.
static uint selected_byte(uint a, uint b, uint selector) {
  const uint shifted = (selector & 4 ? b : a) >> (selector & 3) * 8;
  return (selector & 8 ? -(shifted >> 7 & 1) : shifted) & 0xff;
}

uint ptx_prmt_b32(uint a, uint b, uint c) {
  return selected_byte(a, b, c) | selected_byte(a, b, c >> 4) << 8 | selected_byte(a, b, c >> 8) << 16 |
         selected_byte(a, b, c >> 12) << 24;
}

// A mode has four sets of selectors, the first in the lowest bits.
#define PERMUTATION(mode, selectors) \
  uint ptx_prmt_##mode##_b32(uint a, uint b, uint c) { return ptx_prmt_b32(a, b, selectors >> (c & 3) * 16); }
PERMUTATION(f4e, 0x6543543243213210UL)
PERMUTATION(b4e, 0x0123701267015670UL)
PERMUTATION(rc8, 0x3333222211110000UL)
PERMUTATION(ecl, 0x3333322232113210UL)
PERMUTATION(ecr, 0x3210221011100000UL)
PERMUTATION(rc16, 0x3232101032321010UL)

#define PART(suffix, word, index, bits) ptx_bfe_##suffix(word, (index) * (bits), bits)
#define DOT_PRODUCTS(A, B)                                                                             \
  static uint dot_of_two_##A##B(uint a, uint b, uint bits) {                                           \
    return PART(A, a, 0, bits) * PART(B, b, 0, 8) + PART(A, a, 1, bits) * PART(B, b, 1, 8);            \
  }                                                                                                    \
  uint ptx_dp2a_lo_##A##_##B(uint a, uint b, uint c) { return dot_of_two_##A##B(a, b, 16) + c; }       \
  uint ptx_dp2a_hi_##A##_##B(uint a, uint b, uint c) { return dot_of_two_##A##B(a, b >> 16, 16) + c; } \
  uint ptx_dp4a_##A##_##B(uint a, uint b, uint c) {                                                    \
    return dot_of_two_##A##B(a, b, 8) + dot_of_two_##A##B(a >> 16, b >> 16, 8) + c;                    \
  }
DOT_PRODUCTS(u32, u32)
DOT_PRODUCTS(u32, s32)
DOT_PRODUCTS(s32, u32)
DOT_PRODUCTS(s32, s32)

uint ptx_atom_inc_u32(uint* place, uint limit) { UPDATE_ATOMICALLY(uint, uint, place, old >= limit ? 0 : old + 1); }
uint ptx_atom_dec_u32(uint* place, uint limit) {
  UPDATE_ATOMICALLY(uint, uint, place, old - 1 >= limit ? limit : old - 1);
}

// What the video instructions do to their widened operands.
long ptx_video_add(long a, long b) { return a + b; }
long ptx_video_sub(long a, long b) { return a - b; }
long ptx_video_absdiff(long a, long b) { return abs(a - b); }
long ptx_video_min(long a, long b) { return min(a, b); }
long ptx_video_max(long a, long b) { return max(a, b); }
long ptx_video_avrg(long a, long b) { return (a + b + (a + b >= 0)) >> 1; }
long ptx_video_shl_wrap(long a, long b) { return a << (b & 31); }
long ptx_video_shr_wrap(long a, long b) { return a >> (b & 31); }
long ptx_video_shl_clamp(long a, long b) { return a << min(b, 32L); }
long ptx_video_shr_clamp(long a, long b) { return a >> min(b, 32L); }
