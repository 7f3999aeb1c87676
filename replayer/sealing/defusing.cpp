#include "replayer/sealing/defusing.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <vector>

#include "icd/report.hpp"
#include "replayer/sealing/plain_view.hpp"
#include "replayer/source/token_pasting.hpp"

namespace clmimic::sealing {
namespace {

using Names = std::span<const std::string_view>;

constexpr auto file_directives =
    std::to_array<std::string_view>({"include", "include_next", "import", "embed", "__include_macros"});
constexpr auto pragma_families = std::to_array<std::string_view>({"GCC", "clang"});
constexpr auto file_pragmas = std::to_array<std::string_view>({"dependency", "module", "__debug"});
constexpr auto file_operators = std::to_array<std::string_view>({"__has_include", "__has_include_next", "__has_embed"});
constexpr auto pragma_operator = std::to_array<std::string_view>({"_Pragma"});
constexpr auto assembly_keywords = std::to_array<std::string_view>({"asm", "__asm", "__asm__"});

constexpr std::string_view defusing_prefix = "no_";

// Knows whether only space and comments may lie between an opener and the place in hand.
class Adjacency {
 public:
  void open() { holds_ = true; }
  void meet_token(bool opens_comment) {
    may_be_in_comment_ = may_be_in_comment_ || (holds_ && opens_comment);
    holds_ = false;
  }
  // Any `*/` may be the one that ends the comment.
  void meet_end_of_comment() { holds_ = may_be_in_comment_; }
  // Nobody writes this by accident, so there is no need to find where it ends.
  void meet_named_space() { holds_for_good_ = holds_for_good_ || holds_; }
  [[nodiscard]] bool holds() const { return holds_ || holds_for_good_; }

 private:
  bool holds_ = false;
  bool may_be_in_comment_ = false;
  bool holds_for_good_ = false;
};

// Where the names of directives and pragmas that read files begin.
std::vector<std::size_t> find_file_requests(const PlainView& view) {
  std::vector<std::size_t> places;
  Adjacency after_line_start;
  after_line_start.open();
  Adjacency after_hash;
  Adjacency after_family;
  for (std::size_t at = 0; at < view.size();) {
    if (view.is_space(at)) {
      if (view.may_end_line(at)) {
        after_line_start.open();
      } else if (view.may_name_space(at)) {
        std::ranges::for_each(std::array{&after_line_start, &after_hash, &after_family}, &Adjacency::meet_named_space);
      }
      ++at;
      continue;
    }
    if ((after_hash.holds() && view.word_among(at, file_directives)) ||
        (after_family.holds() && view.word_among(at, file_pragmas))) {
      places.push_back(at);
    }
    const bool opens_comment = view.match(at, "/*").has_value();
    after_hash.meet_token(opens_comment);
    after_family.meet_token(opens_comment);
    const bool started_line = after_line_start.holds();
    after_line_start.meet_token(false);
    if (const auto comment_end = view.match(at, "*/")) {
      // Its slash may also open the next comment, or be all that `/*/` has.
      const bool opens_another = view.match(*comment_end - 1, "/*").has_value();
      after_hash.meet_end_of_comment();
      after_family.meet_end_of_comment();
      after_line_start.open();
      at = *comment_end - (opens_another ? 1 : 0);
    } else if (const auto hash_end = view.match_hash(at); hash_end && started_line) {
      after_hash.open();
      at = *hash_end;
    } else if (const auto family_end = view.word_among(at, pragma_families)) {
      after_family.open();
      at = *family_end;
    } else {
      ++at;
    }
  }
  return places;
}

std::vector<std::size_t> find_file_operators(const PlainView& view) {
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < view.size(); ++at) {
    if (view.may_start_word(at) && view.word_among(at, file_operators)) {
      places.push_back(at);
    }
  }
  return places;
}

std::string with_prefix_at(std::string_view text, const std::vector<std::size_t>& places) {
  std::string result;
  std::size_t copied = 0;
  for (const std::size_t place : places) {
    result.append(text.substr(copied, place - copied)).append(defusing_prefix);
    copied = place;
  }
  return result.append(text.substr(copied));
}

// What macros could make of the words in a text.
class Vocabulary {
 public:
  explicit Vocabulary(const PlainView& view) : can_paste_(view.may_join_words()) {
    for (std::size_t at = 0; at < view.size(); ++at) {
      hides_word_starts_ = hides_word_starts_ || view.may_name_space(at);
    }
    std::string all_names;
    for (const Names names : {Names(file_operators), Names(pragma_operator), Names(pragma_families),
                              Names(file_pragmas), Names(assembly_keywords)}) {
      all_names += fmt::format("{} ", fmt::join(names, " "));
    }
    view.for_each_word([&](std::string_view word) {
      if (!pieces_.contains(word) && all_names.find(word) != std::string::npos) {
        pieces_.insert(word);
      }
    });
  }

