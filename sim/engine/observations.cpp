#include "sim/engine/observations.hpp"

#include <algorithm>

#include "icd/report.hpp"

namespace clmimic::sim {
namespace {

// Each takes a hundred times the memory of its shortest text.
constexpr std::size_t max_texts = 1U << 20U;

// The two accesses of a race may come in either order.
auto key_of(const Fault& fault) {
  if (fault.kind == Fault::Kind::race) {
    const std::uint32_t other = fault.other_site.value_or(fault.site);
    return std::tuple(std::max(fault.site, other), fault.kind, std::uint64_t{std::min(fault.site, other)});
  }
  const std::uint64_t restriction = fault.kind == Fault::Kind::restricted ? fault.variant : 0;
  return std::tuple(fault.site, fault.kind, 2 * restriction + (fault.writes ? 1 : 0));
}

// `texts` is sorted by work-item.
std::string in_turns(const std::vector<std::pair<WorkItem, std::string>>& texts, const PrintfStyle& style) {
  std::map<std::pair<WorkItem, std::uint64_t>, std::string> by_turn;
  std::uint64_t turn = 0;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const auto& [item, text] = texts[index];
    const WorkItem neighbours{item.z, item.y, item.x / style.interleaved_items};
    turn = index != 0 && texts[index - 1].first == item ? turn : 0;
    const std::size_t turn_size = style.interleaves_characters ? 1 : text.size();
    for (std::size_t start = 0; start < text.size(); start += turn_size) {
      by_turn[{neighbours, turn++}].append(text, start, turn_size);
    }
  }
  std::string printed;
  for (const auto& [place, text] : by_turn) {
    printed += text;
  }
  return printed;
}

}  // namespace

void refuse_parted_wave() {
  throw Failure(
      "the simulator does not support a sub-group function after the work-items of one sub-group have had to wait for "
      "each other, as at a lock, or at a barrier that they reach in different rounds of a loop");
}

void Observations::add_fault(const Fault& fault) {
  spend(effort::of_fault);
  const auto [known, is_new] = faults_.try_emplace(key_of(fault), fault);
  if (!is_new) {
    Fault& first = known->second;
    const std::uint64_t count = first.count + fault.count;
    first = fault.item < first.item ? fault : first;
    first.count = count;
  }
}

void Observations::add_device_fault(std::uint64_t address) {
  device_fault_ = std::min(device_fault_.value_or(address), address);
}

void Observations::add_text(const WorkItem& item, std::string text) {
  spend(effort::of_printing + effort::of_printed_byte * text.size());
  if (text.empty()) {
    return;
  }
  text_bytes_ += text.size();
  texts_.emplace_back(item, std::move(text));
  if (text_bytes_ > 2 * printf_limit_ || texts_.size() > 2 * max_texts) {
    keep_first_text();
  }
}

// The last text is cut at the limit, so that nothing later can take its place.
void Observations::keep_first_text() {
  // A plain sort would mix up the lines of one work-item.
  std::multimap<WorkItem, std::string> in_order(std::make_move_iterator(texts_.begin()),
                                                std::make_move_iterator(texts_.end()));
  texts_.clear();
  text_bytes_ = 0;
  for (auto next = in_order.begin(); next != in_order.end() && text_bytes_ < printf_limit_ && texts_.size() < max_texts;
       ++next) {
    next->second.resize(std::min<std::uint64_t>(next->second.size(), printf_limit_ - text_bytes_));
    text_bytes_ += next->second.size();
    texts_.emplace_back(next->first, std::move(next->second));
  }
}

TouchedBytes& Observations::touched() {
  if (!touched_) {
    touched_ = std::make_unique<TouchedBytes>();
  }
  return *touched_;
}

void Observations::absorb(Observations&& other) {
  if (other.touched_) {
    touched().read.absorb(std::move(other.touched_->read));
    touched().written.absorb(std::move(other.touched_->written));
    touched().updated.absorb(std::move(other.touched_->updated));
  }
  work += other.work;
  stopped_at = std::max(stopped_at, other.stopped_at);
  has_parted_wave |= other.has_parted_wave;
  unset.absorb(other.unset);
  if (other.device_fault_) {
    add_device_fault(*other.device_fault_);
  }
  for (const auto& [place, fault] : other.faults_) {
    add_fault(fault);
  }
  for (const auto& [item, text] : other.texts_) {
    add_text(item, text);
  }
}

LaunchResult Observations::conclude(const LaunchContext& context) {
  const auto is_barrier = [](const auto& entry) { return entry.second.kind == Fault::Kind::barrier; };
  if (has_parted_wave && std::ranges::none_of(faults_, is_barrier)) {
    refuse_parted_wave();
  }
  LaunchResult result;
  result.work = work;
  result.fault = device_fault_;
  if (context.meter.is_past_limit()) {
    const Site site = stopped_at ? context.code.sites[*stopped_at] : Site{};
    result.stopped_at =
        site.line == 0 ? "" : fmt::format(" at {}:{}", printable(context.code.files[site.file]), site.line);
  }
  if (context.launch.traces_footprints) {
    result.touched = std::make_shared<TouchedBytes>(std::move(touched()));
  }
  keep_first_text();
  result.printed = in_turns(texts_, context.launch.printf_style);
  for (const auto& [place, fault] : faults_) {
    result.findings.push_back(describe(fault, context));
  }
  unset.conclude(context, result);
  return result;
}

}  // namespace clmimic::sim
