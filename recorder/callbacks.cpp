#include "recorder/callbacks.hpp"

#include "icd/host_memory.hpp"
#include "recorder/commands.hpp"
#include "recorder/completions.hpp"
#include "recorder/snapshots.hpp"

namespace clmimic {
namespace {

struct Registration {
  const Driver& driver;
  Serial serial;
  Word function;
  Word user_data;
};

// Lasts while the program's function runs.
class Entered {
 public:
  Entered(const Registration& registration, Callback callback) {
    callback.thread = this_thread_number();
    Recording::get().writer.write(registration.serial, std::move(callback));
    ++this_thread_state().callbacks_run;
  }

 private:
  ScopedValue<bool> outside_driver_{this_thread_state().inside_driver, false};
  ScopedValue<bool> for_program_{this_thread_state().asking_for_recorder, false};
};

template <typename... Values>
void call_program(const Registration& registration, Callback callback, Values... values) {
  const Entered entered(registration, std::move(callback));
  from_word<void (*)(Values..., void*)>(registration.function)(values..., from_word<void*>(registration.user_data));
}

Callback of_kind(CallbackKind kind, cl_int status = 0) { return {0, kind, 0, status, {}, {}}; }

// For callbacks that a driver makes exactly once.
std::unique_ptr<Registration> claim(void* registration) {
  return std::unique_ptr<Registration>(static_cast<Registration*>(registration));
}

void on_notification(const char* text, const void* private_info, std::size_t size, void* registration) {
  if (this_thread_state().asking_for_recorder) {
    return;
  }
  Callback callback = of_kind(CallbackKind::notification);
  callback.text = readable_text(to_word(text));
  callback.private_info = readable_bytes(to_word(private_info), size);
  call_program(*static_cast<Registration*>(registration), std::move(callback), text, private_info, size);
}

void on_build(cl_program program, void* data) {
  const auto& registration = *static_cast<Registration*>(data);
  // Inside the building call the driver may hold the program's lock, and the snapshot is taken after the call anyway.
  if (!this_thread_state().inside_driver && program != nullptr) {
    snapshot_build(registration.driver, to_word(program));
  }
  call_program(registration, of_kind(CallbackKind::build), program);
}

void on_event(cl_event event, cl_int status, void* registration) {
  if (status <= CL_COMPLETE) {
    collect_bytes_in_callback(to_word(event), status);
  }
  call_program(*claim(registration), of_kind(CallbackKind::event, status), event, status);
}

void on_destruction(void* object, void* registration) {
  collect_bytes_in_callback();
  call_program(*claim(registration), of_kind(CallbackKind::destructor), object);
}

void on_svm_free(cl_command_queue queue, cl_uint count, void** pointers, void* registration) {
  collect_bytes_in_callback();
  call_program(*claim(registration), of_kind(CallbackKind::svm_free), queue, count, pointers);
}

Word interceptor_for(CallId id) {
  switch (id) {
    case CallId::clCreateContext:
    case CallId::clCreateContextFromType:
      return to_word(&on_notification);
    case CallId::clBuildProgram:
    case CallId::clCompileProgram:
    case CallId::clLinkProgram:
      return to_word(&on_build);
    case CallId::clSetEventCallback:
      return to_word(&on_event);
    case CallId::clEnqueueSVMFree:
      return to_word(&on_svm_free);
    default:
      return to_word(&on_destruction);
  }
}

// A native kernel has no user data, so this travels at the start of its arguments, which the driver copies.
struct NativeKernel {
  Registration registration;
  // Where each buffer's address is in the arguments, and its size.
  std::vector<Range> buffers;
};
// Keeps the program's arguments as well aligned as the driver's copy is.
constexpr std::size_t native_prefix_size = 128;

void on_native_kernel(void* block) {
  const std::unique_ptr<NativeKernel> kernel(load<NativeKernel*>({static_cast<char*>(block), sizeof(void*)}));
  char* arguments = static_cast<char*>(block) + native_prefix_size;
  std::vector<Region> buffers;
  for (const Range& buffer : kernel->buffers) {
    buffers.push_back(Region::linear(load<Word>({arguments + buffer.offset, sizeof(Word)}), buffer.size));
  }
  const auto record_buffers = [&](Purpose purpose) {
    for (Word index = 0; index < buffers.size(); ++index) {
      record_data(kernel->registration.serial, purpose, Recording::get().sink.store(buffers[index], ChunkUse::unsteady),
                  index);
    }
  };
  collect_bytes_in_callback();
  record_buffers(Purpose::download);
  {
    const Entered entered(kernel->registration, of_kind(CallbackKind::native_kernel));
    from_word<void (*)(void*)>(kernel->registration.function)(kernel->registration.user_data == 0 ? nullptr
                                                                                                  : arguments);
  }
  record_buffers(Purpose::upload);
}

}  // namespace

void intercept_callback(Invocation& invocation) {
  const Call& call = invocation.call;
  if (call.value("pfn_notify") == 0) {
    return;
  }
  const std::uint8_t function = call.spec().index_of(Role::function);
  invocation.passed[function] = interceptor_for(call.id());
  invocation.passed[function + 1] = to_word(
      new Registration{invocation.driver, invocation.serial, call.value("pfn_notify"), call.value("user_data")});
}

void record_native_kernel(Invocation& invocation) {
  const Call& call = invocation.call;
  const Word count = call.value("num_mem_objects");
  const std::string_view arguments = readable_bytes(call.value("args"), call.value("cb_args"));
  const std::string_view places = readable_bytes(call.value("args_mem_loc"), count * sizeof(Word));
  const auto is_in_arguments = [&](Word place) {
    return place - call.value("args") + sizeof(Word) <= arguments.size();
  };
  const bool is_well_formed = call.value("user_func") != 0 && arguments.size() == call.value("cb_args") &&
                              (call.value("args") == 0) == arguments.empty() && places.size() == count * sizeof(Word) &&
                              (call.value("args_mem_loc") == 0) == (count == 0) &&
                              std::ranges::all_of(words_in(places), is_in_arguments);
  if (!is_well_formed) {
    record_command(invocation);
    return;
  }

  auto* kernel =
      new NativeKernel{{invocation.driver, invocation.serial, call.value("user_func"), call.value("args")}, {}};
  std::string block(bytes_of(kernel));
  block.resize(native_prefix_size);
  block += arguments;
  std::vector<Word> moved_places;
  for (Word index = 0; index < count; ++index) {
    const Word offset = load<Word>(places, index) - call.value("args");
    const auto memory = load<Word>(call.bytes("mem_list"), index);
    kernel->buffers.push_back(
        {offset, memory == 0 ? 0 : invocation.driver.value<Word>(CallId::clGetMemObjectInfo, memory, CL_MEM_SIZE)});
    moved_places.push_back(to_word(block.data()) + native_prefix_size + offset);
  }
  const CallSpec& spec = call.spec();
  invocation.passed[spec.index_of("user_func")] = to_word(&on_native_kernel);
  invocation.passed[spec.index_of("args")] = to_word(block.data());
  invocation.passed[spec.index_of("cb_args")] = block.size();
  invocation.passed[spec.index_of("args_mem_loc")] = to_word(moved_places.data());
  record_command(invocation);
  if (!call.succeeded()) {
    delete kernel;
  }
}

}  // namespace clmimic
