// Puts what the steps saw into words.

#include <algorithm>

#include "icd/report.hpp"
#include "sim/engine/fault.hpp"

namespace clmimic::sim {
namespace {

std::string name_of(const WorkItem& item) { return fmt::format("work-item ({}, {}, {})", item.x, item.y, item.z); }

std::string name_of_argument(const KernelCode& code, std::uint32_t index) {
  return fmt::format("'{}'", printable(index < code.argument_names.size() ? code.argument_names[index] : ""));
}

std::string_view verb_of(const Fault& fault) { return fault.writes ? "wrote" : "read"; }

std::string_view verb_of(AccessKind kind) {
  constexpr std::array verbs{"read", "wrote", "atomically read", "atomically updated"};
  return verbs.at(static_cast<std::size_t>(kind));
}

// As seen from the fault's own site.
std::string name_of_other_site(const Fault& fault, const KernelCode& code) {
  const Site& other = code.sites[*fault.other_site];
  if (*fault.other_site == fault.site) {
    return "here too";
  }
  return other.file == code.sites[fault.site].file
             ? fmt::format("at line {}, column {}", other.line, other.column)
             : fmt::format("at {}:{}:{}", printable(code.files[other.file]), other.line, other.column);
}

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

void note_object(const Fault& fault, const LaunchContext& context, KernelFinding& finding) {
  finding.space = context.memory[fault.object].space;
  const std::vector<MemoryObject>& objects = context.code.objects;
  if (fault.object < objects.size() && objects[fault.object].kind == MemoryObject::Kind::argument) {
    finding.argument = objects[fault.object].index;
  }
}

void describe_bounds(const Fault& fault, const LaunchContext& context, KernelFinding& finding) {
  const MappedObject& object = context.memory[fault.object];
  note_object(fault, context, finding);
  finding.title = object.allows(fault.offset, fault.bytes, false) ? "write to constant memory"
                  : fault.writes                                  ? "out-of-bounds write"
                                                                  : "out-of-bounds read";
  finding.detail +=
      fmt::format("{} {}{}", verb_of(fault), counted(fault.bytes, "byte"), describe_place(fault, context));
  finding.follows_null = object.space == AddressSpace::generic;
  constexpr std::int64_t furthest = INT64_MAX / 2;
  const std::int64_t offset = std::clamp(fault.offset, -furthest, furthest);
  finding.overrun =
      offset < object.first ? offset - object.first : std::max<std::int64_t>(offset + fault.bytes - object.end, 0);
}

void describe_image_bounds(const Fault& fault, const LaunchContext& context, KernelFinding& finding) {
  finding.title = fault.writes ? "out-of-bounds write" : "out-of-bounds read";
  finding.argument = fault.object;
  finding.detail +=
      fmt::format("{} a pixel outside the image {}", verb_of(fault), name_of_argument(context.code, fault.object));
}

void describe_misaligned(const Fault& fault, const LaunchContext& context, KernelFinding& finding) {
  note_object(fault, context, finding);
  finding.check = Check::alignment;
  finding.title = fault.writes ? "misaligned write" : "misaligned read";
  finding.detail += fmt::format(
      "{} {} at offset {} of {}, where the address is no multiple of {}", verb_of(fault), counted(fault.bytes, "byte"),
      fault.offset, name_of_object(context.code, fault.object, context.memory[fault.object]), fault.variant);
}

void describe_restricted(const Fault& fault, const LaunchContext& context, KernelFinding& finding) {
  const Restriction& restriction = context.launch.restrictions[fault.variant];
  finding.check = restriction.check;
  finding.title = fmt::format("{} {}", fault.writes ? "write to" : "read of", restriction.object);
  finding.argument = restriction.argument;
  finding.restriction = fault.variant;
  finding.detail += fmt::format("{} {}, {}", verb_of(fault), name_of_argument(context.code, restriction.argument),
                                restriction.reason);
}

void describe_division(const Fault& /*fault*/, const LaunchContext& /*context*/, KernelFinding& finding) {
  finding.check = Check::division;
  finding.title = "integer division by zero";
  finding.detail += "had a divisor of zero";
}

void describe_barrier(const Fault& fault, const LaunchContext& context, KernelFinding& finding) {
  finding.check = Check::barriers;
  finding.title = "divergent barrier";
  finding.detail +=
      fmt::format("reached it, but only {} of the {} in its group did: ", fmt::group_digits(fault.present),
                  fmt::group_digits(fault.group_size));
  if (!fault.other_site) {
    finding.detail += "the others skipped it or had returned";
  } else if (*fault.other_site == fault.site) {
    finding.detail += "others came to it by another call";
  } else {
    finding.detail += "others were at the barrier " + name_of_other_site(fault, context.code);
  }
}

void describe_race(const Fault& fault, const LaunchContext& context, KernelFinding& finding) {
  constexpr std::array reasons{"no barrier parts them, so this works only where the lanes of a wave run in lock-step",
                               "no barrier for this memory parts them",
                               "they are in different groups, which no barrier orders"};
  const Fault::Race& race = fault.race;
  note_object(fault, context, finding);
  finding.check = Check::races;
  finding.title = finding.space == AddressSpace::local ? "data race on local memory" : "data race on global memory";
  finding.detail +=
      fmt::format("{} {} at offset {} of {}, which {} {}{}; {}", verb_of(race.kind), counted(fault.bytes, "byte"),
                  fault.offset, name_of_object(context.code, fault.object, context.memory[fault.object]),
                  race.other_item ? name_of(*race.other_item) : "another work-item", verb_of(race.other_kind),
                  fault.other_site ? " " + name_of_other_site(fault, context.code) : "",
                  reasons.at(static_cast<std::size_t>(race.relation)));
}

}  // namespace

KernelFinding describe(const Fault& fault, const LaunchContext& context) {
  // In the order of Fault::Kind.
  constexpr std::array describers{describe_bounds,   describe_image_bounds, describe_misaligned, describe_restricted,
                                  describe_division, describe_barrier,      describe_race};
  const Site& site = context.code.sites[fault.site];
  KernelFinding finding{.title = {},
                        .file = context.code.files[site.file],
                        .line = site.line,
                        .column = site.column,
                        .detail = name_of(fault.item) + " ",
                        .writes = fault.writes};
  describers.at(static_cast<std::size_t>(fault.kind))(fault, context, finding);
  if (fault.count > 1) {
    finding.detail += fmt::format("; {} more like it", fmt::group_digits(fault.count - 1));
  }
  return finding;
}

}  // namespace clmimic::sim
