#include "cli/batch/shared_input.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "icd/report.hpp"

namespace clmimic {
namespace {

constexpr std::uint64_t chunk_size = 1U << 16U;

bool is_ready(pollfd awaited) { return poll(&awaited, 1, 0) > 0; }

void close_once(int& descriptor) {
  if (descriptor >= 0) {
    close(std::exchange(descriptor, -1));
  }
}

}  // namespace

SharedInput::SharedInput() : has_ended_(isatty(STDIN_FILENO) != 0) {}

std::string SharedInput::read_from(std::uint64_t offset) {
  if (offset == size_ && !has_ended_ && is_ready({STDIN_FILENO, POLLIN, 0})) {
    std::string chunk(chunk_size, '\0');
    const ssize_t count = read(STDIN_FILENO, chunk.data(), chunk.size());
    has_ended_ = count == 0 || (count < 0 && errno != EAGAIN);
    chunk.resize(std::max<ssize_t>(count, 0));
    kept_.write_at(size_, {chunk});
    size_ += chunk.size();
    return chunk;
  }
  std::string chunk(std::min(size_ - offset, chunk_size), '\0');
  if (!kept_.read_at(offset, chunk)) {
    throw Failure("the copy of standard input has been cut short");
  }
  return chunk;
}

InputFeed::InputFeed() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw SystemFailure("cannot make a pipe", errno);
  }
  reading_end_ = ends[0];
  writing_end_ = ends[1];
  fcntl(writing_end_, F_SETFL, O_NONBLOCK);
}

InputFeed::~InputFeed() {
  close_once(reading_end_);
  close_once(writing_end_);
}

void InputFeed::close_reading_end() { close_once(reading_end_); }

pollfd InputFeed::advance(SharedInput& input) {
  const pollfd room{writing_end_, POLLOUT, 0};
  if (writing_end_ < 0 || !is_ready(room)) {
    return room;
  }
  const std::string chunk = input.read_from(sent_);
  const ssize_t count = write(writing_end_, chunk.data(), chunk.size());
  sent_ += std::max<ssize_t>(count, 0);
  if (input.ends_at(sent_) || (count < 0 && errno == EPIPE)) {
    close_once(writing_end_);
    return {-1, 0, 0};
  }
  return chunk.empty() ? pollfd{STDIN_FILENO, POLLIN, 0} : room;
}

}  // namespace clmimic
