// The steps that have been written and not yet taken, and the objects and blocks that they name.
#pragma once

#include <deque>
#include <functional>
#include <utility>

#include "replayer/script/step.hpp"

namespace clmimic::script {

Operand number(Word value);
// Each of these two is a null pointer if it names nothing.
Operand object(ObjectId id);
Operand objects(std::span<const ObjectId> ids);
Operand address(Address place);
Operand bytes(std::string_view contents);
Operand output(Word size);

// A call's operand, by its parameter's name or role.
template <typename Key>
Operand& operand(Issue& issue, Key key) {
  return issue.operands.at(spec_of(issue.id).index_of(key));
}

class Draft;

// A Forget is written when the last of those who might name it lets go.
struct Name {
  Name(Draft& of_draft, ObjectId object) : id(object), draft(of_draft) {}
  Name(const Name&) = delete;
  Name& operator=(const Name&) = delete;
  ~Name();

  const ObjectId id;
  // Set while the object has yet to be made. It writes the steps that make it.
  std::function<void()> make;
  Draft& draft;
};

// The same holds for a block.
struct Block {
  Block(Draft& of_draft, BlockId number, Word bytes) : id(number), size(bytes), draft(of_draft) {}
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  const BlockId id;
  const Word size;
  // Goes up with each thing that may change it, so that a result which has been overwritten is not compared.
  std::uint64_t changes = 0;
  // The driver may have taken it back, so it can be named but not touched.
  bool is_gone = false;
  Draft& draft;
};

using NameRef = std::shared_ptr<Name>;
using BlockRef = std::shared_ptr<Block>;

class Draft {
 public:
  // That of the largest vector.
  static constexpr Word usual_alignment = 128;

  void add(Step step) { steps.push_back(std::move(step)); }
  // One that the program did not make. Operands that are left out at the end are null.
  [[nodiscard]] Issue added_call(CallId id, std::vector<Operand> operands) const;
  void add_call(CallId id, std::vector<Operand> operands) { add(added_call(id, std::move(operands))); }
  // Gives a command an event that the program did not ask for.
  NameRef add_event(Issue& command);
  void wait_for(ObjectId event);

  NameRef added_name(ObjectKind kind);
  // For memory that a call returns.
  BlockRef new_block(Word size);
  BlockRef allocate(Word size, Word alignment = usual_alignment);

  std::deque<Step> steps;
  // The recorded call that steps are being written for.
  Serial serial = 0;

 private:
  std::uint64_t added_names_ = 0;
  BlockId blocks_ = 0;
};

}  // namespace clmimic::script
