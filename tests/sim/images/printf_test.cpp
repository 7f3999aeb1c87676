#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

class Printf : public SimulatorTest {
 protected:
  std::string output_of(const std::string& body, const Sizes& global = {1}, const Sizes& local = {}) {
    const Kernel printing = kernel(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
        "kernel void print() {" +
            body + "}",
        "print", "-w");
    testing::internal::CaptureStdout();
    launch(printing, global, local);
    return testing::internal::GetCapturedStdout();
  }

  std::string printed(const std::string& arguments) { return output_of("printf(" + arguments + ");"); }
};

TEST_F(Printf, IntegersTakeFlagsWidthsAndPrecisions) {
  EXPECT_EQ(printed(R"("%5d|%-5i|%05d|%+d|% d|%06.3d|%.0u|%%", 1, 2, -3, 4, 5, 6, 0)"),
            "    1|2    |-0003|+4| 5|   006||%");
  EXPECT_EQ(printed(R"("%u %o %#o %x %#X %#x", -1, 8, 8, 255, 255, 0)"), "4294967295 10 010 ff 0XFF 0");
}

TEST_F(Printf, ALengthModifierSetsTheWidthOfAnInteger) {
  EXPECT_EQ(printed(R"("%hhd %hhu %hd %hx %ld %lx", 200, -1, 40000, -1, LONG_MIN, -1L)"),
            "-56 255 -25536 ffff -9223372036854775808 ffffffffffffffff");
}

TEST_F(Printf, CommonMistakesInWidthPrintWhatWasMeant) {
  EXPECT_EQ(printed(R"("%d %ld %zu %llu %lf %v2d", get_global_size(0), -2, sizeof(int), 1UL << 40, 1.5, (int2)(6, 7))"),
            "1 -2 4 1099511627776 1.500000 6,7");
}

TEST_F(Printf, RealsComeInEveryStyle) {
  EXPECT_EQ(printed(R"("%f %8.2f %e %G %#.0f %a %.1A %g", 1.5f, -2.125, 1e100, 1e-5f, 3.0f, 0.75f, 3.0, 0.5h)"),
            "1.500000    -2.12 1.000000e+100 1E-05 3. 0x1.8p-1 0X1.8P+1 0.5");
  EXPECT_EQ(printed(R"("%f %05E %F", INFINITY, -INFINITY, NAN)"), "inf  -INF NAN");
}

TEST_F(Printf, EachElementOfAVectorIsConverted) {
  EXPECT_EQ(
      printed(R"("%#v2hhx %v3hd %+v2hli %v2lu", (uchar2)(250, 1), (short3)(-1, 2, 3), (int2)(4, -5), (ulong2)(-1, 0))"),
      "0xfa,0x1 -1,2,3 +4,-5 18446744073709551615,0");
  EXPECT_EQ(printed(R"("%.1v2hf %4.1v3hlf %v2lg", (half2)(1.5h, -2.0h), (float3)(1, 2, 3), (double2)(1e-300, 8))"),
            "1.5,-2.0  1.0, 2.0, 3.0 1e-300,8");
  EXPECT_EQ(printed(R"("%v16hhd", (char16)(-1))"), "-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1");
}

TEST_F(Printf, TextIsPaddedAndCutButNeverInterpreted) {
  EXPECT_EQ(printed(R"("%3c|%-3c|%5s|%-5s|%.2s|%s|%s", 'a', 'b', "cd", "ef", "ghi", "%n%s", "j\0k")"),
            "  a|b  |   cd|ef   |gh|%n%s|j");
}

TEST_F(Printf, APointerIsItsAddress) {
  const std::string both = output_of(R"(local int word; printf("%p %#lx", &word, (ulong)&word);)");
  EXPECT_EQ(both.substr(0, both.find(' ')), both.substr(both.find(' ') + 1));
  EXPECT_EQ(printed(R"("%5p", (global void*)0)"), "  0x0");
}

TEST_F(Printf, ABadFormatPrintsNothingAndReturnsMinusOne) {
  for (const std::string arguments :
       {R"("a%n", &word)", R"("a%d")", R"("a%")", R"("a%*d", 1, 2)", R"("a%1$d", 1)", R"("a%m", 1)", R"("a%s", 5)",
        R"("a%ls", "b")", R"("a%f", 1)", R"("a%d", 1.0f)", R"x("a%v4hld", (int2)(1))x", R"x("a%d", (int2)(1))x",
        R"x("a%v2c", (char2)(65))x", R"("a%v1hld", 1)"}) {
    EXPECT_EQ(output_of("int word; printf(\"%d\", printf(" + arguments + "));"), "-1") << arguments;
  }
  EXPECT_EQ(output_of(R"(printf("%d", printf("a", 1, 2));)"), "a0");
}

TEST_F(Printf, AbsurdWidthsAndPrecisionsAreBounded) {
  EXPECT_EQ(printed(R"("%99999999999999999999d", 1)"), std::string(4095, ' ') + "1");
  EXPECT_EQ(printed(R"("%.2147483648f", -DBL_MAX)").size(), 1 + 309 + 1 + 4096);
}

TEST_F(Printf, OutputIsInTheOrderOfTheWorkItems) {
  std::string expected;
  for (int item = 0; item < 200; ++item) {
    expected += std::to_string(item) + (item % 3 == 0 ? "!;" : ";");
  }
  EXPECT_EQ(output_of(R"(int id = get_global_id(0); printf("%d", id); if (id % 3 == 0) printf("!"); printf(";");)",
                      {200}, {40}),
            expected);
}

}  // namespace
}  // namespace simtest
