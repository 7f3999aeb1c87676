// What a generic file can know about its type. It is included with T defined, and undefines T at its end.

#define JOIN_TOKENS(first, second) first##second
#define JOIN(first, second) JOIN_TOKENS(first, second)
#define AS(Type, value) __builtin_astype(value, Type)
#define RARELY(condition) __builtin_expect(condition, 0)

// clang-format off
//                          bits  unsigned  twice as wide  floating  lowest     highest
#define TRAITS_OF_char      8,    uchar,    short,         0,        CHAR_MIN,  CHAR_MAX
#define TRAITS_OF_uchar     8,    uchar,    ushort,        0,        0,         UCHAR_MAX
#define TRAITS_OF_short     16,   ushort,   int,           0,        SHRT_MIN,  SHRT_MAX
#define TRAITS_OF_ushort    16,   ushort,   uint,          0,        0,         USHRT_MAX
#define TRAITS_OF_int       32,   uint,     long,          0,        INT_MIN,   INT_MAX
#define TRAITS_OF_uint      32,   uint,     ulong,         0,        0,         UINT_MAX
#define TRAITS_OF_long      64,   ulong,    void,          0,        LONG_MIN,  LONG_MAX
#define TRAITS_OF_ulong     64,   ulong,    void,          0,        0,         ULONG_MAX
#define TRAITS_OF_half      16,   ushort,   float,         1,        -INFINITY, INFINITY
#define TRAITS_OF_float     32,   uint,     double,        1,        -INFINITY, INFINITY
#define TRAITS_OF_double    64,   ulong,    void,          1,        -INFINITY, INFINITY
// clang-format on

#define COLUMN_1(a, ...) a
#define COLUMN_2(a, b, ...) b
#define COLUMN_3(a, b, c, ...) c
#define COLUMN_4(a, b, c, d, ...) d
#define COLUMN_5(a, b, c, d, e, ...) e
#define COLUMN_6(a, b, c, d, e, f) f
#define APPLY(macro, arguments) macro(arguments)
#define TRAIT(column) APPLY(column, JOIN(TRAITS_OF_, T))

#define BITS TRAIT(COLUMN_1)
#define U TRAIT(COLUMN_2)
#define WIDE TRAIT(COLUMN_3)
#define IS_FLOATING TRAIT(COLUMN_4)
#define LOWEST TRAIT(COLUMN_5)
#define HIGHEST TRAIT(COLUMN_6)
#define IS_SIGNED (LOWEST < 0)

// The layout of a floating-point T.
#define FRACTION_BITS (BITS == 16 ? 10 : BITS == 32 ? 23 : 52)
#define EXPONENT_BIAS (BITS == 16 ? 15 : BITS == 32 ? 127 : 1023)
#define SIGN_BIT ((U)((U)1 << (BITS - 1)))
#define EXPONENT_FIELD AS(U, (T)INFINITY)
#define SMALLEST_NORMAL AS(T, (U)((U)1 << FRACTION_BITS))
// From here up, every value is a whole number.
#define FIRST_WITHOUT_FRACTION ((T)(1L << FRACTION_BITS))
// A sum of squares below this may have lost bits to underflow.
#define SMALL_SQUARE (SMALLEST_NORMAL * FIRST_WITHOUT_FRACTION)
