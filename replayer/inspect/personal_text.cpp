#include "replayer/inspect/personal_text.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace clmimic::inspect {
namespace {

using Report = PersonalTextFinder::Report;

constexpr std::size_t npos = std::string_view::npos;
// Shorter runs of text in a binary are mostly chance.
constexpr std::size_t shortest_line = 4;
constexpr std::size_t longest_item = 200;

bool is_letter(char letter) { return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'); }
bool is_in_word(char letter) { return is_letter(letter) || (letter >= '0' && letter <= '9') || letter == '_'; }
bool is_control(char letter) { return static_cast<unsigned char>(letter) < ' ' && letter != '\t'; }
bool is_among(char letter, std::string_view letters) { return letters.find(letter) != npos; }
bool is_in_name(char letter) {
  return is_in_word(letter) || is_among(letter, ".-+") || static_cast<signed char>(letter) < 0;
}

std::string lowered(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](char letter) { return is_letter(letter) ? static_cast<char>(letter | ' ') : letter; });
  return lower;
}

template <typename Predicate>
std::size_t end_of_run(std::string_view text, std::size_t from, Predicate&& belongs) {
  return std::find_if_not(text.begin() + static_cast<std::ptrdiff_t>(from), text.end(), belongs) - text.begin();
}

// Bytes that are not UTF-8 end a line too, which parts a binary's strings from its code.
std::size_t end_of_line(std::string_view text, std::size_t at) {
  const auto continues = [](char letter) { return std::countl_one(static_cast<unsigned char>(letter)) == 1; };
  while (at < text.size() && !is_control(text[at])) {
    const std::size_t length = std::countl_one(static_cast<unsigned char>(text[at]));
    if (length != 0 && (length == 1 || length > 4 || end_of_run(text.substr(at, length), 1, continues) != length)) {
      break;
    }
    at += std::max<std::size_t>(length, 1);
  }
  return at;
}

// Where a path may begin: not in a division, a comment's mark or a URL. An option's value may follow it directly.
bool starts_path(std::string_view line, std::size_t at) {
  const std::string_view before = line.substr(0, at);
  const std::string_view rest = line.substr(at);
  const bool is_apart = before.empty() || is_among(before.back(), " \t\"'<(=,;") || before.ends_with("-I") ||
                        before.ends_with("-L") || (before.ends_with(':') && !rest.starts_with("//"));
  const bool is_unix = rest.size() > 1 && rest[0] == '/' && is_in_name(rest[1]);
  const bool is_windows = rest.size() > 3 && is_letter(rest[0]) && rest[1] == ':' && is_among(rest[2], "\\/") &&
                          (is_in_name(rest[3]) || (rest[2] == '\\' && rest[3] == '\\'));
  const bool is_relative =
      (rest.starts_with("~/") && end_of_run(rest.substr(0, 6), 2, is_in_name) > 4) || rest.starts_with("../");
  return is_apart && (is_unix || is_windows || is_relative);
}

void find_user_in_path(std::string_view path, const Report& report) {
  const std::string lower = lowered(path);
  for (const std::string_view parent : {"/home/", "/users/", "\\users\\"}) {
    if (const std::size_t at = lower.find(parent); at != npos) {
      const std::size_t start = std::min(path.find_first_not_of("\\/", at + parent.size()), path.size());
      if (const std::string_view user = path.substr(start, path.find_first_of("\\/", start) - start); !user.empty()) {
        report(Personal::user_name, user);
      }
    }
  }
}

void find_paths(std::string_view line, const Report& report) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (!starts_path(line, at)) {
      continue;
    }
    // In quotes it may have spaces.
    const bool is_quoted = at != 0 && is_among(line[at - 1], "\"'");
    const std::size_t end = end_of_run(line, at + 2, [&](char letter) {
      return is_in_name(letter) || is_among(letter, is_quoted ? "/\\~@ " : "/\\~@");
    });
    const std::string_view path = line.substr(at, end - at);
    if (path[0] != '/' || (path.find('/', 1) != npos && path.find('/', 1) > 2)) {
      report(Personal::path, path);
      find_user_in_path(path, report);
    }
    at = end;
  }
}

