// A random valid sequence of calls, checked against a model on the host.
//
// The variation is SEED, or SEED:N to flip one byte of the Nth upload and change nothing else.

#include <algorithm>
#include <array>
#include <cstdio>
#include <deque>
#include <random>

#include "rig.hpp"

namespace scenario {
namespace {

constexpr unsigned upload_count = 24;

class Sequence {
 public:
  Sequence(unsigned seed, unsigned flipped_upload) : random_(seed), flipped_upload_(flipped_upload) {
    for (Buffer& buffer : buffers_) {
      recreate(buffer);
    }
  }

  void run() {
    static constexpr std::array steps = {
        &Sequence::recreate, &Sequence::upload, &Sequence::gated_upload, &Sequence::fill,  &Sequence::copy,
        &Sequence::map,      &Sequence::add,    &Sequence::scale,        &Sequence::fetch, &Sequence::fetch,
        &Sequence::poll,     &Sequence::settle, &Sequence::switch_queue,
    };
    while (uploads_ < upload_count) {
      const auto step = steps[below(steps.size())];
      (this->*step)(buffers_[below(buffers_.size())]);
    }
    for (Buffer& buffer : buffers_) {
      settle(buffer);
      verify("final", read(queue(), buffer.mem), buffer.model);
    }
  }

 private:
  struct Buffer {
    Mem mem;
    Words model;
  };

  struct Range {
    std::size_t first;
    std::size_t count;

    std::size_t offset() const { return first * word_size; }
    std::size_t size() const { return count * word_size; }
    Words of(const Words& words) const { return {&words[first], words.data() + first + count}; }
  };

  struct PendingRead {
    Words actual;
    Words expected;
  };

  cl_uint any_word() { return static_cast<cl_uint>(random_()); }
  std::size_t below(std::size_t limit) { return any_word() % limit; }
  cl_bool maybe_blocking() { return static_cast<cl_bool>(below(2)); }
  cl_command_queue queue() const { return queues_[current_queue_]; }

  Range any_range() {
    const std::size_t first = below(word_count);
    return {first, 1 + below(word_count - first)};
  }

  Buffer& other_than(const Buffer& buffer) {
    const auto index = static_cast<std::size_t>(&buffer - buffers_.data());
    return buffers_[(index + 1 + below(buffers_.size() - 1)) % buffers_.size()];
  }

  // The words stay in place to the end, because the driver may use them later.
  Words& new_input(std::size_t count) {
    Words& words = inputs_.emplace_back(random_words(any_word(), count));
    const std::size_t byte = below(count * word_size);
    if (++uploads_ == flipped_upload_) {
      flip_byte(words.data(), byte);
    }
    return words;
  }

  void recreate(Buffer& buffer) {
    Words& input = new_input(word_count);
    buffer.model = input;
    const cl_mem_flags flags = below(2) == 0 ? CL_MEM_COPY_HOST_PTR : CL_MEM_USE_HOST_PTR;
    buffer.mem = CREATE(clCreateBuffer, rig_.context, flags, byte_count, input.data());
  }

  void upload_after(Buffer& buffer, cl_bool blocking, const cl_event* gate) {
    const Range range = any_range();
    const Words& input = new_input(range.count);
    CALL(clEnqueueWriteBuffer, queue(), buffer.mem, blocking, range.offset(), range.size(), input.data(),
         gate != nullptr ? 1 : 0, gate, last_.receive());
    std::ranges::copy(input, &buffer.model[range.first]);
  }

  void upload(Buffer& buffer) { upload_after(buffer, maybe_blocking(), nullptr); }

  void gated_upload(Buffer& buffer) {
    const Event gate = CREATE(clCreateUserEvent, rig_.context);
    upload_after(buffer, CL_FALSE, gate.address());
    add(buffer);
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  }

  void fill(Buffer& buffer) {
    const Range range = any_range();
    const cl_uint pattern = new_input(1).front();
    CALL(clEnqueueFillBuffer, queue(), buffer.mem, &pattern, word_size, range.offset(), range.size(), 0, nullptr,
         last_.receive());
    std::fill_n(&buffer.model[range.first], range.count, pattern);
  }

