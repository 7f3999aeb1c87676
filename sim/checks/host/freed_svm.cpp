#include "sim/checks/host/freed_svm.hpp"

#include <deque>

#include "icd/findings/finding.hpp"
#include "icd/host_memory.hpp"
#include "icd/report.hpp"
#include "sim/checks/host/host_view.hpp"
#include "sim/checks/host/leaks.hpp"
#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/findings.hpp"

namespace clmimic::sim {
namespace {

constexpr std::size_t most_remembered = 64;
constexpr std::size_t most_bytes_kept = std::size_t{16} << 20U;

struct FreedSvm {
  Region bytes;
  CallStack made_at;
  CallStack freed_at;
  // Null once its addresses may be anything else's.
  std::shared_ptr<const SvmAllocation> kept;
};

// Under the StateLock. The newest is first.
std::deque<FreedSvm>& recently_freed = *new std::deque<FreedSvm>;
std::atomic<bool> has_freed = false;

std::optional<FreedSvm> find_freed(const void* pointer) {
  if (!has_freed.load(std::memory_order_relaxed)) {
    return std::nullopt;
  }
  StateLock lock;
  const auto entry = std::ranges::find_if(
      recently_freed, [&](const FreedSvm& each) { return to_word(pointer) - each.bytes.start < each.bytes.size(); });
  std::optional<FreedSvm> found = entry == recently_freed.end() ? std::nullopt : std::optional(*entry);
  lock.unlock();
  return found;
}

void report_freed(Finding finding, const FreedSvm& svm, HostPlace use) {
  finding.host_places = {{"memory allocated", svm.made_at}, {"freed", svm.freed_at}, std::move(use)};
  report_finding(finding);
}

}  // namespace

void note_svm_freed(const std::shared_ptr<const SvmAllocation>& svm, CallStack freed_at) {
  forget_svm_for_leaks(*svm);
  if (svm->watch.view) {
    svm->watch.view->close();
  }
  if (!is_enabled(Check::released)) {
    return;
  }
  svm->watch.freed_at = freed_at;
  svm->watch.is_freed = true;
  // Freeing a block takes the lock.
  std::vector<std::shared_ptr<const SvmAllocation>> unwanted;
  const StateLock lock;
  recently_freed.push_front({Region::linear(svm->address(), svm->size), svm->made_at, freed_at, svm});
  has_freed = true;
  if (recently_freed.size() > most_remembered) {
    unwanted.push_back(std::move(recently_freed.back().kept));
    recently_freed.pop_back();
  }
  std::size_t bytes = 0;
  for (FreedSvm& each : recently_freed) {
    if (each.kept && bytes + each.bytes.size() > most_bytes_kept) {
      unwanted.push_back(std::move(each.kept));
    }
    bytes += each.kept ? each.bytes.size() : 0;
  }
}

void check_stray_free(const void* pointer, CallStack freed_at) {
  if (const std::optional<FreedSvm> svm = find_freed(pointer); svm && svm->bytes.start == to_word(pointer)) {
    report_freed({.check = Check::released,
                  .title = "SVM freed twice",
                  .details = {fmt::format("the allocation had {}", counted(svm->bytes.size(), "byte"))}},
                 *svm, {"freed again", freed_at});
  }
}

void check_stray_svm_argument(const void* pointer, std::string_view kernel, std::string_view argument) {
  if (const std::optional<FreedSvm> svm = find_freed(pointer)) {
    report_freed({.check = Check::released,
                  .title = fmt::format("launch with a freed argument '{}'", printable(argument)),
                  .kernel = printable(kernel),
                  .details = {fmt::format("it points into SVM ({}) that was freed before the launch",
                                          counted(svm->bytes.size(), "byte"))}},
                 *svm, {"launched", current_call_stack()});
  }
}

// Addresses that were given back, and can be read, may be the program's own by now.
void check_stray_svm_pointer(const void* pointer) {
  if (const std::optional<FreedSvm> svm = find_freed(pointer);
      svm && (svm->kept || !is_readable_now(to_word(pointer), 1))) {
    report_freed({.check = Check::released,
                  .title = "use of SVM that was freed",
                  .details = {fmt::format("{} was given a pointer into it", spec_of(current_call).name)}},
                 *svm, {"used", current_call_stack()});
  }
}

}  // namespace clmimic::sim
