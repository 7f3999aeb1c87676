#include "replayer/diff/program_comparison.hpp"

#include "icd/report.hpp"
#include "icd/source/build_options.hpp"
#include "replayer/diff/call_arguments.hpp"
#include "replayer/source/canonical_text.hpp"
#include "replayer/source/significant_tokens.hpp"

namespace clmimic::diff {
namespace {

constexpr std::size_t max_width = 160;
using Lines = std::vector<std::string>;

std::string shortened(std::string_view text) {
  return printable(text.substr(0, max_width)) + (text.size() > max_width ? "..." : "");
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

// The line that holds a text's significant token at `index`, or the part of it around the token.
std::string line_with_token(std::string_view name, std::string_view text, std::size_t index) {
  SignificantTokens tokens(text, TrailingConstants::keep);
  Token token = tokens.next();
  for (; index > 0 && token.kind != TokenKind::end; --index) {
    token = tokens.next();
  }
  if (token.kind == TokenKind::end) {
    return fmt::format("{} ends before that", name);
  }
  std::string_view line;
  for (std::uint32_t number = 0; number < token.line && !text.empty(); ++number) {
    line = take_line(text);
  }
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  const auto column = Region::of(token.text).start - Region::of(line).start;
  const std::size_t skipped = column < line.size() && column > max_width * 3 / 4 ? column - max_width / 2 : 0;
  return fmt::format("{}, line {}: {}{}", name, token.line, skipped != 0 ? "..." : "", shortened(line.substr(skipped)));
}

Lines first_differing_lines(std::string_view a, std::string_view b) {
  const std::size_t common = common_token_prefix(a, b);
  return {line_with_token("A", a, common), line_with_token("B", b, common)};
}

std::multiset<std::string> words_of(std::string_view options) {
  std::multiset<std::string> words;
  for (const BuildOption& option : split_build_options(options)) {
    const std::string word = option.value.empty() ? option.flag : option.flag + " " + option.value;
    if (!option.names_include_directory()) {
      words.insert(word);
    }
  }
  return words;
}

Lines differing_options(std::string_view a, std::string_view b) {
  Lines lines;
  const auto add = [&](std::string_view name, const auto& own, const auto& others) {
    std::vector<std::string> extra;
    std::ranges::set_difference(own, others, std::back_inserter(extra));
    if (!extra.empty()) {
      lines.push_back(fmt::format("only {}: {}", name, shortened(fmt::to_string(fmt::join(extra, " ")))));
    }
  };
  add("A", words_of(a), words_of(b));
  add("B", words_of(b), words_of(a));
  return lines.empty() ? Lines{"A: " + shortened(a), "B: " + shortened(b)} : lines;
}

std::vector<std::string_view> texts_of(const BuildRecord& build) {
  std::vector<std::string_view> texts{build.source};
  std::ranges::transform(build.headers, std::back_inserter(texts),
                         [](const Header& header) -> std::string_view { return header.text; });
  return texts;
}

// Those whose text the other build has under no name, since a name may be a temporary path.
std::vector<const Header*> unshared_headers(const BuildRecord& build, const BuildRecord& other) {
  std::set<Digest> shared;
  for (const Header& header : other.headers) {
    shared.insert(digest_of(canonical_header(header.text)));
  }
  std::vector<const Header*> headers;
  for (const Header& header : build.headers) {
    if (!shared.contains(digest_of(canonical_header(header.text)))) {
      headers.push_back(&header);
    }
  }
  return headers;
}

class BuildComparison {
 public:
  BuildComparison(Session& session, const Step& a, const Step& b)
      : session_(session), step_a_(a), step_b_(b), a_(*a.build), b_(*b.build) {}

  bool run() {
    if (a_.origin != b_.origin) {
      add(fmt::format("is of {} in A and of {} in B", a_.origin, b_.origin), {});
      return true;
    }
    if (a_.module != b_.module) {
      add(fmt::format("is of {} that differs", a_.origin), {});
    }
    if (a_.source != b_.source && canonical_text(a_) != canonical_text(b_)) {
      add("has another source", first_differing_lines(a_.source, b_.source));
    }
    if (a_.headers != b_.headers) {
      compare_headers();
    }
    if (canonical_options(a_.options, texts_of(a_)) != canonical_options(b_.options, texts_of(b_))) {
      add("has other options", differing_options(a_.options, b_.options));
    }
    return differs_;
  }

 private:
  static std::string canonical_text(const BuildRecord& build) {
    std::vector<std::string_view> others = texts_of(build);
    others.front() = build.options;
    return canonical_source(build.source, others);
  }

  void compare_headers() {
    const auto in_a = unshared_headers(a_, b_);
    const auto in_b = unshared_headers(b_, a_);
    if (!in_a.empty() && !in_b.empty()) {
      const auto namesake = std::ranges::find(in_b, in_a[0]->name, &Header::name);
      add(fmt::format("has another header '{}'", shortened(in_a[0]->name)),
          first_differing_lines(in_a[0]->text, (namesake == in_b.end() ? in_b[0] : *namesake)->text));
    } else if (in_a.size() != in_b.size()) {
      add(fmt::format("has header '{}' only in {}", shortened((in_a.empty() ? in_b : in_a)[0]->name),
                      in_a.empty() ? "B" : "A"),
          {});
    }
  }

  void add(const std::string& what, const Lines& details) {
    differs_ = true;
    session_.findings.add(Sort::program, digest_of(fmt::format("{}{}", what, fmt::join(details, ""))).low, [&] {
      Finding finding = finding_about(
          step_a_, step_b_, fmt::format("{} {} {}", title_of(step_a_), session_.labels(step_a_, step_b_), what));
      finding.details = details;
      return finding;
    });
  }

  Session& session_;
  const Step& step_a_;
  const Step& step_b_;
  const BuildRecord& a_;
  const BuildRecord& b_;
  bool differs_ = false;
};

}  // namespace

bool compare_builds(Session& session, const Step& a, const Step& b) { return BuildComparison(session, a, b).run(); }

std::vector<std::string> log_lines(std::string_view log) {
  constexpr std::size_t max_lines = 6;
  if (const std::size_t error = log.find("error"); error != std::string_view::npos) {
    log.remove_prefix(log.rfind('\n', error) + 1);
  }
  Lines lines;
  while (!log.empty() && lines.size() < max_lines) {
    if (const std::string_view line = take_line(log); !line.empty()) {
      lines.push_back(shortened(line));
    }
  }
  return lines;
}

}  // namespace clmimic::diff