  void copy(Buffer& to) {
    const Buffer& from = other_than(to);
    const Range range = any_range();
    const std::size_t target = below(word_count - range.count + 1);
    CALL(clEnqueueCopyBuffer, queue(), from.mem, to.mem, range.offset(), target * word_size, range.size(), 0, nullptr,
         last_.receive());
    std::ranges::copy(range.of(from.model), &to.model[target]);
  }

  void map(Buffer& buffer) {
    const Range range = any_range();
    auto* mapped =
        static_cast<cl_uint*>(CREATE(clEnqueueMapBuffer, queue(), buffer.mem, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                     range.offset(), range.size(), 0, nullptr, nullptr));
    verify("map", Words(mapped, mapped + range.count), range.of(buffer.model));
    const Words& input = new_input(1 + below(range.count));
    std::ranges::copy(input, mapped);
    std::ranges::copy(input, &buffer.model[range.first]);
    CALL(clEnqueueUnmapMemObject, queue(), buffer.mem, mapped, 0, nullptr, last_.receive());
  }

  void add(Buffer& buffer) {
    const cl_uint amount = any_word();
    set_arguments(add_, buffer.mem, amount);
    launch(queue(), add_);
    buffer.model = added(buffer.model, amount);
  }

  void scale(Buffer& out) {
    const Buffer& in = other_than(out);
    const cl_uint factor = any_word() | 1U;  // An odd factor loses no bit of the input.
    const Range range = {0, group_size * (1 + below(word_count / group_size))};
    set_arguments(scale_, in.mem, out.mem, factor);
    launch(queue(), scale_, range.count);
    std::ranges::copy(scaled(range.of(in.model), factor), out.model.begin());
  }

  void fetch(Buffer& buffer) {
    const Range range = any_range();
    reads_.push_back({Words(range.count), range.of(buffer.model)});
    CALL(clEnqueueReadBuffer, queue(), buffer.mem, maybe_blocking(), range.offset(), range.size(),
         reads_.back().actual.data(), 0, nullptr, last_.receive());
  }

  void poll(Buffer& buffer) {
    CALL(clFlush, queue());
    expect(last_ == nullptr || status_of(last_) >= CL_COMPLETE, "no command fails");
    expect(query<std::size_t>(clGetMemObjectInfo, buffer.mem, CL_MEM_SIZE) == byte_count, "a buffer knows its size");
  }

  void settle(Buffer&) {
    CALL(clFinish, queue());
    for (const auto& [actual, expected] : reads_) {
      verify("read", actual, expected);
    }
    reads_.clear();
  }

  // The new queue waits for the old one, so the commands keep one order.
  void switch_queue(Buffer&) {
    CALL(clEnqueueMarkerWithWaitList, queue(), 0, nullptr, last_.receive());
    CALL(clFlush, queue());
    current_queue_ = 1 - current_queue_;
    CALL(clEnqueueBarrierWithWaitList, queue(), 1, last_.address(), nullptr);
  }

  std::mt19937 random_;
  unsigned flipped_upload_;
  unsigned uploads_ = 0;
  std::deque<Words> inputs_;
  std::deque<PendingRead> reads_;

  Rig rig_;
  std::array<Queue, 2> queues_ = {rig_.new_queue(), rig_.new_queue(CL_QUEUE_PROFILING_ENABLE)};
  std::size_t current_queue_ = 0;
  Program program_ = rig_.build(common_source);
  Kernel add_ = CREATE(clCreateKernel, program_, "add");
  Kernel scale_ = CREATE(clCreateKernel, program_, "scale");
  std::array<Buffer, 4> buffers_;
  Event last_;
};

void random_calls() {
  unsigned seed = 0;
  unsigned flipped_upload = 0;
  std::sscanf(variation().c_str(), "%u:%u", &seed, &flipped_upload);
  Sequence(seed, flipped_upload).run();
}

const Registration random_registration = {{"random", random_calls}};

}  // namespace
}  // namespace scenario
