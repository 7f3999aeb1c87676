// The differences between two traces. Those of one kind about one subject are counted, and only the first is described.
#pragma once

#include <functional>

#include "replayer/diff/side.hpp"
#include "replayer/values/comparison.hpp"

namespace clmimic::diff {

// In the order in which they are shown.
enum class Sort : std::uint8_t { device, program, status, ending, argument, single_call, data };

enum class Inputs : std::uint8_t { same, different };

struct Finding {
  Sort sort{};
  // Safe to print.
  std::string summary;
  std::vector<std::string> details{};
  std::optional<CallPlace> in_a{};
  std::optional<CallPlace> in_b{};
  std::uint64_t times = 1;

  // For a device's property.
  struct Values {
    std::string name;
    std::string a;
    std::string b;
  };
  std::optional<Values> values{};
  // For data.
  std::optional<values::Difference> difference{};
  Inputs inputs = Inputs::different;
  // For builds that differ in their results. Their logs are read after them.
  std::array<std::shared_ptr<const BuildRecord>, 2> builds{};
};

class Findings {
 public:
  // `describe` is called only if the subject is new, and there is room for it.
  void add(Sort sort, std::uint64_t subject, const std::function<Finding()>& describe);
  void add(Finding finding);
  [[nodiscard]] bool is_empty() const { return all_.empty(); }

  [[nodiscard]] std::vector<Finding> in_order() const;
  [[nodiscard]] std::uint64_t left_out(Sort sort) const { return tallies_[static_cast<std::size_t>(sort)].left_out; }

 private:
  struct Tally {
    std::size_t kept = 0;
    std::uint64_t left_out = 0;
  };

  std::vector<Finding> all_;
  std::map<std::pair<Sort, std::uint64_t>, std::size_t> places_;
  std::array<Tally, static_cast<std::size_t>(Sort::data) + 1> tallies_{};
};

// What the comparisons of one run share.
struct Session {
  Side a;
  Side b;
  values::Tolerance tolerance;
  Findings findings{};
  // The devices' properties that differ, and are too many to be findings of their own.
  std::vector<Finding::Values> other_properties{};
  // Why some data could not be read. Such data counts as the same.
  std::string damage{};
  std::uint64_t results_compared = 0;
  std::uint64_t results_within_tolerance = 0;

  // "(#12 in A, #14 in B)".
  [[nodiscard]] std::string labels(const Step& in_a, const Step& in_b) const;
  // Also leaves out words that are addresses on both sides.
  [[nodiscard]] std::optional<values::Difference> compare(values::Bytes in_a, values::Bytes in_b,
                                                          const values::Runs& runs);
};

Finding finding_about(const Step& a, const Step& b, std::string summary);

}  // namespace clmimic::diff
