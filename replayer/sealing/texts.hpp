// The texts of one build, and which of them each directive asks for.
#pragma once

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "icd/source/macro_expansion.hpp"
#include "replayer/sealing/outline.hpp"
#include "replayer/sealing/sealing.hpp"

namespace clmimic::sealing {

struct Text {
  // As the recording has it, and as logs are to show it.
  std::string name;
  std::string file_name;
  std::string_view contents;
  bool is_edited = false;
  Outline outline;
};

// A header that a directive leads to, if the macros in its operand are as `choices` says.
struct Target {
  std::size_t text = 0;
  std::vector<MacroChoice> choices;
};

struct Resolution {
  std::vector<Target> targets;
  // What to call the header if there is none.
  std::string name;
};

// Texts are numbered as for an Inclusion. The build and the edits must outlive this.
class Texts {
 public:
  Texts(const RecordedBuild& build, const ProgramEdits& edits);

  [[nodiscard]] const Text& operator[](std::size_t number) const { return texts_[number]; }
  [[nodiscard]] std::size_t size() const { return texts_.size(); }

  [[nodiscard]] const Resolution& resolution_of(const Mark& mark) const { return resolutions_.at(&mark); }
  // For -include and -imacros.
  [[nodiscard]] const std::vector<Resolution>& forced() const { return forced_; }

  // The macros on whose definition in force a choice of header depends, and how many definitions the options give each.
  [[nodiscard]] const std::map<std::string, std::size_t, std::less<>>& selectors() const { return selectors_; }
  [[nodiscard]] bool is_ever_undefined(std::string_view macro) const { return undefined_.contains(macro); }
  [[nodiscard]] bool has_one_definition(std::string_view macro) const { return macros_.definitions(macro).size() == 1; }

 private:
  void add(std::string name, std::string_view contents, const EditedFile* edit);
  void add_headers(const RecordedBuild& build, const ProgramEdits& edits);
  void resolve_marks(std::size_t number);
  Resolution resolve(std::size_t includer, const Mark& mark);
  [[nodiscard]] std::optional<std::size_t> find(const Inclusion& inclusion, bool may_guess) const;

  using ByName = std::unordered_map<std::string, std::vector<std::size_t>>;
  [[nodiscard]] std::optional<std::size_t> find_by_name(const ByName& headers, const Inclusion& inclusion,
                                                        bool looks_beside) const;

  std::vector<BuildOption> options_;
  MacroTable option_macros_;
  MacroTable macros_;
  IncludeExpander expander_;
  std::deque<Lexer> lexers_;
  std::deque<Text> texts_;
  std::size_t first_on_disk_;
  ByName embedded_;
  ByName on_disk_;
  std::unordered_map<std::string_view, std::size_t> inclusions_;
  std::unordered_map<const Mark*, Resolution> resolutions_;
  std::vector<Resolution> forced_;
  std::map<std::string, std::size_t, std::less<>> selectors_;
  std::unordered_set<std::string_view> undefined_;
};

}  // namespace clmimic::sealing
