// The compiler's process. The simulator's ICD starts it, and talks to it as sim/program/protocol.hpp describes.

#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/thread.h>
#include <malloc.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "icd/report.hpp"
#include "sim/compiler/limits.hpp"
#include "sim/compiler/service.hpp"

namespace clmimic::sim {
namespace {

// Clang recurses once for each term of an expression, and generated sources have sums of many thousands.
constexpr unsigned stack_size = 512U << 20U;

// Nothing comes once the program has gone.
template <typename Message>
Message or_exit(std::optional<Message> message) {
  if (!message) {
    _exit(0);
  }
  return std::move(*message);
}

std::string ask(const Reply& query) {
  send_message(compiler_socket, encode(query));
  return or_exit(receive_message(compiler_socket));
}

void serve(bool is_limited) {
  // A crash then says where in the source Clang was, and the ICD puts that in the build log.
  llvm::setBugReportMsg("");
  llvm::EnablePrettyStackTrace();

  Service service([](const std::string& path) { return or_exit(decode<FileAnswer>(ask(FileQuery{path}))); },
                  [] { return ask(BitcodeQuery{}); });
  while (true) {
    const Request request = or_exit(decode<Request>(or_exit(receive_message(compiler_socket))));
    if (is_limited) {
      limit_next_request();
    }
    send_message(compiler_socket, encode<Reply>(service.answer(request)));
    service.tidy_up();
  }
}

// Each build frees all that it allocated. Left to itself, malloc would hand that back and fault it in again.
void keep_freed_memory() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, 4 << 20);
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

}  // namespace
}  // namespace clmimic::sim

int main(int count, char** arguments) {
  using namespace clmimic;
  struct stat status{};
  if (fstat(sim::compiler_socket, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    report("this is the simulator's compiler, which the simulator starts when it needs it");
    return exit_failure;
  }
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  sim::keep_freed_memory();

  llvm::thread(std::optional(sim::stack_size), sim::serve, arguments[count - 1] == sim::limited_argument).detach();
  // The socket closes when the program ends, and nobody then waits for the build in hand.
  pollfd hang_up{sim::compiler_socket, POLLRDHUP, 0};
  TEMP_FAILURE_RETRY(poll(&hang_up, 1, -1));
  _exit(0);
}
