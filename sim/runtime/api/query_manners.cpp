#include "sim/runtime/api/query_manners.hpp"

#include <algorithm>
#include <cstring>

#include "icd/dispatch.hpp"
#include "sim/runtime/core/device.hpp"
#include "sim/vendor/query_table.hpp"

namespace clmimic::sim {
namespace {

constexpr cl_version newest_version = CL_MAKE_VERSION(3, 0, 0);

cl_icd_dispatch plain_entries;
cl_version platform_version = 0;

// One call, whose last three arguments are the room, the value and where the size goes.
class Query {
 public:
  Query(const CallSpec& spec, const Arguments& arguments) : spec_(spec), arguments_(arguments) {
    Word& query = arguments_[spec.index_of("param_name")];
    // No call knows the query zero.
    query = platform_version >= newest_version || version_that_brings(query) <= platform_version ? query : 0;
    query_ = query;
  }

  [[nodiscard]] bool is_in(const QuerySet& set) const { return set.contains(spec_.name, query_); }

  cl_int ask(std::size_t room, void* value, std::size_t& size) {
    const auto last = arguments_.begin() + spec_.parameter_count - 1;
    last[-2] = room;
    last[-1] = to_word(value);
    last[0] = to_word(&size);
    return from_word<cl_int>(invoke(plain_entries, spec_.id, arguments_));
  }

 private:
  const CallSpec& spec_;
  Arguments arguments_;
  cl_uint query_;
};

bool is_refused(const Query& query, std::size_t room, const char* value, bool wants_size) {
  const Behaviours& manners = behaviours();
  if (value != nullptr) {
    return room == 0 && query.is_in(manners.value_without_room_refused);
  }
  return (room != 0 && query.is_in(manners.room_without_value_refused)) ||
         (!wants_size && query.is_in(manners.nothing_wanted_refused));
}

// `size` is left alone where the driver would not store it.
cl_int answer(Query& query, std::size_t room, char* value, bool wants_size, std::size_t& size) {
  const Behaviours& manners = behaviours();
  std::size_t needed = 0;
  if (is_refused(query, room, value, wants_size)) {
    // A bad handle or query has its own error.
    const cl_int status = query.ask(0, nullptr, needed);
    if (status == CL_SUCCESS && room != 0 && query.is_in(manners.size_given_for_room_without_value)) {
      size = needed;
    }
    return status == CL_SUCCESS ? CL_INVALID_VALUE : status;
  }
  if (room == 0 && value != nullptr && query.is_in(manners.value_without_room_ignored)) {
    return query.ask(0, nullptr, size);
  }
  const cl_int status = query.ask(room, value, size);
  if (value == nullptr) {
    return status;
  }
  if (status == CL_SUCCESS) {
    if (size < room && query.is_in(manners.spare_room_zeroed)) {
      std::memset(value + size, 0, room - size);
    }
    return status;
  }
  if (query.ask(0, nullptr, needed) != CL_SUCCESS || needed <= room) {
    return status;
  }
  if (query.is_in(manners.size_given_when_answer_does_not_fit)) {
    size = needed;
  }
  return query.is_in(manners.success_when_answer_does_not_fit) ? CL_SUCCESS : status;
}

Word answer_call(CallId id, const Arguments& arguments) {
  const CallSpec& spec = spec_of(id);
  const std::span last = std::span(arguments).first(spec.parameter_count).last<3>();
  Query query(spec, arguments);
  std::size_t size = SIZE_MAX;
  const cl_int status = answer(query, last[0], from_word<char*>(last[1]), last[2] != 0, size);
  if (last[2] != 0 && size != SIZE_MAX) {
    *from_word<std::size_t*>(last[2]) = size;
  }
  return to_word(status);
}

}  // namespace

cl_icd_dispatch with_query_manners(const cl_icd_dispatch& entries, const Profile& profile) {
  plain_entries = entries;
  platform_version = profile.platform.number(CL_PLATFORM_NUMERIC_VERSION);
  const Behaviours& manners = profile.conduct.behaviours;
  const std::array sets{&manners.value_without_room_ignored,
                        &manners.nothing_wanted_refused,
                        &manners.room_without_value_refused,
                        &manners.value_without_room_refused,
                        &manners.spare_room_zeroed,
                        &manners.size_given_when_answer_does_not_fit,
                        &manners.success_when_answer_does_not_fit};
  cl_icd_dispatch table = entries;
  if (platform_version >= newest_version && std::ranges::all_of(sets, [](auto* set) { return set->words.empty(); })) {
    return table;
  }
  const cl_icd_dispatch mannered = make_dispatch_table<answer_call>();
  for (const CallSpec& spec : all_calls()) {
    // A query about sub-groups takes its room for a number of dimensions.
    if (spec.kind == CallKind::query && spec.index_of("param_name") == spec.parameter_count - 4) {
      set_entry(table, spec.id, entry_of(mannered, spec.id));
    }
  }
  return table;
}

}  // namespace clmimic::sim
