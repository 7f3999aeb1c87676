#include "icd/source/includes.hpp"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <system_error>
#include <tuple>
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

constexpr int max_revisits_of_computed_includes = 8;

// Where the text that holds a directive lies. The program's source is in no directory.
struct Origin {
  fs::path directory;
  bool is_on_disk = false;
  std::size_t text = 0;
};

struct Request : Inclusion {
  Origin origin;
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

Request to_request(std::string_view spelling, const Directive& directive) {
  return {Inclusion::of(directive.origin.text, spelling, directive.is_include_next), directive.origin};
}

// Walks depth first, as the preprocessor does, with a stack of its own so that no chain of headers is too long.
class HeaderSearch {
 public:
  HeaderSearch(std::span<const BuildOption> options, std::span<const Header> embedded)
      : macros_(options), embedded_list_(embedded) {
    for (const BuildOption& option : options) {
      if (option.names_include_directory()) {
        directories_.emplace_back(option.value);
      } else if (option.names_included_file()) {
        forced_.push_back(
            {{.form = Inclusion::Form::option, .name = option.value}, {.directory = ".", .is_on_disk = true}});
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
    std::vector<Request> requests;
    for (const Expansion& expansion : expander_.possible_expansions(directive.operand, macros_)) {
      requests.push_back(to_request(expansion.text, directive));
    }
    std::ranges::reverse(requests);
    return requests;
  }

  void open(const Request& request) {
    if (request.name.find('\0') != std::string::npos || open_embedded(request)) {
      return;
    }
    std::vector<std::size_t> matches;
    const auto ends_search = [&](const fs::path& directory) {
      const std::optional<std::size_t> match = open_file(directory / request.name, request.name);
      if (match) {
        matches.push_back(*match);
      }
      // The match of #include_next depends on how its own file was found, so it gets them all.
      return match && !request.is_next;
    };
    const bool looks_beside_includer = request.origin.is_on_disk;
    const bool is_angled = request.form == Inclusion::Form::angled;
    if (!looks_beside_includer || is_angled || request.is_next || !ends_search(request.origin.directory)) {
      // PoCL searches the current directory before the -I directories and other drivers after, so either may be read.
      std::ignore = std::ranges::any_of(directories_, ends_search);
      ends_search(".");
    }
    if (matches.empty() && looks_beside_includer && (is_angled || request.is_next)) {
      ends_search(request.origin.directory);
    }
    note_inclusion(request, matches);
  }

  void note_inclusion(const Inclusion& inclusion, const std::vector<std::size_t>& matches) {
    auto match = matches.begin();
    if (const auto own = std::ranges::find(matches, inclusion.includer); inclusion.is_next && own != matches.end()) {
      match = std::find_if(own, matches.end(), [&](std::size_t text) { return text != inclusion.includer; });
    }
    if (const std::string key = inclusion.key(); match != matches.end() && noted_inclusions_.insert(key).second) {
      headers_[*match - first_on_disk()].inclusions += key + '\0';
    }
  }

  [[nodiscard]] std::size_t first_on_disk() const { return 1 + embedded_list_.size(); }

  bool open_embedded(const Request& request) {
    if (embedded_.empty()) {
      return false;
    }
    const fs::path beside = request.origin.is_on_disk ? fs::path() : request.origin.directory;
    for (const fs::path& path : {beside / request.name, fs::path(request.name)}) {
      if (const auto found = embedded_.find(path.lexically_normal().string()); found != embedded_.end()) {
        if (visited_embedded_.insert(found->second).second) {
          const auto place = static_cast<std::size_t>(found->second - embedded_list_.data());
          push(found->second->text, {path.parent_path(), false, 1 + place});
        }
        return true;
      }
    }
    return false;
  }

  // Returns the number of its text.
  std::optional<std::size_t> open_file(const fs::path& path, const std::string& name) {
    std::error_code error;
    if (!fs::is_regular_file(path, error)) {
      return std::nullopt;
    }
    const fs::path identity = fs::canonical(path, error);
    if (error) {
      return std::nullopt;
    }
    if (const auto visited = visited_files_.find(identity.string()); visited != visited_files_.end()) {
      return visited->second;
    }
    std::optional<std::string> text = read_file(path);
    if (!text) {
      return std::nullopt;
    }
    const std::size_t number = first_on_disk() + headers_.size();
    visited_files_.emplace(identity.string(), number);
    headers_.push_back({name, std::move(*text)});
    push(headers_.back().text, {fs::canonical(path.parent_path(), error), true, number});
    return number;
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
  std::span<const Header> embedded_list_;
  std::unordered_map<std::string, const Header*> embedded_;
  std::unordered_set<const Header*> visited_embedded_;
  std::unordered_map<std::string, std::size_t> visited_files_;
  std::unordered_set<std::string> noted_inclusions_;
  std::vector<OpenText> open_;
  std::vector<Directive> computed_;
  bool is_stale_ = false;  // A macro was defined after a computed include was expanded.
  IncludeExpander expander_;
};

}  // namespace

Inclusion Inclusion::of(std::size_t includer, std::string_view spelling, bool is_next) {
  const bool is_angled = spelling.starts_with('<') && spelling.ends_with('>');
  if (spelling.size() >= 2 && (is_angled || (spelling.starts_with('"') && spelling.ends_with('"')))) {
    spelling = spelling.substr(1, spelling.size() - 2);
  }
  return {includer, is_angled ? Form::angled : Form::quoted, is_next, std::string(spelling)};
}

std::string Inclusion::key() const {
  return std::to_string(includer) + (is_next ? "+" : "") + static_cast<char>(form) + name;
}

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
