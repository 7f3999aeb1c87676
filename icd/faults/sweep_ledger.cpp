#include "icd/faults/sweep_ledger.hpp"

#include <unistd.h>

#include <algorithm>

#include "icd/digest.hpp"
#include "icd/report.hpp"
#include "icd/shared_table.hpp"

namespace clmimic {
namespace {

constexpr std::size_t most_sites = std::size_t{1} << 16U;

struct SiteRow {
  CallId call;
  std::uint32_t site;
  FixedText<1024> place;
  std::atomic<std::uint64_t> calls;
  std::uint64_t first_number;
  std::atomic<std::uint64_t> last_number;
};

struct MistakeRow {
  Check check;
  std::uint32_t site;
  FixedText<256> title;
  FixedText<256> detail;
};

// Of all the calls with one name.
struct Callers {
  std::atomic<std::uint64_t> calls;
  std::atomic<pid_t> first_thread;
  std::atomic<bool> has_other_threads;
};

}  // namespace

struct SweepLedger::Pages {
  bool lists_sites;
  std::atomic<bool> has_lost_sites;
  std::atomic<int> unfinished_programs;
  std::atomic<int> unfinished_children;
  std::array<Callers, 256> callers;
  SharedTable<MistakeRow, 4096> mistakes;
  SharedTable<SiteRow, most_sites> sites;
};

SweepLedger::SweepLedger(bool lists_sites) : memory_(sizeof(Pages)) { pages().lists_sites = lists_sites; }

SweepLedger::SweepLedger(std::string path) : memory_(sizeof(Pages), std::move(path)) {}

bool SweepLedger::lists_sites() const { return pages().lists_sites; }

void SweepLedger::add_call(CallId call, std::uint32_t site, std::uint64_t round,
                           const std::function<std::string()>& place) const {
  Callers& callers = pages().callers[static_cast<std::size_t>(call)];
  const std::uint64_t number = ++callers.calls;
  const pid_t thread = gettid();
  if (pid_t first = 0; !callers.first_thread.compare_exchange_strong(first, thread) && first != thread) {
    callers.has_other_threads = true;
  }
  const std::uint64_t key = std::uint64_t{static_cast<std::uint8_t>(call)} << 32U | site;
  SiteRow* row = pages().has_lost_sites ? nullptr : pages().sites.find_or_add(key, [&](SiteRow& added) {
    added.call = call;
    added.site = site;
    added.first_number = number;
    added.place.set(place());
  });
  if (row == nullptr) {
    pages().has_lost_sites = true;
    return;
  }
  for (std::uint64_t most = row->calls; most < round && !row->calls.compare_exchange_weak(most, round);) {
  }
  row->last_number = number;
}

void SweepLedger::add(const Mistake& mistake) const {
  const std::uint64_t key = digest_of(fmt::format("{} {}", mistake.site, mistake.title)).low | 1U;
  pages().mistakes.find_or_add(key, [&](MistakeRow& added) {
    added.check = mistake.check;
    added.site = mistake.site;
    added.title.set(mistake.title);
    added.detail.set(mistake.detail);
  });
}

std::atomic<int>& SweepLedger::unfinished(bool are_children) const {
  return are_children ? pages().unfinished_children : pages().unfinished_programs;
}

bool SweepLedger::has_several_threads() const {
  return std::ranges::any_of(pages().callers, [](const Callers& callers) { return callers.has_other_threads.load(); });
}

std::vector<SweepLedger::Site> SweepLedger::sites() const {
  if (pages().has_lost_sites) {
    throw Failure(
        fmt::format("the program has more than {}; sweep its parts one by one", counted(most_sites, "call site")));
  }
  std::vector<Site> sites;
  for (const SiteRow* row : pages().sites.list()) {
    const bool has_order = !pages().callers[static_cast<std::size_t>(row->call)].has_other_threads;
    sites.push_back({row->call, row->site, row->place.get(), row->calls, has_order ? row->first_number : 0,
                     has_order ? row->last_number.load() : 0});
  }
  return sites;
}

std::vector<SweepLedger::Mistake> SweepLedger::mistakes() const {
  std::vector<Mistake> mistakes;
  for (const MistakeRow* row : pages().mistakes.list()) {
    mistakes.push_back({row->check, row->site, row->title.get(), row->detail.get()});
  }
  return mistakes;
}

}  // namespace clmimic
