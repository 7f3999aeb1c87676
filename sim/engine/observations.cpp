#include "sim/engine/observations.hpp"

#include <algorithm>

#include "icd/report.hpp"

namespace clmimic::sim {
namespace {

std::string name_of_object(const KernelCode& code, std::uint32_t allocation, const MappedObject& object) {
  if (allocation < code.objects.size() && !code.objects[allocation].name.empty()) {
    return fmt::format("'{}'", printable(code.objects[allocation].name));
  }
  if (object.data != nullptr) {
    return fmt::format("the memory at {:#x}", object.address);
  }
  return object.space == AddressSpace::local ? "a local variable" : "a private variable";
}

std::string describe_place(const Fault& fault, const LaunchContext& context) {
  const MappedObject& object = context.memory[fault.object];
  const std::string name = name_of_object(context.code, fault.object, object);
  if (fault.object == null_allocation) {
    return fault.offset == 0
               ? " through a null pointer"
               : fmt::format(" at {:#x}, where the device has no memory", static_cast<std::uint64_t>(fault.offset));
  }
  if (object.space == AddressSpace::generic) {
    return fmt::format(" through {}, which is null", name);
  }
  if (object.space == AddressSpace::local && fault.offset >= 0 && fault.offset + fault.bytes <= object.outer_end) {
    return fmt::format(" in a part of {} that lies beyond the device's local memory", name);
  }
  const std::string whole = fmt::format("{} ({})", name, counted(object.size(), "byte"));
  const auto distance = [](std::int64_t from, std::int64_t to) {
    return counted(static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from), "byte");
  };
  if (fault.offset < object.first) {
    return fmt::format(", {} before the start of {}", distance(fault.offset, object.first), whole);
  }
  if (fault.offset >= object.end) {
    return fmt::format(", {} past the end of {}", distance(object.end, fault.offset), whole);
  }
  if (fault.offset + fault.bytes > object.end) {
    return fmt::format(", with only {} left in {}", distance(fault.offset, object.end), whole);
  }
  return fmt::format(" to {}", whole);
}

KernelFinding describe(const Fault& fault, const LaunchContext& context) {
  const KernelCode& code = context.code;
  const Site& site = code.sites[fault.site];
  KernelFinding finding{.title = fault.writes ? "out-of-bounds write" : "out-of-bounds read",
                        .file = code.files[site.file],
                        .line = site.line,
                        .column = site.column,
                        .detail = fmt::format("work-item ({}, {}, {}) {} ", fault.item.x, fault.item.y, fault.item.z,
                                              fault.writes ? "wrote" : "read")};
  if (fault.is_in_image) {
    const std::string name = fault.object < code.argument_names.size() ? code.argument_names[fault.object] : "";
    finding.detail += fmt::format("a pixel outside the image '{}'", printable(name));
  } else if (fault.missed_alignment != 0) {
    finding.title = fault.writes ? "misaligned write" : "misaligned read";
    finding.detail += fmt::format(
        "{} at offset {} of {}, where the address is no multiple of {}", counted(fault.bytes, "byte"), fault.offset,
        name_of_object(code, fault.object, context.memory[fault.object]), fault.missed_alignment);
  } else {
    finding.detail += counted(fault.bytes, "byte") + describe_place(fault, context);
    finding.follows_null =
        fault.object == null_allocation || context.memory[fault.object].space == AddressSpace::generic;
    if (context.memory[fault.object].allows(fault.offset, fault.bytes, false)) {
      finding.title = "write to constant memory";
    }
  }
  if (fault.count > 1) {
    finding.detail += fmt::format("; {} more like it", fmt::group_digits(fault.count - 1));
  }
  return finding;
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

void Observations::add_fault(const Fault& fault) {
  const auto [known, is_new] = faults_.try_emplace({fault.site, fault.writes, fault.missed_alignment != 0}, fault);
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
  if (text.empty()) {
    return;
  }
  text_bytes_ += text.size();
  texts_.emplace_back(item, std::move(text));
  if (text_bytes_ > 2 * printf_limit_) {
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
  for (auto next = in_order.begin(); next != in_order.end() && text_bytes_ < printf_limit_; ++next) {
    next->second.resize(std::min<std::uint64_t>(next->second.size(), printf_limit_ - text_bytes_));
    text_bytes_ += next->second.size();
    texts_.emplace_back(next->first, std::move(next->second));
  }
}

void Observations::absorb(const Observations& other) {
  work += other.work;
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
  LaunchResult result;
  result.work = work;
  result.fault = device_fault_;
  keep_first_text();
  result.printed = in_turns(texts_, context.launch.printf_style);
  for (const auto& [place, fault] : faults_) {
    result.findings.push_back(describe(fault, context));
  }
  return result;
}

}  // namespace clmimic::sim
