// The calls on kernels: queries, arguments, launches and their errors.

#include "tests/sim/programs/program_rig.hpp"

namespace simtest {
namespace {

class Kernels : public ProgramTest {
 protected:
  cl_int launch_status(cl_kernel k, const Sizes& global, const Sizes& local = {}, const Sizes& offset = {}) {
    return clEnqueueNDRangeKernel(queue, k, global.size(), offset.empty() ? nullptr : offset.data(), global.data(),
                                  local.empty() ? nullptr : local.data(), 0, nullptr, nullptr);
  }

  Mem image(cl_mem_flags flags, cl_mem_object_type type = CL_MEM_OBJECT_IMAGE2D) {
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    cl_image_desc description{};
    description.image_type = type;
    description.image_width = description.image_height = 4;
    return CREATE(clCreateImage, context, flags, &format, &description, nullptr);
  }
};
using Arguments = Kernels;
using Launches = Kernels;

template <class Value>
cl_int set_status(cl_kernel kernel, cl_uint index, const Value& value) {
  return clSetKernelArg(kernel, index, sizeof value, &value);
}

TEST_F(Kernels, AreMadeByNameOrAllAtOnce) {
  const Program program = build("kernel void a() {} void helper() {} kernel void b(int x) {}");
  EXPECT_EQ(STATUS_OF(clCreateKernel, program, "helper"), CL_INVALID_KERNEL_NAME);
  EXPECT_EQ(STATUS_OF(clCreateKernel, program, nullptr), CL_INVALID_VALUE);

  std::array<cl_kernel, 2> handles{};
  cl_uint count = 0;
  EXPECT_EQ(clCreateKernelsInProgram(program, 1, handles.data(), nullptr), CL_INVALID_VALUE);
  CALL(clCreateKernelsInProgram, program, 2, handles.data(), &count);
  const std::array<Kernel, 2> kernels{handles[0], handles[1]};
  EXPECT_EQ(count, 2);
  EXPECT_EQ(query_text(clGetKernelInfo, kernels[1], CL_KERNEL_FUNCTION_NAME), "b");
  EXPECT_EQ(query<cl_uint>(clGetKernelInfo, kernels[1], CL_KERNEL_NUM_ARGS), 1);
  EXPECT_EQ(query<cl_program>(clGetKernelInfo, kernels[1], CL_KERNEL_PROGRAM), program);
  EXPECT_EQ(clCreateKernelsInProgram(build(""), 0, handles.data(), nullptr), CL_SUCCESS);
}

TEST_F(Kernels, DescribeTheirAttributesAndMemory) {
  const Kernel k = kernel(R"(
    kernel void inner(global int* p) { local int more[10]; more[*p] = 1; }
    kernel void unrelated(global int* p) { local int other[1000]; other[*p] = 1; }
    __attribute__((reqd_work_group_size(4, 2, 1))) __attribute__((vec_type_hint(uint4)))
    kernel void k(global int* p, local int* given) { local int own[100]; int mine[8]; own[3] = mine[*p]; inner(p); }
  )",
                          "k");
  EXPECT_EQ(query_text(clGetKernelInfo, k, CL_KERNEL_ATTRIBUTES), "vec_type_hint(uint4) reqd_work_group_size(4,2,1)");
  EXPECT_THAT(query_list<std::size_t>(clGetKernelWorkGroupInfo, k, nullptr, CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
              ElementsAre(4, 2, 1));
  EXPECT_EQ(query<cl_ulong>(clGetKernelWorkGroupInfo, k, device, CL_KERNEL_PRIVATE_MEM_SIZE), 32);
  set_argument(k, 1, Local{60});
  EXPECT_EQ(query<cl_ulong>(clGetKernelWorkGroupInfo, k, device, CL_KERNEL_LOCAL_MEM_SIZE), 500);
  EXPECT_EQ(clGetKernelWorkGroupInfo(k, device, CL_KERNEL_GLOBAL_WORK_SIZE, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Kernels, DescribeTheirArgumentsOnlyIfAskedTo) {
  const std::string source =
      "typedef float real; kernel void k(const global unsigned int* restrict in, volatile local real* shared,"
      "constant char4* table, write_only image2d_t picture, const int count) {}";
  EXPECT_EQ(clGetKernelArgInfo(kernel(source, "k"), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr),
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE);

  const Kernel k = CREATE(clCreateKernel, linked({compiled(source, "-cl-kernel-arg-info")}), "k");
  using Description = std::tuple<std::string, std::string, cl_uint, cl_uint, cl_bitfield>;
  const auto describe = [&](cl_uint index) {
    return Description{query_text(clGetKernelArgInfo, k, index, CL_KERNEL_ARG_NAME),
                       query_text(clGetKernelArgInfo, k, index, CL_KERNEL_ARG_TYPE_NAME),
                       query<cl_uint>(clGetKernelArgInfo, k, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
                       query<cl_uint>(clGetKernelArgInfo, k, index, CL_KERNEL_ARG_ACCESS_QUALIFIER),
                       query<cl_bitfield>(clGetKernelArgInfo, k, index, CL_KERNEL_ARG_TYPE_QUALIFIER)};
  };
  constexpr cl_uint none = CL_KERNEL_ARG_ACCESS_NONE;
  EXPECT_EQ(describe(0), Description("in", "uint*", CL_KERNEL_ARG_ADDRESS_GLOBAL, none,
                                     CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT));
  EXPECT_EQ(describe(1),
            Description("shared", "real*", CL_KERNEL_ARG_ADDRESS_LOCAL, none, CL_KERNEL_ARG_TYPE_VOLATILE));
  EXPECT_EQ(describe(2),
            Description("table", "char4*", CL_KERNEL_ARG_ADDRESS_CONSTANT, none, CL_KERNEL_ARG_TYPE_CONST));
  EXPECT_EQ(describe(3),
            Description("picture", "image2d_t", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ACCESS_WRITE_ONLY, 0));
  EXPECT_EQ(describe(4), Description("count", "int", CL_KERNEL_ARG_ADDRESS_PRIVATE, none, 0));
  EXPECT_EQ(clGetKernelArgInfo(k, 5, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr), CL_INVALID_ARG_INDEX);
}

TEST_F(Kernels, PredictTheirSubGroups) {
  const Kernel k = kernel(storing("get_max_sub_group_size() * 1000 + get_num_sub_groups()"), "k");
  const Mem out = empty_buffer(8);
  set_arguments(k, out);
  const auto ask = [&](cl_kernel_sub_group_info name, const Sizes& input) {
    return query<std::size_t>(clGetKernelSubGroupInfo, k, device, name, input.size() * sizeof(std::size_t),
                              input.data());
  };
  for (const Sizes& local : {Sizes{5}, Sizes{10, 5}, Sizes{ask(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, {3})}}) {
    launch(k, local, local);
    EXPECT_EQ(read<std::size_t>(out)[0], ask(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, local) * 1000 +
                                             ask(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, local));
  }
  EXPECT_EQ(read<std::size_t>(out)[0] % 1000, 3);
  EXPECT_EQ(ask(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, {ask(CL_KERNEL_MAX_NUM_SUB_GROUPS, {}) + 1}), 0);
  EXPECT_EQ(clGetKernelSubGroupInfo(k, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 8, nullptr, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(Arguments, OfEveryKindReachTheKernel) {
  const Kernel k = kernel(R"(
    typedef struct { char c; double d; } Pair;
    kernel void k(global long* out, char c, int3 v, Pair pair, constant int* table, global int* null, local int* spare,
                  global int* svm) {
      spare[3] = 5;
      out[0] = c; out[1] = v.z; out[2] = pair.c + pair.d; out[3] = table[1]; out[4] = null == 0; out[5] = spare[3];
      out[6] = svm[-1];
    })",
                          "k");
  struct {
    char c;
    double d;
  } const pair{1, 30};
  const Mem out = empty_buffer(7 * sizeof(cl_long));
  std::vector<int> numbers(64);
  numbers[33] = 4;
  const Mem whole = buffer_of(numbers);
  const cl_buffer_region region{128, 8};
  const Mem part = CREATE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  auto* svm = static_cast<int*>(clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 16, 0));
  svm[1] = 6;

  set_arguments(k, out, char{-1}, cl_int3{{0, 1, 2}}, pair, part, cl_mem{}, Local{16});
  CALL(clSetKernelArgSVMPointer, k, 7, svm + 2);
  launch(k, {1});
  EXPECT_THAT(read<cl_long>(out), ElementsAre(-1, 2, 31, 4, 1, 5, 6));
  clSVMFree(context, svm);
  expect_finding("a freed argument 'svm'", [&] { EXPECT_EQ(launch_status(k, {1}), CL_INVALID_OPERATION); });
}

TEST_F(Arguments, MustSuitTheirParameters) {
  const Kernel k = kernel(
      "kernel void k(int3 v, global int* p, local int* l, read_only image2d_t r, write_only image2d_t w, sampler_t s) "
      "{}",
      "k");
  const Mem buffer = empty_buffer(4);
  const cl_int3 value{};
  EXPECT_EQ(set_status(k, 6, 0), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(k, 0, 12, &value), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(k, 0, 16, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArgSVMPointer(k, 0, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set_status(k, 1, 0), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(set_status(k, 1, cl_ulong{0x1234}), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set_status(k, 1, image(0)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set_status(k, 1, Rig().empty_buffer(4)), CL_INVALID_CONTEXT);
  EXPECT_EQ(clSetKernelArg(k, 2, 0, nullptr), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(set_status(k, 2, 0), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set_status(k, 3, buffer), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set_status(k, 3, cl_mem{}), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set_status(k, 3, image(0, CL_MEM_OBJECT_IMAGE1D)), CL_INVALID_MEM_OBJECT);
  expect_finding("write-only image passed.*read-only image passed", [&] {
    EXPECT_EQ(set_status(k, 3, image(CL_MEM_WRITE_ONLY)), CL_INVALID_ARG_VALUE);
    EXPECT_EQ(set_status(k, 4, image(CL_MEM_READ_ONLY)), CL_INVALID_ARG_VALUE);
  });
  EXPECT_EQ(set_status(k, 5, buffer), CL_INVALID_SAMPLER);

  const cl_bool yes = CL_TRUE;
  EXPECT_EQ(clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, 0, nullptr), CL_SUCCESS);
  EXPECT_EQ(clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, 4, &yes), CL_INVALID_VALUE);
  EXPECT_EQ(clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 4, &yes), CL_INVALID_OPERATION);
  EXPECT_EQ(clSetKernelExecInfo(k, 0, 4, &yes), CL_INVALID_VALUE);
}

TEST_F(Arguments, AreCopiedByACloneAndByALaunch) {
  Kernel k = kernel("kernel void k(global int* out, int i) { out[i] = i; }", "k");
  const Mem out = empty_buffer(4 * sizeof(int));
  set_arguments(k, out, 1);
  const Kernel clone = CREATE(clCloneKernel, k);
  set_argument(k, 1, 2);
  const Event gate = CREATE(clCreateUserEvent, context);
  CALL(clEnqueueTask, queue, k, 1, gate.address(), nullptr);
  set_argument(k, 1, 3);
  k = {};
  CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  launch(clone, {1});
  EXPECT_THAT(read<int>(out), ElementsAre(testing::_, 1, 2, testing::Ne(3)));
}

TEST_F(Arguments, MustAllBeSetAndAlive) {
  const Kernel k = kernel(storing("1"), "k");
  EXPECT_EQ(launch_status(k, {1}), CL_INVALID_KERNEL_ARGS);
  expect_finding("a released argument 'out'", [&] {
    set_arguments(k, empty_buffer(8));
    EXPECT_EQ(launch_status(k, {1}), CL_INVALID_KERNEL_ARGS);
  });
}

TEST_F(Launches, RefuseBadRanges) {
  const Kernel k = kernel("kernel void k() {}", "k");
  EXPECT_EQ(launch_status(k, {}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(launch_status(k, {1, 1, 1, 1}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(launch_status(k, {1ULL << 40U, 1ULL << 40U}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(launch_status(k, {2}, {}, {SIZE_MAX - 1}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(launch_status(k, {10}, {4}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch_status(k, {10}, {0}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch_status(k, {64, 64}, {64, 64}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch_status(k, {2048}, {2048}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(clEnqueueTask(Rig().queue, k, 0, nullptr, nullptr), CL_INVALID_CONTEXT);
}

TEST_F(Launches, OfNoWorkItemsDoNothing) {
  const Kernel k = kernel(storing("1"), "k");
  const Mem out = buffer_of(std::vector<cl_long>{5});
  set_arguments(k, out);
  launch(k, {4, 0});
  EXPECT_EQ(clEnqueueNDRangeKernel(queue, k, 1, nullptr, nullptr, nullptr, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_THAT(read<cl_long>(out), ElementsAre(5));
}

TEST_F(Launches, MayBeUnevenOnlyFromOpenClC2) {
  const std::string source = "kernel void k() {}";
  EXPECT_EQ(launch_status(kernel(source, "k", "-cl-std=CL3.0"), {10}, {4}), CL_SUCCESS);
  EXPECT_EQ(launch_status(kernel(source, "k", "-cl-std=CL3.0 -cl-uniform-work-group-size"), {10}, {4}),
            CL_INVALID_WORK_GROUP_SIZE);
  const Program reloaded = loaded(binary_of(build(source, "-cl-std=CL3.0")));
  CALL(clBuildProgram, reloaded, 0, nullptr, "-cl-uniform-work-group-size", nullptr, nullptr);
  EXPECT_EQ(launch_status(Kernel(CREATE(clCreateKernel, reloaded, "k")), {10}, {4}), CL_INVALID_WORK_GROUP_SIZE);
  const Kernel mixed = CREATE(clCreateKernel, linked({compiled(source, "-cl-std=CL3.0"), compiled("")}), "k");
  EXPECT_EQ(launch_status(mixed, {10}, {4}), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(Launches, ChooseALocalSizeThatDividesTheRange) {
  const std::string source = storing("get_local_size(0) * 1000 + get_local_size(1)");
  const Mem out = empty_buffer(8);
  const auto chosen = [&](const Kernel& k, const Sizes& global) {
    set_arguments(k, out);
    launch(k, global);
    return read<cl_long>(out)[0];
  };
  const Kernel free = kernel(source, "k");
  EXPECT_EQ(chosen(free, {4096}), 256'001);
  EXPECT_EQ(chosen(free, {1000}), 250'001);
  EXPECT_EQ(chosen(free, {1009}), 1'001);
  EXPECT_EQ(chosen(free, {1920, 4}), 240'001);
  EXPECT_EQ(chosen(free, {32, 100}), 32'005);

  const Kernel bound = kernel("__attribute__((reqd_work_group_size(4, 2, 1)))" + source, "k");
  EXPECT_EQ(chosen(bound, {8, 8}), 4'002);
  EXPECT_EQ(launch_status(bound, {8, 8}, {2, 4}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch_status(bound, {8}), CL_INVALID_WORK_GROUP_SIZE);
}

TEST(Profiles, AnOldDeviceHasStricterRanges) {
  expect_under_profile("[[devices]]\nCL_DEVICE_VERSION = \"OpenCL 1.0 old\"\n", [](const ProgramRig& rig) {
    const Kernel k = rig.kernel("__attribute__((reqd_work_group_size(1, 1, 1))) kernel void k() {}", "k");
    const auto status = [&](const std::size_t* offset, const std::size_t* global, const std::size_t* local) {
      return clEnqueueNDRangeKernel(rig.queue, k, 1, offset, global, local, 0, nullptr, nullptr);
    };
    const std::size_t zero = 0;
    const std::size_t one = 1;
    EXPECT_EQ(status(nullptr, &one, &one), CL_SUCCESS);
    EXPECT_EQ(status(&zero, &one, &one), CL_INVALID_GLOBAL_OFFSET);
    EXPECT_EQ(status(nullptr, &zero, &one), CL_INVALID_GLOBAL_WORK_SIZE);
    EXPECT_EQ(status(nullptr, &one, nullptr), CL_INVALID_WORK_GROUP_SIZE);
  });
}

TEST_F(Launches, HaveIdsBeyond32Bits) {
  const Kernel k = kernel(storing("get_global_id(0)"), "k");
  const Mem out = empty_buffer(8);
  set_arguments(k, out);
  for (const std::size_t offset : {std::size_t{7}, std::size_t{1} << 31U, std::size_t{5} << 40U}) {
    launch(k, {1}, {}, {offset});
    EXPECT_THAT(read<std::size_t>(out), ElementsAre(offset));
  }
}

TEST_F(Launches, MustFitTheDevice) {
  const Kernel k = kernel("kernel void k(local char* a, local char* b) { local char own[8]; own[*a] = 1; }", "k");
  const auto room = device_info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  set_arguments(k, Local{room - 8}, Local{1});
  EXPECT_EQ(launch_status(k, {1}), CL_OUT_OF_RESOURCES);
  set_arguments(k, Local{SIZE_MAX}, Local{2});
  EXPECT_EQ(launch_status(k, {1}), CL_OUT_OF_RESOURCES);

  const Kernel large = kernel("typedef struct { char bytes[5000]; } Large; kernel void k(Large large) {}", "k");
  set_arguments(large, std::array<char, 5000>{});
  EXPECT_EQ(launch_status(large, {1}), CL_OUT_OF_RESOURCES);
}

TEST_F(Launches, PrintAfterWhatTheProgramHasPrinted) {
  const Kernel k = kernel("kernel void k() { printf(\"%s %d\\n\", \"item\", (int)get_global_id(0)); }", "k");
  testing::internal::CaptureStdout();
  std::printf("host\n");
  launch(k, {2});
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "host\nitem 0\nitem 1\n");
}

void overrun(const ProgramRig& rig, cl_program program) { std::ignore = rig.result_of(program); }

TEST_F(Launches, FindingsQuoteTheLine) {
  EXPECT_FINDING(overrun(*this, build("kernel void k(global long* out) {\r\n\tout[1] = 0;\r\n}")),
                 "^clmimic: out-of-bounds write in kernel 'k' \\(<source>:2:9\\) \\[bounds]\n"
                 "  2 \\|  out\\[1\\] = 0;\n"
                 "  work-item \\(0, 0, 0\\) wrote 8 bytes");
}

TEST_F(Launches, FindingsFollowLineDirectives) {
  EXPECT_FINDING(overrun(*this, build("\n#line 40 \"blur.cl\"" + storing("out[1]"))),
                 "\\(blur.cl:40:42\\) \\[bounds]\n  40 \\| kernel void k");
}

TEST_F(Launches, FindingsQuoteTheRightObjectOrHeader) {
  const std::string caller = "long f(global long* p);" + storing("f(out)");
  const std::string callee = "\nlong f(global long* p) { return p[1]; }";
  EXPECT_FINDING(overrun(*this, linked({compiled(caller), compiled(callee)})),
                 "<source 2>:2:33\\) \\[bounds]\n  2 \\| long f");
  EXPECT_FINDING(overrun(*this, linked({compiled("#include <f.h>\n" + caller, "", {{"f.h", callee}})})),
                 "f.h:2:33\\) \\[bounds]\n  2 \\| long f");
  const auto from_disk = [&] {
    const Scratch scratch;
    scratch.write("f.h", callee);
    overrun(*this, build("#include <f.h>\n" + caller, "-I" + scratch.path.string()));
  };
  EXPECT_FINDING(from_disk(), "/f.h:2:33\\) \\[bounds]\n  2 \\| long f");
}

TEST_F(Launches, ThatCannotBeSimulatedStopWithTheReason) {
  const auto run = [&] {
    const Kernel k = kernel(storing("((_BitInt(100))*out << 70) / (*out + 1)"), "k");
    const Mem out = empty_buffer(8);
    set_arguments(k, out);
    std::exit(launch_status(k, {1}) == CL_SUCCESS ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(125), "cannot run kernel 'k': .");
}

}  // namespace
}  // namespace simtest
