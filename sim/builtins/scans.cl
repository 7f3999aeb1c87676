// The reductions and scans of T with one operation. Included with OPERATION, COMBINE and IDENTITY defined.

#define NAME(stem) JOIN(stem, OPERATION)

// An inclusive scan of any set of lanes. Each lane points at the nearest one whose value it has yet to take in, or at
// itself when there is none, and the reach of those pointers doubles at each step.
static T NAME(scan_lanes)(T x, ulong lanes, uint span) {
  const uint self = get_sub_group_local_id();
  uint previous = previous_of(lanes);
  for (uint reach = 1; reach < span; reach *= 2) {
    const T earlier = sub_group_shuffle(x, previous);
    const uint further = shuffle_word(previous, previous);
    x = previous == self ? x : (T)COMBINE(earlier, x);
    previous = further == previous ? self : further;
  }
  return x;
}

T NAME(sub_group_non_uniform_scan_inclusive)(T x) { return NAME(scan_lanes)(x, active_lanes(), wave_width()); }

T NAME(sub_group_non_uniform_scan_exclusive)(T x) {
  const ulong lanes = active_lanes();
  const uint previous = previous_of(lanes);
  const T earlier = sub_group_shuffle(NAME(scan_lanes)(x, lanes, wave_width()), previous);
  return previous == get_sub_group_local_id() ? (T)IDENTITY : earlier;
}

static T NAME(reduce_lanes)(T x, ulong lanes, uint span) {
  return sub_group_shuffle(NAME(scan_lanes)(x, lanes, span), last_of(lanes));
}

T NAME(sub_group_clustered_reduce)(T x, uint size) {
  const uint span = min(size, wave_width());
  return NAME(reduce_lanes)(x, active_lanes() & cluster_lanes(span), span);
}

T NAME(sub_group_non_uniform_reduce)(T x) { return NAME(sub_group_clustered_reduce)(x, wave_width()); }

#ifdef IS_CORE_OPERATION

// Every lane is here, so that none has to look for its neighbours.
T NAME(sub_group_scan_inclusive)(T x) {
  for (uint reach = 1; reach < wave_width(); reach *= 2) {
    const T earlier = sub_group_shuffle_up(x, reach);
    x = get_sub_group_local_id() < reach ? x : (T)COMBINE(earlier, x);
  }
  return x;
}

static T NAME(to_exclusive)(T inclusive) {
  const T earlier = sub_group_shuffle_up(inclusive, 1);
  return get_sub_group_local_id() == 0 ? (T)IDENTITY : earlier;
}

T NAME(sub_group_scan_exclusive)(T x) { return NAME(to_exclusive)(NAME(sub_group_scan_inclusive)(x)); }

T NAME(sub_group_reduce)(T x) { return sub_group_shuffle(NAME(sub_group_scan_inclusive)(x), get_sub_group_size() - 1); }

#if !HAS_WORK_GROUP_FUNCTIONS

T NAME(intel_sub_group_scan_inclusive)(T x) { return NAME(sub_group_scan_inclusive)(x); }
T NAME(intel_sub_group_scan_exclusive)(T x) { return NAME(sub_group_scan_exclusive)(x); }
T NAME(intel_sub_group_reduce)(T x) { return NAME(sub_group_reduce)(x); }

#else

// The total of the first `waves` waves, from an inclusive scan within each.
static T NAME(total_of_waves)(T inclusive, uint waves) {
  if (get_sub_group_local_id() == get_sub_group_size() - 1) {
    SCRATCH(get_sub_group_id()) = inclusive;
  }
  group_barrier();
  T total = IDENTITY;
  for (uint wave = 0; wave < get_num_sub_groups(); ++wave) {
    const T part = SCRATCH(wave);
    total = wave < waves ? (T)COMBINE(total, part) : total;
  }
  group_barrier();
  return total;
}

T NAME(work_group_reduce)(T x) { return NAME(total_of_waves)(NAME(sub_group_scan_inclusive)(x), UINT_MAX); }

T NAME(work_group_scan_inclusive)(T x) {
  const T inclusive = NAME(sub_group_scan_inclusive)(x);
  const T earlier = NAME(total_of_waves)(inclusive, get_sub_group_id());
  return COMBINE(earlier, inclusive);
}

T NAME(work_group_scan_exclusive)(T x) {
  const T inclusive = NAME(sub_group_scan_inclusive)(x);
  const T exclusive = NAME(to_exclusive)(inclusive);
  const T earlier = NAME(total_of_waves)(inclusive, get_sub_group_id());
  return COMBINE(earlier, exclusive);
}

#endif
#endif

#undef OPERATION
#undef COMBINE
#undef IDENTITY
