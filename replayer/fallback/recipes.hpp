// Leads from a binary that a recorded program was given back to the texts that it was built from, and the other way.
#pragma once

#include "replayer/recorded/follower.hpp"

namespace clmimic::fallback {

// All of it is from the trace, and so a stranger's.
struct Recipe {
  // A build, a compilation or a link.
  CallId call{};
  std::string source;
  std::string options;
  std::vector<Header> headers;
  std::vector<Header> embedded;
  // A link's, by their Build::code.
  std::vector<Digest> inputs;
};

// The trace is read only as far as the questions need.
class Recipes final : private FollowerListener {
 public:
  explicit Recipes(const Trace& trace) : knowledge_(trace, Exemptions::from_environment()) {}

  // The Build::code behind a binary or a replay's stand-in for one.
  std::optional<Digest> origin_of(const std::string& binary);
  // Null if the trace has no source for it.
  [[nodiscard]] const Recipe* find(const Digest& code) const;
  // What a plain replay would give a program that built this source: the recorded binaries, or else stand-ins. Empty if
  // the recording has no such build.
  std::vector<std::string> binaries_for(const std::string& source, const std::string& options, std::size_t devices);

 private:
  [[nodiscard]] Digest code_of(const std::string& source, const std::string& options) const;
  bool read_next();
  void on_call(RecordedCall& recorded, const Digest& key, const Code& code) override;
  void on_object(const RecordedCall& recorded, const Made& made) override;

  Knowledge knowledge_;
  std::optional<Follower> follower_;
  std::uint32_t processes_begun_ = 0;
  std::map<Digest, Recipe> recipes_;
  std::map<Digest, std::vector<Data>> binaries_;
  // Of the current call, and the program that it builds.
  Recipe current_;
  std::shared_ptr<Program> program_;
  bool may_have_learnt_ = false;
};

}  // namespace clmimic::fallback
