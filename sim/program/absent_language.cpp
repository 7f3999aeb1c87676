#include "sim/program/absent_language.hpp"

#include <algorithm>
#include <array>

#include "icd/report.hpp"

namespace clmimic::sim {
namespace {

struct Absent {
  std::string_view owner;
  // Its names have this in them.
  std::string_view part;
};

// Clang declares these, and sim/compiler/builtins has no body for some or all of them.
constexpr auto undefined_functions = std::to_array<Absent>({
    {"__opencl_c_pipes", "_pipe"},
    {"__opencl_c_pipes", "ocl_reserveid"},
    {"__opencl_c_device_enqueue", "__enqueue_kernel"},
    {"__opencl_c_device_enqueue", "__get_kernel_"},
    {"__opencl_c_device_enqueue", "get_default_queue"},
    {"__opencl_c_device_enqueue", "create_user_event"},
    {"__opencl_c_device_enqueue", "ndrange_"},
    {"__opencl_c_device_enqueue", "ocl_clkevent"},
    {"cl_khr_gl_msaa_sharing", "_msaa_"},
    {"cl_khr_mipmap_image", "get_image_num_mip_levels"},
    {"cl_khr_mipmap_image", "read_image"},
    {"cl_khr_mipmap_image_writes", "write_image"},
    {"cl_ext_float_atomics", "_AtomicDh"},
});

// Clang has never heard of these.
constexpr auto undeclared = std::to_array<Absent>({
    {gcn_functions, "__builtin_amdgcn_"},
    {gcn_functions, "__ockl_"},
    {gcn_functions, "__ocml_"},
    {ptx_functions, "__nvvm_"},
    {"cl_arm_controlled_kernel_termination", "arm_terminate_kernel"},
    {"cl_arm_core_id", "arm_get_core_id"},
    {"cl_ext_atomic_counters_32", "counter32_t"},
    {"cl_ext_atomic_counters_64", "counter64_t"},
    {"cl_intel_bfloat16", "bfloat"},
    {"cl_intel_bfloat16_conversions", "bfloat16"},
    {"cl_intel_device_side_avc_motion_estimation", "intel_sub_group_avc_"},
    {"cl_intel_media_block_io", "intel_sub_group_media_block_"},
    {"cl_intel_sigmoid", "sigmoid"},
    {"cl_intel_subgroup_2d_block_io", "intel_sub_group_2d_block_"},
    {"cl_intel_subgroup_buffer_prefetch", "intel_sub_group_block_prefetch"},
    {"cl_intel_subgroup_matrix_multiply_accumulate", "_matrix_mad_"},
    {"cl_khr_async_work_group_copy_fence", "async_work_group_copy_fence"},
    {"cl_khr_extended_async_copies", "async_work_group_copy_"},
    {"cl_khr_subgroup_named_barrier", "named_barrier"},
    {"cl_khr_work_group_uniform_arithmetic", "work_group_reduce_"},
    {"cl_khr_work_group_uniform_arithmetic", "work_group_scan_"},
    {"cl_qcom_dot_product8", "dot8_acc"},
    {"cl_qcom_reqd_sub_group_size", "qcom_reqd_sub_group_size"},
    {"cl_qcom_subgroup_shuffle", "qcom_sub_group_"},
    {"cl_qcom_vector_image_ops", "qcom_read_image"},
    {"cl_qcom_vector_image_ops", "qcom_write_image"},
    {"cl_qcom_accelerated_image_ops", "qcom_"},
});

constexpr auto complaints = std::to_array<std::string_view>(
    {"undeclared identifier '", "unknown type name '", "unknown attribute '", "unknown builtin '",
     "undeclared function '", "implicit declaration of function '"});

template <std::size_t count>
std::string_view owner_in(const std::array<Absent, count>& rows, std::string_view name, const CompilerTarget& target) {
  const auto* found = std::ranges::find_if(
      rows, [&](const Absent& row) { return name.find(row.part) != name.npos && offers(target, row.owner); });
  return found == rows.end() ? "" : found->owner;
}

}  // namespace

bool offers(const CompilerTarget& target, std::string_view name) {
  if (name == gcn_functions || name == ptx_functions) {
    return target.assembly.language == (name == gcn_functions ? AssemblyLanguage::gcn : AssemblyLanguage::ptx);
  }
  return std::ranges::count(target.extensions, name) + std::ranges::count(target.features, name) != 0;
}

// A plain name may be the program's own, for another object to define.
std::string_view absent_owner_of_function(std::string_view name, const CompilerTarget& target) {
  if (!name.starts_with("_Z") && !name.starts_with("__")) {
    return {};
  }
  const std::string_view owner = owner_in(undefined_functions, name, target);
  return owner.empty() ? owner_in(undeclared, name, target) : owner;
}

void stop_at_absent_names(std::string_view log, const CompilerTarget& target) {
  for (const std::string_view complaint : complaints) {
    for (std::size_t place = log.find(complaint); place != log.npos; place = log.find(complaint, place)) {
      place += complaint.size();
      const std::string_view name = log.substr(place, log.find('\'', place) - place);
      if (const std::string_view owner = owner_in(undeclared, name, target); !owner.empty()) {
        throw Failure(fmt::format("the program uses '{}' of {}, which is not simulated", name, owner));
      }
    }
  }
}

}  // namespace clmimic::sim
