#include "replayer/sealing/inlining.hpp"

#include <algorithm>
#include <charconv>

#include "icd/report.hpp"

namespace clmimic::sealing {
namespace {

using Kind = Mark::Kind;

constexpr std::size_t max_megabytes = 64;
// As in Clang.
constexpr std::size_t max_nesting = 200;
// How often a header with no guard may be open at once. With several directives, each level multiplies its size.
constexpr std::size_t max_openings_with_one_directive = 64;
constexpr std::size_t max_openings = 3;

// Fit to stand between quotes in a directive.
std::string quotable(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '\\', '/');
  const auto is_special = [](unsigned char c) { return c < ' ' || c == 0x7f || c == '"' || c == '?' || c == '*'; };
  std::ranges::replace_if(text, is_special, '_');
  return text;
}

// What the compiler is to call the lines of one text. The text's own #line directives change that.
struct Numbering {
  std::string file;
  std::uint32_t shift = 0;

  [[nodiscard]] std::string directive(std::uint32_t line) const {
    return fmt::format("#line {} \"{}\"", line + shift, file);
  }

  void follow(const Mark& mark) {
    const std::string_view digits = mark.operand.empty() ? "" : mark.operand[0].text;
    if (std::uint32_t line = 0; std::from_chars(digits.begin(), digits.end(), line).ec == std::errc()) {
      shift = line - mark.next_line;
    }
    if (const std::string_view name = mark.operand.size() > 1 ? mark.operand[1].text : "";
        name.size() > 1 && name[0] == '"') {
      file = quotable(name.substr(1, name.size() - 2));
    }
  }
};

std::string selector_value(std::string_view macro, std::size_t definition) {
  return fmt::format("#undef clmimic_which_{0}\n#define clmimic_which_{0} {1}\n", macro, definition);
}

std::string condition_of(const Target& target) {
  std::string condition = "1";
  for (const auto& [name, definition] : target.choices) {
    condition += definition == 0 ? fmt::format(" && !defined({})", name)
                                 : fmt::format(" && defined({0}) && clmimic_which_{0} == {1}", name, definition);
  }
  return condition;
}

class Inliner {
 public:
  explicit Inliner(const Texts& texts) : texts_(texts), states_(texts.size()) {
    for (std::size_t number = 0; number < texts.size(); ++number) {
      examine(number);
    }
  }

  InlinedText run() && {
    for (const auto& [macro, definitions] : texts_.selectors()) {
      write(selector_value(macro, definitions));
    }
    for (const Resolution& forced : texts_.forced()) {
      include(forced, false);
    }
    std::string prologue = std::exchange(out_, {});
    // So that the whole source has one name, whatever a driver would call it.
    const bool is_renumbered = copy(0) || texts_[0].is_edited;
    std::string first_line = Numbering{quotable(texts_[0].file_name)}.directive(1) + '\n';
    if (is_renumbered) {
      prologue += std::exchange(first_line, {});
    }
    return {std::move(prologue), std::move(first_line), std::move(out_)};
  }

 private:
  struct State {
    // It needs a macro of ours, to stand for #pragma once or #import.
    bool is_read_once = false;
    // Including it twice has the effect of including it once.
    bool is_idempotent = false;
    // Every way to the place in hand has passed a copy of it.
    bool is_certain = false;
    std::size_t directives = 0;
    std::size_t openings = 0;
  };

  // A conditional that is open in the output.
  struct Branch {
    std::size_t certain_before = 0;
    std::size_t renumberings_before = 0;
  };

  void examine(std::size_t number) {
    const Outline& outline = texts_[number].outline;
    State& state = states_[number];
    const bool is_guarded = !outline.guard.empty() && !texts_.is_ever_undefined(outline.guard);
    state.is_idempotent = is_guarded;
    std::ptrdiff_t depth = 0;
    for (const Mark& mark : outline.marks) {
      depth += (mark.kind == Kind::open_conditional ? 1 : 0) - (mark.kind == Kind::close_conditional ? 1 : 0);
      if (mark.kind == Kind::pragma_once) {
        state.is_read_once = true;
        state.is_idempotent = state.is_idempotent || (depth == 0 && state.directives == 0);
      } else if (mark.includes()) {
        const std::vector<Target>& targets = texts_.resolution_of(mark).targets;
        state.directives += targets.size();
        for (const Target& target : targets) {
          states_[target.text].is_read_once |= mark.kind == Kind::import;
        }
      }
    }
  }

  void write(std::string_view text) {
    spend(text.size());
    out_ += text;
  }

  void spend(std::size_t bytes) {
    spent_ += bytes;
    if (spent_ > max_megabytes << 20U) {
      throw Failure(
          fmt::format("a source in the trace, with its headers inlined, passes the limit of {} MiB", max_megabytes));
    }
  }

  void open_branch() { branches_.push_back({certain_.size(), renumberings_}); }

