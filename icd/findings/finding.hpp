// A mistake in the program, as a check describes it. Its text is ready to print: users' words have been made printable.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "icd/checks.hpp"
#include "icd/findings/call_stack.hpp"

namespace clmimic {

struct SourceLine {
  // As the compiler named it.
  std::string file = {};
  // Zero if it is not known.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string text = {};
};

struct HostPlace {
  // As in "buffer created" or "launched", which "at main.cpp:41" follows.
  std::string event;
  CallStack stack;
};

// What decides how a real device takes a kernel's wrong access.
struct WrongAccess {
  enum class Target : std::uint8_t { global, constant, local, private_memory, image, nothing };

  Target target = Target::global;
  bool writes = false;
  // How many bytes its furthest one lay past the end or, if negative, before the start.
  std::int64_t overrun = 0;
};

// Findings with the same check, title, kernel, source line and last host place are repeats of one another. For one with
// a source line, the host's places do not count.
struct Finding {
  Check check;
  // As in "out-of-bounds write". It has nothing that changes from one repeat to the next.
  std::string title;
  std::string kernel = {};
  SourceLine source = {};
  // A line each.
  std::vector<std::string> details = {};
  // In the order in which they happened.
  std::vector<HostPlace> host_places = {};
  std::optional<WrongAccess> access = {};
  // What real drivers would do. If it is empty, that is worked out from the check and the access.
  std::string vendors = {};
  // It may be no mistake, so it does not fail the run.
  bool is_note = false;
};

}  // namespace clmimic
