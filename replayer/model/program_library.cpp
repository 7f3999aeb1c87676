#include "replayer/model/program_library.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "icd/source/tokens.hpp"
#include "replayer/model/combine.hpp"
#include "replayer/source/canonical_text.hpp"

namespace clmimic {
namespace {

bool calls_printf(std::string_view text) {
  Lexer lexer(text);
  if (!lexer.contains("printf")) {
    return false;
  }
  Token token = lexer.next();
  while (token.kind != TokenKind::end && !token.is("printf")) {
    token = lexer.next();
  }
  return token.kind != TokenKind::end;
}

}  // namespace

Digest ProgramLibrary::digest_of_text(std::string_view text, Unit unit, std::span<const std::string_view> others,
                                      const Digest& others_digest) {
  const auto [entry, is_new] = canonical_.try_emplace(combine(digest_of(text), unit, others_digest));
  if (is_new) {
    entry->second = digest_of(unit == Unit::part ? canonical_header(text, others) : canonical_source(text, others));
  }
  return entry->second;
}

std::shared_ptr<const Build> ProgramLibrary::find_build(const Digest& code) const {
  const auto found = builds_.find(code);
  return found == builds_.end() ? nullptr : found->second;
}

std::shared_ptr<const Build> ProgramLibrary::add_build(const Digest& code, std::span<const std::string_view> texts,
                                                       std::string options, bool will_be_linked) {
  if (auto known = find_build(code)) {
    return known;
  }
  auto build = std::make_shared<Build>();
  build->code = code;
  if (will_be_linked) {
    build->texts.assign(texts.begin(), texts.end());
  }
  if (!texts.empty() && !will_be_linked) {
    build->analysis.emplace(texts, options);
    build->calls_printf = std::ranges::any_of(texts, calls_printf);
  }
  build->options = std::move(options);
  add_binary(digest_of(stand_in_binary(code)), build);
  return builds_[code] = std::move(build);
}

std::shared_ptr<const Build> ProgramLibrary::origin_of(const std::vector<std::string>& binaries) const {
  std::shared_ptr<const Build> origin;
  for (const std::string& binary : binaries) {
    const auto found = binaries_.find(digest_of(binary));
    if (found == binaries_.end() || !found->second || (origin && origin != found->second)) {
      return nullptr;
    }
    origin = found->second;
  }
  return origin;
}

std::string ProgramLibrary::stand_in_binary(const Digest& code) {
  return fmt::format("Not a binary: a clmimic replay's name for program {:016x}{:016x}\n", code.high, code.low);
}

}  // namespace clmimic
