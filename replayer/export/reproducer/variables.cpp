#include "replayer/export/reproducer/variables.hpp"

namespace clmimic::exporting {
namespace {

// Any more of a family are in an array, which a loop can index.
constexpr Word most_named = 12;

}  // namespace

std::string_view c_type_of(ObjectKind kind) {
  constexpr std::array<std::string_view, 10> types{
      "char",   "cl_platform_id", "cl_device_id", "cl_context", "cl_command_queue",
      "cl_mem", "cl_sampler",     "cl_program",   "cl_kernel",  "cl_event"};
  return types[static_cast<std::size_t>(kind)];
}

CText Variables::Family::name(Word slot) const {
  const std::string_view joint = subject.empty() ? "" : "_";
  if (slot >= most_named) {
    return c_text("more_", noun, "s", joint, subject, "[", slot - most_named, "]");
  }
  return c_text(noun, slot == 0 && !subject.empty() ? "" : std::to_string(slot + 1), joint, subject);
}

CText Variables::add(const script::ObjectId& object, std::string_view noun, std::string_view subject) {
  forget(object);
  Family& family = families_[{object.kind, std::string(noun), identifier_text(subject)}];
  if (family.holders.empty()) {
    family.type = object.kind == ObjectKind::none && object.is_added ? "Pitches" : c_type_of(object.kind);
    family.noun = noun;
    family.subject = identifier_text(subject);
  }
  if (family.unused.empty()) {
    family.unused.insert(family.holders.size());
    family.holders.emplace_back();
  }
  const Word slot = family.unused.extract(family.unused.begin()).value();
  family.holders[slot] = object;
  variables_[object] = {&family, slot};
  return family.name(slot);
}

void Variables::retain(const script::ObjectId& object) {
  if (const auto found = variables_.find(object); found != variables_.end() && found->second.references++ == 0) {
    found->second.family->unused.erase(found->second.slot);
  }
}

void Variables::release(const script::ObjectId& object) {
  const auto found = variables_.find(object);
  if (found == variables_.end() || found->second.references == 0) {
    return;
  }
  if (--found->second.references == 0 && !used_late_.contains(object.kind)) {
    found->second.family->unused.insert(found->second.slot);
  }
}

void Variables::forget(const script::ObjectId& object) {
  const auto entry = variables_.extract(object);
  if (entry && entry.mapped().family->holders[entry.mapped().slot] == object) {
    entry.mapped().family->unused.insert(entry.mapped().slot);
  }
}

CText Variables::name(const script::ObjectId& object) const {
  const auto found = variables_.find(object);
  if (found == variables_.end()) {
    return "NULL";
  }
  const auto& [family, slot, references] = found->second;
  if (family->holders[slot] != object) {
    throw LateUse(object.kind);
  }
  return family->name(slot);
}

std::string Variables::label(const script::ObjectId& object) const {
  const auto found = variables_.find(object);
  if (found == variables_.end()) {
    return "memory";
  }
  const auto& [family, slot, references] = found->second;
  return slot < most_named ? family->name(slot).pattern : family->noun;
}

CText Variables::pointer(const script::Address& address) const {
  CText start = name(block(address.block));
  return address.offset == 0 ? start : start << " + " << address.offset;
}

std::string_view Variables::noun(const script::ObjectId& object) const {
  const auto found = variables_.find(object);
  return found == variables_.end() ? std::string_view() : found->second.family->noun;
}

std::string_view Variables::subject(const script::ObjectId& object) const {
  const auto found = variables_.find(object);
  return found == variables_.end() ? std::string_view() : found->second.family->subject;
}

void Variables::declare_all(FileWriter& file) const {
  for (const auto& [key, family] : families_) {
    const bool is_pointer = family.type == c_type_of(ObjectKind::none);
    CText line = c_text("static ", family.type);
    for (Word slot = 0; slot < std::min<Word>(family.holders.size(), most_named + 1); ++slot) {
      // The array's size is the index that the next variable would have.
      line << (slot == 0 ? " " : ", ") << (is_pointer ? "*" : "")
           << family.name(slot < most_named ? slot : family.holders.size());
    }
    file.write(laid_out((line << ";").text(), 0));
  }
}

}  // namespace clmimic::exporting
