// Kernel objects, their arguments and their ranges.

#include <cstdio>

#include "rig.hpp"

namespace scenario {
namespace {

// One launch, with a variation for each thing that decides its result.
void one_launch() {
  const Rig rig;
  const Mem in = rig.buffer_of(random_words(1));
  const Mem out = rig.buffer_of(random_words(2));
  const Kernel kernel = rig.kernel(varied("other-kernel") ? "add" : "scale");
  if (varied("other-kernel")) {
    set_arguments(kernel, out, 3U);
  } else if (varied("swapped-buffers")) {
    set_arguments(kernel, out, in, 3U);
  } else if (varied("arguments-in-another-order")) {
    set_argument(kernel, 2, 99U);
    set_argument(kernel, 1, out);
    set_argument(kernel, 0, in);
    set_argument(kernel, 2, 3U);
  } else {
    set_arguments(kernel, in, out, varied("other-factor") ? 4U : 3U);
  }

  const std::size_t offset = varied("other-offset") ? 32 : 0;
  const std::size_t work_items = varied("other-global-size") ? 64 : 128;
  const std::size_t local_size = varied("other-local-size") ? 8 : group_size;
  if (!varied("no-launch")) {
    CALL(clEnqueueNDRangeKernel, rig.queue, kernel, 1, &offset, &work_items, &local_size, 0, nullptr, nullptr);
  }
  print_checksum("result", read(rig.queue, out));
}

// The same command several times over, with another result each time.
void repeated_launches() {
  const Rig rig;
  const Mem buffer = rig.buffer_of(random_words(1));
  const Kernel add = rig.kernel("add");
  set_arguments(add, buffer, 5U);
  const cl_uint rounds = 3 + (varied("more-rounds") ? 1 : 0) - (varied("fewer-rounds") ? 1 : 0);
  cl_uint launches = 0;
  for (cl_uint round = 1; round <= rounds; ++round) {
    for (int i = 0; i < (round == 2 && varied("extra-launch") ? 2 : 1); ++i) {
      launch(rig.queue, add);
      ++launches;
    }
    verify("round " + std::to_string(round), read(rig.queue, buffer), added(random_words(1), 5 * launches));
  }
}

// Two tests of a suite that share nothing but their process.
void suite() {
  const auto run_test = [](const char* name, cl_uint factor) {
    const Rig rig;
    const Words input = random_words(factor);
    verify(name, rig.apply(rig.kernel("scale"), rig.buffer_of(input), factor), scaled(input, factor));
  };
  if (!varied("second-only")) {
    run_test("first", 3);
  }
  if (!varied("first-only")) {
    run_test("second", 5);
  }
}

void kernel_objects() {
  const Rig rig;
  rig.require_opencl_3();
  const Program program = rig.build(common_source, "-cl-kernel-arg-info");
  cl_kernel kernels[2] = {};
  cl_uint count = 0;
  CALL(clCreateKernelsInProgram, program, 2, kernels, &count);
  expect(count == 2, "the program has two kernels");

  for (const Kernel kernel : kernels) {
    const std::string name = query_text(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    std::printf("%s(%s %s, ...)\n", name.c_str(),
                query_text(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME).c_str(),
                query_text(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME).c_str());
    if (name == "add") {
      const Mem buffer = rig.buffer_of(random_words(1));
      set_arguments(kernel, buffer, 5U);
      const Kernel clone = CREATE(clCloneKernel, kernel);
      set_argument(kernel, 1, 100U);
      launch(rig.queue, clone);
      launch(rig.queue, kernel);
      verify("result", read(rig.queue, buffer), added(random_words(1), 105));
    }
  }
}

const char* const argument_source = R"(
typedef struct { uchar tag; uint value; } Tagged;
typedef struct { uint scale; uint seed; } Settings;

kernel void by_value(global uint* out, float3 point, Tagged tagged) {
  out[get_global_id(0)] = (uint)(point.x + point.y + point.z) + tagged.tag + tagged.value;
}

kernel void by_pointer(global uint* out, global const float3* points, global const Tagged* tagged) {
  out[get_global_id(0)] = (uint)(points[0].x + points[0].y + points[0].z) + tagged[0].tag + tagged[0].value;
}

kernel void noise(global uint* out, uint seed, Settings settings, global const uint* table) {
  size_t i = get_global_id(0);
  out[i] = (seed + settings.seed + table[i]) * settings.scale;
}

kernel void reverse(global uint* values, local uint* scratch, global const uint* unused) {
  scratch[get_local_id(0)] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)] + (unused ? 1 : 0);
}
)";

