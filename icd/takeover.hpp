// How a replay hands its program to the simulator's library, which it has loaded itself.
//
// The simulator takes over the handles and addresses that the program already has, so that no later call needs
// translating. One thread drives a takeover, while all the program's other calls wait. Nothing here throws.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "icd/call_table.hpp"
#include "icd/digest.hpp"
#include "icd/findings/call_stack.hpp"
#include "icd/region.hpp"

namespace clmimic {

struct KernelKnowledge;

// The bytes behind each handle. The simulator keeps an object's counts there.
constexpr std::size_t handle_size = 48;

// The driver that the loader knows.
struct TakeoverHost {
  // Where every handle leads, the simulator's new ones too. It passes calls on to Takeover::calls.
  const cl_icd_dispatch* table;
  // Room for all handles. Those that the host has used are zero after their first word.
  std::span<char> handles;
  std::size_t handles_used;
  // The trace, for its devices.
  std::string profile;
  // Of a platform or one of its devices, by their places. Zero if the program has none.
  std::function<Word(Word platform, std::optional<Word> device)> root_handle;
  // Set if the host's layer has the `failed-call` check, which it then keeps. See FailedCalls::after_null_access.
  void (*after_null_access)();
};

// What the checks know of a handle whose object is gone.
struct DeadHandle {
  Word handle;
  ObjectKind kind;
  // A memory object's type, or an event's.
  cl_uint type;
  CallStack made_at;
  CallStack released_at;
  bool was_lent;
};

class Takeover {
 public:
  // The extension function's name under which the library gives out the address of this object.
  static constexpr const char* name = "clTakeoverCLMIMIC";

  // Begins catching up, in which kernels print nothing, make no device fault, and are all that is checked. If it
  // refuses its settings, it says why.
  virtual bool start(const TakeoverHost& host) = 0;
  // From here on, commands are the program's unfinished ones.
  virtual void end_catching_up(cl_ulong clock) = 0;
  virtual void finish() = 0;

  [[nodiscard]] virtual const cl_icd_dispatch& calls() const = 0;
  [[nodiscard]] virtual const cl_icd_dispatch& extension_calls() const = 0;
  [[nodiscard]] virtual const KernelKnowledge& kernels() const = 0;

  // Call stacks here are the simulator's own. Calls count as made from the one that was last imposed.
  virtual CallStack import_stack(std::span<const std::uintptr_t> addresses) = 0;
  virtual void impose_stack(CallStack stack) = 0;

  // For the next objects that are made, in order. Zero leaves the choice to the simulator.
  virtual void impose_handles(std::span<const Word> handles) = 0;
  // The next map goes to `host`, which may have its bytes already.
  virtual void impose_map(const Region& host, bool is_filled) = 0;
  // clSVMAlloc, in memory that the program has, and that lasts.
  virtual bool adopt_svm(Word context, cl_svm_mem_flags flags, Word address, Word size) = 0;
  // An event for a command that has ended.
  virtual void make_event(Word queue, cl_command_type type, cl_int status) = 0;
  virtual void bury(const DeadHandle& dead) = 0;
  // The program has the handle from a query or a callback.
  virtual void lend(Word handle) = 0;
  // A reference that is not the program's. Letting go may call the program back, and may come after the takeover.
  virtual void hold(Word handle) = 0;
  virtual void let_go(Word handle) = 0;

  // The device's bytes, with no command. `owner` is a memory object, in whose packed bytes `position` is an offset, or
  // a context, in which it is an SVM address. False if there are no such bytes.
  virtual bool read(Word owner, Word position, std::span<char> into) = 0;
  virtual bool write(Word owner, Word position, std::string_view bytes) = 0;

  // A store beside the compiled kernels, which may lose anything. Any thread may use it.
  virtual void keep_binary(const Digest& key, std::string_view binary) = 0;
  virtual std::optional<std::string> find_binary(const Digest& key) = 0;

 protected:
  ~Takeover() = default;
};

}  // namespace clmimic
