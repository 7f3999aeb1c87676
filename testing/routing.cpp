#include "testing/routing.hpp"

#include "icd/call.hpp"
#include "testing/call_log.hpp"
#include "testing/drivers.hpp"
#include "testing/holdings.hpp"
#include "testing/loader.hpp"
#include "testing/platforms.hpp"

namespace clmimic::testing {
namespace {

// Above the driver and its layer the platforms are the lasting ones.
Word with_drivers_platforms(CallHandler handler, CallId id, const Arguments& arguments) {
  return PlatformSwap{lasting_platforms(), active_driver().start.platforms}.call(handler, id, arguments);
}

Word to_driver(CallId id, const Arguments& arguments) {
  const ActiveDriver& driver = active_driver();
  if (driver.control == nullptr || is_for_idle_platform(id, arguments, driver.start.platforms.size())) {
    return answer_with_no_driver(id, arguments);
  }
  return with_drivers_platforms(driver.control->answer, id, arguments);
}

Word to_loader(CallId id, const Arguments& arguments) {
  if (id == CallId::clGetPlatformIDs) {
    return to_word(answer_listing(lasting_platforms().first(active_driver().start.platforms.size()), arguments));
  }
  return invoke(*behind_layer(), id, arguments);
}

Word from_drivers_layer(CallId id, const Arguments& arguments) {
  return PlatformSwap{active_driver().start.platforms, lasting_platforms()}.call(to_loader, id, arguments);
}

Word to_drivers_layer(CallId id, const Arguments& arguments) {
  const auto enter = [](CallId same, const Arguments& passed) {
    return invoke(*active_driver().start.layer, same, passed);
  };
  return active_driver().start.layer == nullptr ? to_loader(id, arguments)
                                                : with_drivers_platforms(enter, id, arguments);
}

Word to_extension(CallId id, const Arguments& arguments) {
  const cl_icd_dispatch& entries = active_driver().extension_entries;
  // The program may have kept the function from an earlier test.
  return entry_of(entries, id) == nullptr ? to_driver(id, arguments) : invoke(entries, id, arguments);
}

Word from_extension(CallId id, const Arguments& arguments);

// Has the calls of an extension's function watched, if the call table describes it.
Word watched_function(std::string_view name, Word function) {
  static constexpr cl_icd_dispatch table = make_dispatch_table<from_extension>();
  const CallSpec* spec = find_extension_call(name);
  // A real driver's lead here anyway.
  if (function == 0 || spec == nullptr || spec->slots[0].role != Role::handle ||
      spec->slots[0].object == ObjectKind::platform) {
    return function;
  }
  if (from_word<void*>(function) != entry_of(handles_table(), spec->id)) {
    set_entry(active_driver().extension_entries, spec->id, from_word<void*>(function));
  }
  return to_word(entry_of(table, spec->id));
}

std::string ask_kernel_name(Word kernel) {
  std::array<char, 4096> name{};
  to_driver(CallId::clGetKernelInfo, {kernel, CL_KERNEL_FUNCTION_NAME, name.size() - 1, to_word(name.data())});
  return name.data();
}

void make_call(Call& call, CallHandler proceed) {
  const CallSpec& spec = call.spec();
  Arguments passed = call.arguments;
  // To know how much of the array was written.
  Word count = call.value(Role::capacity);
  if (call.value(Role::array_out) != 0 && call.value(Role::count_out) == 0) {
    passed[spec.index_of(Role::count_out)] = to_word(&count);
  }
  const CallOutcome outcome = attempt_by(spec, passed, [&](const Arguments& last) { return proceed(spec.id, last); });
  call.status = outcome.status;
  call.returned = outcome.made;
  capture_outputs(call, passed);
}

Word watch_call(CallId id, const Arguments& arguments, CallHandler proceed) {
  Call call(id, arguments);
  capture_inputs(call);
  CallEffects effects;
  if (const std::optional<cl_int> status = answer_for_leftover(call)) {
    call.status = *status;
  } else {
    active_driver();
    const Holding given_up = give_up_holding(call);
    make_call(call, proceed);
    effects = follow_call(call, given_up);
  }
  if (is_any_log_open()) {
    if (const Word kernel = call.value("kernel") + call.value("source_kernel");
        kernel != 0 && call.succeeded() && effects.kernel.empty() && call.spec().kind != CallKind::release) {
      name_kernel(kernel, effects.kernel = ask_kernel_name(kernel));
    }
    log_call(call, effects);
  }
  const Word made = call.has("func_name") ? watched_function(call.bytes("func_name"), call.returned) : call.returned;
  return deliver(call.spec(), arguments, {call.status, made});
}

Word from_extension(CallId id, const Arguments& arguments) { return watch_call(id, arguments, to_extension); }

Word from_layer(CallId id, const Arguments& arguments) {
  return is_loader_starting() ? invoke(*behind_layer(), id, arguments) : watch_call(id, arguments, to_drivers_layer);
}

Word from_handle(CallId id, const Arguments& arguments) {
  if (is_loader_starting()) {
    return answer_with_no_driver(id, arguments);
  }
  return behind_layer() != nullptr ? to_driver(id, arguments) : watch_call(id, arguments, to_driver);
}

}  // namespace

const cl_icd_dispatch& layers_table() {
  static constexpr cl_icd_dispatch table = make_dispatch_table<from_layer>();
  return table;
}

const cl_icd_dispatch& table_behind_drivers_layer() {
  static constexpr cl_icd_dispatch table = make_dispatch_table<from_drivers_layer>();
  return table;
}

const cl_icd_dispatch& handles_table() {
  static constexpr cl_icd_dispatch table = make_dispatch_table<from_handle>();
  return table;
}

}  // namespace clmimic::testing
