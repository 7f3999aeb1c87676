//= expect_pointer(
static void expect_pointer(long long call, const char* actual, const void* pointer) {
  if (memcmp(actual, &pointer, sizeof pointer) != 0 && is_worth_printing(++count.differences)) {
    printf("Call #%lld: a pointer in the result does not point where it did in the recording.\n", call);
  }
}

//= Type
// UNKNOWN words are taken for floats if they have a tolerance and look like floats.
typedef enum { UNKNOWN, SIGNED, UNSIGNED, FLOATING } Kind;

// `count` numbers of `size` bytes, from `offset` in an element. A packed pixel's channel has only some of the bits.
typedef struct {
  const char* name;
  Kind kind;
  size_t offset, size, count;
  unsigned shift, bits;
  // How far a result may be from the recorded one.
  double relative, absolute;
} Member;

// Bytes that are in no member are padding, and are not compared.
typedef struct {
  const char* name;
  size_t size, member_count;
  const Member* members;
} Type;

//= expect_from(
static double magnitude(double value) { return value < 0 ? -value : value; }
static double larger(double one, double other) { return one > other ? one : other; }
static int is_finite(double value) { return value - value == 0; }

static uint64_t bits_of(const Member* member, const char* at) {
  uint64_t bits = 0;
  memcpy(&bits, at, member->size);
  return member->bits == 0 ? bits : bits >> member->shift & ((UINT64_C(1) << member->bits) - 1);
}

static int64_t integer_of(const Member* member, const char* at) {
  const uint64_t sign = UINT64_C(1) << (8 * member->size - 1);
  return (int64_t)((bits_of(member, at) ^ sign) - sign);
}

static double number_of(const Member* member, const char* at) {
  const uint64_t bits = bits_of(member, at);
  if (member->kind == SIGNED || member->kind == UNSIGNED) {
    return member->kind == SIGNED ? (double)integer_of(member, at) : (double)bits;
  }
  const union {
    uint64_t bits;
    float single;
    double wide;
  } number = {bits};
  if (member->size != sizeof(cl_half)) {
    return member->size == sizeof(float) ? number.single : number.wide;
  }
  const unsigned exponent = bits >> 10 & 31;
  const unsigned fraction = bits & 1023;
  const double value = exponent == 31  ? (fraction == 0 ? (double)CL_INFINITY : (double)CL_NAN)
                       : exponent == 0 ? fraction * 0x1p-24
                                       : (1024 + fraction) * 0x1p-25 * (1U << exponent);
  return bits >> 15 != 0 ? -value : value;
}

static int looks_like_float(double value) { return value == 0 || (is_finite(value) && magnitude(value) >= CL_FLT_MIN); }

static int agree(const Member* member, const char* recorded, const char* actual, double scale) {
  const int is_same = bits_of(member, recorded) == bits_of(member, actual);
  if (is_same || (member->relative == 0 && member->absolute == 0)) {
    return is_same;
  }
  const double one = number_of(member, recorded);
  const double other = number_of(member, actual);
  if (member->kind == UNKNOWN && !(looks_like_float(one) && looks_like_float(other))) {
    return 0;
  }
  if (!is_finite(one) || !is_finite(other)) {
    return one != one && other != other;
  }
  const double size = larger(larger(magnitude(one), magnitude(other)), scale / 10);
  return magnitude(one - other) <= larger(member->relative * size, member->absolute);
}

// Cancellation leaves a small result with the error of large terms, so its neighbours' size counts too. One that is
// exactly as recorded may be a mark such as FLT_MAX, and counts as at most 1.
static double scale_of(const Type* type, const Member* member, const char* recorded, const char* actual, size_t size) {
  double scale = 0;
  for (size_t start = member->offset; member->relative != 0 && start < size; start += type->size) {
    for (size_t at = start; at < start + member->count * member->size; at += member->size) {
      const double value = magnitude(number_of(member, recorded + at));
      if (is_finite(value) && agree(member, recorded + at, actual + at, 0)) {
        scale = larger(scale, value > 1 && memcmp(recorded + at, actual + at, member->size) == 0 ? 1 : value);
      }
    }
  }
  return scale;
}

static void print_number(const Member* member, const char* at) {
  if (member->kind == FLOATING) {
    printf("%.*g", member->size == sizeof(double) ? 17 : 9, number_of(member, at));
  } else if (member->kind == SIGNED) {
    printf("%lld", (long long)integer_of(member, at));
  } else {
    printf(member->kind == UNSIGNED ? "%llu" : "0x%08llx", (unsigned long long)bits_of(member, at));
  }
}

typedef struct {
  size_t count, first;
  const Member* member;
} Differences;

static Differences compare(const Type* type, const char* recorded, const char* actual, size_t size) {
  const size_t group_size = 256 * type->size;
  Differences found = {0, SIZE_MAX, NULL};
  for (size_t group = 0; group < size; group += group_size) {
    const size_t length = size - group < group_size ? size - group : group_size;
    if (memcmp(recorded + group, actual + group, length) == 0) {
      continue;
    }
    for (const Member* member = type->members; member < type->members + type->member_count; ++member) {
      const double scale = scale_of(type, member, recorded + group, actual + group, length);
      for (size_t number = 0; number < length / type->size * member->count; ++number) {
        const size_t at =
            group + number / member->count * type->size + member->offset + number % member->count * member->size;
        if (!agree(member, recorded + at, actual + at, scale)) {
          found = at < found.first ? (Differences){found.count, at, member} : found;
          ++found.count;
        }
      }
    }
  }
  return found;
}

// Compares a result with the recorded one at `place` in data.bin. It starts `lead` bytes after element 0 of `name`.
static void expect_from(size_t lead, long long call, const char* name, const Type* type, const char* result,
                        size_t size, uint64_t place) {
  const size_t before = lead % type->size;
  const size_t padded = (before + size + type->size - 1) / type->size * type->size;
  char* recorded = allocate(2 * padded, 1);
  char* actual = recorded + padded;
  load(recorded + before, size, place);
  memcpy(actual + before, result, size);
  ++count.results;
  const Differences found = compare(type, recorded, actual, padded);
  if (found.member != NULL && is_worth_printing(++count.differences)) {
    printf("Call #%lld, %s as %s: element %zu%s", call, name, type->name, lead / type->size + found.first / type->size,
           found.member->name == NULL ? "" : found.member->name);
    if (found.member->count > 1) {
      printf("[%zu]", (found.first % type->size - found.member->offset) / found.member->size);
    }
    printf(" is ");
    print_number(found.member, actual + found.first);
    printf(" here and ");
    print_number(found.member, recorded + found.first);
    printf(" in the recording. Numbers that differ: %zu, in %zu elements.\n", found.count, padded / type->size);
  }
  deallocate(recorded);
}

//= expect(
static void expect(long long call, const char* name, const Type* type, const char* result, size_t size,
                   uint64_t place) {
  expect_from(0, call, name, type, result, size, place);
}
