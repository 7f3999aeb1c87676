#include "traces/summary.hpp"

#include <set>
#include <unordered_map>

#include "icd/constants.hpp"
#include "icd/transfers.hpp"
#include "traces/call_reader.hpp"

namespace clmimic {
namespace {

std::string_view program_origin(CallId id) {
  switch (id) {
    case CallId::clCreateProgramWithSource:
      return "source";
    case CallId::clCreateProgramWithBinary:
      return "binary";
    case CallId::clCreateProgramWithIL:
      return "IL";
    case CallId::clLinkProgram:
      return "linking";
    default:
      return "built-in kernels";
  }
}

class ProcessTally {
 public:
  ProcessTally(Summary& summary, std::uint32_t process) : summary_(summary), process_(process) {}

  void add(const RecordedCall& recorded) {
    if (recorded.by_recorder) {
      return;
    }
    name_kernels(recorded);
    if (recorded.inherited) {
      return;
    }
    ++summary_.calls;
    summary_.threads += threads_.insert(recorded.thread).second ? 1 : 0;
    add_time(recorded);
    add_bytes(recorded);
    if (!recorded.finished) {
      summary_.unfinished.emplace_back(recorded.call.spec().name);
    } else if (recorded.call.succeeded()) {
      add_success(recorded.call);
    } else {
      add_failure(recorded);
    }
  }

 private:
  void name_kernels(const RecordedCall& recorded) {
    const Call& call = recorded.call;
    if (call.id() == CallId::clCreateKernel) {
      kernel_names_[call.returned] = call.bytes("kernel_name");
    } else if (call.id() == CallId::clCloneKernel) {
      const std::string name = kernel_names_[call.value("source_kernel")];
      kernel_names_[call.returned] = name;
    } else if (call.id() == CallId::clCreateKernelsInProgram) {
      for (const Data& name : recorded.data) {
        kernel_names_[load<Word>(call.bytes("kernels"), name.object)] = name.name;
      }
    }
  }

  void add_time(const RecordedCall& recorded) {
    const std::uint64_t end = std::max(busy_until_, recorded.start + recorded.duration);
    summary_.driver_nanoseconds += end - std::max(busy_until_, recorded.start);
    busy_until_ = end;
  }

  void add_bytes(const RecordedCall& recorded) {
    for (const Data& data : recorded.data) {
      if (data.purpose == Purpose::upload || data.purpose == Purpose::host_change) {
        summary_.bytes_uploaded += data.blob.size;
      } else if (data.purpose == Purpose::download || data.purpose == Purpose::host_result) {
        summary_.bytes_downloaded += data.blob.size;
      }
    }
  }

  void add_success(const Call& call) {
    summary_.commands += call.spec().kind == CallKind::command ? 1 : 0;
    if (is_launch(call.id())) {
      ++summary_.launches;
      ++summary_.launches_by_kernel[kernel_names_[call.value("kernel")]];
    } else if (call.spec().made == ObjectKind::program) {
      ++summary_.programs[std::string(program_origin(call.id()))];
    }
  }

  void add_failure(const RecordedCall& recorded) {
    ++summary_.failed_calls;
    const std::pair names{std::string(recorded.call.spec().name), error_name(recorded.call.status)};
    ++summary_.failures.try_emplace(names, Summary::Failed{0, process_, recorded.serial}).first->second.times;
  }

  Summary& summary_;
  std::uint32_t process_;
  std::unordered_map<Word, std::string> kernel_names_;
  std::set<std::uint32_t> threads_;
  std::uint64_t busy_until_ = 0;
};

}  // namespace

Summary summarise(const Trace& trace) {
  Summary summary;
  for (std::uint32_t process = 0; process < trace.processes().size(); ++process) {
    ProcessTally tally(summary, process);
    CallReader reader(trace, process);
    while (const RecordedCall* recorded = reader.next()) {
      tally.add(*recorded);
    }
  }
  return summary;
}

std::string ending_text(const Ending& ending) {
  switch (ending.kind) {
    case Ending::Kind::exited:
      return fmt::format("exited with status {}", ending.number);
    case Ending::Kind::signalled:
      return fmt::format("was killed by signal {} ({})", ending.number, strsignal(static_cast<int>(ending.number)));
    default:
      return "was not seen to end";
  }
}

}  // namespace clmimic
