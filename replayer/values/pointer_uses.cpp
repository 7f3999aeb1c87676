#include "replayer/values/pointer_uses.hpp"

#include <set>
#include <unordered_set>

#include "replayer/source/operands.hpp"

namespace clmimic::values {
namespace {

class Search {
 public:
  Search(const TypeReader& text, std::size_t& budget) : text_(text), budget_(budget) {}

  std::optional<PointerUses> from(const Function& kernel, std::size_t parameter) {
    follow(kernel, parameter);
    while (!waiting_.empty()) {
      const auto [function, index] = waiting_.back();
      waiting_.pop_back();
      if (function->end - function->begin >= budget_) {
        return std::nullopt;
      }
      budget_ -= function->end - function->begin;
      read_body(*function, function->parameters[index].name);
    }
    return budget_ == 0 ? std::nullopt : std::optional(std::move(uses_));
  }

 private:
  // An open bracket, and how many commas have come since.
  struct Open {
    std::size_t at;
    std::size_t commas = 0;
  };
  // A cast that has been read, and the position of its opening bracket.
  struct Cast {
    std::size_t open;
    Type type;
  };

  void follow(const Function& function, std::size_t parameter) {
    if (followed_.emplace(&function, parameter).second) {
      waiting_.emplace_back(&function, parameter);
    }
  }

  void read_body(const Function& function, std::string_view name) {
    names_ = {name};
    open_.clear();
    casts_.clear();
    for (std::size_t at = function.begin; at < function.end && budget_ != 0; ++at) {
      const Token& token = text_[at];
      if (const auto cast = text_.pointer_cast_at(at)) {
        casts_[text_.closer(at)] = {at, cast->type};
        at = text_.closer(at);
      } else if (text_.closer(at) != at) {
        open_.push_back({at});
      } else if (!open_.empty() && text_.closer(open_.back().at) == at) {
        open_.pop_back();
      } else if (token.is(",") && !open_.empty()) {
        ++open_.back().commas;
      } else if (token.is_identifier() && names_.contains(token.text) && !text_[at - 1].is(".") &&
                 !text_[at - 1].is("->")) {
        ++uses_.mentions;
        read_use(at);
      }
    }
  }

  // Widens the use outwards for as long as it is still the pointer, or an element that it leads to.
  void read_use(std::size_t at) {
    if (is_assignment(text_[at + 1]) && !text_[at - 1].is("*") && !casts_.contains(at - 1)) {
      return;
    }
    std::size_t first = at;
    std::size_t last = at;
    bool is_element = false;
    std::size_t enclosing = open_.size();
    for (; budget_ != 0; --budget_) {
      const Token& before = text_[first - 1];
      const Token& after = text_[last + 1];
      const bool starts_group = enclosing != 0 && open_[enclosing - 1].at == first - 1 && before.is("(") &&
                                (!text_[first - 2].is_identifier() || text_[first - 2].is("return"));
      if (after.is("[") || after.is("->") || after.is(".")) {
        last = after.is("[") ? text_.closer(last + 1) : last + 2;
        is_element = true;
      } else if (is_element && before.is("&") && !ends_value(first - 2)) {
        --first;
        is_element = false;
      } else if (!is_element && before.is("*") && !ends_value(first - 2)) {
        --first;
        is_element = true;
      } else if (const auto cast = casts_.find(first - 1); cast != casts_.end() && !is_element) {
        uses_.casts.push_back(cast->second.type);
        first = cast->second.open;
      } else if (starts_group && (!is_element || after.is(")"))) {
        last = text_.closer(--first);
        --enclosing;
      } else {
        break;
      }
    }
    if (is_element) {
      uses_.only_loads = uses_.only_loads && !is_assignment(text_[last + 1]) && !is_increment(text_[last + 1]) &&
                         !is_increment(text_[first - 1]);
    } else {
      read_destination(first, enclosing == 0 ? Open{0} : open_[enclosing - 1]);
    }
  }

  // Where the pointer that starts at `first` goes.
  void read_destination(std::size_t first, const Open& enclosing) {
    const Token& before = text_[first - 1];
    if (before.is("=") && text_[first - 2].is_identifier() && !text_[first - 3].is(".") && !text_[first - 3].is("->")) {
      names_.insert(text_[first - 2].text);
      return;
    }
    const bool is_argument = (before.is("(") || before.is(",")) && text_[enclosing.at].is("(");
    const std::string_view callee = is_argument ? text_[enclosing.at - 1].text : "";
    if (const auto found = text_.functions().find(callee);
        found != text_.functions().end() && enclosing.commas < found->second.parameters.size()) {
      // C converts a pointer to void without a cast.
      uses_.casts.push_back(found->second.parameters[enclosing.commas].type);
      follow(found->second, enclosing.commas);
    } else if (!callee.starts_with("vload") && callee != "prefetch") {
      uses_.only_loads = false;
    }
  }

  // Whether a * or an & after this token has two operands.
  [[nodiscard]] bool ends_value(std::size_t at) const {
    const Token& token = text_[at];
    return (token.is_identifier() && !token.is("return") && !token.is("else")) || token.kind == TokenKind::number ||
           token.is("]");
  }

  const TypeReader& text_;
  std::size_t& budget_;
  PointerUses uses_;
  std::set<std::pair<const Function*, std::size_t>> followed_;
  std::vector<std::pair<const Function*, std::size_t>> waiting_;

  // In the function being read: the pointer's names, the open brackets, and the casts by their last token.
  std::unordered_set<std::string_view> names_;
  std::vector<Open> open_;
  std::unordered_map<std::size_t, Cast> casts_;
};

}  // namespace

std::optional<PointerUses> find_pointer_uses(const TypeReader& text, const Function& function, std::size_t parameter,
                                             std::size_t& budget) {
  return Search(text, budget).from(function, parameter);
}

}  // namespace clmimic::values