  // Tokens are joined by ##.
  [[nodiscard]] bool may_name(Names names) const { return may_make(names, can_paste_); }
  // In a string, # joins them too.
  [[nodiscard]] bool may_spell(Names names) const { return may_make(names, true); }

 private:
  [[nodiscard]] bool may_make(Names names, bool can_join) const {
    const auto is_piece = [&](std::string_view piece) { return pieces_.contains(piece); };
    return hides_word_starts_ || std::ranges::any_of(names, [&](std::string_view name) {
             return is_piece(name) || (can_join && may_be_pasted(name, name.size(), is_piece));
           });
  }

  Words pieces_;
  bool can_paste_;
  bool hides_word_starts_ = false;
};

// The text as an assembler might get it: in lower case, with escapes decoded and neighbouring strings joined.
std::string as_assembly(std::string_view text) {
  std::string assembly;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (token.kind != TokenKind::literal || token.text.size() < 2) {
      continue;
    }
    for (std::string_view rest = token.text.substr(1, token.text.size() - 2); !rest.empty();) {
      unsigned code = static_cast<unsigned char>(rest.front());
      std::size_t length = 1;
      if (rest.size() > 1 && rest.front() == '\\') {
        const bool is_hexadecimal = rest[1] == 'x';
        const std::string_view digits = is_hexadecimal ? rest.substr(2) : rest.substr(1, 3);
        code = rest[1] == '"' ? U'"' : U' ';
        const char* end = std::from_chars(digits.begin(), digits.end(), code, is_hexadecimal ? 16 : 8).ptr;
        length = std::max<std::size_t>(2, end - rest.begin());
      }
      assembly += static_cast<char>(code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code);
      rest.remove_prefix(length);
    }
  }
  return assembly;
}

bool asks_assembler_for_file(std::string_view assembly) {
  constexpr std::string_view include = ".include";
  for (auto at = assembly.find(include); at != std::string_view::npos; at = assembly.find(include, at + 1)) {
    const std::size_t operand = assembly.find_first_not_of(" \t", at + include.size());
    if (operand != std::string_view::npos && assembly[operand] == '"') {
      return true;
    }
  }
  return assembly.find(".incbin") != std::string_view::npos;
}

std::string undefining(Names names) {
  return fmt::format(
      "#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Wbuiltin-macro-redefined\"\n"
      "#undef {}\n#pragma clang diagnostic pop\n",
      fmt::join(names, "\n#undef "));
}

}  // namespace

DefusedText defuse(std::string text, std::string_view options) {
  std::string prologue;
  text = with_prefix_at(text, find_file_requests(PlainView(text)));
  if (const std::vector<std::size_t> operators = find_file_operators(PlainView(text)); !operators.empty()) {
    text = with_prefix_at(text, operators);
    for (const std::string_view name : file_operators) {
      prologue += fmt::format("#define {}{}(name) 0\n", defusing_prefix, name);
    }
  }

  const PlainView all(fmt::format("{}\n{}", options, text));
  const Vocabulary vocabulary(all);
  if (vocabulary.may_name(file_operators)) {
    prologue += undefining(file_operators);
  }
  if (vocabulary.may_name(pragma_operator) && vocabulary.may_spell(pragma_families) &&
      vocabulary.may_spell(file_pragmas)) {
    prologue += undefining(pragma_operator) + "#define _Pragma(text)\n";
  }
  if (vocabulary.may_name(assembly_keywords) &&
      (asks_assembler_for_file(all.text()) || asks_assembler_for_file(as_assembly(text)))) {
    throw Failure("a source in the trace has inline assembly that reads a file, with .incbin or .include");
  }
  return {std::move(prologue), std::move(text)};
}

}  // namespace clmimic::sealing
