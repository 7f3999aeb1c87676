#include "icd/source/includes.hpp"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <system_error>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "icd/source/build_options.hpp"
#include "icd/source/macro_expansion.hpp"
#include "icd/source/macros.hpp"
#include "icd/source/tokens.hpp"

namespace clmimic {
namespace {

namespace fs = std::filesystem;

// One runaway macro must not starve the other directives, and many must not make the time more than linear.
constexpr std::size_t expansion_budget_per_directive = std::size_t{1} << 18;
constexpr std::size_t expansion_budget_at_start = std::size_t{1} << 22;
constexpr std::size_t expansion_budget_earned_per_directive = std::size_t{1} << 10;

constexpr int max_revisits_of_computed_includes = 8;

// Where the text that holds a directive lies. The program's source is in no directory.
struct Origin {
  fs::path directory;
  bool is_on_disk = false;
};

struct Request {
  std::string name;
  Origin origin;
  bool is_angled = false;
  bool wants_every_match = false;  // For #include_next, whose match depends on how its file was found.
};

struct Directive {
  std::vector<Token> operand;
  Origin origin;
  bool is_include_next = false;
};

// A text being scanned, with the files that its latest directive asks for, last first.
struct OpenText {
  Lexer* lexer;
  Origin origin;
  std::vector<Request> requests;
};

// Reads no more than the size that the file reports, so that one under /proc can neither block nor go on for ever.
std::optional<std::string> read_file(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  std::ifstream file(path, std::ios::binary);
  if (error || !file) {
    return std::nullopt;
  }
  std::string text(size, '\0');
  file.read(text.data(), static_cast<std::streamsize>(size));
  text.resize(static_cast<std::size_t>(file.gcount()));
  return text;
}

// A name with no delimiters is taken as it is: some drivers keep the quotes of `-D HEADER="a.h"`, which we remove.
Request to_request(std::string_view spelling, const Directive& directive) {
  const bool is_angled = spelling.starts_with('<') && spelling.ends_with('>');
  if (spelling.size() >= 2 && (is_angled || (spelling.starts_with('"') && spelling.ends_with('"')))) {
    spelling = spelling.substr(1, spelling.size() - 2);
  }
  return {std::string(spelling), directive.origin, is_angled, directive.is_include_next};
}

// Walks depth first, as the preprocessor does, with a stack of its own so that no chain of headers is too long.
class HeaderSearch {
 public:
  HeaderSearch(std::span<const BuildOption> options, std::span<const Header> embedded) : macros_(options) {
    for (const BuildOption& option : options) {
      if (option.names_include_directory()) {
        directories_.emplace_back(option.value);
      } else if (option.names_included_file()) {
        forced_.push_back({option.value, {.directory = ".", .is_on_disk = true}});
      }
    }
    for (const Header& header : embedded) {
      embedded_.emplace(fs::path(header.name).lexically_normal().string(), &header);
    }
  }

  std::vector<Header> run(Lexer& source) && {
    open_.push_back({&source, {}, {forced_.rbegin(), forced_.rend()}});
    scan_open_texts();
    for (int round = 0; round < max_revisits_of_computed_includes && std::exchange(is_stale_, false); ++round) {
      revisit_computed_includes(source);
    }
    return {std::make_move_iterator(headers_.begin()), std::make_move_iterator(headers_.end())};
  }

 private:
  void scan_open_texts() {
    while (!open_.empty()) {
      OpenText& text = open_.back();
      if (!text.requests.empty()) {
        const Request request = std::move(text.requests.back());
        text.requests.pop_back();
        open(request);
      } else if (!scan_next_directive(text)) {
        open_.pop_back();
      }
    }
  }

  // A header is scanned once, but the compiler may read it again with other macros in force.
  void revisit_computed_includes(Lexer& finished_source) {
    for (std::size_t index = 0, count = computed_.size(); index < count; ++index) {
      open_.push_back({&finished_source, {}, expand(computed_[index])});
      scan_open_texts();
    }
  }

