// The call that a maintainer should look at first.
//
// Correct programs provoke errors to learn what a device can do. So failures have ranks, and the first failure is the
// earliest of the highest rank. Processes have no common clock, so among them the one with the lowest number wins.
#pragma once

#include "traces/launches_in_flight.hpp"

namespace clmimic {

enum class FailureRank : std::uint8_t {
  query,
  // Any refusal not named below, or a thread that was still in a call when its process exited.
  minor,
  // A refused build, allocation or command, where the same call for the same kernel later succeeded.
  retried,
  // Any other refusal but that of a query or a release, with neither such a success nor a launch after it.
  unanswered,
  // A refused build, allocation or command that had no such success, though kernels were launched after it.
  passed_over,
  // One that had neither; a device's fault; a command that failed; a call that never returned.
  grave,
};

// Clang cannot make an optional of a nested structure that has initialisers.
struct FaultReport {
  Serial serial = 0;
  CallId call{};
  cl_int status = CL_SUCCESS;
};

struct FirstFailure {
  enum class Kind : std::uint8_t {
    refused,
    // The call reported that something before it had gone wrong on the device.
    fault,
    // The call succeeded, and its command or build failed.
    failed_later,
    never_returned,
    // No call shows anything, but a signal ended the program with launches in flight. This is the last of them.
    cut_off,
  };

  std::uint32_t process = 0;
  Serial serial = 0;
  CallId call{};
  Kind kind = Kind::refused;
  FailureRank rank = FailureRank::query;
  cl_int status = CL_SUCCESS;
  // If the call names a kernel. The number is zero unless it is a launch that counts.
  LaunchName kernel;

  // For a command that failed later: the call that first told the program of a fault, if one did.
  using Report = FaultReport;
  std::optional<Report> report;
  // The launches that may be the cause, as of the report if there is one. Empty where none can be.
  InFlight in_flight;
  // The first thing that the driver told the context's callback from this call on, or the start of a build's log.
  std::string explanation;

  [[nodiscard]] bool was_survived() const { return rank == FailureRank::retried || rank == FailureRank::passed_over; }
  // The last call that is needed to see it.
  [[nodiscard]] Serial last_serial() const { return report ? report->serial : serial; }
};

// The error that a call returned or learnt of, or that its command ended with. Zero if there is none.
cl_int error_of(const RecordedCall& recorded);
// It has an error, never returned, or came with a message from the driver.
bool has_gone_wrong(const RecordedCall& recorded);

enum class ProcessEnd : std::uint8_t {
  called_exit,
  // It did not call exit, and a signal ended the command.
  signalled,
  unknown,
};

// For one process, in which launches are numbered from its start. A survey's summary has the whole trace's.
class FailureFinder {
 public:
  // It is shown the program's own calls, each just after `names`.
  void add(const Trace& trace, std::uint32_t process, const RecordedCall& recorded, const ObjectNames& names);
  [[nodiscard]] std::optional<FirstFailure> result(std::uint32_t process, ProcessEnd end) const;

 private:
  using Attempt = std::pair<CallId, std::string>;

  void add_success(const RecordedCall& recorded, const ObjectNames& names);
  void settle(FailureRank rank, FirstFailure failure);
  // Where to put a failure of its kind. Null if an earlier one is there.
  FirstFailure* place_for(const FirstFailure& failure);

  LaunchesInFlight in_flight_;
  // The earliest of each rank that nothing later can change.
  std::map<FailureRank, FirstFailure> settled_;
  std::optional<FirstFailure> never_returned_;
  // Refusals that have not been retried with success: those since the last launch, and those before it.
  std::map<Attempt, FirstFailure> fresh_;
  std::map<Attempt, FirstFailure> passed_over_;
};

}  // namespace clmimic
