#include "replayer/sealing/texts.hpp"

#include <algorithm>
#include <filesystem>

namespace clmimic::sealing {
namespace {

// What the simulator calls a source.
constexpr std::string_view source_name = "<source>";

// No file has a longer name, and each #line repeats it.
constexpr std::size_t longest_name = 4096;

std::string normal(const std::filesystem::path& path) { return path.lexically_normal().string(); }

std::string spelling_of(const std::vector<Token>& tokens) {
  std::string text;
  for (const Token& token : tokens) {
    text += token.text;
  }
  return text;
}

}  // namespace

Texts::Texts(const RecordedBuild& build, const ProgramEdits& edits)
    : options_(split_build_options(build.options)),
      option_macros_(options_),
      macros_(options_),
      first_on_disk_(1 + build.embedded.size()) {
  add(std::string(source_name), build.source, edits.source ? &*edits.source : nullptr);
  add_headers(build, edits);
  for (std::size_t number = 0; number < texts_.size(); ++number) {
    resolve_marks(number);
  }
  for (const BuildOption& option : options_) {
    if (option.names_included_file()) {
      Resolution& forced = forced_.emplace_back(Resolution{{}, option.value});
      if (const auto header = find({.form = Inclusion::Form::option, .name = option.value}, inclusions_.empty())) {
        forced.targets.push_back({*header, {}});
      }
    }
  }
}

void Texts::add(std::string name, std::string_view contents, const EditedFile* edit) {
  name.resize(std::min(name.size(), longest_name));
  Text& text = texts_.emplace_back();
  text.file_name = edit != nullptr ? edit->file_name : name;
  text.name = std::move(name);
  text.contents = edit != nullptr ? edit->text : contents;
  text.is_edited = edit != nullptr;
  text.outline = read_outline(lexers_.emplace_back(text.contents), macros_);
}

void Texts::add_headers(const RecordedBuild& build, const ProgramEdits& edits) {
  std::unordered_set<std::string_view> names;
  const auto add_header = [&](const std::string& name, std::string_view contents, ByName& by_name) {
    // Of two headers with one name, an edit replaces the first.
    const auto edit = names.insert(name).second ? edits.headers.find(name) : edits.headers.end();
    add(name, contents, edit == edits.headers.end() ? nullptr : &edit->second);
    by_name[normal(texts_.back().name)].push_back(texts_.size() - 1);
  };
  for (const Header& header : build.embedded) {
    add_header(header.name, header.text, embedded_);
  }
  for (const Header& header : build.headers) {
    for (std::string_view keys = header.inclusions; !keys.empty();) {
      const std::string_view key = keys.substr(0, keys.find('\0'));
      inclusions_.emplace(key, texts_.size());
      keys.remove_prefix(std::min(key.size() + 1, keys.size()));
    }
    add_header(header.name, header.text, on_disk_);
  }
  for (const auto& [name, edit] : edits.headers) {
    if (!names.contains(name)) {
      add_header(name, edit.text, on_disk_);
    }
  }
}

void Texts::resolve_marks(std::size_t number) {
  for (const Mark& mark : texts_[number].outline.marks) {
    if (mark.kind == Mark::Kind::undefine) {
      undefined_.insert(mark.operand.front().text);
    } else if (mark.includes() || mark.kind == Mark::Kind::has_include) {
      resolutions_.emplace(&mark, resolve(number, mark));
    }
  }
}

Resolution Texts::resolve(std::size_t includer, const Mark& mark) {
  const bool is_probe = mark.kind == Mark::Kind::has_include;
  std::vector<Expansion> expansions;
  if (mark.operand.size() == 1 && mark.operand[0].is("__FILE__") && includer != 0) {
    return {{{includer, {}}}, {}};
  }
  if (!mark.operand.empty() && mark.operand[0].kind == TokenKind::header_name) {
    expansions = {{std::string(mark.operand[0].text), {}}};
  } else if (is_probe) {
    expansions = {{spelling_of(mark.operand), {}}};
  } else {
    expansions = expander_.possible_expansions(mark.operand, macros_);
  }

  // The recording says what each of its directives found. For others, there are only the names to go by.
  const bool may_guess = is_probe || texts_[includer].is_edited || inclusions_.empty();
  Resolution resolution;
  for (Expansion& expansion : expansions) {
    const Inclusion inclusion = Inclusion::of(includer, expansion.text, mark.kind == Mark::Kind::include_next);
    if (const auto header = find(inclusion, may_guess)) {
      resolution.targets.push_back({*header, std::move(expansion.choices)});
    }
    if (resolution.name.empty()) {
      resolution.name = inclusion.name.substr(0, longest_name);
    }
  }
  std::vector<Target>& targets = resolution.targets;
  if (!targets.empty() && std::ranges::count(targets, targets.front().text, &Target::text) == std::ssize(targets)) {
    targets = {{targets.front().text, {}}};
  }
  for (const Target& target : targets) {
    for (const MacroChoice& choice : target.choices) {
      selectors_.try_emplace(choice.name, option_macros_.definitions(choice.name).size());
    }
  }
  return resolution;
}

std::optional<std::size_t> Texts::find(const Inclusion& inclusion, bool may_guess) const {
  if (inclusion.name.size() > longest_name) {
    return std::nullopt;
  }
  if (const auto header = find_by_name(embedded_, inclusion, inclusion.includer < first_on_disk_)) {
    return header;
  }
  if (const auto recorded = inclusions_.find(inclusion.key()); recorded != inclusions_.end()) {
    return recorded->second;
  }
  // An edit may also change a macro, or supply a header that the user lacked.
  const std::optional<std::size_t> guess = find_by_name(on_disk_, inclusion, true);
  return may_guess || (guess && texts_[*guess].is_edited) ? guess : std::nullopt;
}

std::optional<std::size_t> Texts::find_by_name(const ByName& headers, const Inclusion& inclusion,
                                               bool looks_beside) const {
  if (headers.empty()) {
    return std::nullopt;
  }
  const auto directory = looks_beside ? std::filesystem::path(texts_[inclusion.includer].name).parent_path() : "";
  for (const std::string& name : {normal(directory / inclusion.name), normal(inclusion.name)}) {
    if (const auto found = headers.find(name); found != headers.end()) {
      const std::vector<std::size_t>& numbers = found->second;
      const auto match = inclusion.is_next ? std::ranges::upper_bound(numbers, inclusion.includer) : numbers.begin();
      if (match != numbers.end()) {
        return *match;
      }
    }
  }
  return std::nullopt;
}

}  // namespace clmimic::sealing
