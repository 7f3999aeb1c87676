// Random statements for the body of one function. They always end, never race, and bring a whole group to a barrier.
#pragma once

#include <optional>

#include "tests/sim/random/expressions.hpp"

namespace random_kernels {

struct Helper {
  // A pattern for Expressions::expand, in which "@&" stands for the address of a private uint.
  std::string call;
  Type result;
  bool has_barriers = false;
};

// What a function has declared for its statements to use, apart from the places that its expressions know.
struct Surroundings {
  // A pattern for Expressions::expand, with `result` as its type.
  std::string return_statement;
  Type result;
  bool has_barriers = false;
  // Patterns for whole structures that can be assigned to one another.
  std::vector<std::string> records;
  std::vector<Helper> helpers;
};

class Statements {
 public:
  Statements(Dice& dice, Expressions& expressions, Surroundings surroundings);

  // About `size` statements, nested ones included.
  std::string body(int size);

  // Of the loop counters that the body has used. They go before it.
  [[nodiscard]] const std::string& declarations() const { return declarations_; }

 private:
  // Where a statement stands. A statement is converged if a group's work-items all reach it together. In a function
  // with barriers, only a converged statement may leave a converged one early.
  struct Position {
    bool is_converged = false;
    // Between two barriers, where each work-item may write a word of shared memory and read no other.
    bool is_publishing = false;
    // Whether what `break` and `continue` would leave is converged, if there is such a thing.
    std::optional<bool> break_target;
    std::optional<bool> continue_target;
    std::vector<std::string> labels;
    unsigned depth = 0;
    unsigned loop_depth = 0;

    // The position inside a statement whose control is, or is not, sure to be uniform.
    [[nodiscard]] Position nested(bool is_uniform) const;
  };

  std::string block(const Position& position);
  std::string statement(const Position& position);
  std::string simple_statement(const Position& position);
  std::string assignment(const Position& position);
  std::string rotation();
  std::string pointer_statement();
  std::string record_statement();
  std::string memory_statement(const Position& position);
  std::string call(const Position& position);
  std::string jump(const Position& position);
  std::string branch(const Position& position);
  std::string selection(const Position& position);
  std::string loop(const Position& position);
  std::string tangle(const Position& position);
  std::string exchange(const Position& position);

  // Makes the next expressions uniform, or lets them vary. Returns which.
  bool choose_uniformity(const Position& position, unsigned percent_uniform);
  std::string expand(std::string pattern, Type type = uint_type);
  std::string new_counter(bool is_uniform);
  // One that is not uniform. There is always a uint, and one of the type of any helper's result.
  Place variable(Place::Access access, std::optional<Type> type = {});

  Dice& dice_;
  Expressions& expressions_;
  Surroundings surroundings_;
  std::string declarations_;
  unsigned names_ = 0;
  int budget_ = 0;
};

}  // namespace random_kernels
