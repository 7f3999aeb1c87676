#include "replayer/sealing/sealing.hpp"

#include "replayer/sealing/defusing.hpp"
#include "replayer/sealing/inlining.hpp"
#include "replayer/sealing/options.hpp"

namespace clmimic {

SealedProgram seal_program(const RecordedBuild& build, const ProgramEdits& edits) {
  sealing::SiftedOptions options = sealing::sift_options(build.options);
  const sealing::Texts texts(build, edits);
  const sealing::InlinedText inlined = sealing::inline_headers(texts);

  const std::string preamble = options.directives + inlined.prologue;
  const std::string whole = preamble.empty() ? inlined.text : preamble + inlined.first_line + inlined.text;
  sealing::DefusedText defused = sealing::defuse(whole, options.kept.text);
  if (!defused.prologue.empty()) {
    defused.text.insert(0, defused.prologue + inlined.first_line);
  }
  // Inlining drops a byte-order mark, which is harmless where nothing goes before it.
  const bool is_unchanged = build.source.starts_with("\xEF\xBB\xBF") && build.source.substr(3) == defused.text;
  return {is_unchanged ? std::string(build.source) : std::move(defused.text), std::move(options.kept)};
}

SealedOptions seal_options(std::string_view options) { return sealing::sift_options(options).kept; }

}  // namespace clmimic
