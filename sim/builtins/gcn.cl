// The instructions of AMD's GPUs: as gcn_NAME for inline assembly, and as the compiler's __builtin_amdgcn functions.

// After the eight bytes come the signs of the odd ones, then zero, then all ones.
static uint permuted_byte(uint high, uint low, uint selector) {
  const uint index = selector < 8 ? selector : selector * 2 + 1;
  const uint byte = byte_of(index & 4 ? high : low, index & 3);
  return selector < 8 ? byte : selector < 12 ? -(byte >> 7) & 0xff : selector == 12 ? 0 : 0xff;
}

#define PERMUTED(index) (permuted_byte(high, low, byte_of(selectors, index)) << index * 8)
uint gcn_v_perm_b32(uint high, uint low, uint selectors) { return SUM_OVER_BYTES(PERMUTED); }

#define UNARY(name, result) \
  uint gcn_v_##name(uint a) { return result; }
#define BINARY(name, result) \
  uint gcn_v_##name(uint a, uint b) { return result; }
#define TERNARY(name, result) \
  uint gcn_v_##name(uint a, uint b, uint c) { return result; }

// clang-format off
UNARY(mov_b32, a)
UNARY(not_b32, ~a)
UNARY(bfrev_b32, bit_reverse(a))
BINARY(and_b32, a & b)
BINARY(or_b32, a | b)
BINARY(xor_b32, a ^ b)
BINARY(add_u32, a + b)
BINARY(add_nc_u32, a + b)
BINARY(sub_u32, a - b)
BINARY(sub_nc_u32, a - b)
BINARY(mul_lo_u32, a * b)
BINARY(mul_hi_u32, mul_hi(a, b))
BINARY(mul_u32_u24, (a & 0xffffff) * (b & 0xffffff))
BINARY(lshlrev_b32, b << a)
BINARY(lshrrev_b32, b >> a)
BINARY(ashrrev_i32, (int)b >> a)
BINARY(bcnt_u32_b32, popcount(a) + b)
BINARY(bfm_b32, amd_bfm(a, b))
BINARY(mbcnt_lo_u32_b32, popcount(a & (uint)earlier_lanes()) + b)
BINARY(mbcnt_hi_u32_b32, popcount(a & (uint)(earlier_lanes() >> 32)) + b)
TERNARY(add3_u32, a + b + c)
TERNARY(or3_b32, a | b | c)
TERNARY(xor3_b32, a ^ b ^ c)
TERNARY(xad_u32, (a ^ b) + c)
TERNARY(and_or_b32, (a & b) | c)
TERNARY(lshl_add_u32, (a << b) + c)
TERNARY(lshl_or_b32, (a << b) | c)
TERNARY(add_lshl_u32, (a + b) << c)
TERNARY(mad_u32_u24, gcn_v_mul_u32_u24(a, b) + c)
TERNARY(bfi_b32, (a & b) | (~a & c))
TERNARY(bfe_u32, amd_bfe(a, b, c))
TERNARY(bfe_i32, amd_bfe((int)a, b, c))
TERNARY(alignbit_b32, amd_bitalign(a, b, c))
TERNARY(alignbyte_b32, amd_bytealign(a, b, c))
// clang-format on

// The carry is `vcc`, which the translator leaves out of the operands. After a subtraction it is the borrow.
static uint subtract_setting_borrow(uint a, uint b, uint borrow) {
  set_carry((ulong)b + borrow > a);
  return a - b - borrow;
}
BINARY(add_co_u32, add_setting_carry(a, b, 0))
BINARY(addc_co_u32, add_setting_carry(a, b, get_carry()))
BINARY(add_co_ci_u32, gcn_v_addc_co_u32(a, b))
BINARY(sub_co_u32, subtract_setting_borrow(a, b, 0))
BINARY(subb_co_u32, subtract_setting_borrow(a, b, get_carry()))
BINARY(sub_co_ci_u32, gcn_v_subb_co_u32(a, b))

void gcn_s_barrier(void) { group_barrier(); }

#define BUILTIN(name) __builtin_amdgcn_##name
#define SAME_AS(name, function) \
  uint BUILTIN(name)(uint a, uint b, uint c) { return function(a, b, c); }
