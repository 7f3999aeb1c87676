// The program's side of CL_MEM_USE_HOST_PTR memory or of coarse-grained SVM, which only maps and commands may change.
// Any thread may use this, but not under the StateLock.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "sim/checks/host/snapshot.hpp"

namespace clmimic::sim {

class HostView {
 public:
  enum class Sharing : std::uint8_t {
    shared,
    // The driver keeps a copy for the device.
    copied,
    // The profile does not say, so the device has a copy only to make a missing map show.
    copied_for_check,
  };

  // Null if the check is off.
  static std::shared_ptr<HostView> open(const Region& on_host, Word on_device, Sharing sharing, bool is_svm,
                                        bool is_compared = true);
  HostView(const Region& on_host, Word on_device, Sharing sharing, bool is_svm);
  // Before the device's bytes go.
  void close();

  // The regions of these three are of the device's bytes. The first gives its address as an offset. Once the memory has
  // been unreadable, it always is.
  [[nodiscard]] Snapshot::Verdict compare(const Region& bytes, bool may_have_changed);
  // Around a map, or a command that changes the bytes.
  void begin_change(const Region& bytes);
  // After any use. One that is slight beside the bytes does not pay for a thorough comparison.
  void end_use(const Region& bytes, bool was_change, bool is_slight = false);

  // A command has written to this region of the host's memory, of which any part may be in the view.
  void accept(const Region& written);

  [[nodiscard]] bool is_shared() const { return sharing_ == Sharing::shared; }

 private:
  [[nodiscard]] Region to_host(const Region& bytes) const {
    return bytes.moved_to(bytes.start - on_device_ + on_host_.start);
  }
  void renew(const Region& on_host, bool is_slight = false);
  void stop_comparing();

  const Region on_host_;
  const Word on_device_;
  const Sharing sharing_;

  std::mutex mutex_;
  Snapshot snapshot_;
  // Those that are mapped, or that a command is writing, in the host's memory.
  std::vector<Region> changing_;
  bool is_compared_ = true;
  bool is_unreadable_ = false;
  bool is_closed_ = false;
};

// Whether the device should have its own copy of memory that it could share. `behaviour` is the profile's say in that.
bool is_copied_for_check(std::string_view behaviour, Word size);

// Whether any view has part of this region of the host's memory.
bool is_watched_host_memory(const Region& region);
// For a command that has written to the program's memory.
void note_host_written(const Region& region);

}  // namespace clmimic::sim
