// cl_amd_media_ops and cl_amd_media_ops2.

static uint byte_of(uint word, uint index) { return word >> index * 8 & 0xff; }

#define SUM_OVER_BYTES(term) (term(0) + term(1) + term(2) + term(3))

uint amd_bitalign(uint high, uint low, uint count) { return funnel_right(high, low, count); }
uint amd_bytealign(uint high, uint low, uint count) { return funnel_right(high, low, count * 8); }

#define PACKED(index) (((uint)x[index] & 0xff) << index * 8)
uint amd_pack(float4 x) { return SUM_OVER_BYTES(PACKED); }
float amd_unpack0(uint x) { return byte_of(x, 0); }
float amd_unpack1(uint x) { return byte_of(x, 1); }
float amd_unpack2(uint x) { return byte_of(x, 2); }
float amd_unpack3(uint x) { return byte_of(x, 3); }

#define MEAN(index) ((byte_of(x, index) + byte_of(y, index) + (byte_of(rounding, index) & 1)) >> 1 << index * 8)
uint amd_lerp(uint x, uint y, uint rounding) { return SUM_OVER_BYTES(MEAN); }

#define DISTANCE(index) abs_diff(byte_of(x, index), byte_of(y, index))
#define MASKED_DISTANCE(index) (byte_of(y, index) == 0 ? 0 : DISTANCE(index))
uint amd_sad(uint x, uint y, uint sum) { return SUM_OVER_BYTES(DISTANCE) + sum; }
uint amd_msad(uint x, uint y, uint sum) { return SUM_OVER_BYTES(MASKED_DISTANCE) + sum; }
uint amd_sadhi(uint x, uint y, uint sum) { return (amd_sad(x, y, 0) << 16) + sum; }
uint amd_sadw(uint x, uint y, uint sum) { return abs_diff(x & 0xffff, y & 0xffff) + abs_diff(x >> 16, y >> 16) + sum; }
uint amd_sadd(uint x, uint y, uint sum) { return abs_diff(x, y) + sum; }

#define WORD_DISTANCE(index) amd_sad(x[index], y[index], 0)
uint amd_sad4(uint4 x, uint4 y, uint sum) { return SUM_OVER_BYTES(WORD_DISTANCE) + sum; }

// Four sums of 16 bits, for four windows that are a byte apart.
#define WINDOW(function, index) ((ulong)(ushort)function(x >> index * 8, y, sums >> index * 16) << index * 16)
#define PLAIN_WINDOW(index) WINDOW(amd_sad, index)
#define MASKED_WINDOW(index) WINDOW(amd_msad, index)
ulong amd_qsad(ulong x, uint y, ulong sums) { return SUM_OVER_BYTES(PLAIN_WINDOW); }
ulong amd_mqsad(ulong x, uint y, ulong sums) { return SUM_OVER_BYTES(MASKED_WINDOW); }

uint amd_bfm(uint width, uint offset) { return ((1U << width) - 1) << offset; }
uint amd_bfe(uint x, uint offset, uint width) { return bitfield_extract_unsigned(x >> offset, 0, width & 31); }
int amd_bfe(int x, uint offset, uint width) { return bitfield_extract_signed(x >> offset, 0, width & 31); }

#define OF_THREE(T, least, most)                              \
  T amd_min3(T x, T y, T z) { return least(least(x, y), z); } \
  T amd_max3(T x, T y, T z) { return most(most(x, y), z); }   \
  T amd_median3(T x, T y, T z) { return most(least(x, y), least(most(x, y), z)); }
OF_THREE(int, min, max)
OF_THREE(uint, min, max)
OF_THREE(float, fmin, fmax)
