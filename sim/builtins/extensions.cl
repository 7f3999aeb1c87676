// The small extensions of Khronos, Arm and Intel. Those on every integer type are in integer.cl and collectives.cl.

// cl_khr_kernel_clock. A work-item's clock starts at zero and moves only when it is read, so that runs repeat and a
// loop that waits for some time comes to an end.
static ulong read_clock(void) {
  const ulong cycles_between_reads = 64;
  const ulong now = get_clock() + cycles_between_reads;
  set_clock(now);
  return now;
}

#define CLOCK(scope)                                      \
  ulong clock_read_##scope(void) { return read_clock(); } \
  uint2 clock_read_hilo_##scope(void) { return AS(uint2, read_clock()); }
CLOCK(device)
CLOCK(work_group)
CLOCK(sub_group)

// cl_khr_integer_dot_product and cl_arm_integer_dot_product.
#define DOTS(Result, A, B, letters)                                                             \
  Result dot(A a, B b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }                \
  Result dot_acc_sat(A a, B b, Result c) { return add_sat(dot(a, b), c); }                      \
  Result dot_4x8packed_##letters##_##Result(uint a, uint b) { return dot(AS(A, a), AS(B, b)); } \
  Result dot_acc_sat_4x8packed_##letters##_##Result(uint a, uint b, Result c) {                 \
    return dot_acc_sat(AS(A, a), AS(B, b), c);                                                  \
  }
DOTS(uint, uchar4, uchar4, uu)
DOTS(int, char4, char4, ss)
DOTS(int, uchar4, char4, us)
DOTS(int, char4, uchar4, su)

#define ARM_DOTS(Result, Bytes, Shorts)                                                                  \
  Result arm_dot(Bytes a, Bytes b) { return dot(a, b); }                                                 \
  Result arm_dot_acc(Bytes a, Bytes b, Result c) { return dot(a, b) + c; }                               \
  Result arm_dot_acc(Shorts a, Shorts b, Result c) { return (Result)a.x * b.x + (Result)a.y * b.y + c; } \
  Result arm_dot_acc_sat(Bytes a, Bytes b, Result c) { return dot_acc_sat(a, b, c); }
ARM_DOTS(uint, uchar4, ushort2)
ARM_DOTS(int, char4, short2)

// cl_ext_float_atomics, for sim/compiler/builtins/memory.cpp.
uint atom_cmpxchg(uint* place, uint expected, uint desired);
ulong atom_cmpxchg(ulong* place, ulong expected, ulong desired);

// Returns the value that it replaced, which `update` knows as `old`.
#define UPDATE_ATOMICALLY(Type, Word, place, update)                   \
  for (Word seen = atom_cmpxchg((Word*)place, 0, 0);;) {               \
    const Type old = AS(Type, seen);                                   \
    seen = atom_cmpxchg((Word*)place, seen, AS(Word, (Type)(update))); \
    if (seen == AS(Word, old)) {                                       \
      return old;                                                      \
    }                                                                  \
  }

#define FLOAT_ATOMICS(Type, Word)                                                                    \
  Type atomic_float_add(Type* place, Type x) { UPDATE_ATOMICALLY(Type, Word, place, old + x); }      \
  Type atomic_float_sub(Type* place, Type x) { return atomic_float_add(place, -x); }                 \
  Type atomic_float_min(Type* place, Type x) { UPDATE_ATOMICALLY(Type, Word, place, fmin(old, x)); } \
  Type atomic_float_max(Type* place, Type x) { UPDATE_ATOMICALLY(Type, Word, place, fmax(old, x)); }
FLOAT_ATOMICS(float, uint)
FLOAT_ATOMICS(double, ulong)

// cl_intel_split_work_group_barrier. Those that wait have all arrived.
void intel_work_group_barrier_arrive(cl_mem_fence_flags flags) {}
void intel_work_group_barrier_wait(cl_mem_fence_flags flags) { group_barrier(); }
