#include "tests/sim/random/statements.hpp"

#include "tests/sim/random/draft.hpp"

namespace random_kernels {
namespace {

using Access = Place::Access;

constexpr unsigned deepest_nesting = 5;
constexpr unsigned deepest_loop = 3;

constexpr const char* barrier = "barrier(CLK_LOCAL_MEM_FENCE);\n";

// Each word has one operation, whose order does not matter.
constexpr const char* atomics[] = {
    "atomic_add(&counters[@i % 4], @i);\n",     "atomic_inc(&counters[@i % 4]);\n",
    "atomic_sub(&counters[1], @i);\n",          "atomic_xor(&counters[4 + @i % 4], @i);\n",
    "atomic_max(&counters[8 + @i % 2], @i);\n", "atomic_min((global int*)&counters[10 + @i % 2], (int)@i);\n",
    "atomic_or(&counters[12], 1u << @i);\n",    "atomic_and(&counters[13], ~(1u << @i));\n",
};

constexpr const char* own_memory_writes[] = {
    "row[@i % 8] ^= @i;\n",
    "row[@n % 8] += @i;\n",
    "columns[@n % 8 * items + id] += @i;\n",
    "columns[@i % 8 * items + id] ^= @i;\n",
    "((global uchar*)row)[@i % 32] = @i;\n",
    "vstore3((uint3)(@i, @i, @i), @i % 2, row);\n",
    "vstore4(vload4(0, row + @n % 5).wzxy + @i, 0, row + @i % 5);\n",
};

std::string replace_all(std::string text, std::string_view from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// The operands of + are evaluated in any order, but those in braces from left to right, as the dice need.
std::string join(std::initializer_list<std::string> parts) {
  std::string text;
  for (const std::string& part : parts) {
    text += part;
  }
  return text;
}

}  // namespace

Statements::Position Statements::Position::nested(bool is_uniform) const {
  Position inner = *this;
  inner.is_converged = is_converged && is_uniform;
  ++inner.depth;
  return inner;
}

Statements::Statements(Dice& dice, Expressions& expressions, Surroundings surroundings)
    : dice_(dice), expressions_(expressions), surroundings_(std::move(surroundings)) {}

std::string Statements::body(int size) {
  Position position;
  position.is_converged = true;
  std::string text;
  for (budget_ = size; budget_ > 0;) {
    text += statement(position);
  }
  return text;
}

bool Statements::choose_uniformity(const Position& position, unsigned percent_uniform) {
  expressions_.limits = {dice_.percent(percent_uniform), position.is_publishing};
  return expressions_.limits.is_uniform;
}

std::string Statements::expand(std::string pattern, Type type) {
  for (std::size_t at = pattern.find("@&"); at != std::string::npos; at = pattern.find("@&")) {
    pattern.replace(at, 2, "&" + variable(Access::address, uint_type).text);
  }
  return expressions_.expand(pattern, type);
}

Place Statements::variable(Access access, std::optional<Type> type) {
  std::vector<Place> found;
  for (const Place& place : expressions_.places) {
    if (place.access >= access && !place.is_uniform && place.type == type.value_or(place.type)) {
      found.push_back(place);
    }
  }
  return dice_.pick(found);
}

// It stays readable after its loop, and nothing else assigns to it.
std::string Statements::new_counter(bool is_uniform) {
  std::string name = "n" + std::to_string(names_++);
  const char* type = dice_.pick({"int", "int", "uint", "uint", "uchar", "short", "size_t", "long"});
  declarations_ += removable(type + (" " + name) + " = 0;\n");
  expressions_.places.insert(expressions_.places.end(), 4, {"(uint)" + name, uint_type, Access::read, is_uniform});
  return name;
}

std::string Statements::block(const Position& position) {
  std::string text;
  for (unsigned count = dice_.between(1, 4); count > 0; --count) {
    text += statement(position);
  }
  return text;
}

std::string Statements::statement(const Position& position) {
  --budget_;
  const bool may_nest = budget_ > 0 && position.depth < deepest_nesting;
  const bool may_loop = may_nest && position.loop_depth < deepest_loop;
  const bool may_synchronise = surroundings_.has_barriers && position.is_converged && !position.is_publishing;
  if (may_synchronise && dice_.percent(20)) {
    return removable(exchange(position));
  }
  const unsigned choice = dice_.below(100);
  if (choice < 15 && may_nest) {
    return removable(branch(position));
  }
  if (choice >= 15 && choice < 28 && may_loop) {
    return removable(loop(position));
  }
  if (choice >= 28 && choice < 32 && may_nest) {
    return removable(selection(position));
  }
  if (choice >= 32 && choice < 35 && may_loop) {
    return removable(tangle(position));
  }
  if (choice >= 35 && choice < 48 && position.depth > 0) {
    return removable(jump(position));
  }
  return removable(simple_statement(position));
}

std::string Statements::simple_statement(const Position& position) {
  choose_uniformity(position, 25);
  switch (dice_.below(14)) {
    case 0:
      return rotation();
    case 1:
      return pointer_statement();
    case 2:
      return record_statement();
    case 3:
    case 4:
    case 5:
      return memory_statement(position);
    case 6:
      return call(position);
    default:
      return assignment(position);
  }
}

std::string Statements::assignment(const Position& position) {
  if (position.is_converged && dice_.percent(15)) {
    choose_uniformity(position, 100);
    return expand(dice_.pick({"u0 = @i;\n", "u0 += @i;\n", "u1 ^= @i;\n", "u1 = u1 * 3 + u0;\n"}));
  }
  Place target = variable(Access::write);
  if (target.type.is_vector() && dice_.percent(40)) {
    const unsigned length = std::min(target.type.length, dice_.pick({1U, 1U, 2U, 3U, 4U}));
    target.text += expressions_.swizzle(target.type.length, length, true);
    target.type.length = length;
  }
  const char* form = dice_.pick({" = @T;\n", " ^= @T;\n"});
  if (target.type.is_floating()) {
    form = dice_.pick({" = @T;\n", " += @T;\n", " *= @L;\n"});
  } else if (target.type == target.type.wrapping()) {
    form = dice_.pick({" = @T;\n", " += @T;\n", " += @T;\n", " -= @T;\n", " ^= @T;\n", "++;\n"});
  }
  return expand(target.text + form, target.type);
}

// In a loop this makes phi nodes that depend on one another.
std::string Statements::rotation() {
  const Place first = variable(Access::write);
  std::string text = "{\n$T held = " + first.text + ";\n" + first.text;
  for (unsigned count = dice_.between(1, 2); count > 0; --count) {
    const Place next = variable(Access::write, first.type);
    text += " = " + next.text + ";\n" + next.text;
  }
  return expand(text + " = held;\n}\n", first.type);
}

std::string Statements::pointer_statement() {
  return expand(dice_.pick({
      "p = @&;\n",
      "p = @c ? @& : @&;\n",
      "pointers[@i % 2] = @c ? p : @&;\n",
      "own = @c ? row + @i % 8 : &columns[@n % 8 * items + id];\n",
      "source = @c ? in + id : in + @n;\n",
      "for (uint* at = words; at != words + 1 + @n % 4; ++at) *at += @i;\n",
      "for (uint* at = words + @i % 4; at > words; --at) at[0] ^= at[-1];\n",
  }));
}

std::string Statements::record_statement() {
  const auto record = [&] { return dice_.pick(surroundings_.records); };
  switch (dice_.below(4)) {
    case 0:
      return expand(join({record(), " = @c ? ", record(), " : ", record(), ";\n"}));
    case 1:
      return expand("chosen = @c ? &r0 : &several[@i % 2];\n");
    default:
      return expand(join({record(), " = ", record(), ";\n"}));
  }
}

std::string Statements::memory_statement(const Position& position) {
  if (position.is_publishing && dice_.percent(70)) {
    return expand(dice_.pick({"shared[slot] = @i;\n", "shared[slot] += @i;\n"}));
  }
  if (surroundings_.has_barriers && dice_.percent(15)) {
    return expand("atomic_add(&tallies[@i % 4], @i);\n");
  }
  if (dice_.percent(40)) {
    const Place seen = variable(Access::write);
    const std::string value = expand(seen.text, seen.type);
    return expand("row[@n % 8] += ") + Expressions::digest(value, seen.type) + ";\n";
  }
  return expand(dice_.percent(30) ? dice_.pick(atomics) : dice_.pick(own_memory_writes));
}

std::string Statements::call(const Position& position) {
  if (surroundings_.helpers.empty() || position.is_publishing || position.loop_depth > 1) {
    return assignment(position);
  }
  const Helper helper = dice_.pick(surroundings_.helpers);
  if (helper.has_barriers && !(position.is_converged && surroundings_.has_barriers)) {
    return assignment(position);
  }
  // The call may change what the target's index reads, so it comes first.
  const Place target = variable(Access::write, helper.result);
  return expand("{\n$T result = " + helper.call + ";\n" + target.text + " = result;\n}\n", helper.result);
}

std::string Statements::jump(const Position& position) {
  const bool is_converged = choose_uniformity(position, 30) && position.is_converged;
  const auto may_leave = [&](std::optional<bool> target) {
    return target && (!surroundings_.has_barriers || !*target || (is_converged && !position.is_publishing));
  };
  const unsigned choice = dice_.below(100);
  if (!position.labels.empty() && choice < 50) {
    return expand("if (@c && jumps++ < 5) goto " + dice_.pick(position.labels) + ";\n");
  }
  std::string leave;
  if (choice >= 90 && may_leave(true)) {
    leave = expand(surroundings_.return_statement, surroundings_.result);
  } else if (choice % 2 == 0 && may_leave(position.continue_target)) {
    leave = "continue;\n";
  } else if (may_leave(position.break_target)) {
    leave = "break;\n";
  } else {
    return simple_statement(position);
  }
  // A return is kept rare, or little of the kernel would run.
  const std::string head = expand(leave.starts_with("return") ? "if (@c && @i % 4 == 0) {\n" : "if (@c) {\n");
  return head + (dice_.percent(50) ? removable(simple_statement(position.nested(is_converged))) : "") + leave + "}\n";
}

std::string Statements::branch(const Position& position) {
  const Position inner = position.nested(choose_uniformity(position, 40));
  std::string text = join({expand("if (@c) {\n"), block(inner)});
  if (dice_.percent(50)) {
    text += removable("} else {\n" + block(inner));
  }
  return text + "}\n";
}

std::string Statements::selection(const Position& position) {
  Position inner = position.nested(choose_uniformity(position, 35));
  inner.break_target = inner.is_converged;
  std::string text = expand("switch (@i % 7) {\n");
  const unsigned cases = dice_.between(1, 4);
  const unsigned default_at = dice_.below(cases + 2);
  for (unsigned index = 0, value = dice_.below(2); index < cases; ++index, value += dice_.between(1, 2)) {
    const std::string label = index == default_at ? "default" : "case " + std::to_string(value);
    text += removable(join({label, ":;\n", block(inner), dice_.percent(70) ? "break;\n" : ""}));
  }
  return text + "}\n";
}

std::string Statements::loop(const Position& position) {
  // A uniform bound does not make a loop converged, so that some work-items can leave one before the others.
  Position inner = position.nested(choose_uniformity(position, 55) && dice_.percent(60));
  inner.break_target = inner.continue_target = inner.is_converged;
  ++inner.loop_depth;
  const char* bound = dice_.pick({"@i % 5", "@i % 5", "@n % 5", "3", position.loop_depth == 0 ? "@n + 6" : "2"});
  const std::string form = dice_.pick({
      "for (# = 0; # < BOUND; ++#) {\nBODY}\n",
      "for (# = 0; # < BOUND; ++#) {\nBODY}\n",
      "for (# = BOUND; # > 0; --#) {\nBODY}\n",
      "for (# = @i % 3; # <= BOUND; # += 2) {\nBODY}\n",
      "# = 0;\nwhile (#++ < 4 && @c) {\nBODY}\n",
      "# = 0;\ndo {\nBODY} while (++# < BOUND);\n",
      "for (# = 0;; ++#) {\nif (# >= BOUND) break;\nBODY}\n",
  });
  const std::string frame = expand(replace_all(form, "BOUND", bound));
  const std::string counter = new_counter(inner.is_converged);
  return replace_all(replace_all(frame, "#", counter), "BODY", block(inner));
}

// Labels that any statement among them may jump to, which often makes loops with several ways in.
std::string Statements::tangle(const Position& position) {
  Position inner = position.nested(false);
  ++inner.loop_depth;
  std::vector<std::string> labels(dice_.between(1, 3));
  for (std::string& label : labels) {
    label = "label" + std::to_string(names_++);
    inner.labels.push_back(label);
  }
  choose_uniformity(position, 30);
  std::string text = removable(expand("if (@c) goto " + dice_.pick(labels) + ";\n"));
  for (const std::string& label : labels) {
    if (dice_.percent(25)) {
      Position in_loop = inner;
      in_loop.break_target = in_loop.continue_target = false;
      const std::string counter = new_counter(false);
      text += join({"for (", counter, " = 0; ", counter, " < 2; ++", counter, ") {\n", statement(in_loop), label,
                    ":;\n", statement(in_loop), "}\n"});
    } else {
      text += join({statement(inner), label, ":;\n", statement(inner), removable(jump(inner))});
    }
  }
  return text;
}

std::string Statements::exchange(const Position& position) {
  Position inner = position.nested(true);
  inner.is_publishing = true;
  choose_uniformity(inner, 100);
  // Each of these gives every work-item a word of its own.
  const std::string slot = expand(dice_.pick({"lid", "lid", "group - 1 - lid", "(lid + @i % 64) % group"}));
  choose_uniformity(inner, 10);
  return join({barrier, "slot = ", slot, ";\n", removable(expand("shared[slot] = @i;\n")),
               dice_.percent(40) ? statement(inner) : "", barrier});
}

}  // namespace random_kernels
