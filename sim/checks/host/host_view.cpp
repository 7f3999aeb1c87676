#include "sim/checks/host/host_view.hpp"

#include <atomic>
#include <cstring>

#include "icd/between_tests.hpp"
#include "icd/checks.hpp"
#include "sim/runtime/core/device.hpp"
#include "sim/runtime/core/region_index.hpp"
#include "sim/runtime/core/state_lock.hpp"

namespace clmimic::sim {
namespace {

// Each map then copies, which for larger objects would cost more than a check may.
constexpr Word largest_copied = Word{1} << 20U;
constexpr Word largest_copied_if_thorough = Word{8} << 20U;

// Under the StateLock. By their places in the host's memory.
auto& views = *new RegionIndex<std::shared_ptr<HostView>>;
std::atomic<bool> is_any_view_open = false;
const AtEndOfDriver forget_views([] { views = {}; });

std::vector<std::shared_ptr<HostView>> views_over(const StateLock& /*lock*/, const Region& on_host) {
  std::vector<std::shared_ptr<HostView>> found;
  views.for_each_over(on_host, [&](const std::shared_ptr<HostView>& view) { found.push_back(view); });
  return found;
}

bool has_views() { return is_any_view_open.load(std::memory_order_relaxed); }

}  // namespace

HostView::HostView(const Region& on_host, Word on_device, Sharing sharing, bool is_svm)
    : on_host_(on_host), on_device_(on_device), sharing_(sharing), snapshot_(!is_svm) {}

std::shared_ptr<HostView> HostView::open(const Region& on_host, Word on_device, Sharing sharing, bool is_svm,
                                         bool is_compared) {
  if (!is_enabled(Check::host_pointer)) {
    return nullptr;
  }
  auto view = std::make_shared<HostView>(on_host, on_device, sharing, is_svm);
  view->is_compared_ = is_compared;
  if (is_compared) {
    view->snapshot_.renew(on_host);
  }
  StateLock lock;
  const std::vector<std::shared_ptr<HostView>> rivals = views_over(lock, on_host);
  views.add(on_host, view);
  is_any_view_open.store(true, std::memory_order_relaxed);
  lock.unlock();
  // What is done rightly to one of several objects over the same memory looks wrong to the others.
  if (!rivals.empty()) {
    view->stop_comparing();
    std::ranges::for_each(rivals, &HostView::stop_comparing);
  }
  return view;
}

void HostView::close() {
  {
    const std::lock_guard own(mutex_);
    if (std::exchange(is_closed_, true)) {
      return;
    }
    is_compared_ = false;
    snapshot_.clear();
  }
  const StateLock lock;
  views.remove_if(on_host_, [&](const std::shared_ptr<HostView>& view) { return view.get() == this; });
  is_any_view_open.store(!views.is_empty(), std::memory_order_relaxed);
}

void HostView::stop_comparing() {
  const std::lock_guard lock(mutex_);
  is_compared_ = false;
  snapshot_.clear();
}

Snapshot::Verdict HostView::compare(const Region& bytes, bool may_have_changed) {
  using Kind = Snapshot::Verdict::Kind;
  const std::lock_guard lock(mutex_);
  const Snapshot::Verdict verdict =
      is_unreadable_ ? Snapshot::Verdict{Kind::unreadable} : snapshot_.compare(to_host(bytes));
  if (verdict.kind == Kind::same || (verdict.kind == Kind::changed && may_have_changed)) {
    return {};
  }
  // One mistake is reported once, and not by each command that follows.
  snapshot_.clear();
  is_unreadable_ = verdict.kind == Kind::unreadable;
  return {verdict.kind, verdict.address - on_host_.start};
}

void HostView::begin_change(const Region& bytes) {
  const std::lock_guard lock(mutex_);
  snapshot_.forget(changing_.emplace_back(to_host(bytes)));
}

void HostView::end_use(const Region& bytes, bool was_change, bool is_slight) {
  const Region on_host = to_host(bytes);
  const std::lock_guard lock(mutex_);
  if (const auto change = std::ranges::find(changing_, on_host); was_change && change != changing_.end()) {
    changing_.erase(change);
  }
  renew(on_host, is_slight);
}

void HostView::accept(const Region& written) {
  const std::lock_guard lock(mutex_);
  if (is_closed_) {
    return;
  }
  const auto within_view = [&](Word start, Word end) {
    start = std::clamp(start, on_host_.start, on_host_.end());
    return Region::linear(start, std::clamp(end, start, on_host_.end()) - start);
  };
  // It is no mistake, so the device sees it as it would with no check.
  if (sharing_ == Sharing::copied_for_check) {
    written.for_each_run([&](Word start, Word /*packed*/, Word length) {
      const Region run = within_view(start, start + length);
      std::memcpy(from_word<void*>(run.start - on_host_.start + on_device_), from_word<void*>(run.start), run.size());
    });
  }
  const Region part = within_view(written.start, written.end());
  snapshot_.forget(part);
  renew(part);
}

void HostView::renew(const Region& on_host, bool is_slight) {
  const auto overlaps = [&](const Region& other) { return other.overlaps(on_host); };
  if (is_compared_ && std::ranges::none_of(changing_, overlaps)) {
    snapshot_.renew(on_host, !is_slight && chosen_checks().is_thorough());
  } else {
    snapshot_.forget(on_host);
  }
}

bool is_copied_for_check(std::string_view behaviour, Word size) {
  return is_enabled(Check::host_pointer) && has_snapshot_allowance() &&
         size <= (chosen_checks().is_thorough() ? largest_copied_if_thorough : largest_copied) &&
         !Platform::get().profile().conduct.behaviour_provenance.contains(behaviour);
}

bool is_watched_host_memory(const Region& region) { return has_views() && !views_over(StateLock(), region).empty(); }

void note_host_written(const Region& region) {
  if (!has_views()) {
    return;
  }
  const std::vector<std::shared_ptr<HostView>> found = views_over(StateLock(), region);
  for (const std::shared_ptr<HostView>& view : found) {
    view->accept(region);
  }
}

}  // namespace clmimic::sim