SAME_AS(alignbit, amd_bitalign)
SAME_AS(alignbyte, amd_bytealign)
SAME_AS(perm, gcn_v_perm_b32)
SAME_AS(ubfe, gcn_v_bfe_u32)
SAME_AS(sbfe, gcn_v_bfe_i32)
SAME_AS(lerp, amd_lerp)
SAME_AS(sad_u8, amd_sad)
SAME_AS(sad_hi_u8, amd_sadhi)
SAME_AS(sad_u16, amd_sadw)
SAME_AS(msad_u8, amd_msad)

uint BUILTIN(udot4)(uint a, uint b, uint c, bool saturates) {
  return saturates ? dot_acc_sat_4x8packed_uu_uint(a, b, c) : dot_4x8packed_uu_uint(a, b) + c;
}
int BUILTIN(sdot4)(int a, int b, int c, bool saturates) {
  return saturates ? dot_acc_sat_4x8packed_ss_int(a, b, c) : dot_4x8packed_ss_int(a, b) + c;
}

float BUILTIN(rcpf)(float a) { return native_recip(a); }
float BUILTIN(rsqf)(float a) { return native_rsqrt(a); }
float BUILTIN(sqrtf)(float a) { return native_sqrt(a); }
float BUILTIN(fmed3f)(float a, float b, float c) { return amd_median3(a, b, c); }

uint BUILTIN(wavefrontsize)(void) { return wave_width(); }
uint BUILTIN(mbcnt_lo)(uint lanes, uint sum) { return gcn_v_mbcnt_lo_u32_b32(lanes, sum); }
uint BUILTIN(mbcnt_hi)(uint lanes, uint sum) { return gcn_v_mbcnt_hi_u32_b32(lanes, sum); }
uint BUILTIN(ballot_w32)(bool a) { return ballot(a); }
ulong BUILTIN(ballot_w64)(bool a) { return ballot(a); }
ulong BUILTIN(read_exec)(void) { return active_lanes(); }
ulong BUILTIN(s_memtime)(void) { return read_clock(); }
int BUILTIN(readfirstlane)(int a) { return sub_group_broadcast_first(a); }
int BUILTIN(readlane)(int a, int lane) { return shuffle_word(a, lane & (wave_width() - 1)); }

// A lane that is not active gives zero.
static int read_active_lane(int a, uint lane) {
  const int value = shuffle_word(a, lane);
  return active_lanes() >> lane & 1 ? value : 0;
}

// Lanes are named by the addresses of words.
static uint lane_at(int address) { return address >> 2 & (wave_width() - 1); }
int BUILTIN(ds_bpermute)(int address, int a) { return read_active_lane(a, lane_at(address)); }

// The last of the lanes that send to this one wins.
int BUILTIN(ds_permute)(int address, int a) {
  const ulong senders = active_lanes();
  int received = 0;
  for (uint lane = 0; lane < wave_width(); ++lane) {
    const int value = shuffle_word(a, lane);
    const bool is_for_us = shuffle_word(lane_at(address), lane) == get_sub_group_local_id();
    received = is_for_us && (senders >> lane & 1) ? value : received;
  }
  return received;
}

// With its top bit set, the pattern names a lane for each of a group of four. Otherwise it has masks to and, or and
// xor the lane's number with, in a group of 32.
int BUILTIN(ds_swizzle)(int a, int pattern) {
  const uint self = get_sub_group_local_id();
  const uint in_four = (self & ~3) | (pattern >> (self & 3) * 2 & 3);
  const uint by_masks = (self & 32) | ((((self & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
  return read_active_lane(a, pattern & 0x8000 ? in_four : by_masks);
}

void BUILTIN(s_barrier)(void) { group_barrier(); }
void BUILTIN(wave_barrier)(void) { wave_barrier(); }
void BUILTIN(s_waitcnt)(int counts) {}
void BUILTIN(s_sleep)(int time) {}
void BUILTIN(s_setprio)(int priority) {}
void BUILTIN(sched_barrier)(int kinds) {}