  // What the branch included is no longer certain.
  void leave_branch() {
    for (; certain_.size() > branches_.back().certain_before; certain_.pop_back()) {
      states_[certain_.back()].is_certain = false;
    }
  }

  void include(const Resolution& resolution, bool is_import) {
    const std::vector<Target>& targets = resolution.targets;
    if (targets.size() == 1) {
      include(targets.front().text, is_import);
      return;
    }
    open_branch();
    for (const Target& target : targets) {
      write(fmt::format("#{} {}\n", &target == targets.data() ? "if" : "elif", condition_of(target)));
      include(target.text, is_import);
      leave_branch();
    }
    branches_.pop_back();
    const std::string error = fmt::format("#error \"'{}' file not found in the trace\"\n", quotable(resolution.name));
    write(targets.empty() ? error : "#else\n" + error + "#endif\n");
  }

  void include(std::size_t number, bool is_import) {
    State& state = states_[number];
    if (state.is_certain) {
      return;
    }
    const std::string name = quotable(texts_[number].file_name);
    if (state.is_read_once) {
      write(fmt::format("#ifndef clmimic_once_{}\n", number));
      write(is_import ? fmt::format("#define clmimic_once_{}\n", number) : "");
    }
    if (nesting_ == max_nesting ||
        state.openings == (state.directives > 1 ? max_openings : max_openings_with_one_directive)) {
      write(fmt::format("#error \"'{}' is nested too deeply for clmimic to inline\"\n", name));
    } else {
      if (state.is_idempotent || is_import) {
        state.is_certain = true;
        certain_.push_back(number);
      }
      ++nesting_;
      ++state.openings;
      write(Numbering{name}.directive(1) + '\n');
      copy(number);
      // The empty line ends a last line that closes with a backslash.
      write("\n\n");
      --state.openings;
      --nesting_;
    }
    write(state.is_read_once ? "#endif\n" : "");
  }

  // Returns whether lines were added or removed.
  bool copy(std::size_t number) {
    const Text& text = texts_[number];
    const std::vector<Mark>& marks = text.outline.marks;
    // Only this text defines its guard. So if the guard hides it, it was read before, along with all that it includes.
    const bool guard_hides_nothing = states_[number].is_certain && texts_.has_one_definition(text.outline.guard);
    const std::size_t outer_branches = branches_.size();
    const std::size_t renumberings_before = renumberings_;
    Numbering numbering{quotable(text.file_name)};
    std::size_t copied = text.contents.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    for (const Mark& mark : marks) {
      const std::size_t kept_to = mark.kind <= Kind::has_include ? mark.begin : mark.end;
      write(text.contents.substr(copied, kept_to - copied));
      spend(mark.end - kept_to);
      copied = mark.end;
      if (mark.kind == Kind::line) {
        numbering.follow(mark);
      } else if (mark.kind == Kind::has_include) {
        write(texts_.resolution_of(mark).targets.empty() ? "0" : "1");
      } else if (guard_hides_nothing && (&mark == &marks[text.outline.guard_mark] || &mark == &marks.back())) {
        continue;
      } else if (act_on(mark, number, outer_branches)) {
        ++renumberings_;
        write(numbering.directive(mark.next_line));
      }
    }
    write(text.contents.substr(copied));
    for (; branches_.size() > outer_branches; branches_.pop_back()) {
      leave_branch();
    }
    return renumberings_ != renumberings_before;
  }

  // Returns whether the lines after it must be numbered again. If so, the output is at the start of a line.
  bool act_on(const Mark& mark, std::size_t number, std::size_t outer_branches) {
    if (mark.includes()) {
      include(texts_.resolution_of(mark), mark.kind == Kind::import);
      return true;
    }
    if (mark.kind == Kind::pragma_once) {
      write(fmt::format("#define clmimic_once_{}\n", number));
      return true;
    }
    if (mark.kind == Kind::define && texts_.selectors().contains(mark.operand.front().text)) {
      write('\n' + selector_value(mark.operand.front().text, mark.definition));
      return true;
    }
    if (mark.kind == Kind::open_conditional) {
      open_branch();
    } else if ((mark.kind == Kind::next_branch || mark.kind == Kind::close_conditional) &&
               branches_.size() > outer_branches) {
      leave_branch();
      // The compiler heeds no #line in a branch that it skips.
      const bool was_renumbered = branches_.back().renumberings_before != renumberings_;
      if (mark.kind == Kind::close_conditional) {
        branches_.pop_back();
      }
      write(was_renumbered ? "\n" : "");
      return was_renumbered;
    }
    return false;
  }

  const Texts& texts_;
  std::vector<State> states_;
  std::vector<std::size_t> certain_;
  std::vector<Branch> branches_;
  std::size_t nesting_ = 0;
  std::size_t renumberings_ = 0;
  std::size_t spent_ = 0;
  std::string out_;
};

}  // namespace

InlinedText inline_headers(const Texts& texts) { return Inliner(texts).run(); }

}  // namespace clmimic::sealing
