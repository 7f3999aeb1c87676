// difference_lines: the one wording of a difference in data.

#include <cmath>

#include "icd/report.hpp"
#include "replayer/values/comparison.hpp"

namespace clmimic::values {
namespace {

std::string amount_text(double error, Scalar scalar) {
  return scalar.kind == Kind::floating ? fmt::format("{:.3g}", error) : fmt::format("{:.15g}", error);
}

std::string error_text(const Difference& difference) {
  if (difference.scalar.kind == Kind::unknown || !std::isfinite(difference.absolute_error)) {
    return "";
  }
  const std::string amount = ": off by " + amount_text(difference.absolute_error, difference.scalar);
  return difference.scalar.kind == Kind::floating
             ? fmt::format("{} (relative error {:.2g})", amount, difference.relative_error)
             : amount;
}

std::string count_text(const Difference& difference) {
  const bool is_typed = difference.scalar.kind != Kind::unknown;
  const std::string differing = counted(difference.elements_differing, "");
  std::string text = fmt::format("{} of {} {}", differing.substr(0, differing.find(' ')),
                                 counted(difference.elements_compared, is_typed ? "element" : "word"),
                                 difference.elements_differing == 1 ? "differs" : "differ");
  if (is_typed && difference.elements_differing > 1 && std::isfinite(difference.largest_error)) {
    text += ", by at most " + amount_text(difference.largest_error, difference.scalar);
  }
  return text;
}

}  // namespace

std::vector<std::string> difference_lines(const Difference& difference, std::string_view where_expected,
                                          std::string_view where_actual) {
  const ElementType& type = *difference.run.type;
  const std::string place = type.is_known() ? fmt::format("element {}{} ({})", difference.element,
                                                          printable(difference.member), printable(type.name))
                                            : fmt::format("the word at byte {} (of unknown type)", difference.offset);
  std::vector<std::string> lines{
      fmt::format("{} is {} {} and {} {}{}", place, scalar_text(difference.scalar, difference.expected), where_expected,
                  scalar_text(difference.scalar, difference.actual), where_actual, error_text(difference)),
      count_text(difference)};

  const auto one = load<float>(difference.expected);
  const auto other = load<float>(difference.actual);
  const bool is_from_kernel = difference.run.writer && difference.run.writer->parameter;
  if (!type.is_known() && is_from_kernel && std::isnormal(one) && Tolerance{}.accepts(sizeof(float), one, other, 0)) {
    lines.push_back(
        fmt::format("as floats these are {} and {}; --tolerance 1e-4 compares such words as floats", one, other));
  }
  return lines;
}

}  // namespace clmimic::values
