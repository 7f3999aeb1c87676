// What all parts of the recorder share: the trace, and the call that is being recorded.
//
// No lock is held across a call to the driver or to the program.
#pragma once

#include "icd/between_tests.hpp"
#include "recorder/driver.hpp"
#include "traces/record_writer.hpp"

namespace clmimic {

// Made on first use and never destroyed, because programs call OpenCL from their own destructors.
struct Recording {
  static Recording& get();
  // For a test's cassette, which takes the place of the one before. It empties every table.
  static void restart(std::string path, std::string staged_path);

  TraceSink sink;
  RecordWriter writer{sink};
  // Guards the tables of every part of the recorder. Taken before the writer's and the sink's locks.
  std::mutex mutex;
};

[[nodiscard]] inline std::unique_lock<std::mutex> lock_tables() { return std::unique_lock(Recording::get().mutex); }

// For a table of the recorder's.
template <typename T>
T& process_wide() {
  static T& instance = *new T;
  static const AtEndOfDriver renew([] {
    std::destroy_at(&instance);
    std::construct_at(&instance);
  });
  return instance;
}

std::uint32_t this_thread_number();

void record_data(Serial serial, Purpose purpose, Blob blob, Word object = 0, Word offset = 0);

// A call from its Begin record to its End.
class Invocation {
 public:
  enum class Caller : std::uint8_t { program, recorder };

  Invocation(const Driver& to, CallId id, const Arguments& arguments, Caller caller = Caller::program);

  // Calls the driver with `passed`, and takes the results into `call`.
  void run();
  // Writes the End, after whatever else belongs to the call, and returns what the program is to get.
  Word finish();

  [[nodiscard]] bool has_run() const { return has_run_; }
  // Makes sure that the driver gives an event, and returns where it will be.
  const cl_event* demand_event();

  const Driver& driver;
  Call call;
  Arguments passed;
  Serial serial = 0;
  bool more_follows = false;

 private:
  End end_;
  RecordWriter::Clock::time_point began_;
  bool has_run_ = false;
  Word result_ = 0;
  cl_int own_errcode_ = CL_SUCCESS;
  Word own_count_ = 0;
  cl_event own_event_ = nullptr;
};

}  // namespace clmimic
