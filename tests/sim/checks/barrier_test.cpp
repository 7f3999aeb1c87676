#include "tests/sim/checks/kernel_run.hpp"

namespace simtest {
namespace {

TEST(Barriers, InABranchThatPartOfAGroupTakes) {
  expect_found("default", {"if (l < 10) barrier(CLK_LOCAL_MEM_FENCE); b[i] = 1;"},
               "divergent barrier in kernel 'k' .<source>:2:13.*work-item .0, 0, 0. reached it, but only 10 of the 64");
  expect_silent("default", {"if (g < 2) barrier(CLK_LOCAL_MEM_FENCE); b[i] = 1;"});
  expect_silent("default,-barriers", {"if (l < 10) barrier(CLK_LOCAL_MEM_FENCE); b[i] = 1;"});
}

TEST(Barriers, AfterAnEarlyReturn) {
  expect_found("default", {"if (i >= 250) return; barrier(CLK_LOCAL_MEM_FENCE); b[i] = 1;"},
               "work-item .192, 0, 0. reached it, but only 58 of the 64 in its group did: .* had returned");
  expect_silent("default", {"if (i >= 192) return; barrier(CLK_LOCAL_MEM_FENCE); b[i] = 1;"});
  expect_silent("default", {"barrier(CLK_LOCAL_MEM_FENCE); if (i >= 250) return; b[i] = 1;"});
}

TEST(Barriers, ThatWholeWavesSkip) {
  expect_found("default", {"if (l < 512) barrier(CLK_LOCAL_MEM_FENCE); b[i] = 1;", {1024}, {1024}},
               "only 512 of the 1,024");
}

TEST(Barriers, OneInEachBranch) {
  expect_found("default",
               {"if (l & 1) { b[i] = 1; barrier(CLK_LOCAL_MEM_FENCE); }\n"
                "else { a[i] = 1; barrier(CLK_LOCAL_MEM_FENCE); }"},
               "others were at the barrier at line [23]");
  expect_found("default",
               {.body = "if (l & 1) { b[i] = 1; sync(); } else { a[i] = 1; sync(); }",
                .declarations = "void sync(void) { barrier(CLK_LOCAL_MEM_FENCE); }"},
               "others came to it by another call");
}

TEST(Barriers, InALoopWhoseLengthVaries) {
  expect_found("default", {"for (int n = l; n < 100; n += 64) barrier(CLK_LOCAL_MEM_FENCE);"}, "only 36 of the 64");
  expect_silent("default", {"for (int n = 0; n < g; ++n) barrier(CLK_LOCAL_MEM_FENCE);", {300}, {5}});
  expect_silent("default", {"for (int n = 0; n < 4; ++n) { for (int m = 0; m < l; ++m) b[i] += m;"
                            "barrier(CLK_LOCAL_MEM_FENCE); }"});
}

TEST(Barriers, BeforeAWorkGroupFunction) {
  expect_found("default",
               {"for (int n = l; n < 100; n += 64) barrier(CLK_LOCAL_MEM_FENCE); b[i] = work_group_reduce_add(1);"},
               "divergent barrier");
}

TEST(Barriers, AreQuotedFromTheTextThatFollowsALineDirective) {
  expect_found("default", {"#line 1\nif (l == 0) barrier(0);"}, "1 \\| if .l == 0. barrier");
}

TEST(Barriers, InGroupsOfUnevenSize) { expect_silent("default", {"barrier(CLK_LOCAL_MEM_FENCE); b[i] = 1;", {250}}); }

TEST(Barriers, InsideAWorkGroupFunction) {
  expect_found("default", {"if (l != 0) b[i] = work_group_reduce_add(l);"}, "divergent barrier .*:2:20");
  expect_silent("all,-leaks", {"b[i] = work_group_reduce_add(l) + work_group_broadcast(l, 3);"});
}

}  // namespace
}  // namespace simtest
