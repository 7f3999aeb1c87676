// Compares the steps of two processes as they are paired: their results, their arguments, and then their data.
#pragma once

#include "replayer/diff/alignment.hpp"
#include "replayer/diff/data_comparison.hpp"

namespace clmimic::diff {

class CallComparison final : public AlignmentListener {
 public:
  explicit CallComparison(Session& session) : session_(session), data_(session) {}

  void on_pair(const Step& a, const Step& b) override;
  void on_single(const Side& side, const Step& step) override;
  void finish() { data_.finish(); }

 private:
  void compare_results(const Step& a, const Step& b);
  void compare_arguments(const Step& a, const Step& b);
  [[nodiscard]] bool are_alike(const LaunchArgument& a, const LaunchArgument& b) const;
  // `which` tells the argument from the call's others.
  void add_argument(const Step& a, const Step& b, std::size_t which, const std::function<std::string()>& describe);
  void blame(std::uint64_t subject, const std::function<std::string()>& describe);

  Session& session_;
  DataComparison data_;
  // For the pair at hand.
  Cause cause_;
  std::unordered_map<std::uint64_t, Cause> causes_;
};

}  // namespace clmimic::diff
