// The calls on programs: making, building, linking, binaries and their errors.

#include "tests/e2e/harness/text.hpp"
#include "tests/sim/programs/program_rig.hpp"

namespace simtest {
namespace {

using Programs = ProgramTest;
using Linking = ProgramTest;
using Binaries = ProgramTest;

const std::string calls_f = "int f(void);" + storing("f()");
const std::string defines_f = "int f(void) { return 42; }";

TEST_F(Programs, JoinTheirStringsWithoutNuls) {
  std::array<const char*, 3> strings{"abXX", "cd", "e\0f"};
  const std::array<std::size_t, 3> lengths{2, 0, 4};
  const Program program = CREATE(clCreateProgramWithSource, context, 3, strings.data(), lengths.data());
  EXPECT_THAT(query_list<char>(clGetProgramInfo, program, CL_PROGRAM_SOURCE), testing::ElementsAreArray("abcdef"));

  strings[1] = nullptr;
  EXPECT_EQ(STATUS_OF(clCreateProgramWithSource, context, 3, strings.data(), nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(STATUS_OF(clCreateProgramWithSource, context, 0, strings.data(), nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(STATUS_OF(clCreateProgramWithSource, context, 1, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Programs, AnswerQueriesBeforeAndAfterABuild) {
  const Program program = unbuilt("kernel void a() {} void helper() {} kernel void b() {}");
  EXPECT_EQ(query<cl_context>(clGetProgramInfo, program, CL_PROGRAM_CONTEXT), context);
  EXPECT_THAT(query_list<cl_device_id>(clGetProgramInfo, program, CL_PROGRAM_DEVICES), ElementsAre(device));
  EXPECT_EQ(build_info<cl_build_status>(program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
  EXPECT_EQ(build_info<cl_program_binary_type>(program, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_NONE);
  EXPECT_EQ(binary_of(program), "");
  EXPECT_EQ(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, 0, nullptr, nullptr), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(clGetProgramInfo(program, 0, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(STATUS_OF(clCreateKernel, program, "a"), CL_INVALID_PROGRAM_EXECUTABLE);

  CALL(clBuildProgram, program, 0, nullptr, "-w  -DX", nullptr, nullptr);
  EXPECT_EQ(build_info<cl_build_status>(program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_SUCCESS);
  EXPECT_EQ(query_text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS), "-w  -DX");
  EXPECT_EQ(query<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 2);
  EXPECT_EQ(query_text(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "a;b");
  EXPECT_TRUE(query_list<char>(clGetProgramInfo, program, CL_PROGRAM_IL).empty());
}

TEST_F(Programs, AFailedRebuildLeavesNoExecutable) {
  const Program program = build(storing("N"), "-DN=1");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(STATUS_OF(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
  CALL(clBuildProgram, program, 0, nullptr, "-DN=2", nullptr, nullptr);
  EXPECT_EQ(build_log(program), "");
  EXPECT_EQ(result_of(program), 2);
}

TEST_F(Programs, CannotBeBuiltWhileTheyHaveKernels) {
  const Program program = build(storing("1"));
  Kernel k = CREATE(clCreateKernel, program, "k");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_INVALID_OPERATION);
  k = {};
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_SUCCESS);
}

TEST_F(Programs, CallBackWithTheFinalStatusAndMayBeRebuiltThere) {
  struct Seen {
    const ProgramRig& rig;
    std::vector<cl_int> statuses;
  } seen{*this, {}};
  const auto callback = [](cl_program program, void* data) {
    auto& [rig, statuses] = *static_cast<Seen*>(data);
    statuses.push_back(rig.build_info<cl_build_status>(program, CL_PROGRAM_BUILD_STATUS));
    statuses.push_back(clBuildProgram(program, 0, nullptr, "-DN=3", nullptr, nullptr));
  };
  const Program program = unbuilt(storing("N"));
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, callback, &seen), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(seen.statuses, ElementsAre(CL_BUILD_ERROR, CL_SUCCESS));
  EXPECT_EQ(result_of(program), 3);
}

TEST_F(Programs, RefuseBadArgumentsToABuild) {
  const Program program = unbuilt("");
  auto* no_device = reinterpret_cast<cl_device_id>(cl_context{context});
  EXPECT_EQ(clBuildProgram(program, 1, nullptr, nullptr, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clBuildProgram(program, 0, &device, nullptr, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, &no_device), CL_INVALID_VALUE);
  EXPECT_EQ(clBuildProgram(program, 1, &no_device, nullptr, nullptr, nullptr), CL_INVALID_DEVICE);
  EXPECT_EQ(clBuildProgram(reinterpret_cast<cl_program>(device), 0, nullptr, nullptr, nullptr, nullptr),
            CL_INVALID_PROGRAM);

  const char* name = "a.h";
  const auto compile = [&](cl_uint count, const cl_program* headers, const char** names) {
    return clCompileProgram(program, 0, nullptr, nullptr, count, headers, names, nullptr, nullptr);
  };
  EXPECT_EQ(compile(0, program.address(), &name), CL_INVALID_VALUE);
  EXPECT_EQ(compile(1, program.address(), nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(compile(1, Rig().unbuilt("").address(), &name), CL_INVALID_CONTEXT);
  EXPECT_EQ(clCompileProgram(unbuilt("?"), 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr),
            CL_COMPILE_PROGRAM_FAILURE);
}

TEST_F(Programs, RefuseWhatTheDeviceDoesNotOffer) {
  const Program program = unbuilt("");
  EXPECT_EQ(STATUS_OF(clCreateProgramWithIL, context, "IL", 2), CL_INVALID_OPERATION);
  EXPECT_EQ(STATUS_OF(clCreateProgramWithBuiltInKernels, context, 1, &device, "any"), CL_INVALID_VALUE);
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 0, 1, "x"), CL_INVALID_OPERATION);
  EXPECT_EQ(clSetProgramReleaseCallback(program, [](cl_program, void*) {}, nullptr), CL_INVALID_OPERATION);
}

TEST_F(Programs, StillBuildAfterTheCompilerIsUnloaded) {
  EXPECT_EQ(clUnloadPlatformCompiler(the_platform()), CL_SUCCESS);
  EXPECT_EQ(evaluate("1"), 1);
}

TEST_F(Linking, JoinsObjectsAndLibraries) {
  const Program library = linked(
      {compiled("extern constant int base; int f(void) { return base + 2; }"), compiled("constant int base = 40;")},
      "-create-library -enable-link-options");
  EXPECT_EQ(build_info<cl_program_binary_type>(library, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_LIBRARY);
  EXPECT_EQ(STATUS_OF(clCreateKernel, library, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(result_of(linked({compiled(calls_f), library}, "-cl-fast-relaxed-math")), 42);
}

TEST_F(Linking, KeepsStaticAndInlineFunctionsOfOneNameApart) {
  const std::string shared = "inline int same(void) { return 100; } static int own(void) { return OWN; }";
  EXPECT_EQ(result_of(linked({compiled(shared + "int f(void) { return same() + own(); }", "-DOWN=1"),
                              compiled(shared + "int f(void);" + storing("f() + same() + own()"), "-DOWN=20")})),
            221);
}

TEST_F(Linking, AKernelMayCallOneFromAnotherObject) {
  EXPECT_EQ(result_of(linked({compiled("void other(global long*); kernel void k(global long* p) { other(p); }"),
                              compiled("kernel void other(global long* p) { *p = 9; }")})),
            9);
}

TEST_F(Linking, AFailureGivesAProgramWithALog) {
  const auto log = [&](const std::vector<cl_program>& inputs) {
    return build_log(linked(inputs, nullptr, CL_LINK_PROGRAM_FAILURE));
  };
  EXPECT_THAT(log({compiled(""), compiled(calls_f)}), HasSubstr("<source 2>:2:42: error: undefined function 'f'"));
  EXPECT_THAT(log({compiled(defines_f), compiled(defines_f)}), HasSubstr("'f': symbol multiply defined"));
  EXPECT_THAT(log({compiled(calls_f), compiled("float f(int x) { return x; }")}), HasSubstr("defined with another"));
}

TEST_F(Linking, RefusesBadOptionsAndInputs) {
  const Program object = compiled(storing("1"));
  const auto expect_refusal = [&](const std::vector<cl_program>& inputs, const char* options, cl_int expected) {
    EXPECT_EQ(linked(inputs, options, expected), nullptr);
  };
  expect_refusal({object}, "-DX", CL_INVALID_LINKER_OPTIONS);
  expect_refusal({object}, "-enable-link-options", CL_INVALID_LINKER_OPTIONS);
  expect_refusal({}, nullptr, CL_INVALID_VALUE);
  expect_refusal({object, nullptr}, nullptr, CL_INVALID_PROGRAM);
  expect_refusal({object, unbuilt("")}, nullptr, CL_INVALID_OPERATION);
  expect_refusal({build("")}, nullptr, CL_INVALID_OPERATION);
  expect_refusal({ProgramRig().compiled("")}, nullptr, CL_INVALID_CONTEXT);
  EXPECT_EQ(clBuildProgram(linked({object}), 0, nullptr, nullptr, nullptr, nullptr), CL_INVALID_OPERATION);
}

TEST_F(Binaries, OfEveryTypeLoadAgain) {
  const Program object = loaded(binary_of(compiled(calls_f)));
  const Program library = loaded(binary_of(linked({compiled(defines_f)}, "-create-library")));
  EXPECT_EQ(build_info<cl_program_binary_type>(object, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  EXPECT_EQ(clBuildProgram(object, 0, nullptr, nullptr, nullptr, nullptr), CL_INVALID_BINARY);
  EXPECT_EQ(clCompileProgram(object, 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr), CL_INVALID_OPERATION);

  const std::string binary = binary_of(linked({object, library}));
  const Program executable = loaded(binary);
  EXPECT_EQ(STATUS_OF(clCreateKernel, executable, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
  CALL(clBuildProgram, executable, 0, nullptr, nullptr, nullptr, nullptr);
  EXPECT_EQ(result_of(executable), 42);
  EXPECT_EQ(binary_of(executable), binary);
}

TEST_F(Binaries, OfExecutablesLeaveOutFunctionsThatNoKernelCalls) {
  const Scratch scratch;
  scratch.write("f.h", "int function_that_nobody_calls(void) { return 1; }");
  const std::string source = "#include <f.h>" + storing("1");
  const std::string options = "-I" + scratch.path.string();
  const auto has_function = [](const Program& program) {
    return e2e::contains(binary_of(program), "that_nobody_calls");
  };
  EXPECT_TRUE(has_function(linked({compiled(source, options)}, "-create-library")));
  EXPECT_FALSE(has_function(linked({compiled(source, options)})));
  EXPECT_FALSE(has_function(build(source, options)));
}

TEST_F(Binaries, DamagedOrForeignOnesAreRefused) {
  const std::string binary = binary_of(build(storing("1")));
  for (std::size_t place = 0; place < binary.size(); place += place < 64 ? 1 : 97) {
    std::string changed = binary;
    changed[place] ^= 0x10;
    EXPECT_EQ(loaded(changed, CL_INVALID_BINARY), nullptr);
    EXPECT_EQ(loaded(binary.substr(0, place), place == 0 ? CL_INVALID_VALUE : CL_INVALID_BINARY), nullptr);
  }
  EXPECT_EQ(loaded("\177ELF", CL_INVALID_BINARY), nullptr);
}

// The child starts afresh and comes this way too, but finds the parent's file.
void expect_of_parents_binary(const std::string& profile, cl_int expected) {
  std::optional<Scratch> scratch;
  std::optional<Variable> file;
  if (std::getenv("PARENTS_BINARY") == nullptr) {
    scratch.emplace().write("binary", ProgramRig::binary_of(Rig().build(storing("6"))));
    file.emplace("PARENTS_BINARY", scratch->path / "binary");
  }
  expect_under_profile(profile, [&](const ProgramRig& rig) {
    const Program program = rig.loaded(e2e::read_file(std::getenv("PARENTS_BINARY")), expected);
    if (program != nullptr) {
      CALL(clBuildProgram, program, 0, nullptr, nullptr, nullptr, nullptr);
      EXPECT_EQ(rig.result_of(program), 6);
    }
  });
}

TEST(Profiles, ABinaryLoadsInAnotherProcess) { expect_of_parents_binary("", CL_SUCCESS); }

TEST(Profiles, ABinaryIsRefusedByAnotherKindOfDevice) {
  expect_of_parents_binary("[[devices]]\nwave_width = 32\n", CL_INVALID_BINARY);
}

TEST(Profiles, EachDeviceHasItsOwnBuildAndVariables) {
  expect_under_profile("[[devices]]\n[[devices]]\n", [](const ProgramRig& /*unused*/) {
    const std::vector<cl_device_id> devices = all_devices();
    std::array<ProgramRig, 2> rigs;
    rigs[0].context = CREATE(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
    CALL(clRetainContext, rigs[0].context);
    rigs[1].context = cl_context{rigs[0].context};
    rigs[1].device = devices[1];
    for (ProgramRig& rig : rigs) {
      rig.queue = rig.new_queue();
    }

    const Program program =
        rigs[0].build("global int n = 0; kernel void odd(TYPE x) {}" + storing("++n"), "-cl-std=CL3.0 -DTYPE=int");
    EXPECT_EQ(rigs[1].build_info<cl_build_status>(program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
    EXPECT_EQ(clEnqueueTask(rigs[1].queue, Kernel(CREATE(clCreateKernel, program, "k")), 0, nullptr, nullptr),
              CL_INVALID_PROGRAM_EXECUTABLE);

    CALL(clBuildProgram, program, 1, &devices[1], "-cl-std=CL3.0 -DTYPE=float", nullptr, nullptr);
    EXPECT_EQ(rigs[0].result_of(program), 1);
    EXPECT_EQ(rigs[0].result_of(program), 2);
    EXPECT_EQ(rigs[1].result_of(program), 1);
    EXPECT_EQ(STATUS_OF(clCreateKernel, program, "odd"), CL_INVALID_KERNEL_DEFINITION);
    EXPECT_EQ(clGetKernelWorkGroupInfo(Kernel(CREATE(clCreateKernel, program, "k")), nullptr, CL_KERNEL_WORK_GROUP_SIZE,
                                       0, nullptr, nullptr),
              CL_INVALID_DEVICE);
  });
}

}  // namespace
}  // namespace simtest
