// clGetPlatformInfo and clGetDeviceInfo.

#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/vendor/query_table.hpp"

namespace clmimic::sim {
namespace {

// The strings stay in the profile, which lives for ever.
Answer pointers_into(const std::string& strings) {
  std::vector<const char*> pointers;
  for (std::size_t start = 0; start < strings.size(); start += std::strlen(pointers.back()) + 1) {
    pointers.push_back(&strings[start]);
  }
  return Answer::list<const char*>(pointers);
}

Answer as_stated(const QueryAnswer& answer) {
  return answer.is_truncated ? Answer::truncatable(answer.bytes) : Answer::bytes(answer.bytes);
}

Result<const QueryAnswer*> find_answer(const Queries& queries, cl_uint query) {
  const QueryAnswer* answer = queries.find(query);
  TRY(require(Rule::query_known, answer != nullptr && !answer->is_absent));
  TRY(Status(answer->error));
  return answer;
}

Result<Answer> platform_info(cl_platform_id handle, cl_platform_info query) {
  return as_stated(*TRY(find_answer(TRY(platform_or_default(handle))->queries(), query)));
}

// It tells what a compiler needs to know, and no more.
Result<Answer> offline_device_info(const Device& device, cl_device_info query, const QueryAnswer& online) {
  switch (query) {
    case CL_DEVICE_NAME:
      return Answer::text(device.offline_name());
    case CL_DEVICE_VENDOR:
    case CL_DEVICE_VENDOR_ID:
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION:
    case CL_DEVICE_OPENCL_C_VERSION:
    case CL_DEVICE_EXTENSIONS:
    case CL_DEVICE_TYPE:
    case CL_DEVICE_GFXIP_MAJOR_AMD:
    case CL_DEVICE_GFXIP_MINOR_AMD:
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return as_stated(online);
    default:
      const bool is_text = find_query(device_queries(), query).type == QueryType::text;
      TRY(require(Rule::offline_device_has_text, !is_text));
      return is_text ? Answer::text("") : Answer::bytes(std::string(online.bytes.size(), '\0'));
  }
}

Result<Answer> device_info(Device& device, cl_device_info query) {
  switch (query) {
    case CL_DEVICE_PLATFORM:
      return Answer::of<cl_platform_id>(device.platform().handle());
    case CL_DEVICE_PARENT_DEVICE_EXT:
      TRY(require(Rule::query_known, device.profile().has_extension("cl_ext_device_fission")));
      [[fallthrough]];
    case CL_DEVICE_PARENT_DEVICE:
      return Answer::of<cl_device_id>(handle_or_null(device.parent()));
    case CL_DEVICE_REFERENCE_COUNT:
      return Answer::of<cl_uint>(device.reference_count());
    default:
      break;
  }
  const QueryAnswer* answer = TRY(find_answer(device.profile(), query));
  if (!device.offline_name().empty()) {
    return offline_device_info(device, query, *answer);
  }
  if (device.parent() != nullptr) {
    switch (query) {
      case CL_DEVICE_MAX_COMPUTE_UNITS:
        return Answer::of<cl_uint>(device.compute_units());
      case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
        return Answer::of<cl_uint>(device.most_sub_devices());
      case CL_DEVICE_PARTITION_TYPE:
        return Answer::list<cl_device_partition_property>(device.partition());
      default:
        break;
    }
  }
  return answers_with_pointers(query) ? pointers_into(answer->bytes) : as_stated(*answer);
}

}  // namespace

void add_query_entries(cl_icd_dispatch& table) {
  table.clGetPlatformInfo = entry<platform_info>;
  table.clGetDeviceInfo = entry<device_info>;
}

}  // namespace clmimic::sim
