// A compiled program, as the compiler describes it to the runtime.
#pragma once

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/program/address_space.hpp"

namespace clmimic::sim {

enum class ArgumentKind : std::uint8_t { value, buffer, local, image, sampler };

struct ArgumentInfo {
  ArgumentKind kind = ArgumentKind::value;
  // Of a value.
  std::uint64_t size = 0;
  // Of a pointer.
  std::uint64_t pointee_alignment = 1;
  // Of an image.
  cl_mem_object_type image_type = 0;
  bool is_depth_image = false;

  // What clGetKernelArgInfo answers.
  std::string name;
  std::string type_name;
  AddressSpace space = AddressSpace::private_memory;
  cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
  cl_kernel_arg_type_qualifier qualifiers = CL_KERNEL_ARG_TYPE_NONE;
};

struct KernelInfo {
  std::string name;
  std::vector<ArgumentInfo> arguments;
  // Whether it was compiled with -cl-kernel-arg-info. The arguments are described in full either way.
  bool offers_argument_info = false;
  // From intel_reqd_sub_group_size. Zero if it takes the device's.
  std::uint32_t required_wave_width = 0;
  // Empty, or zeros, if it gives no such hint.
  std::string vector_type_hint;
  std::array<std::uint64_t, 3> group_size_hint{};
  // Those of extensions, as CL_KERNEL_ATTRIBUTES has them.
  std::string other_attributes;
  // Zeros if any size will do.
  std::array<std::uint64_t, 3> required_group_size{};
  // Of its own variables and those of the kernels that it calls, without the arguments.
  std::uint64_t local_memory_size = 0;
  // Of its arrays and structures. Scalars and vectors count as registers.
  std::uint64_t private_memory_size = 0;
  // From Lowering::lower, with the options of the build. Empty if that is left until the first launch.
  std::string code;
};

// A place in a variable that starts out as the address of another one.
struct Relocation {
  std::uint64_t offset = 0;
  std::uint8_t size = 0;
  std::uint32_t target = 0;
  std::int64_t addend = 0;
};

struct VariableInfo {
  AddressSpace space = AddressSpace::global;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  // Zeros follow, up to the size.
  std::string initial_bytes;
  std::vector<Relocation> relocations;
};

// What logs and findings call the text that clCreateProgramWithSource was given.
constexpr std::string_view main_source_name = "<source>";

struct SourceFile {
  std::string name;
  std::string text;
};

struct ProgramInfo {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  // Unoptimised.
  std::string bitcode;
  // Those that are not on disk, for findings to quote.
  std::vector<SourceFile> sources;
  bool needs_uniform_groups = true;
  bool flushes_denormals = false;

  // Only an executable has these.
  std::vector<KernelInfo> kernels;
  std::vector<VariableInfo> variables;
  // Of all its variables in constant memory, used or not.
  std::uint64_t constant_memory_size = 0;
};

}  // namespace clmimic::sim
