#include "replayer/script/draft.hpp"

namespace clmimic::script {

Operand number(Word value) { return {.number = value}; }

Operand object(ObjectId id) { return id ? Operand{.kind = Operand::Kind::object, .object = id} : Operand{}; }

Operand objects(std::span<const ObjectId> ids) {
  if (ids.empty()) {
    return {};
  }
  Operand list = bytes(std::string(ids.size() * sizeof(Word), '\0'));
  for (std::size_t index = 0; index < ids.size(); ++index) {
    if (ids[index]) {
      list.patches.push_back({index * sizeof(Word), ids[index]});
    }
  }
  return list;
}

Operand address(Address place) { return {.kind = Operand::Kind::address, .address = place}; }

Operand bytes(std::string_view contents) { return {.kind = Operand::Kind::bytes, .bytes = std::string(contents)}; }

Operand output(Word size) { return {.kind = Operand::Kind::output, .number = size}; }

Name::~Name() {
  if (!make) {
    draft.add(Forget{id});
  }
}

Block::~Block() { draft.add(Forget{id}); }

Issue Draft::added_call(CallId id, std::vector<Operand> operands) const {
  const CallSpec& spec = spec_of(id);
  operands.resize(spec.parameter_count);
  if (const std::uint8_t errcode = spec.index_of(Role::errcode); errcode != no_parameter) {
    operands[errcode] = output(sizeof(cl_int));
  }
  return {.id = id, .serial = serial, .is_added = true, .operands = std::move(operands)};
}

NameRef Draft::add_event(Issue& command) {
  NameRef event = added_name(ObjectKind::event);
  operand(command, Role::event_out) = output(sizeof(Word));
  command.event = event->id;
  return event;
}

void Draft::wait_for(ObjectId event) { add_call(CallId::clWaitForEvents, {number(1), objects({&event, 1})}); }

NameRef Draft::added_name(ObjectKind kind) {
  return std::make_shared<Name>(*this, ObjectId{kind, ++added_names_, true});
}

BlockRef Draft::new_block(Word size) { return std::make_shared<Block>(*this, ++blocks_, size); }

BlockRef Draft::allocate(Word size, Word alignment) {
  BlockRef block = new_block(size);
  add(Allocate{block->id, size, alignment});
  return block;
}

}  // namespace clmimic::script
