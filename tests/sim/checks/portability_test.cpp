#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

Rig rig_as(const char* profile, const char* checks = "default") {
  setenv("CLMIMIC_AS", profile, 1);
  setenv("CLMIMIC_CHECK", checks, 1);
  return {};
}

// The compiler's own count of warnings is all that may be printed.
#define EXPECT_NO_FINDING(statement) \
  EXPECT_EXIT(((statement), std::exit(0)), testing::ExitedWithCode(0), "^([0-9]+ warnings? generated.\n)?$")

cl_int make_sub_buffer(const Rig& rig, std::size_t origin, std::size_t size) {
  const cl_buffer_region region{origin, size};
  cl_int status = CL_SUCCESS;
  const Mem part = clCreateSubBuffer(rig.empty_buffer(4096), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  return status;
}

void build_as(const char* profile, const std::string& source, const std::string& options = "") {
  std::ignore = rig_as(profile).build(source, options);
}

TEST(Portability, FindsACallThatOnlyThisDriverAccepts) {
  EXPECT_FINDING(make_sub_buffer(rig_as("nvidia-h100"), 4, 16),
                 "misaligned sub-buffer.*portability.*intel-cpu and pocl return CL_MISALIGNED_SUB_BUFFER_OFFSET");
  EXPECT_FINDING(make_sub_buffer(rig_as("nvidia-h100"), 1024, 4096), "past the end of its parent");
  EXPECT_NO_FINDING(make_sub_buffer(rig_as("nvidia-h100"), 1024, 16));
  EXPECT_NO_FINDING(make_sub_buffer(rig_as("nvidia-h100", "-portability"), 4, 16));
}

TEST(Portability, TakesAnErrorForNoFinding) {
  EXPECT_NO_FINDING(make_sub_buffer(rig_as("generic"), 4, 16));
  // PoCL waives the rule about the origin, and then refuses the call for its end.
  EXPECT_NO_FINDING(make_sub_buffer(rig_as("pocl"), 8192, 16));
}

TEST(Portability, LeavesAloneWhatEveryMeasuredDriverAccepts) {
  const auto launch = [](const Rig& rig) { rig.launch(rig.kernel("kernel void k() {}", "k"), {1024}, {1024}); };
  EXPECT_NO_FINDING(launch(rig_as("nvidia-h100")));
}

TEST(Portability, FindsWhatALenientCompilerAccepts) {
  const auto in_kernel = [](const std::string& body) { return "kernel void k(global long* o) {\n" + body + "\n}"; };
  const std::string recursive = "int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }\n";
  EXPECT_FINDING(build_as("pocl", recursive + in_kernel("*o = f(*o);")),
                 "recursion .<source>:1:.*1 . int f.*intel-cpu fails the build");
  EXPECT_FINDING(build_as("nvidia-h100", in_kernel("global int* p = *o; *p = 1;")), "integer and a pointer.*:2:");
  EXPECT_FINDING(build_as("nvidia-h100", in_kernel("if (0) unknown(1);")), "undeclared function");
  EXPECT_FINDING(build_as("nvidia-h100", in_kernel("atomic_add(o, 1);")), "atomic_ function on 64 bits");
  EXPECT_FINDING(build_as("nvidia-h100", in_kernel("work_group_barrier(0);"), "-cl-std=CL1.2"),
                 "work_group_barrier in");
}

TEST(Portability, FindsRelianceOnALaterDefaultLanguage) {
  const std::string generic = "void set(int* p) { *p = 1; }\nkernel void k(global int* o) { set(o); }";
  const std::string variable = "global int total;\nkernel void k(global int* o) { *o = total++; }";
  const std::string function = "kernel void k(global int* o) { *o = get_global_linear_id(); }";
  EXPECT_FINDING(build_as("nvidia-h100", generic), "no address space .<source>:2:.*intel-cpu and pocl fail the build");
  EXPECT_FINDING(build_as("nvidia-h100", variable), "program-scope.*<source>:1:");
  EXPECT_FINDING(build_as("pocl", function), "function of OpenCL C 2.0");
  for (const std::string& source : {generic, variable, function}) {
    EXPECT_NO_FINDING(build_as("nvidia-h100", source, "-cl-std=CL2.0"));
    EXPECT_NO_FINDING(build_as("nvidia-h100", "#if __OPENCL_C_VERSION__ >= 200\n" + source + "\n#endif"));
  }
}

TEST(Portability, AcceptsASourceThatEveryCompilerDoes) {
  const std::string source = R"(
      const sampler_t nearest = CLK_FILTER_NEAREST;
      constant int table[] = {1, 2};
      int ctz_of(int* p) { return *p; }
      void work_group_step(local int* p) { atomic_inc(p); }
      kernel void k(global float* o, global long* n, read_only image2d_t image, local int* shared) {
        local int own[2];
        int x = table[1];
        global void* either = o != NULL && NULL != n ? o : NULL;
        global float* again = (global float*)(size_t)either;
        vstore4(vload4(0, o) + read_imagef(image, nearest, (int2)(0)), 0, again);
        o[0] = fract(o[1], o + 2) + ctz_of(&x) + (o == 0) + !o;
        atom_add(n, 1);
        atomic_add(own, 1);
        work_group_step(shared);
        event_t copy = async_work_group_copy(shared, (global int*)o, 1, 0);
        wait_group_events(1, &copy);
        printf("%p %s", o, "text");
      })";
  for (const char* profile : {"generic", "nvidia-h100", "intel-cpu", "pocl"}) {
    EXPECT_EXIT((build_as(profile, source), std::exit(0)), testing::ExitedWithCode(0), "") << profile;
  }
}

}  // namespace
}  // namespace simtest