void find_addresses(std::string_view line, const Report& report) {
  for (std::size_t at = line.find("://"); at != npos; at = line.find("://", at)) {
    std::size_t start = at;
    while (start != 0 && is_letter(line[start - 1])) {
      --start;
    }
    const bool has_scheme = at - start > 1;
    at = std::min(line.find_first_of(" \t\"'<>)", at), line.size());
    if (has_scheme) {
      report(Personal::url, line.substr(start, at - start));
    }
  }
  const auto is_in_address = [](char letter) { return is_in_word(letter) || is_among(letter, ".-+"); };
  for (std::size_t at = line.find('@'); at != npos; at = line.find('@', at + 1)) {
    std::size_t start = at;
    while (start != 0 && is_in_address(line[start - 1])) {
      --start;
    }
    std::string_view domain = line.substr(at + 1, end_of_run(line, at + 1, is_in_address) - at - 1);
    domain = domain.substr(0, domain.find_last_not_of('.') + 1);
    const std::size_t dot = domain.rfind('.');
    if (at - start > 1 && dot != npos && dot > 1 && domain.size() - dot > 2 &&
        std::ranges::all_of(domain.substr(dot + 1), is_letter)) {
      report(Personal::email_address, line.substr(start, at + 1 + domain.size() - start));
    }
  }
}

std::size_t find_word(std::string_view line, std::string_view word) {
  for (std::size_t at = line.find(word); at != npos; at = line.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_letter(line[at - 1])) && (end == line.size() || !is_letter(line[end]))) {
      return at;
    }
  }
  return npos;
}

void find_telling_words(std::string_view line, std::string_view lower, const Report& report) {
  for (const std::string_view word : {"copyright", "author", "authors", "confidential", "proprietary"}) {
    if (const std::size_t at = find_word(lower, word); at != npos) {
      report(Personal::authorship, line.substr(at));
      break;
    }
  }
  // Kernels have variables of these names, so only a macro's definition counts.
  if (lower.find("-d") == npos && lower.find("define") == npos) {
    return;
  }
  for (const std::string_view word :
       {"password", "passwd", "secret", "token", "api_key", "apikey", "license_key", "licence_key"}) {
    if (std::size_t start = lower.find(word); start != npos) {
      const std::size_t end = line.find(' ', std::min(end_of_run(line, start, is_in_word) + 1, line.size()));
      while (start != 0 && is_in_word(line[start - 1])) {
        --start;
      }
      start -= start != 0 && line[start - 1] == '-' ? 1 : 0;
      report(Personal::secret, line.substr(start, end - start));
    }
  }
}

}  // namespace

std::string_view name_of(Personal kind) {
  constexpr std::array names{"user name", "host name", "path", "email address", "URL", "authorship", "possible secret"};
  return names.at(static_cast<std::size_t>(kind));
}

PersonalTextFinder::PersonalTextFinder(std::string_view user, std::string_view host) {
  for (const auto& [kind, name] :
       {std::pair(Personal::user_name, user), std::pair(Personal::host_name, host.substr(0, host.find('.')))}) {
    // These tell nothing, and are words in many kernels.
    if (name.size() >= 3 && name != "root" && name != "user" && name != "localhost") {
      names_.emplace_back(kind, lowered(name));
    }
  }
}

void PersonalTextFinder::search(std::string_view text, const Report& report) const {
  const Report shortened = [&](Personal kind, std::string_view item) { report(kind, item.substr(0, longest_item)); };
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = end_of_line(text, start);
    const std::string_view line = text.substr(start, end - start);
    start = end + 1;
    if (line.size() < shortest_line) {
      continue;
    }
    const std::string lower = lowered(line);
    find_paths(line, shortened);
    find_addresses(line, shortened);
    find_telling_words(line, lower, shortened);
    for (const auto& [kind, name] : names_) {
      if (const std::size_t at = find_word(lower, name); at != npos) {
        shortened(kind, line.substr(at, name.size()));
      }
    }
  }
}

}  // namespace clmimic::inspect
