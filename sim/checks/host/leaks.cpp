#include "sim/checks/host/leaks.hpp"

#include <pthread.h>

#include <cstdlib>

#include "icd/leak_checker.hpp"
#include "icd/report.hpp"
#include "sim/checks/host/object_text.hpp"
#include "sim/runtime/core/findings.hpp"

namespace clmimic::sim {
namespace {

// What was made, and not given back, at one place.
struct Site {
  std::string_view noun;
  // As in "released" and "created".
  std::string_view ending;
  std::string_view making;
  CallStack made_at;

  auto operator<=>(const Site&) const = default;
};

struct Total {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  std::uint64_t references = 0;
};

class Totals : public std::map<Site, Total> {
 public:
  void add(const Site& site, std::uint64_t bytes, std::uint64_t references = 1) {
    Total& total = (*this)[site];
    total = {total.count + 1, total.bytes + bytes, total.references + references};
  }
  void add_maps(const std::vector<Mapping>& mappings) {
    for (const Mapping& mapping : mappings) {
      add({"map", "unmapped", "made", mapping.mapped_at}, mapping.on_host.size());
    }
  }
};

// Under the StateLock. A forked child starts with none of this.
struct Ledger {
  // The sizes and places of the SVM allocations.
  std::map<const SvmAllocation*, std::pair<std::size_t, CallStack>> svm;
  Totals of_dead_objects;
};

// Null if the check is off.
Ledger* ledger = nullptr;

Site svm_site(CallStack made_at) { return {"SVM allocation", "freed", "made", made_at}; }

Totals count_leaks() {
  StateLock lock;
  Totals totals = ledger->of_dead_objects;
  for (const auto& [allocation, facts] : ledger->svm) {
    totals.add(svm_site(facts.second), facts.first);
  }
  lock.unlock();
  for (const Ref<Object>& object : living_objects(~0U)) {
    const HandleSlot& slot = object->slot();
    const bool is_root_device = slot.kind == device_handle && static_cast<Device&>(*object).parent() == nullptr;
    if (is_root_device || slot.forks_before != forks_so_far) {
      continue;
    }
    Memory* memory = (slot.kind & Memory::kinds) != 0 ? static_cast<Memory*>(object.get()) : nullptr;
    if (memory != nullptr) {
      totals.add_maps(memory->maps().list());
    }
    if (const std::uint32_t references = slot.program_references; references != 0) {
      totals.add({noun_for(*object), "released", "created", slot.made_at},
                 memory != nullptr && memory->parent() == nullptr ? memory->size() : 0, references);
    }
  }
  return totals;
}

void report_leak(const Site& site, const Total& total, std::string_view when) {
  std::string detail = fmt::format("at {}, the program still has {}", when, counted(total.count, site.noun));
  detail += total.bytes == 0 ? "" : fmt::format(" ({})", counted(total.bytes, "byte"));
  detail += " from this place";
  if (total.references != total.count) {
    detail += fmt::format(", and {} in all", counted(total.references, "reference"));
  }
  report_finding({.check = Check::leaks,
                  .title = fmt::format("leak: {} never {}", site.noun, site.ending),
                  .details = {detail},
                  .host_places = {{fmt::format("{} {}", site.noun, site.making), site.made_at}}});
}

void report_leaks(std::string_view when) {
  try {
    for (const auto& [site, total] : count_leaks()) {
      report_leak(site, total, when);
    }
  } catch (const std::exception& failure) {
    report_failure(failure.what());
  }
}

// The program's libraries may release objects in their destructors, which can come after this one. A handler that is
// registered now runs after all of those.
[[gnu::destructor]] void report_leaks_last() {
  if (ledger != nullptr) {
    on_exit([](int /*status*/, void* /*unused*/) { report_leaks("exit"); }, nullptr);
  }
}

}  // namespace

void open_leak_check() {
  if (is_enabled(Check::leaks)) {
    ledger = new Ledger;
    pthread_atfork(nullptr, nullptr, [] {
      abandon(ledger);
      ledger = new Ledger;
      ++forks_so_far;
    });
  }
}

void end_leak_check(bool reports) {
  if (ledger == nullptr) {
    return;
  }
  if (reports) {
    report_leaks("the end of the test");
  }
  // They then look like a parent process's.
  for (const Ref<Object>& object : living_objects(~0U)) {
    object->slot().forks_before = forks_so_far - 1;
  }
  const StateLock lock;
  *ledger = {};
}

void note_svm_for_leaks(const SvmAllocation& svm) {
  if (ledger == nullptr) {
    return;
  }
  const StateLock lock;
  if (const auto dead = ledger->svm.extract(&svm)) {
    ledger->of_dead_objects.add(svm_site(dead.mapped().second), dead.mapped().first);
  }
  ledger->svm[&svm] = {svm.size, svm.made_at};
}

void forget_svm_for_leaks(const SvmAllocation& svm) {
  if (ledger != nullptr) {
    const StateLock lock;
    ledger->svm.erase(&svm);
  }
}

void note_maps_for_leaks(Memory& memory) noexcept {
  if (ledger == nullptr || memory.slot().forks_before != forks_so_far) {
    return;
  }
  try {
    const std::vector<Mapping> mappings = memory.maps().list();
    const StateLock lock;
    ledger->of_dead_objects.add_maps(mappings);
  } catch (const std::bad_alloc&) {
    return;
  }
}

}  // namespace clmimic::sim