// A float3 and a Tagged, with junk where the types have padding.
struct PaddedValues {
  cl_float point[4] = {1, 2, varied("other-component") ? 4.0F : 3.0F, varied("other-vector-padding") ? 9.0F : 8.0F};
  cl_uchar tagged[8] = {10, 0, varied("other-struct-padding") ? cl_uchar{9} : cl_uchar{8}, 0,
                        varied("other-member") ? cl_uchar{21} : cl_uchar{20}};

  Words expected() const { return Words(word_count, 3 + static_cast<cl_uint>(point[2]) + tagged[0] + tagged[4]); }
};

void padded_arguments() {
  const Rig rig;
  const PaddedValues values;
  const Mem out = rig.empty_buffer();
  const Kernel kernel = rig.kernel("by_value", argument_source);
  set_arguments(kernel, out, values.point, values.tagged);
  launch(rig.queue, kernel);
  verify("result", read(rig.queue, out), values.expected());
}

void padded_elements() {
  const Rig rig;
  PaddedValues values;
  const cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
  const Mem points = CREATE(clCreateBuffer, rig.context, flags, sizeof values.point, values.point);
  const Mem tagged = CREATE(clCreateBuffer, rig.context, flags, sizeof values.tagged, values.tagged);
  const Mem out = rig.empty_buffer();
  const Kernel kernel = rig.kernel("by_pointer", argument_source);
  set_arguments(kernel, out, points, tagged);
  launch(rig.queue, kernel);
  verify("result", read(rig.queue, out), values.expected());
}

// It does not check its result, because a replay that exempts a seed gives back the recorded one.
void seeded() {
  const Rig rig;
  const cl_uint seed = varied("other-seed") ? 2 : 1;
  const cl_uint settings[] = {varied("other-scale") ? 5U : 3U, varied("other-seed-member") ? 20U : 10U};
  const Mem table = rig.buffer_of(input_changed_by("other-table"));
  const Mem out = rig.empty_buffer();
  const Kernel noise = rig.kernel("noise", argument_source);
  set_arguments(noise, out, seed, settings, table);
  launch(rig.queue, noise);
  print_checksum("result", read(rig.queue, out));
}

void local_and_null_arguments() {
  const Rig rig;
  const Words input = random_words(1);
  const Mem buffer = rig.buffer_of(input);
  const Kernel reverse = rig.kernel("reverse", argument_source);
  set_argument(reverse, 0, buffer);
  CALL(clSetKernelArg, reverse, 1, (varied("other-local-size") ? 2 : 1) * group_size * word_size, nullptr);
  CALL(clSetKernelArg, reverse, 2, sizeof(cl_mem), nullptr);
  launch(rig.queue, reverse);

  Words expected(word_count);
  for (std::size_t i = 0; i < word_count; ++i) {
    expected[i] = input[i ^ (group_size - 1)];
  }
  verify("result", read(rig.queue, buffer), expected);
}

const Registration launches_registration = {
    {"one-launch", one_launch},
    {"repeated-launches", repeated_launches},
    {"suite", suite},
    {"kernel-objects", kernel_objects},
    {"padded-arguments", padded_arguments},
    {"padded-elements", padded_elements},
    {"seeded", seeded},
    {"local-and-null-arguments", local_and_null_arguments},
};

}  // namespace
}  // namespace scenario
