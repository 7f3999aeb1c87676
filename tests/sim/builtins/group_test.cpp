// Work-group and sub-group functions, with a partial last wave and a smaller last group.

#include <algorithm>
#include <cmath>
#include <functional>

#include "tests/sim/builtins/numbers.hpp"

namespace simtest {
namespace {

constexpr std::size_t group_size = 77;
constexpr std::size_t item_count = 2 * group_size + 21;

using Rows = std::vector<std::size_t>;

struct Operation {
  const char* name;
  Number identity;
  std::function<Number(Number, Number)> combine;
};

// x is a small number, and y says whether the work-item takes part in a non-uniform function.
class Groups : public TypedTest {
 protected:
  Groups() {
    std::mt19937_64 random(1);
    for (std::size_t row = 0; row < item_count; ++row) {
      // No sum or product of these needs rounding, in any order.
      const Number small = random() % 16 == 0 ? 2 : random() % 2 == 0 ? 1 : -1;
      columns_[0].values.push_back(GetParam().is_floating() ? small : GetParam().decode(random() | 1));
      columns_[1].values.push_back(random() % 3 != 0);
    }
    width_ = static_cast<std::size_t>(evaluate_one("get_max_sub_group_size()")[0]);
  }

  [[nodiscard]] Numbers evaluate_one(const std::string& text) const {
    return evaluate(*this, {{int_type, text}}, columns_, {group_size})[0];
  }

  [[nodiscard]] Number x(std::size_t row) const { return columns_[0].values[row]; }
  [[nodiscard]] bool is_active(std::size_t row) const { return columns_[1].values[row] != 0; }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t lane(std::size_t row) const { return row % group_size % width_; }

  // The rows in the same aligned run of `size` work-items of the same group.
  [[nodiscard]] Rows peers(std::size_t row, std::size_t size, bool only_active = false) const {
    Rows found;
    const std::size_t first = row - row % group_size % size;
    for (std::size_t peer = first; peer < std::min(item_count, first + size) && peer / group_size == row / group_size;
         ++peer) {
      if (!only_active || is_active(peer)) {
        found.push_back(peer);
      }
    }
    return found;
  }

  [[nodiscard]] Number total(const Operation& operation, const Rows& among, std::size_t end = item_count) const {
    Number result = operation.identity;
    for (const std::size_t row : among) {
      result = row < end ? operation.combine(result, x(row)) : result;
    }
    return result;
  }

  void add(const std::string& text, const std::function<Number(std::size_t)>& reference,
           const Type& type = GetParam()) {
    expressions_.push_back({type, text});
    Numbers& expected = expected_.emplace_back();
    for (std::size_t row = 0; row < item_count; ++row) {
      expected.push_back(reference(row));
    }
  }

  void add_divergent(const std::string& text, const std::function<Number(std::size_t)>& reference,
                     const Type& type = GetParam()) {
    add("y ? " + text + " : 0", [&](std::size_t row) { return is_active(row) ? reference(row) : 0; }, type);
  }

  void add_scans(const std::string& prefix, const Operation& operation, std::size_t size, bool is_divergent) {
    const std::string call = std::string(operation.name) + "(x)";
    const auto add_one = [&](const std::string& kind, const std::function<std::size_t(std::size_t)>& end) {
      const auto reference = [&](std::size_t row) {
        return total(operation, peers(row, size, is_divergent), end(row));
      };
      is_divergent ? add_divergent(prefix + kind + call, reference) : add(prefix + kind + call, reference);
    };
    add_one("reduce_", [](std::size_t /*row*/) { return item_count; });
    add_one("scan_inclusive_", [](std::size_t row) { return row + 1; });
    add_one("scan_exclusive_", [](std::size_t row) { return row; });
  }

  void check() const {
    const std::vector<Numbers> results = evaluate(*this, expressions_, columns_, {group_size});
    for (std::size_t index = 0; index < results.size(); ++index) {
      expect_same(expressions_[index].text, results[index], expected_[index], columns_);
    }
  }

  template <typename OnBits>
  static std::function<Number(Number, Number)> wrapping(OnBits on_bits) {
    return [=](Number a, Number b) { return GetParam().decode(on_bits(GetParam().encode(a), GetParam().encode(b))); };
  }

  static std::vector<Operation> core_operations() {
    const Type& type = GetParam();
    const Number infinity = INFINITY;
    return {{"add", 0, type.is_floating() ? std::plus<Number>() : wrapping(std::plus<>())},
            {"min", type.is_floating() ? infinity : type.highest(), [](Number a, Number b) { return std::min(a, b); }},
            {"max", type.is_floating() ? -infinity : type.lowest(), [](Number a, Number b) { return std::max(a, b); }}};
  }

  static std::vector<Operation> all_operations() {
    std::vector<Operation> operations = core_operations();
    if (GetParam().is_floating()) {
      operations.push_back({"mul", 1, std::multiplies<Number>()});
    } else {
      operations.insert(operations.end(), {{"mul", 1, wrapping(std::multiplies<>())},
                                           {"and", GetParam().decode(-1), wrapping(std::bit_and<>())},
                                           {"or", 0, wrapping(std::bit_or<>())},
                                           {"xor", 0, wrapping(std::bit_xor<>())}});
    }
    return operations;
  }

