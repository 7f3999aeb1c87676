// Misaligned pointers, and divisors of zero.

#include "tests/sim/checks/kernel_run.hpp"

namespace simtest {
namespace {

TEST(Alignment, OfAWordInAnArrayOfBytes) {
  expect_found("default", {"*(global int*)((global char*)b + 5 * i) = 1;"},
               "misaligned write.*work-item .1, 0, 0. wrote 4 bytes at offset 5 of 'b', .* no multiple of 4; 191 more");
  expect_silent("default", {"*(global int*)((global char*)b + 8 * i) = 1;"});
  expect_silent("default", {"if (i % 4 == 0) *(global int*)((global char*)b + 5 * i) = 1;"});
}

TEST(Alignment, OfAVectorIsItsSize) {
  expect_found("default", {"b[i] = (*(global int4*)(a + i)).y;"}, "misaligned read.*no multiple of 16");
  expect_silent("default", {"b[i] = vload4(0, a + i).y;"});
}

TEST(Alignment, OfAPointerThatALoopMoves) {
  const std::string loop = "for (int n = 0; n < a[9]; ++n, p += STEP) b[i] += *(global int*)p;";
  expect_found("default", {"global char* p = (global char*)a + 4 * i;\n#define STEP 6\n" + loop}, "misaligned read");
  expect_silent("default", {"global char* p = (global char*)a + 4 * i;\n#define STEP 8\n" + loop});
}

TEST(Alignment, InLocalAndPrivateMemory) {
  expect_found("default", {"local char bytes[512]; *(local int*)(bytes + 4 * l + 2) = l;"},
               "misaligned write.*'bytes'");
  expect_found("default", {"char bytes[8] = {0}; *(int*)(bytes + 1) = l; b[i] = bytes[2];"},
               "misaligned write.*'bytes'");
  expect_silent("default", {"int words[2] = {0}; *(short*)((char*)words + 2) = l; b[i] = words[0];"});
}

TEST(Alignment, IsNotAskedOfAPackedStructure) {
  expect_silent("default", {.body = "((global Record*)b)[i].value = i;",
                            .declarations = "typedef struct __attribute__((packed)) { char tag; int value; } Record;"});
}

TEST(Division, ByZeroIsFoundOnlyWhenAskedFor) {
  const KernelRun run{"b[i] = 100 / (a[i] - 7);"};
  expect_found("division", run, "integer division by zero in kernel 'k' .<source>:2:12.*work-item .7, 0, 0.");
  expect_silent("default", run);
}

TEST(Division, OfEveryKind) {
  expect_found("division", {"b[i] = (ulong)i % (ulong)b[i];"}, "division by zero.*255 more");
  expect_found("division", {"b[i] = ((int4)(8) / (int4)(1, 2, a[i], 4)).x;"}, "division by zero");
  expect_found("division", {"int zero = 0; b[i] = 7 / zero;"}, "division by zero");
}

TEST(Division, ThatATestPreventsIsNoMistake) {
  expect_silent("division", {"b[i] = a[i] != 0 ? 100 / a[i] : 0;"});
  expect_silent("division", {"for (int n = 0; n < a[0]; ++n) b[i] += 100 / a[0];"});
  expect_silent("division", {"b[i] = (int)(1.0f / a[i] > 2);"});
}

}  // namespace
}  // namespace simtest
