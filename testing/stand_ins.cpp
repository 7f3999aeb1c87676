#include "testing/stand_ins.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

namespace clmimic::testing {
namespace {

constinit std::mutex stand_ins_mutex;
// The newest is first.
auto& stand_ins = *new std::vector<std::shared_ptr<clmimic_stand_in>>;

std::shared_ptr<clmimic_stand_in> find_stand_in(std::string_view kernel) {
  const std::lock_guard lock(stand_ins_mutex);
  const auto found = std::ranges::find(stand_ins, kernel, &clmimic_stand_in::kernel);
  return found == stand_ins.end() ? nullptr : *found;
}

}  // namespace

void add_stand_in(std::shared_ptr<clmimic_stand_in> stand_in) {
  const std::lock_guard lock(stand_ins_mutex);
  stand_ins.insert(stand_ins.begin(), std::move(stand_in));
}

std::uint64_t remove_stand_in(const clmimic_stand_in* stand_in) {
  const std::lock_guard lock(stand_ins_mutex);
  const std::uint64_t runs = stand_in->runs;
  std::erase_if(stand_ins, [&](const auto& each) { return each.get() == stand_in; });
  return runs;
}

bool has_any_stand_in() {
  const std::lock_guard lock(stand_ins_mutex);
  return !stand_ins.empty();
}

bool has_stand_in(std::string_view kernel) { return find_stand_in(kernel) != nullptr; }

cl_int run_stand_in(const clmimic_launch& launch) {
  const std::shared_ptr<clmimic_stand_in> stand_in = find_stand_in(launch.kernel);
  if (!stand_in) {
    return CL_OUT_OF_RESOURCES;
  }
  ++stand_in->runs;
  // A command can't end with a positive status.
  const cl_int status = stand_in->run(&launch, stand_in->user_data);
  return status > 0 ? CL_OUT_OF_RESOURCES : status;
}

}  // namespace clmimic::testing
