// Notes on the model's objects, which go some time after the objects do.
#pragma once

#include <memory>
#include <unordered_map>

namespace clmimic::trim {

template <typename Subject, typename Notes>
class SideTable {
 public:
  // `Subject` must have come from make_shared, so that its address stays taken for as long as it is in the table.
  Notes& operator[](const std::shared_ptr<Subject>& subject) {
    const auto [row, is_new] = rows_.try_emplace(subject.get());
    if (is_new) {
      row->second.subject = subject;
    }
    return row->second.notes;
  }

  Notes* find(const Subject* subject) {
    const auto row = rows_.find(subject);
    return row == rows_.end() ? nullptr : &row->second.notes;
  }

  // No reference to the notes of a dead subject may be held across it.
  void sweep_if_due() {
    if (rows_.size() >= sweep_at_) {
      std::erase_if(rows_, [](const auto& row) { return row.second.subject.expired(); });
      sweep_at_ = 2 * rows_.size() + fewest_between_sweeps;
    }
  }

  template <typename Visitor>
  void for_each_living(Visitor&& visit) const {
    for (const auto& [address, row] : rows_) {
      if (!row.subject.expired()) {
        visit(*address, row.notes);
      }
    }
  }

 private:
  static constexpr std::size_t fewest_between_sweeps = 256;

  struct Row {
    std::weak_ptr<Subject> subject;
    Notes notes;
  };

  std::unordered_map<const Subject*, Row> rows_;
  std::size_t sweep_at_ = fewest_between_sweeps;
};

}  // namespace clmimic::trim
