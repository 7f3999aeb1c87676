// The replayer as a layer, which notices a program that uses what a failed call should have made.

#include "icd/layer.hpp"

#include "icd/failed_calls.hpp"
#include "icd/loader_interface.hpp"
#include "icd/report.hpp"
#include "replayer/live/replay.hpp"

namespace clmimic {
namespace {

const cl_icd_dispatch* behind_layer = nullptr;
FailedCalls* failed_calls = nullptr;

// Never on two threads at once.
void report_finding(std::string_view place, std::string_view message) {
  static auto& places = *new std::set<std::string, std::less<>>;
  shared_scoreboard().has_finding() = true;
  if (places.emplace(place).second) {
    report(message);
  }
}

Word from_layer(CallId id, const Arguments& arguments) {
  const CallSpec& spec = spec_of(id);
  return deliver(spec, arguments,
                 failed_calls->watch(spec, arguments, [&] { return attempt(*behind_layer, spec, arguments); }));
}

}  // namespace

const cl_icd_dispatch* open_layer(const cl_icd_dispatch& loader) {
  static constexpr cl_icd_dispatch table = make_dispatch_table<from_layer>();
  if (address_in_loader() == nullptr) {
    return nullptr;
  }
  const std::span platforms = list_platforms(Loader::khronos);
  behind_layer = &loader;
  failed_calls =
      new FailedCalls(platforms.empty() ? nullptr : dispatch_table_of(to_word(platforms.front())), report_finding);
  return &table;
}

}  // namespace clmimic
