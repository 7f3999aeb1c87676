// The C variables that hold a script's objects and memory. A variable is used again once its object is gone, as a
// person would, so that the rounds of a loop read the same.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "replayer/export/output.hpp"
#include "replayer/export/reproducer/c_text.hpp"
#include "replayer/script/step.hpp"

namespace clmimic::exporting {

std::string_view c_type_of(ObjectKind kind);

// A step named an object after its last release, and by then its variable had been given to another.
struct LateUse : std::exception {
  explicit LateUse(ObjectKind of_kind) : kind(of_kind) {}
  ObjectKind kind;
};

class Variables {
 public:
  // An object is taken to be gone at its last release, unless its kind is among `used_late`.
  explicit Variables(std::set<ObjectKind> used_late) : used_late_(std::move(used_late)) {}

  // A block of memory, or the pitches of a mapped image, as an object of no kind.
  static script::ObjectId block(script::BlockId id) { return {ObjectKind::none, id, false}; }
  static script::ObjectId pitches(script::BlockId id) { return {ObjectKind::none, id, true}; }

  // As in "buffer2", or "kernel_blur" with a subject.
  CText add(const script::ObjectId& object, std::string_view noun, std::string_view subject = {});
  void retain(const script::ObjectId& object);
  void release(const script::ObjectId& object);
  void forget(const script::ObjectId& object);

  // Throws a LateUse.
  [[nodiscard]] CText name(const script::ObjectId& object) const;
  // The name that it has or had, for a message.
  [[nodiscard]] std::string label(const script::ObjectId& object) const;
  [[nodiscard]] CText pointer(const script::Address& address) const;
  // Empty if there is no such object.
  [[nodiscard]] std::string_view noun(const script::ObjectId& object) const;
  [[nodiscard]] std::string_view subject(const script::ObjectId& object) const;

  void declare_all(FileWriter& file) const;

 private:
  struct Family {
    std::string_view type;
    std::string noun;
    std::string subject;
    // The object that each slot was last given to.
    std::vector<script::ObjectId> holders;
    std::set<Word> unused;

    [[nodiscard]] CText name(Word slot) const;
  };
  struct Variable {
    Family* family = nullptr;
    Word slot = 0;
    Word references = 1;
  };
  struct IdHash {
    std::size_t operator()(const script::ObjectId& id) const noexcept {
      return id.number * 32 + static_cast<Word>(id.kind) * 2 + (id.is_added ? 1 : 0);
    }
  };

  std::set<ObjectKind> used_late_;
  std::map<std::tuple<ObjectKind, std::string, std::string>, Family> families_;
  std::unordered_map<script::ObjectId, Variable, IdHash> variables_;
};

}  // namespace clmimic::exporting
