#include "replayer/rerun/twin.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <climits>
#include <filesystem>

#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "icd/socket.hpp"
#include "replayer/rerun/issuer.hpp"
#include "replayer/rerun/worker.hpp"

namespace clmimic::rerun {
namespace {

void fall_silent() {
  const File nowhere("/dev/null", O_WRONLY);
  dup2(nowhere.descriptor(), STDOUT_FILENO);
  dup2(nowhere.descriptor(), STDERR_FILENO);
  setenv(settings::check.variable, "none", 1);
  unsetenv(settings::report.variable);
  unsetenv(settings::run_status.variable);
}

void serve(const Job& main_job, char filler, int socket) {
  std::array<char, sizeof(std::uint64_t)> request{};
  if (!receive_all(socket, request)) {
    return;
  }
  fall_silent();
  Board own_board{};
  RerunOptions as_recorded = main_job.options;
  as_recorded.edits = {};
  if (as_recorded.target == RerunOptions::Target::profile) {
    as_recorded.target = RerunOptions::Target::recorded_device;
    setenv(settings::profile.variable, std::filesystem::absolute(main_job.trace.file().path()).c_str(), 1);
  }
  const Job job{main_job.trace, main_job.process, as_recorded, own_board, main_job.simulator};
  script::Script script(job.trace, job.process, script_options(job, false));
  Issuer issuer(job, filler);
  std::string scratch;
  std::uint64_t results = 0;
  while (const script::Step* step = script.next()) {
    if (const auto* call = std::get_if<script::Issue>(step)) {
      if (const cl_int status = issuer.issue(*call); status != CL_SUCCESS && must_succeed(*call)) {
        return;
      }
    } else if (const auto* expect = std::get_if<script::Expect>(step)) {
      if (results++ == std::bit_cast<std::uint64_t>(request) &&
          !(send_all(socket, issuer.result(*expect, scratch)) && receive_all(socket, request))) {
        return;
      }
    } else if (const auto* find = std::get_if<script::Find>(step)) {
      issuer.find(*find);
    } else if (const auto* allocate = std::get_if<script::Allocate>(step)) {
      issuer.allocate(*allocate);
    } else if (const auto* put = std::get_if<script::Put>(step)) {
      issuer.put(*put);
    } else if (const auto* forget = std::get_if<script::Forget>(step)) {
      issuer.forget(*forget);
    }
  }
}

}  // namespace

Twin::Twin(const Job& job, char filler) : job_(job), filler_(filler) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw SystemFailure("cannot make a socket pair", errno);
  }
  socket_ = ends[0];
  child_.emplace([&] {
    close(ends[0]);
    serve(job, filler, ends[1]);
  });
  close(ends[1]);
}

Twin::~Twin() { close(socket_); }

std::optional<std::string> Twin::result(std::uint64_t index, Word size) {
  if (!child_) {
    return std::nullopt;
  }
  // It has no more work than this process has done, unless its memory sends a kernel astray.
  const auto patience =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_).count() * 2 +
      job_.options.time_limit * 1000;
  pollfd answer{socket_, POLLIN, 0};
  std::string bytes(size, '\0');
  if (send_all(socket_, bytes_of(index)) &&
      TEMP_FAILURE_RETRY(poll(&answer, 1, static_cast<int>(std::min<double>(patience, INT_MAX)))) == 1 &&
      receive_all(socket_, bytes)) {
    return bytes;
  }
  child_.reset();
  return std::nullopt;
}

}  // namespace clmimic::rerun
