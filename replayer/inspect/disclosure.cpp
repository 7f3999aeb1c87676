#include "replayer/inspect/disclosure.hpp"

#include <unistd.h>

#include <climits>

#include "icd/source/tokens.hpp"
#include "replayer/inspect/first_damage.hpp"
#include "replayer/source/type_words.hpp"

namespace clmimic::inspect {
namespace {

using Kind = ProgramPart::Kind;

// Text is searched in windows that overlap, so that a binary of any size takes little memory.
constexpr Word window_size = 16 * chunk_size;
constexpr Word window_overlap = 1024;
constexpr std::size_t max_text_kept = 1024;
constexpr std::size_t max_kernels_kept = 1024;

PersonalTextFinder finder_for_this_user() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  const char* user = std::getenv("USER");
  return {user != nullptr ? user : "", host.data()};
}

// In every branch of the preprocessor, since all of them are given away.
void find_kernels(std::string_view source, std::set<std::string>& kernels) {
  Lexer lexer(source);
  bool is_in_heading = false;
  Token before_last;
  Token last;
  for (Token token = lexer.next(); token.kind != TokenKind::end && kernels.size() < max_kernels_kept;
       token = lexer.next()) {
    if (is_in_heading && token.is("(") && before_last.is("void") && last.is_identifier() && !is_attribute(last.text)) {
      kernels.emplace(last.text.substr(0, max_text_kept));
    }
    is_in_heading = spells(token.text, "kernel") || (is_in_heading && !token.is("{") && !token.is(";"));
    before_last = std::exchange(last, token);
  }
}

class Searcher {
 public:
  explicit Searcher(const Trace& trace) : trace_(trace) {}

  void add(const ProgramPart& part) {
    const Digest digest = part.blob != nullptr ? part.blob->digest() : digest_of(part.text);
    const std::string place =
        describe_part(part) + (trace_.processes().size() > 1 ? fmt::format(" in process {}", part.process) : "");
    search(part.name, "the name of a header");
    if (!seen_.emplace(part.kind, digest).second) {
      return;
    }
    Disclosure::Total& total = result.totals[part.kind];
    ++total.pieces;
    total.bytes += part.size();
    const std::string_view text = part.kind == Kind::options ? part.text : part.name;
    Disclosure::Piece piece{
        part.kind, part.process, part.program, part.size(), std::string(text.substr(0, max_text_kept)), {}};
    search(part.text, place);
    for (Word offset = 0; part.blob != nullptr && !part.blob->is_dropped() && offset < part.blob->size;
         offset += window_size) {
      const std::string window = part.blob->read({offset, window_size + window_overlap}, trace_);
      search(window, place);
      if (part.kind == Kind::source || part.kind == Kind::header) {
        find_kernels(window, piece.kernels);
      }
    }
    if (result.pieces.size() < Disclosure::max_kept) {
      result.pieces.push_back(std::move(piece));
    }
  }

  void search(std::string_view text, std::string_view place) {
    ++texts_;
    finder_.search(text, [&](Personal kind, std::string_view item) {
      std::pair key(kind, std::string(item));
      if (result.clues.size() == Disclosure::max_kept && !result.clues.contains(key)) {
        result.has_more_clues = true;
        return;
      }
      Disclosure::Clue& clue = result.clues[std::move(key)];
      if (clue.places == 0) {
        clue.place = place;
      }
      clue.places += std::exchange(clue.last_text, texts_) != texts_ ? 1 : 0;
    });
  }

  void search_message(const Callback& message) {
    search(message.text, "a message from the driver");
    search(message.private_info, "a message from the driver");
  }

  Disclosure result;

 private:
  const Trace& trace_;
  PersonalTextFinder finder_ = finder_for_this_user();
  std::set<std::pair<Kind, Digest>> seen_;
  std::uint64_t texts_ = 0;
};

}  // namespace

Disclosure find_disclosure(const Trace& trace, const Survey& survey) {
  Searcher searcher(trace);
  FirstDamage damage;
  const auto search_code = [&](const Selected& selected) {
    const Call& call = selected.recorded.call;
    searcher.search(call.bytes("header_include_names"), "the name of a header");
    // The recorder has no log of its own for a build that ended in the background.
    if (call.value("param_name") == CL_PROGRAM_BUILD_LOG) {
      searcher.search(call.bytes(Role::array_out), "a build log that the program asked for");
    }
    damage.guard([&] { for_each_part(trace, selected, [&](const ProgramPart& part) { searcher.add(part); }); });
  };
  Filter with_code = calls_with_programs();
  with_code.calls->set(static_cast<std::size_t>(CallId::clGetProgramBuildInfo));
  damage.guard([&] { select_calls(trace, survey, with_code, {search_code}); });

  if (survey.summary.messages != 0) {
    Filter with_trouble;
    with_trouble.failed = true;
    const auto search_messages = [&](const Selected& selected) {
      std::ranges::for_each(selected.recorded.notifications,
                            [&](const Callback& each) { searcher.search_message(each); });
    };
    const auto search_last = [&](std::uint32_t /*process*/, const Callback& last) { searcher.search_message(last); };
    damage.guard([&] { select_calls(trace, survey, with_trouble, {search_messages, search_last}); });
  }
  for (const std::string& finding : trace.notes(Topic::finding)) {
    searcher.search(finding, "a finding");
  }
  searcher.result.damage = damage.cause().value_or("");
  return std::move(searcher.result);
}

}  // namespace clmimic::inspect
