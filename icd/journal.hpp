// Shared memory in which the processes of one run note how their calls were answered, so that runs can be compared.
//
// A call is known by what it asks, never by its place in a sequence. So the order of threads and processes does not
// matter, and neither do the calls that only one run makes. Each answer is noted once, and a full journal takes no
// more.
#pragma once

#include <vector>

#include "icd/call_table.hpp"
#include "icd/launcher_memory.hpp"

namespace clmimic {

class Journal {
 public:
  // Digests of a call with its plain arguments, and of only its name and what it is about.
  struct Question {
    std::uint64_t exact = 0;
    std::uint64_t loose = 0;
  };

  struct Entry {
    enum class Kind : std::uint8_t {
      // An error, or a success that the specification does not allow.
      answer,
      // A crash or an abort.
      death,
      hang,
      finding,
      // What the driver calls itself or a device.
      name,
      // A behaviour of the profile that bears on whether `rule` is broken.
      influence,
    };

    Kind kind = Kind::answer;
    CallId call = CallId::extension_function;
    Question question = {};
    // The simulator's number for the rule behind it, plus one. Zero for none.
    std::uint16_t rule = 0;
    // The call, the finding's place, the name, or the behaviour with its value.
    std::string text = {};
    // An error's name or what the driver did, and which part of the profile made it so.
    std::string answer = {};
    std::string reason = {};
  };

  // For the launcher.
  Journal();
  // For a simulated process. Throws a SystemFailure if the launcher is out of reach.
  explicit Journal(std::string path);

  // What other processes open, for as long as this one lives.
  [[nodiscard]] std::string path() const { return memory_.path(); }

  void add_success(Question question) const;
  void add(const Entry& entry) const;

  // For either digest of a question.
  [[nodiscard]] bool has_success(std::uint64_t digest) const;
  // The oldest is first.
  [[nodiscard]] std::vector<Entry> entries() const;
  [[nodiscard]] bool has_hang() const;

 private:
  struct Pages;

  [[nodiscard]] Pages& pages() const { return *reinterpret_cast<Pages*>(memory_.data()); }

  LauncherMemory memory_;
};

}  // namespace clmimic
