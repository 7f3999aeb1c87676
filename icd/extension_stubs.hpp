// Entry points for extension functions whose signatures are unknown.
//
// On x86-64 and AArch64, a function that takes enough words and doubles receives the arguments of any C function in
// their own registers and stack slots, and can pass them on unchanged. Slots that the caller did not fill hold junk,
// which the real function never reads.
#pragma once

#include <mutex>
#include <string>
#include <utility>

#include "icd/opencl.hpp"

namespace clmimic {

struct ExtensionFunction {
  std::string name;
  void* target = nullptr;
};

// `Around` is given the function, and a callable that runs its target and returns the result.
template <typename Around>
class ExtensionStubs {
 public:
  // The same stub each time for the same function. Null if all are in use.
  static void* stub_for(std::string_view name, void* target) {
    static constexpr auto stubs = make_stubs(std::make_index_sequence<capacity>{}, std::make_index_sequence<words>{});
    static std::mutex mutex;
    const std::lock_guard guard(mutex);
    for (std::size_t index = 0; index < capacity; ++index) {
      if (functions[index] == nullptr) {
        functions[index] = new ExtensionFunction{std::string(name), target};
      }
      if (functions[index]->name == name && functions[index]->target == target) {
        return reinterpret_cast<void*>(stubs[index]);
      }
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t capacity = 256;
  // clCommandCopyBufferRectKHR, the longest in Khronos' registry, has 16.
  static constexpr std::size_t words = 20;

  template <std::size_t>
  using Slot = Word;

  template <std::size_t... Each>
  [[gnu::noinline]] static Word enter(const ExtensionFunction& function, const std::array<double, 4>& reals,
                                      const std::array<Word, words>& values) {
    return Around{}(function, [&] {
      using Target = Word (*)(double, double, double, double, Slot<Each>...);
      return reinterpret_cast<Target>(function.target)(reals[0], reals[1], reals[2], reals[3], values[Each]...);
    });
  }

  template <std::size_t Index, std::size_t... Each>
  static Word stub(double first, double second, double third, double fourth, Slot<Each>... values) {
    return enter<Each...>(*functions[Index], {first, second, third, fourth}, {values...});
  }

  template <std::size_t... Index, std::size_t... Each>
  static constexpr auto make_stubs(std::index_sequence<Index...> /*stubs*/, std::index_sequence<Each...> /*words*/) {
    return std::array{&stub<Index, Each...>...};
  }

  static inline std::array<const ExtensionFunction*, capacity> functions{};
};

}  // namespace clmimic
