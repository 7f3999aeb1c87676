#include "recorder/extensions.hpp"

#include "icd/extension_stubs.hpp"

namespace clmimic {
namespace {

struct MarkInTrace {
  template <typename Run>
  Word operator()(const ExtensionFunction& function, Run&& run) const {
    Recording& recording = Recording::get();
    Call call(CallId::extension_function, {to_word(function.name.c_str())});
    capture_inputs(call);
    recording.sink.note(Topic::unrecorded, function.name);
    const Serial serial = recording.writer.begin(call, this_thread_number(), false, RecordWriter::Clock::now());
    const Word result = run();
    recording.writer.end(serial, call, {});
    return result;
  }
};

}  // namespace

void* intercept_extension_function(Driver& driver, std::string_view name, void* function) {
  if (function == nullptr) {
    return nullptr;
  }
  if (const CallSpec* spec = find_extension_call(name);
      spec != nullptr && spec->parameter_count != 0 && spec->id != CallId::clGetPlatformIDs) {
    return driver.redirect(spec->id, function);
  }
  void* stub = ExtensionStubs<MarkInTrace>::stub_for(name, function);
  if (stub == nullptr) {
    // Its calls will go unseen, so it counts as used.
    Recording::get().sink.note(Topic::unrecorded, std::string(name));
    return function;
  }
  return stub;
}

}  // namespace clmimic
