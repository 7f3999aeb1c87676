#include "sim/runtime/calls/versions.hpp"

#include "icd/call.hpp"
#include "icd/findings/finding.hpp"
#include "icd/report.hpp"
#include "sim/runtime/core/findings.hpp"

namespace clmimic::sim {
namespace {

// Something that a call which is older than `version` has only accepted since.
struct Novelty {
  int version;
  Rule rule;
  ParameterName parameter;
  bool (*is_used)(const Call& call);
};

bool has_memory_flag(const Call& call, cl_mem_flags flags) {
  return call.spec().slots[call.spec().index_of("flags")].notation == Notation::mem_flags &&
         (call.value("flags") & flags) != 0;
}

bool has_sync_property(const Call& call) {
  return call.spec().made == ObjectKind::context &&
         find_property(call.bytes("properties"), CL_CONTEXT_INTEROP_USER_SYNC).has_value();
}

constexpr Novelty novelties[] = {
    {11, Rule::value_in_version, "addressing_mode",
     [](const Call& call) { return call.value("addressing_mode") == CL_ADDRESS_MIRRORED_REPEAT; }},
    // OpenCL 1.0 has no CL_INVALID_PROPERTY either.
    {11, Rule::value_in_version, "properties", has_sync_property},
    {12, Rule::context_property_in_version, "properties", has_sync_property},
    {12, Rule::device_type_in_version, "device_type",
     [](const Call& call) { return call.value("device_type") == CL_DEVICE_TYPE_CUSTOM; }},
    {12, Rule::value_in_version, "flags",
     [](const Call& call) {
       return has_memory_flag(call, CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
     }},
    {12, Rule::value_in_version, "map_flags",
     [](const Call& call) { return (call.value("map_flags") & CL_MAP_WRITE_INVALIDATE_REGION) != 0; }},
    {12, Rule::value_in_version, "image_type",
     [](const Call& call) { return call.value("image_type") > CL_MEM_OBJECT_IMAGE3D; }},
    {12, Rule::value_in_version, "command_exec_callback_type",
     [](const Call& call) { return call.value("command_exec_callback_type") != CL_COMPLETE; }},
    {20, Rule::value_in_version, "flags",
     [](const Call& call) { return has_memory_flag(call, CL_MEM_KERNEL_READ_AND_WRITE); }},
};

// The functions of extensions have places in the dispatch table too, but belong to no version.
bool is_newer(const CallSpec& spec, int version) {
  return spec.version > version && !spec.name.ends_with("KHR") && !spec.name.ends_with("EXT");
}

bool applies(const Novelty& novelty, const CallSpec& spec, int version) {
  return novelty.version > version && spec.index_of(novelty.parameter) != no_parameter;
}

// No loader checks a driver's table, so on the real driver the call jumps to whatever is in its place.
Status refuse_newer_call(const CallSpec& spec, int version) {
  const Finding finding{
      .check = Check::newer_call,
      .title = fmt::format("{} is a call of OpenCL {}.{}, but the platform has OpenCL {}.{}", spec.name,
                           spec.version / 10, spec.version % 10, version / 10, version % 10),
      .host_places = {{"called", current_call_stack()}},
      .vendors =
          "the real driver has no such function, so there the program would crash; check CL_PLATFORM_VERSION first"};
  report_finding(finding);
  // The error alone would leave the user guessing.
  if (!is_enabled(Check::newer_call)) {
    report_once(finding.title, fmt::format("{}\n  {}", finding.title, finding.vendors));
  }
  return refuse(Rule::call_in_version);
}

}  // namespace

bool has_newer_parts(const CallSpec& spec, int version) {
  return is_newer(spec, version) ||
         std::ranges::any_of(novelties, [&](const Novelty& novelty) { return applies(novelty, spec, version); });
}

Status check_version(const CallSpec& spec, const Arguments& arguments, int version) {
  if (is_newer(spec, version)) {
    return refuse_newer_call(spec, version);
  }
  std::optional<Call> call;
  for (const Novelty& novelty : novelties) {
    if (!applies(novelty, spec, version)) {
      continue;
    }
    if (!call) {
      capture_inputs(call.emplace(spec.id, arguments));
    }
    TRY(require(novelty.rule, !novelty.is_used(*call)));
  }
  return {};
}

}  // namespace clmimic::sim
