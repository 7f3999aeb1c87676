#include "sim/checks/host/lenient_calls.hpp"

#include <algorithm>

#include "icd/argument_text.hpp"
#include "icd/constants.hpp"
#include "icd/report.hpp"
#include "sim/checks/host/vendor_reactions.hpp"
#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/device.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/onlooker.hpp"
#include "sim/vendor/mechanism_table.hpp"

namespace clmimic::sim {
namespace {

constexpr Rule rules_of_no_concern[] = {
    // They say how a command fared, or what the device has room for.
    Rule::awaited_user_events_succeeded, Rule::awaited_events_succeeded, Rule::blocking_command_succeeded,
    Rule::profiled_command_succeeded, Rule::device_survives_fault, Rule::memory_fits_device, Rule::equal_parts_smaller,
    // The driver may have a feature or an extension that makes the call valid.
    Rule::device_queues_supported, Rule::sized_device_queues_supported, Rule::device_queue_size_fits,
    Rule::system_svm_supported, Rule::launched_svm_allocated, Rule::svm_pointer_allocated,
    Rule::context_sharing_property_known, Rule::memory_property_known, Rule::execution_info_known,
    Rule::built_in_kernels_known, Rule::queue_flags_supported,
    // Programs try a stored binary to see whether it is still good, and the specification allows these links.
    Rule::binary_valid, Rule::binary_whole, Rule::binary_has_no_tail, Rule::built_binary_executable,
    Rule::link_has_input,
    // Another finding tells of these.
    Rule::memory_argument_not_released, Rule::sub_buffer_aligned_for_queue, Rule::image_argument_access_allowed,
    // No measured driver refuses these.
    Rule::device_type_has_no_unknown_bit, Rule::execution_flag_size_matches, Rule::arguments_within_limits,
    Rule::range_countable, Rule::group_within_kernel_limit, Rule::sub_buffer_end_does_not_wrap,
    Rule::image_buffer_is_buffer, Rule::map_flags_consistent, Rule::maps_for_writing_apart,
    Rule::built_program_not_linked};

// The commonest, whose rule's name and error would leave a reader guessing.
constexpr std::pair<Rule, std::string_view> mistakes[] = {
    {Rule::sub_buffer_aligned, "misaligned sub-buffer: its origin is no multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN"},
    {Rule::sub_buffer_in_range, "sub-buffer that reaches past the end of its parent"},
    {Rule::sub_buffer_not_nested, "sub-buffer of a sub-buffer"},
    {Rule::buffer_within_max_allocation, "buffer larger than CL_DEVICE_MAX_MEM_ALLOC_SIZE"},
    {Rule::image_within_max_allocation, "image larger than CL_DEVICE_MAX_MEM_ALLOC_SIZE"},
    {Rule::image_within_limits, "image beyond the device's limits"},
    {Rule::used_pointer_not_copied, "CL_MEM_USE_HOST_PTR together with CL_MEM_COPY_HOST_PTR"},
    {Rule::local_argument_not_empty, "local argument of size 0"},
    {Rule::value_size_matches, "argument whose size is not its parameter's"},
    {Rule::null_buffer_size_matches, "null buffer whose size is not that of a cl_mem"},
    {Rule::image_argument_type_matches, "image of another type than its parameter"},
    {Rule::kernel_in_context, "kernel from another context than its queue"},
    {Rule::argument_in_context, "argument from another context than its kernel"},
    {Rule::wait_list_in_context, "event from another context"},
    {Rule::wait_list_has_count, "wait list that is not null, with a count of 0"},
    {Rule::wait_list_has_no_null, "null event in a wait list"},
    {Rule::group_not_empty, "local size of 0"},
    {Rule::required_group_size_given, "no local size for a kernel with reqd_work_group_size"},
    {Rule::launched_local_variables_fit, "more local memory than CL_DEVICE_LOCAL_MEM_SIZE"},
    {Rule::copy_does_not_overlap, "copy whose source and destination overlap"},
    {Rule::copy_not_onto_itself, "copy of a region onto itself"},
    {Rule::copy_between_relatives_does_not_overlap, "copy between overlapping parts of one buffer"},
    {Rule::fill_aligned_to_pattern, "fill whose offset or size is no multiple of its pattern's size"},
    {Rule::map_not_empty, "map of 0 bytes"},
    {Rule::user_event_set_once, "user event whose status is set twice"},
    {Rule::queued_time_waits_for_end, "profiling time of a command that has not finished"},
    {Rule::profiled_command_not_gated, "profiling time of a command that has not finished"},
};

struct WaivedRules {
  CallId call = CallId::extension_function;
  std::array<Rule, 4> rules{};
  std::size_t count = 0;
};

thread_local WaivedRules waived;

std::string title_of(const RuleSpec& rule, const CallSpec& call) {
  const auto* known = std::ranges::find(mistakes, rule.rule, &std::pair<Rule, std::string_view>::first);
  return known == std::end(mistakes) ? fmt::format("invalid call of {}, against the rule {}", call.name, rule.name)
                                     : fmt::format("{}, in {}", known->second, call.name);
}

void report_waived(const RuleSpec& rule, const CallSpec& call, const Arguments& arguments) {
  Finding finding{
      .check = Check::portability, .title = title_of(rule, call), .host_places = {{"called", current_call_stack()}}};
  if (folds_as_repeat(finding)) {
    return;
  }
  finding.details = {plain_call_text(call.id, arguments),
                     fmt::format("{} lets this pass, but the specification calls for {}",
                                 printable(Platform::get().profile().name), error_name(rule.error))};
  finding.vendors = reactions_to_rule(rule.rule, call.id);
  if (finding.vendors.empty()) {
    finding.vendors = "a driver that follows the specification refuses it, as the generic profile does";
  }
  report_finding(finding);
}

}  // namespace

void note_waived_rule(Rule rule) {
  if (is_onlookers_call) {
    return;
  }
  if (!is_enabled(Check::portability) || current_call == CallId::extension_function ||
      std::ranges::count(rules_of_no_concern, rule) != 0) {
    return;
  }
  has_any_waived_rule.store(true, std::memory_order_relaxed);
  if (waived.call != current_call) {
    waived = {current_call};
  }
  if (waived.count < waived.rules.size() &&
      std::ranges::count(std::span(waived.rules).first(waived.count), rule) == 0) {
    waived.rules.at(waived.count++) = rule;
  }
}

void report_waived_rules(const CallSpec& spec, const Arguments& arguments, cl_int status) {
  if (waived.call != spec.id) {
    return;
  }
  const WaivedRules taken = std::exchange(waived, {});
  for (std::size_t index = 0; status == CL_SUCCESS && index < taken.count; ++index) {
    report_waived(rule_specs()[static_cast<std::size_t>(taken.rules.at(index))], spec, arguments);
  }
}

}  // namespace clmimic::sim
