#include "replayer/model/objects.hpp"

#include "icd/constants.hpp"
#include "icd/report.hpp"
#include "replayer/model/outcome.hpp"

namespace clmimic {
namespace {

// Platforms and root devices are never released.
bool is_counted(const Object& object) {
  const bool is_root_device = object.kind == ObjectKind::device && object.parent->kind == ObjectKind::platform;
  return object.kind != ObjectKind::platform && !is_root_device;
}

}  // namespace

Object::~Object() {
  if (table_ == nullptr) {
    return;
  }
  table_->objects_.erase(handle);
  if (table_->on_destruction) {
    table_->on_destruction(*this);
  }
}

// Kernels may still name the allocation, but the program is now free to free its memory.
Memory::~Memory() {
  if (allocation && !parent && !is_in_svm) {
    allocation->watch.reset();
  }
}

Event::~Event() {
  if (is_recorded && outcome) {
    outcome->is_final = true;
  }
}

Word Kernel::local_bytes() const {
  Word total = 0;
  for (const Argument& argument : arguments->by_index) {
    total += argument.kind == Argument::Kind::local ? argument.number : 0;
  }
  return total;
}

ObjectTable::~ObjectTable() {
  std::vector<std::shared_ptr<Object>> held;
  for (const auto& [handle, object] : objects_) {
    object->table_ = nullptr;
    held.push_back(std::move(object->held_by_program_));
  }
}

void ObjectTable::add(Word handle, std::shared_ptr<Object> object) {
  Object& added = *object;
  added.handle = handle;
  added.references = 1;
  added.table_ = this;
  added.held_by_program_ = std::move(object);
  if (Object* replaced = std::exchange(objects_[handle], &added)) {
    replaced->table_ = nullptr;
    const auto last_reference = std::move(replaced->held_by_program_);
  }
}

void ObjectTable::retain(Object& object) {
  if (is_counted(object) && object.references++ == 0) {
    object.held_by_program_ = object.shared_from_this();
  }
}

void ObjectTable::release(Object& object) {
  if (!is_counted(object) || object.references == 0) {
    return;
  }
  if (--object.references == 0) {
    const auto last_reference = std::move(object.held_by_program_);
  }
}

std::string describe(const Object* object) {
  if (object == nullptr) {
    return "not a valid object";
  }
  if (const auto* memory = dynamic_cast<const Memory*>(object)) {
    const std::string_view sort = memory->layout.image.type != 0 ? "an image"
                                  : memory->parent               ? "a sub-buffer"
                                                                 : "a buffer";
    return fmt::format("{} of {} ({})", sort, counted(memory->layout.whole.size(), "byte"),
                       number_text(memory->flags, Notation::mem_flags));
  }
  if (const auto* kernel = dynamic_cast<const Kernel*>(object)) {
    return fmt::format("kernel '{}' of program {:08x}", printable(kernel->name),
                       static_cast<std::uint32_t>(kernel->parent->identity.low));
  }
  return fmt::format("{} {:08x}", name_of(object->kind), static_cast<std::uint32_t>(object->identity.low));
}

}  // namespace clmimic
