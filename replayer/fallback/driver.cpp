#include "replayer/fallback/driver.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "icd/constants.hpp"
#include "icd/findings/stack_table.hpp"
#include "icd/report.hpp"

namespace clmimic::fallback {
namespace {

// It lies beside the replayer's.
Takeover& load_simulator() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&load_simulator), &self);
  const auto path = std::filesystem::path(self.dli_fname).replace_filename("libclmimic-sim.so");
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* find_function = library == nullptr ? nullptr : dlsym(library, "clGetExtensionFunctionAddress");
  if (find_function == nullptr) {
    throw Failure(fmt::format("its library does not load: {}", dlerror()));
  }
  void* takeover = reinterpret_cast<cl_api_clGetExtensionFunctionAddress>(find_function)(Takeover::name);
  if (takeover == nullptr) {
    throw Failure("its library is not of the replayer's version");
  }
  return *static_cast<Takeover*>(takeover);
}

CallId counting_call(CallKind direction, ObjectKind kind) {
  return std::ranges::find_if(
             all_calls(), [&](const CallSpec& spec) { return spec.kind == direction && spec.slots[0].object == kind; })
      ->id;
}

}  // namespace

Driver::Driver(const TakeoverHost& host) : takeover(load_simulator()) {
  if (!takeover.start(host)) {
    throw Failure("it did not start");
  }
}

CallStack Driver::import(CallStack stack) {
  const auto [known, is_new] = stacks_.try_emplace(stack);
  if (is_new && stack != CallStack::unknown) {
    std::vector<std::uintptr_t> addresses;
    std::ranges::transform(addresses_of(stack), std::back_inserter(addresses), &ReturnAddress::address);
    known->second = takeover.import_stack(addresses);
  }
  return known->second;
}

CallOutcome Driver::issue(const StoredCall& call, std::span<const Word> handles) const {
  takeover.impose_handles(handles);
  const CallOutcome outcome = call.issue(takeover.calls());
  takeover.impose_handles({});
  return outcome;
}

void Driver::retain(ObjectKind kind, Word handle) const { call(counting_call(CallKind::retain, kind), handle); }

void Driver::release(ObjectKind kind, Word handle) const { call(counting_call(CallKind::release, kind), handle); }

cl_int Driver::set_argument(Word kernel, std::size_t index, const SavedArgument& argument) const {
  switch (argument.kind) {
    case Argument::Kind::unset:
      return CL_SUCCESS;
    case Argument::Kind::value:
      return call(CallId::clSetKernelArg, kernel, index, argument.bytes.size(), argument.bytes.data()).status;
    case Argument::Kind::local:
      return call(CallId::clSetKernelArg, kernel, index, argument.word, 0).status;
    case Argument::Kind::svm:
      return call(CallId::clSetKernelArgSVMPointer, kernel, index, argument.word).status;
    default:
      return call(CallId::clSetKernelArg, kernel, index, sizeof(Word), &argument.word).status;
  }
}

template <typename... Values>
std::string Driver::ask(CallId id, Values... question) const {
  std::size_t size = 0;
  call(id, question..., 0, 0, &size);
  std::string answer(size, '\0');
  if (size != 0) {
    call(id, question..., size, answer.data(), 0);
  }
  return answer;
}

std::string Driver::program_info(Word program, cl_program_info query) const {
  return ask(CallId::clGetProgramInfo, program, query);
}

std::string Driver::build_info(Word program, Word device, cl_program_build_info query) const {
  return ask(CallId::clGetProgramBuildInfo, program, device, query);
}

std::vector<Word> Driver::program_list(Word program, cl_program_info query) const {
  const std::string answer = program_info(program, query);
  std::vector<Word> list;
  std::ranges::copy(words_in(answer), std::back_inserter(list));
  return list;
}

std::string Driver::build_log(Word program) const {
  constexpr std::size_t most_lines = 20;
  std::string shown;
  std::size_t lines = 0;
  for (const Word device : program_list(program, CL_PROGRAM_DEVICES)) {
    const std::string log = build_info(program, device, CL_PROGRAM_BUILD_LOG);
    for (const auto line : std::views::split(std::string_view(log.c_str()), '\n')) {
      if (!line.empty() && lines++ < most_lines) {
        shown += "\n    " + printable({line.begin(), line.end()});
      }
    }
  }
  return shown;
}

std::string refusal_text(CallId id, cl_int status) {
  return fmt::format("the simulator answers {} to a {} that succeeded in the recording", error_name(status),
                     spec_of(id).name);
}

}  // namespace clmimic::fallback
