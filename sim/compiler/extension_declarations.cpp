#include <algorithm>
#include <array>

#include "sim/compiler/assembly/syntax.hpp"
#include "sim/compiler/extensions.hpp"
#include "sim/program/absent_language.hpp"

namespace clmimic::sim {
namespace {

// Each of `functions` is declared for each of `types` in place of "@", and each of `lengths` in place of "#".
struct Overloads {
  std::string_view extension;
  std::string_view types;
  std::string_view lengths;
  std::string_view functions;
  // Another extension that they need.
  std::string_view also = {};
};

constexpr std::string_view any_length = "1 2 3 4 8 16";

constexpr std::string_view shuffles =
    "@# intel_sub_group_shuffle(@#, uint); @# intel_sub_group_shuffle_xor(@#, uint);"
    "@# intel_sub_group_shuffle_up(@#, @#, uint); @# intel_sub_group_shuffle_down(@#, @#, uint);";

constexpr std::string_view collectives =
    "@ intel_sub_group_reduce_add(@); @ intel_sub_group_reduce_min(@); @ intel_sub_group_reduce_max(@);"
    "@ intel_sub_group_scan_exclusive_add(@); @ intel_sub_group_scan_exclusive_min(@);"
    "@ intel_sub_group_scan_exclusive_max(@); @ intel_sub_group_scan_inclusive_add(@);"
    "@ intel_sub_group_scan_inclusive_min(@); @ intel_sub_group_scan_inclusive_max(@);";

// clang-format off
constexpr auto overloads = std::to_array<Overloads>({
    {"cl_amd_media_ops", "uint", any_length,
     "@# amd_bitalign(@#, @#, @#); @# amd_bytealign(@#, @#, @#); @# amd_lerp(@#, @#, @#); @# amd_sad(@#, @#, @#);"
     "@# amd_sadhi(@#, @#, @#); float# amd_unpack0(@#); float# amd_unpack1(@#); float# amd_unpack2(@#);"
     "float# amd_unpack3(@#);"},
    {"cl_amd_media_ops", "uint", "1", "@ amd_pack(float4); @ amd_sad4(@4, @4, @);"},
    {"cl_amd_media_ops2", "uint", any_length,
     "@# amd_bfm(@#, @#); @# amd_msad(@#, @#, @#); @# amd_sadd(@#, @#, @#); @# amd_sadw(@#, @#, @#);"
     "ulong# amd_qsad(ulong#, @#, ulong#); ulong# amd_mqsad(ulong#, @#, ulong#);"},
    {"cl_amd_media_ops2", "int uint", any_length, "@# amd_bfe(@#, uint#, uint#);"},
    {"cl_amd_media_ops2", "int uint float", any_length,
     "@# amd_min3(@#, @#, @#); @# amd_max3(@#, @#, @#); @# amd_median3(@#, @#, @#);"},
    {"cl_amd_popcnt", "char uchar short ushort int uint long ulong", any_length, "@# popcnt(@#);"},

    {gcn_functions, "uint", "1",
     "@ __builtin_amdgcn_alignbit(@, @, @); @ __builtin_amdgcn_alignbyte(@, @, @); @ __builtin_amdgcn_perm(@, @, @);"
     "@ __builtin_amdgcn_ubfe(@, @, @); @ __builtin_amdgcn_sbfe(@, @, @); @ __builtin_amdgcn_lerp(@, @, @);"
     "@ __builtin_amdgcn_sad_u8(@, @, @); @ __builtin_amdgcn_sad_hi_u8(@, @, @); @ __builtin_amdgcn_sad_u16(@, @, @);"
     "@ __builtin_amdgcn_msad_u8(@, @, @); @ __builtin_amdgcn_udot4(@, @, @, bool);"
     "int __builtin_amdgcn_sdot4(int, int, int, bool);"
     "@ __builtin_amdgcn_mbcnt_lo(@, @); @ __builtin_amdgcn_mbcnt_hi(@, @); @ __builtin_amdgcn_wavefrontsize(void);"
     "@ __builtin_amdgcn_ballot_w32(bool); ulong __builtin_amdgcn_ballot_w64(bool);"
     "ulong __builtin_amdgcn_read_exec(void); ulong __builtin_amdgcn_s_memtime(void);"
     "int __builtin_amdgcn_readfirstlane(int); int __builtin_amdgcn_readlane(int, int);"
     "int __builtin_amdgcn_ds_bpermute(int, int); int __builtin_amdgcn_ds_permute(int, int);"
     "int __builtin_amdgcn_ds_swizzle(int, int);"
     "void __builtin_amdgcn_s_barrier(void); void __builtin_amdgcn_wave_barrier(void);"
     "void __builtin_amdgcn_s_waitcnt(int); void __builtin_amdgcn_s_sleep(int); void __builtin_amdgcn_s_setprio(int);"
     "void __builtin_amdgcn_sched_barrier(int);"
     "float __builtin_amdgcn_rcpf(float); float __builtin_amdgcn_rsqf(float); float __builtin_amdgcn_sqrtf(float);"
     "float __builtin_amdgcn_fmed3f(float, float, float);"},

    {ptx_functions, "laneid warpid smid clock lanemask_eq lanemask_lt lanemask_le lanemask_ge lanemask_gt", "1",
     "int __nvvm_read_ptx_sreg_@(void);"},
    {ptx_functions, "tid ntid ctaid nctaid", "x y z", "int __nvvm_read_ptx_sreg_@_#(void);"},

    {"cl_intel_subgroups", "int uint float", any_length, shuffles},
    {"cl_intel_subgroups", "long ulong", "1", shuffles},
    {"cl_intel_subgroups", "double", "1", shuffles, "cl_khr_fp64"},
    {"cl_intel_subgroups", "half", "1", shuffles, "cl_khr_fp16"},
    {"cl_intel_subgroups_short", "short ushort", any_length, shuffles},
    {"cl_intel_subgroups_short", "short ushort", "1", collectives},
    {"cl_intel_subgroups_char", "char uchar", any_length, shuffles},
    {"cl_intel_subgroups_char", "char uchar", "1", collectives},
    {"cl_intel_subgroups_short", "short ushort", "1 2 3 4 8", "@# intel_sub_group_broadcast(@#, uint);"},
    {"cl_intel_subgroups_char", "char uchar", "1 2 3 4 8", "@# intel_sub_group_broadcast(@#, uint);"},
    {"cl_intel_split_work_group_barrier", "cl_mem_fence_flags", "1",
     "void intel_work_group_barrier_arrive(@); void intel_work_group_barrier_wait(@);"},
});

// The block reads and writes of each extension, by what follows "read" or "write" in their names.
struct Blocks {
  std::string_view extension;
  std::string_view type;
  std::string_view suffix;
  std::string_view lengths;
};

constexpr auto blocks = std::to_array<Blocks>({
    {"cl_intel_subgroups", "uint", "", "1 2 4 8"},
    {"cl_intel_subgroups", "uint", "_ui", "1 2 4 8"},
    {"cl_intel_subgroups_short", "ushort", "_us", "1 2 4 8 16"},
    {"cl_intel_subgroups_char", "uchar", "_uc", "1 2 4 8 16"},
    {"cl_intel_subgroups_long", "ulong", "_ul", "1 2 4 8"},
});
// clang-format on

void expand(std::string& text, std::string_view pattern, std::string_view type, std::string_view length) {
  for (const char character : pattern) {
    if (character == '@') {
      text += type;
    } else if (character != '#') {
      text += character;
    } else if (length != "1") {
      text += length;
    }
  }
}

void declare_all(std::string& text, std::string_view functions, std::string_view types, std::string_view lengths) {
  for (const std::string_view function : assembly::words_of(functions, ';')) {
    for (const std::string_view type : assembly::words_of(types, ' ')) {
      for (const std::string_view length : assembly::words_of(lengths, ' ')) {
        text += "__attribute__((overloadable)) ";
        expand(text, function, type, length);
        text += ";\n";
      }
    }
  }
}

// Clang declares some functions only if it finds the macros of features. A device that lists their extension and none
// of the features has them all.
void imply_features(std::string& text, const CompilerTarget& target) {
  const auto imply = [&](std::string_view extension, std::string_view prefix, std::string_view kinds,
                         std::string_view ends) {
    if (!offers(target, extension) ||
        std::ranges::any_of(target.features, [&](const std::string& feature) { return feature.starts_with(prefix); })) {
      return;
    }
    for (const std::string_view kind : assembly::words_of(kinds, ' ')) {
      for (const std::string_view end : assembly::words_of(ends, ' ')) {
        text.append("#define ").append(prefix).append(kind).append("_").append(end).append(" 1\n");
      }
    }
  };
  imply("cl_khr_kernel_clock", "__opencl_c_kernel_clock_", "scope", "device work_group sub_group");
  imply("cl_khr_integer_dot_product", "__opencl_c_integer_dot_product_", "input", "4x8bit 4x8bit_packed");
  imply("cl_ext_float_atomics", "__opencl_c_ext_fp", "32_global 32_local 64_global 64_local",
        "atomic_add atomic_min_max");
}

void declare_blocks(std::string& text, const Blocks& family, const CompilerTarget& target, std::uint32_t version) {
  const auto declare_pair = [&](std::string_view source, std::string_view destination) {
    std::string functions = "@# intel_sub_group_block_read";
    functions.append(family.suffix).append("#(").append(source).append("); void intel_sub_group_block_write");
    functions.append(family.suffix).append("#(").append(destination).append(", @#);");
    declare_all(text, functions, family.type, family.lengths);
  };
  declare_pair("const __global @*", "__global @*");
  if (offers(target, "cl_intel_subgroup_local_block_io")) {
    declare_pair("const __local @*", "__local @*");
  }
  text += "#ifdef __IMAGE_SUPPORT__\n";
  declare_pair("__read_only image2d_t, int2", "__write_only image2d_t, int2");
  if (version == 200 || (version > 200 && offers(target, "__opencl_c_read_write_images"))) {
    declare_pair("__read_write image2d_t, int2", "__read_write image2d_t, int2");
  }
  text += "#endif\n";
}

}  // namespace

std::string extension_declarations(const CompilerTarget& target, const CompileOptions& options) {
  std::string text;
  for (const Overloads& row : overloads) {
    if (!offers(target, row.extension) || (!row.also.empty() && !offers(target, row.also))) {
      continue;
    }
    const auto pragma = [&](std::string_view state) {
      if (!row.also.empty()) {
        text.append("#pragma OPENCL EXTENSION ").append(row.also).append(" : ").append(state).append("\n");
      }
    };
    pragma("enable");
    declare_all(text, row.functions, row.types, row.lengths);
    pragma("disable");
  }
  for (const Blocks& family : blocks) {
    if (offers(target, family.extension)) {
      declare_blocks(text, family, target, options.language_version);
    }
  }
  if (options.language_version >= 200) {
    imply_features(text, target);
  }
  if (options.language_version < 120 &&
      (offers(target, "cl_amd_printf") || offers(target, "cl_intel_printf") || offers(target, "cl_arm_printf"))) {
    // Clang allows a variable number of arguments only under a reserved name.
    text += "int __printf(__constant const char*, ...) __asm(\"printf\");\n#define printf __printf\n";
  }
  // Clang does not know AMD's pragma.
  if (options.language_version < 120 && offers(target, "cl_amd_fp64")) {
    text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  }
  if (target.assembly.has_plain_keyword) {
    text += "#define asm __asm__\n";
  }
  return text;
}

}  // namespace clmimic::sim
