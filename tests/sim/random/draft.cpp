#include "tests/sim/random/draft.hpp"

#include <sstream>
#include <vector>

namespace random_kernels {
namespace {

// A part is: open, the stand-in, divider, the text, close.
constexpr char open = '\1';
constexpr char divider = '\2';
constexpr char close = '\3';

struct Part {
  std::string whole;
  std::string stand_in;
};

Part part_at(std::string_view draft, std::size_t start) {
  std::size_t end = start + 1;
  for (int depth = 1; depth > 0; ++end) {
    depth += static_cast<int>(draft[end] == open) - static_cast<int>(draft[end] == close);
  }
  return {std::string(draft.substr(start, end - start)),
          std::string(draft.substr(start + 1, draft.find(divider, start) - start - 1))};
}

// The stand-in, then the outermost expressions of the same type that the part holds.
std::vector<std::string> simpler_forms(const Part& part) {
  std::vector<std::string> forms{part.stand_in};
  const std::string opening = open + part.stand_in + divider;
  for (std::size_t at = part.whole.find(opening, 1); !part.stand_in.empty() && at != std::string::npos;
       at = part.whole.find(opening, at + forms.back().size())) {
    forms.push_back(part_at(part.whole, at).whole);
  }
  return forms;
}

// Parts are tried from the last to the first, so that a use goes before the declaration that it needs.
bool simplify_within(std::string& draft, std::size_t begin, std::size_t end, bool statements_only,
                     const std::function<bool(const std::string&)>& still_fails) {
  std::vector<std::size_t> starts;
  for (std::size_t at = draft.find(open, begin); at < end;
       at = draft.find(open, at + part_at(draft, at).whole.size())) {
    starts.push_back(at);
  }
  bool has_changed = false;
  for (; !starts.empty(); starts.pop_back()) {
    const std::size_t start = starts.back();
    const Part part = part_at(draft, start);
    if (statements_only && !part.stand_in.empty()) {
      continue;
    }
    bool is_replaced = false;
    for (const std::string& form : simpler_forms(part)) {
      std::string candidate = std::string(draft).replace(start, part.whole.size(), form);
      if (is_replaced = still_fails(candidate); is_replaced) {
        draft = std::move(candidate);
        break;
      }
    }
    has_changed |=
        is_replaced || simplify_within(draft, start + 1, start + part.whole.size(), statements_only, still_fails);
  }
  return has_changed;
}

}  // namespace

std::string replaceable(std::string_view text, std::string_view stand_in) {
  return open + std::string(stand_in) + divider + std::string(text) + close;
}

std::string source_of(std::string_view draft) {
  std::string plain;
  for (std::size_t at = 0; at < draft.size(); ++at) {
    if (draft[at] == open) {
      at = draft.find(divider, at);
    } else if (draft[at] != close) {
      plain += draft[at];
    }
  }
  std::istringstream lines(plain);
  std::string source;
  std::size_t depth = 0;
  for (std::string line; std::getline(lines, line);) {
    depth -= line.starts_with('}') ? 1 : 0;
    source.append(2 * depth, ' ').append(line).append("\n");
    depth += line.ends_with('{') ? 1 : 0;
  }
  return source;
}

std::string shrink(std::string draft, const std::function<bool(const std::string&)>& still_fails) {
  simplify_within(draft, 0, draft.size(), true, still_fails);
  while (simplify_within(draft, 0, draft.size(), false, still_fails)) {
  }
  return draft;
}

}  // namespace random_kernels