  bool scan_next_directive(OpenText& text) {
    TokenKind kind = TokenKind::end;
    do {
      kind = text.lexer->next().kind;
    } while (kind != TokenKind::directive_start && kind != TokenKind::end);
    if (kind == TokenKind::end) {
      return false;
    }
    const std::vector<Token> tokens = text.lexer->rest_of_directive();
    if (tokens.size() < 2) {
      return true;
    }
    if (tokens[0].is("define")) {
      macros_.define(std::span(tokens).subspan(1));
      is_stale_ = !computed_.empty();
    } else if (is_include_directive(tokens[0].text)) {
      Directive directive{{tokens.begin() + 1, tokens.end()}, text.origin, tokens[0].is("include_next")};
      if (tokens[1].kind == TokenKind::header_name) {
        text.requests = {to_request(tokens[1].text, directive)};
      } else {
        text.requests = expand(computed_.emplace_back(std::move(directive)));
      }
    }
    return true;
  }

  std::vector<Request> expand(const Directive& directive) {
    expansion_budget_ += expansion_budget_earned_per_directive;
    std::size_t budget = std::min(expansion_budget_, expansion_budget_per_directive);
    expansion_budget_ -= budget;
    std::vector<Request> requests;
    for (const std::string& spelling : possible_expansions(directive.operand, macros_, budget)) {
      requests.push_back(to_request(spelling, directive));
    }
    expansion_budget_ += budget;
    std::ranges::reverse(requests);
    return requests;
  }

  void open(const Request& request) {
    if (request.name.find('\0') != std::string::npos || open_embedded(request)) {
      return;
    }
    const auto ends_search = [&](const fs::path& directory) {
      return open_file(directory / request.name, request.name) && !request.wants_every_match;
    };
    const bool looks_beside_includer = request.origin.is_on_disk;
    if (looks_beside_includer && !request.is_angled && ends_search(request.origin.directory)) {
      return;
    }
    // PoCL searches the current directory before the -I directories and other drivers after, so either may be read.
    const bool is_in_options = std::ranges::any_of(directories_, ends_search);
    const bool is_in_current_directory = ends_search(".");
    if (!is_in_options && !is_in_current_directory && looks_beside_includer && request.is_angled) {
      ends_search(request.origin.directory);
    }
  }

  bool open_embedded(const Request& request) {
    if (embedded_.empty()) {
      return false;
    }
    const fs::path beside = request.origin.is_on_disk ? fs::path() : request.origin.directory;
    for (const fs::path& path : {beside / request.name, fs::path(request.name)}) {
      if (const auto found = embedded_.find(path.lexically_normal().string()); found != embedded_.end()) {
        if (visited_embedded_.insert(found->second).second) {
          push(found->second->text, {path.parent_path(), false});
        }
        return true;
      }
    }
    return false;
  }

  bool open_file(const fs::path& path, const std::string& name) {
    std::error_code error;
    if (!fs::is_regular_file(path, error)) {
      return false;
    }
    const fs::path identity = fs::canonical(path, error);
    if (error) {
      return false;
    }
    if (visited_files_.contains(identity.string())) {
      return true;
    }
    std::optional<std::string> text = read_file(path);
    if (!text) {
      return false;
    }
    visited_files_.insert(identity.string());
    headers_.push_back({name, std::move(*text)});
    push(headers_.back().text, {fs::canonical(path.parent_path(), error), true});
    return true;
  }

  void push(std::string_view text, Origin origin) {
    open_.push_back({&lexers_.emplace_back(text), std::move(origin), {}});
  }

  // Deques, because macros and directives point into the texts.
  std::deque<Header> headers_;
  std::deque<Lexer> lexers_;
  MacroTable macros_;

  std::vector<fs::path> directories_;
  std::vector<Request> forced_;
  std::unordered_map<std::string, const Header*> embedded_;
  std::unordered_set<const Header*> visited_embedded_;
  std::unordered_set<std::string> visited_files_;
  std::vector<OpenText> open_;
  std::vector<Directive> computed_;
  bool is_stale_ = false;  // A macro was defined after a computed include was expanded.
  std::size_t expansion_budget_ = expansion_budget_at_start;
};

}  // namespace

std::vector<Header> read_included_headers(std::string_view source, std::string_view options,
                                          std::span<const Header> embedded) {
  Lexer lexer(source);
  const std::vector<BuildOption> split = split_build_options(options);
  if (!lexer.contains("include") && !lexer.contains("import") &&
      std::ranges::none_of(split, &BuildOption::names_included_file)) {
    return {};
  }
  return HeaderSearch(split, embedded).run(lexer);
}

}  // namespace clmimic
