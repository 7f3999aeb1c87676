// Shared memory in which the processes of one run of a sweep note where they call OpenCL, and their findings.
//
// Findings come here in place of the log. So they leave the program's exit status alone, and no time goes into their
// lines, which the sweep knows from the sites.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "icd/call_table.hpp"
#include "icd/checks.hpp"
#include "icd/launcher_memory.hpp"

namespace clmimic {

class SweepLedger {
 public:
  struct Site {
    CallId call;
    // See call_sites.hpp.
    std::uint32_t site;
    // As in "util.h:12 (from main.cpp:41)".
    std::string place;
    // The most that one process made.
    std::uint64_t calls;
    // The numbers of its first and last call among all of that name, or zeros if several threads made those.
    std::uint64_t first_number;
    std::uint64_t last_number;
  };

  struct Mistake {
    Check check;
    // That of its last place in the host's code.
    std::uint32_t site;
    std::string title;
    std::string detail;
  };

  // For the launcher.
  explicit SweepLedger(bool lists_sites);
  // For a process of the program. Throws a SystemFailure if the launcher is out of reach.
  explicit SweepLedger(std::string path);

  [[nodiscard]] std::string path() const { return memory_.path(); }
  [[nodiscard]] bool lists_sites() const;

  // `round` counts this process's calls there. `place` is asked only for a new site.
  void add_call(CallId call, std::uint32_t site, std::uint64_t round, const std::function<std::string()>& place) const;
  void add(const Mistake& mistake) const;

  // Processes that have made a call and not yet reached `exit`: the program itself, or those that it started.
  [[nodiscard]] std::atomic<int>& unfinished(bool are_children) const;
  [[nodiscard]] bool has_several_threads() const;

  // Each in the order in which they came.
  [[nodiscard]] std::vector<Site> sites() const;
  [[nodiscard]] std::vector<Mistake> mistakes() const;

 private:
  struct Pages;

  [[nodiscard]] Pages& pages() const { return *reinterpret_cast<Pages*>(memory_.data()); }

  LauncherMemory memory_;
};

}  // namespace clmimic