 private:
  std::vector<Column> columns_ = {{GetParam(), {}}, {int_type, {}}};
  std::size_t width_ = 0;
  std::vector<Expression> expressions_;
  std::vector<Numbers> expected_;
};

INSTANTIATE_TEST_SUITE_P(Builtins, Groups, testing::ValuesIn(all_types), name_of_type);

TEST_P(Groups, ScansCoverTheWholeSubGroupOrWorkGroup) {
  const bool has_work_group_functions = GetParam().is_floating() || GetParam().bits >= 32;
  for (const Operation& operation : core_operations()) {
    add_scans("sub_group_", operation, width(), false);
    if (has_work_group_functions) {
      add_scans("work_group_", operation, group_size, false);
    }
  }
  if (has_work_group_functions) {
    add("work_group_broadcast(x, 19)", [&](std::size_t row) { return x(row - row % group_size + 19); });
  }
  check();
}

TEST_P(Groups, NonUniformScansSkipAbsentWorkItems) {
  for (const Operation& operation : all_operations()) {
    add_scans("sub_group_non_uniform_", operation, width(), true);
    add_divergent(std::string("sub_group_clustered_reduce_") + operation.name + "(x, 4)",
                  [&](std::size_t row) { return total(operation, peers(row, 4, true)); });
  }
  check();
}

TEST_P(Groups, ShufflesMoveWholeValues) {
  const auto size = [&](std::size_t row) { return peers(row, width()).size(); };
  add("sub_group_broadcast((T3)(0, 0, x), 2).z", [&](std::size_t row) { return x(row - lane(row) + 2); });
  add("sub_group_shuffle(x, get_sub_group_size() - 1 - get_sub_group_local_id())",
      [&](std::size_t row) { return x(row - 2 * lane(row) + size(row) - 1); });
  add("t = sub_group_shuffle_up(x, 3), get_sub_group_local_id() < 3 ? x : t",
      [&](std::size_t row) { return x(lane(row) < 3 ? row : row - 3); });
  add("t = sub_group_shuffle_down(x, 3), get_sub_group_local_id() < 2 ? t : x",
      [&](std::size_t row) { return x(lane(row) < 2 ? row + 3 : row); });
  add("t = sub_group_shuffle_xor(x, 3), get_sub_group_local_id() < 4 ? t : x",
      [&](std::size_t row) { return x(lane(row) < 4 ? row - lane(row) + (lane(row) ^ 3) : row); });
  add_divergent("sub_group_broadcast_first(x)", [&](std::size_t row) { return x(peers(row, width(), true)[0]); });
  check();
}

class Votes : public Groups {
 protected:
  // Of the active work-items of this wave before `end`, those whose x is negative.
  [[nodiscard]] std::size_t negatives(std::size_t row, std::size_t end = item_count) const {
    return std::ranges::count_if(peers(row, width(), true),
                                 [&](std::size_t peer) { return peer < end && x(peer) < 0; });
  }
};

INSTANTIATE_TEST_SUITE_P(Builtins, Votes, testing::Values(int_type), name_of_type);

TEST_P(Votes, QueriesKnowPartialWavesAndGroups) {
  const auto waves = [&](std::size_t size) { return (size + width() - 1) / width(); };
  add("get_sub_group_local_id()", [&](std::size_t row) { return lane(row); });
  add("get_sub_group_id()", [&](std::size_t row) { return waves(row % group_size + 1) - 1; });
  add("get_sub_group_size()", [&](std::size_t row) { return peers(row, width()).size(); });
  add("get_num_sub_groups()", [&](std::size_t row) { return waves(peers(row, group_size).size()); });
  add("get_enqueued_num_sub_groups()", [&](std::size_t /*row*/) { return waves(group_size); });
  add("sub_group_ballot_bit_count(get_sub_group_gt_mask())", [&](std::size_t row) { return width() - 1 - lane(row); });
  add("sub_group_ballot_find_msb(get_sub_group_le_mask())", [&](std::size_t row) { return lane(row); });
  add("sub_group_ballot_find_lsb(get_sub_group_ge_mask())", [&](std::size_t row) { return lane(row); });
  check();
}

TEST_P(Votes, CountOnlyThoseWhoAreThere) {
  add("work_group_any(row == 80)", [](std::size_t row) { return row / group_size == 1; });
  add("work_group_all(row != 80)", [](std::size_t row) { return row / group_size != 1; });
  add("sub_group_any(row == 0)", [&](std::size_t row) { return row < width(); });
  add("sub_group_all(row != 0)", [&](std::size_t row) { return row >= width(); });
  add_divergent("sub_group_non_uniform_all(y)", [](std::size_t /*row*/) { return 1; });
  add_divergent("sub_group_non_uniform_all_equal(y)", [](std::size_t /*row*/) { return 1; });
  add_divergent("sub_group_non_uniform_all_equal(x)",
                [&](std::size_t row) { return peers(row, width(), true).size() == 1; });
  add_divergent("sub_group_elect()", [&](std::size_t row) { return peers(row, width(), true)[0] == row; });
  add_divergent("sub_group_inverse_ballot(sub_group_ballot(x < 0))", [&](std::size_t row) { return x(row) < 0; });
  add_divergent("sub_group_ballot_bit_count(sub_group_ballot(x < 0))", [&](std::size_t row) { return negatives(row); });
  add_divergent("sub_group_ballot_exclusive_scan(sub_group_ballot(x < 0))",
                [&](std::size_t row) { return negatives(row, row); });
  add_divergent("sub_group_non_uniform_scan_inclusive_logical_xor(x < 0)",
                [&](std::size_t row) { return negatives(row, row + 1) % 2; });
  add_divergent("sub_group_non_uniform_scan_exclusive_logical_or(x < 0)",
                [&](std::size_t row) { return negatives(row, row) > 0; });
  check();
}

}  // namespace
}  // namespace simtest
