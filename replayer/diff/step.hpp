// A call that bears on a program's results, with all that comparing it takes, so that it can outlive its objects.
//
// Queries, reference counts, flushes, waits for events and the setting of arguments are no steps unless they fail: how
// often a program makes them depends on timing, and what they set shows in the launch.
#pragma once

#include "replayer/model/command.hpp"
#include "replayer/values/history.hpp"

namespace clmimic::diff {

// How alike two steps are, from the most to the least. Steps have a key for each.
//
// A step's setting is the last upload and the last launch on its thread. Its round is that launch's kernel, and how
// often the thread has launched it. Calls of other kinds count in neither, so an extra one shifts no pairs.
enum class Likeness : std::uint8_t {
  // As a replay judges it: the same arguments, on memory with the same history.
  same_inputs,
  // These have the same arguments too.
  same_setting_and_round,
  same_setting,
  same_upload_and_round,
  same_upload,
  same_round,
  same_arguments,
  // The same function, for the same kernel.
  same_call_and_round,
  same_call,
};
constexpr std::size_t likenesses = static_cast<std::size_t>(Likeness::same_call) + 1;

struct BuildRecord {
  // "source", "a binary" and so on.
  std::string_view origin;
  std::string source;
  std::vector<Header> headers;
  std::string options;
  // Of IL, or of a binary that the trace did not make.
  Digest module;
  // It comes a few calls later.
  std::string log;
};

struct LaunchArgument {
  std::shared_ptr<const values::TypedParameter> parameter;
  Argument::Kind kind = Argument::Kind::unset;
  std::string bytes;
  // Of memory.
  Word size = 0;
  Word offset = 0;
  // How a sampler was made.
  Digest identity{};
};

struct MemoryUse {
  // The weak pointer keeps another allocation from taking the address.
  const Allocation* allocation = nullptr;
  std::weak_ptr<Allocation> lifetime;
  Access::Use use = Access::Use::read;
  bool is_whole = false;
  int argument = -1;
  // For a launch: the uploaded bytes that it finds there, and the type that it takes them for.
  Content uploads;
  values::Type type;
};

struct Download {
  std::size_t use = 0;
  Word start = 0;
  Blob blob;
  values::Runs runs;
  // What was uploaded there before a kernel that only stores, and that may have skipped some of it.
  Content beneath{};
};

struct Step {
  Call call;
  std::uint32_t process = 0;
  Serial serial = 0;
  std::array<std::uint64_t, likenesses> keys{};

  bool finished = true;
  // Of its command, where the recording saw that fail.
  cl_int completion = CL_COMPLETE;
  std::string driver_message;

  std::string kernel;
  std::uint64_t launch = 0;
  std::vector<LaunchArgument> arguments;
  // Stands for the sources and options that the kernel was built from. Absent if it has no source.
  std::optional<Digest> code;
  std::shared_ptr<BuildRecord> build;

  std::vector<MemoryUse> uses;
  std::vector<Blob> uploads;
  std::vector<Download> downloads;

  // Roughly its bytes.
  std::size_t weight = 0;

  [[nodiscard]] std::uint64_t key(Likeness likeness) const { return keys[static_cast<std::size_t>(likeness)]; }
  [[nodiscard]] bool has_same_inputs(const Step& other) const { return keys.front() == other.keys.front(); }
  [[nodiscard]] bool has_failed() const { return !finished || !call.succeeded() || completion != CL_COMPLETE; }
};

}  // namespace clmimic::diff
