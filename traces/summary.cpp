#include "traces/summary.hpp"

namespace clmimic {
namespace {

// Threads are numbered from 0. Any beyond this count as one.
constexpr std::uint32_t max_thread = 1U << 24U;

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

void add_failure(Summary::Failures& failures, std::pair<CallId, cl_int> what, const Summary::Failed& failed) {
  if (const auto known = failures.find(what); known != failures.end()) {
    known->second.times += failed.times;
  } else if (failures.size() < Summary::max_listed) {
    failures.emplace(what, failed);
  }
}

void number_after(const LaunchTotals& earlier, LaunchName& launch) {
  if (const auto found = earlier.find(launch.kernel); found != earlier.end() && launch.number != 0) {
    launch.number += found->second;
  }
}

}  // namespace

void Summary::add(Summary later) {
  if (later.first_failure && (!first_failure || later.first_failure->rank > first_failure->rank)) {
    first_failure = std::move(later.first_failure);
    number_after(launches_by_kernel, first_failure->kernel);
    for (LaunchName& launch : first_failure->in_flight.latest) {
      number_after(launches_by_kernel, launch);
    }
  }
  for (const auto total :
       {&Summary::calls, &Summary::commands, &Summary::failed_calls, &Summary::threads, &Summary::messages,
        &Summary::bytes_uploaded, &Summary::bytes_downloaded, &Summary::bytes_dropped, &Summary::values,
        &Summary::value_bytes, &Summary::driver_nanoseconds}) {
    this->*total += later.*total;
  }
  for (const auto& [origin, count] : later.programs) {
    programs[origin] += count;
  }
  for (const auto& [kernel, count] : later.launches_by_kernel) {
    launches_by_kernel[kernel] += count;
  }
  for (const auto list : {&Summary::failures, &Summary::late_failures}) {
    for (const auto& [what, failed] : later.*list) {
      add_failure(this->*list, what, failed);
    }
  }
  unfinished.insert(unfinished.end(), later.unfinished.begin(), later.unfinished.end());
  unfinished.resize(std::min(unfinished.size(), max_listed));
}

void ProcessTally::add(const Trace& trace, const RecordedCall& recorded, const ObjectNames& names) {
  const Call& call = recorded.call;
  finder_.add(trace, process_, recorded, names);
  ++summary_.calls;
  summary_.messages += recorded.notifications.size();
  const std::size_t thread = std::min(recorded.thread, max_thread);
  if (thread >= threads_.size() || !threads_[thread]) {
    threads_.resize(std::max(threads_.size(), thread + 1));
    threads_[thread] = true;
    ++summary_.threads;
  }
  add_time(recorded);
  add_bytes(recorded);
  add_value(call, names);
  if (!recorded.finished) {
    if (summary_.unfinished.size() < Summary::max_listed) {
      summary_.unfinished.push_back({call.id(), process_, recorded.serial});
    }
  } else if (call.succeeded()) {
    add_success(recorded, names);
  } else {
    ++summary_.failed_calls;
    add_failure(summary_.failures, {call.id(), call.status}, {1, process_, recorded.serial});
  }
}

void ProcessTally::add_time(const RecordedCall& recorded) {
  const std::uint64_t end = std::max(busy_until_, recorded.start + recorded.duration);
  summary_.driver_nanoseconds += end - std::max(busy_until_, recorded.start);
  busy_until_ = end;
}

void ProcessTally::add_bytes(const RecordedCall& recorded) {
  for (const Data& data : recorded.data) {
    if (goes_to_device(data) || comes_from_device(data)) {
      (goes_to_device(data) ? summary_.bytes_uploaded : summary_.bytes_downloaded) += data.blob.size;
      summary_.bytes_dropped += data.blob.is_dropped() ? data.blob.size : 0;
    }
  }
}

void ProcessTally::add_value(const Call& call, const ObjectNames& names) {
  const std::string_view value = call.id() == CallId::clSetKernelArg       ? call.bytes(Role::kernel_value)
                                 : call.id() == CallId::clEnqueueFillImage ? call.bytes(Role::colour)
                                                                           : call.bytes("pattern");
  if (!value.empty() && (value.size() != sizeof(Word) || names.find(load<Word>(value)) == nullptr)) {
    ++summary_.values;
    summary_.value_bytes += value.size();
  }
}

void ProcessTally::add_success(const RecordedCall& recorded, const ObjectNames& names) {
  const Call& call = recorded.call;
  summary_.commands += call.spec().kind == CallKind::command ? 1 : 0;
  if (recorded.completion && recorded.completion->status < CL_COMPLETE) {
    add_failure(summary_.late_failures, {call.id(), recorded.completion->status}, {1, process_, recorded.serial});
  }
  if (call.spec().made == ObjectKind::program) {
    ++summary_.programs[std::string(program_origin(call.id()))];
  } else if (call.spec().kind == CallKind::create) {
    names.for_each_kernel(recorded,
                          [&](const KnownKernel& made) { summary_.launches_by_kernel.try_emplace(made.name); });
  }
}

Summary ProcessTally::result(const ObjectNames& names, ProcessEnd end) const {
  Summary summary = summary_;
  summary.first_failure = finder_.result(process_, end);
  for (const auto& [kernel, count] : names.launches()) {
    summary.launches_by_kernel[kernel] = count;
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
