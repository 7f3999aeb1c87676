// The driver calling the program, and the program calling OpenCL from there.

#include <cstdio>

#include "rig.hpp"

namespace scenario {
namespace {

// Counts the callbacks that were given the right object.
template <class Handle>
struct Calls {
  static void CL_CALLBACK note(Handle handle, void* data) {
    auto& calls = *static_cast<Calls*>(data);
    expect(calls.expected == nullptr || handle == calls.expected, "a callback gets the program's handle");
    ++calls.count;
  }

  static void CL_CALLBACK note_event(cl_event event, cl_int status, void* data) {
    expect(status >= CL_COMPLETE, "the command did not fail");
    note(event, data);
  }

  void await_and_print(const char* label, int wanted = 1) const {
    await(count, wanted);
    std::printf("%s: %d\n", label, count.load());
  }

  Handle expected = nullptr;
  std::atomic<int> count = 0;
};

// A launch of `add` that cannot start before open() is called.
struct GatedLaunch : Rig {
  GatedLaunch() {
    set_arguments(add, buffer, 5U);
    CALL(clEnqueueNDRangeKernel, queue, add, 1, nullptr, &word_count, &group_size, 1, gate.address(), done.receive());
  }

  void open() const {
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    CALL(clFlush, queue);
  }

  Mem buffer = buffer_of(random_words(1));
  Kernel add = kernel("add");
  Event gate = CREATE(clCreateUserEvent, context);
  Event done;
  std::atomic<int> calls = 0;
};

void event_callbacks() {
  const GatedLaunch rig;
  Calls<cl_event> of_launch = {rig.done};
  Calls<cl_event> of_gate = {rig.gate};
  for (const cl_int status : {CL_SUBMITTED, CL_RUNNING, CL_COMPLETE}) {
    CALL(clSetEventCallback, rig.done, status, Calls<cl_event>::note_event, &of_launch);
  }
  CALL(clSetEventCallback, rig.gate, CL_COMPLETE, Calls<cl_event>::note_event, &of_gate);
  expect(of_gate.count == 0, "nothing is called back early");
  rig.open();
  CALL(clFinish, rig.queue);
  of_gate.await_and_print("user event");
  of_launch.await_and_print("launch", 3);

  CALL(clSetEventCallback, rig.done, CL_COMPLETE, Calls<cl_event>::note_event, &of_launch);
  of_launch.await_and_print("once more, after it finished", 4);
}

// As OpenCV does.
void release_from_callback() {
  GatedLaunch rig;
  const auto release = [](cl_event event, cl_int, void* data) {
    auto& state = *static_cast<GatedLaunch*>(data);
    CALL(clReleaseKernel, state.add.take());
    CALL(clReleaseEvent, event);
    ++state.calls;
  };
  CALL(clSetEventCallback, rig.done.take(), CL_COMPLETE, release, &rig);
  rig.open();
  verify("result", read(rig.queue, rig.buffer), added(random_words(1), 5));
  await(rig.calls, 1);
}

void enqueue_from_callback() {
  struct Relaunch : GatedLaunch {
    Queue second = new_queue();
  } rig;
  const auto launch_again = [](cl_event, cl_int, void* data) {
    auto& state = *static_cast<Relaunch*>(data);
    launch(state.second, state.add);
    ++state.calls;
  };
  CALL(clSetEventCallback, rig.done, CL_COMPLETE, launch_again, &rig);
  rig.open();
  await(rig.calls, 1);
  verify("result", read(rig.second, rig.buffer), added(random_words(1), 10));
}

// The main thread is blocked in a call that only the callback can end.
void callback_sets_user_event() {
  const GatedLaunch rig;
  const Event second_gate = CREATE(clCreateUserEvent, rig.context);
  const auto open_gate = [](cl_event, cl_int, void* gate) {
    CALL(clSetUserEventStatus, static_cast<cl_event>(gate), CL_COMPLETE);
  };
  CALL(clSetEventCallback, rig.done, CL_COMPLETE, open_gate, *second_gate.address());
  rig.open();
  Words result(word_count);
  CALL(clEnqueueReadBuffer, rig.queue, rig.buffer, CL_TRUE, 0, byte_count, result.data(), 1, second_gate.address(),
       nullptr);
  verify("result", result, added(random_words(1), 5));
}

void buffer_destructor_callbacks() {
  const Rig rig;
  Words host = random_words(1);
  cl_mem buffer = CREATE(clCreateBuffer, rig.context, CL_MEM_USE_HOST_PTR, byte_count, host.data());
  Calls<cl_mem> calls = {buffer};
  const auto note_last = [](cl_mem mem, void* data) {
    expect(static_cast<Calls<cl_mem>*>(data)->count == 1, "destructor callbacks run in reverse order");
    Calls<cl_mem>::note(mem, data);
  };
  CALL(clSetMemObjectDestructorCallback, buffer, note_last, &calls);
  CALL(clSetMemObjectDestructorCallback, buffer, Calls<cl_mem>::note, &calls);

  CALL(clRetainMemObject, buffer);
  CALL(clReleaseMemObject, buffer);
  expect(calls.count == 0, "a retained buffer lives");
  CALL(clReleaseMemObject, buffer);
  calls.await_and_print("destructors", 2);
}

void context_destructor_callback() {
  const Rig rig;
  rig.require_opencl_3();
  cl_context context = CREATE(clCreateContext, nullptr, 1, &rig.device, nullptr, nullptr);
  Calls<cl_context> calls = {context};
  CALL(clSetContextDestructorCallback, context, Calls<cl_context>::note, &calls);
  CALL(clRetainContext, context);
  CALL(clReleaseContext, context);
  expect(calls.count == 0, "a retained context lives");
  CALL(clReleaseContext, context);
  calls.await_and_print("destructors");
}

void build_callbacks() {
  const Rig rig;
  const Mem in = rig.buffer_of(random_words(1));
  const auto verify_program = [&](const char* label, cl_program program) {
    const Kernel scale = CREATE(clCreateKernel, program, "scale");
    verify(label, rig.apply(scale, in, 3), scaled(random_words(1), 3));
  };

  const Program built = rig.unbuilt(common_source);
  Calls<cl_program> builds = {built};
  CALL(clBuildProgram, built, 1, &rig.device, "", Calls<cl_program>::note, &builds);
  builds.await_and_print("builds");
  verify_program("built", built);

  const Program compiled = rig.unbuilt(common_source);
  Calls<cl_program> compiles = {compiled};
  CALL(clCompileProgram, compiled, 1, &rig.device, "", 0, nullptr, nullptr, Calls<cl_program>::note, &compiles);
  compiles.await_and_print("compiles");

  // This callback may be given the program before the call has returned it.
  static std::atomic<cl_program> given;
  const auto note_link = [](cl_program program, void* data) {
    given = program;
    Calls<cl_program>::note(program, data);
  };
  Calls<cl_program> links;
  const Program linked =
      CREATE(clLinkProgram, rig.context, 1, &rig.device, "", 1, compiled.address(), note_link, &links);
  links.await_and_print("links");
  expect(given == *linked.address(), "the callback gets the linked program");
  verify_program("linked", linked);
}

void native_kernel() {
  const Rig rig;
  const auto offered = rig.device_info<cl_device_exec_capabilities>(CL_DEVICE_EXECUTION_CAPABILITIES);
  skip_unless((offered & CL_EXEC_NATIVE_KERNEL) != 0, "native kernels");
  const Words input = input_changed_by("changed");
  const Mem buffer = rig.buffer_of(input);

  struct Arguments {
    std::size_t amount;
    void* values;  // The driver puts the buffer's address in the place of its handle.
  } arguments = {5, *buffer.address()};
  const auto add = [](void* data) {
    const auto& [amount, values] = *static_cast<Arguments*>(data);
    for (std::size_t i = 0; i < word_count; ++i) {
      static_cast<cl_uint*>(values)[i] += amount;
    }
  };
  const void* location = &arguments.values;
  CALL(clEnqueueNativeKernel, rig.queue, add, &arguments, sizeof arguments, 1, buffer.address(), &location, 0, nullptr,
       nullptr);
  verify("result", read(rig.queue, buffer), added(input, 5));
}

const Registration callbacks_registration = {
    {"event-callbacks", event_callbacks},
    {"release-from-callback", release_from_callback},
    {"enqueue-from-callback", enqueue_from_callback},
    {"callback-sets-user-event", callback_sets_user_event},
    {"buffer-destructor-callbacks", buffer_destructor_callbacks},
    {"context-destructor-callback", context_destructor_callback},
    {"build-callbacks", build_callbacks},
    {"native-kernel", native_kernel},
};

}  // namespace
}  // namespace scenario
