// One pass over a trace's calls, which leaves its summary and the means to read only the parts that matter.
#pragma once

#include <atomic>

#include "icd/progress.hpp"
#include "traces/summary.hpp"

namespace clmimic {

// Some tens of thousands of a process's calls, up to the start of the next section.
struct Section {
  Bookmark start;
  // The process's ObjectNames as they were before its first call, encoded. In a stored survey, where they are instead.
  std::string names;
  std::uint64_t names_offset = 0;

  // What the program's own calls in it were. A call or a thread has the bit for its number, modulo the size.
  std::array<std::uint64_t, 4> calls{};
  std::uint64_t threads = 0;
  bool has_trouble = false;
  // The kernels that they name or make, each with its launches here.
  LaunchTotals kernels;

  [[nodiscard]] bool has_call(CallId id) const {
    return (calls[static_cast<unsigned>(id) / 64] >> (static_cast<unsigned>(id) % 64) & 1U) != 0;
  }
  [[nodiscard]] bool may_have_thread(std::uint64_t thread) const { return (threads >> (thread % 64) & 1U) != 0; }
};

struct Survey {
  Summary summary;
  // For each process. They leave out the calls that it inherited.
  std::vector<std::vector<Section>> sections;
  // Why some calls could not be read. Empty if all could.
  std::string damage;
};

// As the frames' headers give it.
std::uint64_t count_calls(const Trace& trace);

class Surveyor {
 public:
  // Reads what it can of a trace that is still growing, until `stop` is set. Only its whole segments must be open.
  // False if that was nothing.
  bool advance(const Trace& trace, const std::atomic<bool>& stop);
  // Reads the rest.
  Survey finish(const Trace& trace, Progress* progress = nullptr);

 private:
  struct Process {
    explicit Process(std::uint32_t of_number) : number(of_number), tally(of_number) {}

    bool advance(const Trace& trace, const std::atomic<bool>& stop);
    void add(const Trace& trace, RecordedCall& recorded);
    void add_to_section(const RecordedCall& recorded);
    [[nodiscard]] CallReader resume(const Trace& trace) const;

    std::uint32_t number;
    ObjectNames names;
    ProcessTally tally;
    std::vector<Section> sections;
    Serial section_end = 0;
    // The first call that has not been read, if that is not the start.
    std::optional<Bookmark> next;
  };

  void add_new_processes(const Trace& trace);

  std::vector<Process> processes_;
};

}  // namespace clmimic
