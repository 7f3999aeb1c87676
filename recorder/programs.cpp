#include "recorder/programs.hpp"

#include "icd/program_code.hpp"
#include "icd/source/includes.hpp"
#include "recorder/device_memory.hpp"
#include "recorder/snapshots.hpp"

namespace clmimic {
namespace {

void record_code(const Invocation& invocation, Purpose purpose, Word index, std::string_view code,
                 std::string name = {}, std::string inclusions = {}) {
  Recording& recording = Recording::get();
  recording.writer.write(invocation.serial, Data{0, purpose, index, 0, std::move(name), recording.sink.store(code),
                                                 std::move(inclusions)});
}

std::string source_of(const Driver& driver, Word program) {
  return program == 0 ? "" : driver.text(CallId::clGetProgramInfo, program, CL_PROGRAM_SOURCE);
}

void record_headers(const Invocation& invocation) {
  const Call& call = invocation.call;
  std::vector<Header> embedded;
  for (std::string& name : embedded_header_names(call)) {
    const auto program = load<Word>(call.bytes("input_headers"), embedded.size());
    embedded.push_back({std::move(name), source_of(invocation.driver, program)});
  }
  const std::string source = source_of(invocation.driver, call.value("program"));
  for (Word index = 0; Header & header : read_included_headers(source, call.bytes(Role::options), embedded)) {
    record_code(invocation, Purpose::header, index++, header.text, std::move(header.name),
                std::move(header.inclusions));
  }
}

}  // namespace

void record_program_creation(Invocation& invocation) {
  const Call& call = invocation.call;
  const bool is_binary = call.id() == CallId::clCreateProgramWithBinary;
  const Purpose purpose = is_binary ? Purpose::binary : call.has("il") ? Purpose::il : Purpose::source;
  const std::vector<std::string> pieces = read_program_code(call);
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    record_code(invocation, purpose, index, pieces[index]);
  }
  invocation.run();
  forget_kernel_snapshots(call.returned);
  if (is_binary && call.succeeded() && !pieces.empty()) {
    Recording::get().sink.note_binary(Topic::binary_loaded, pieces.front());
  }
}

void record_build(Invocation& invocation) {
  const Call& call = invocation.call;
  const bool links = call.id() == CallId::clLinkProgram;
  if (!links) {
    record_headers(invocation);
    forget_kernel_snapshots(call.value("program"));
  }
  invocation.run();
  const Word program = links ? call.returned : call.value("program");
  if (links) {
    forget_kernel_snapshots(program);
  }
  if (program != 0 && call.status != CL_INVALID_PROGRAM) {
    snapshot_build(invocation.driver, program);
  }
}

void record_kernel_creation(Invocation& invocation) {
  const Call& call = invocation.call;
  invocation.run();
  if (!call.succeeded()) {
    return;
  }
  if (call.id() == CallId::clCreateKernelsInProgram) {
    for (Word index = 0; const Word kernel : words_in(call.bytes("kernels"))) {
      const std::string name = invocation.driver.text(CallId::clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
      record_code(invocation, Purpose::kernel_name, index++, {}, name);
      track_new_kernel(kernel, 0);
      snapshot_kernel(invocation.driver, call.value("program"), kernel, name);
    }
    return;
  }
  track_new_kernel(call.returned, call.value("source_kernel"));
  if (call.id() == CallId::clCreateKernel) {
    snapshot_kernel(invocation.driver, call.value("program"), call.returned, std::string(call.bytes("kernel_name")));
  }
}

void record_binaries(const Invocation& invocation) {
  const Call& call = invocation.call;
  const std::string sizes =
      invocation.driver.bytes(CallId::clGetProgramInfo, call.value("program"), CL_PROGRAM_BINARY_SIZES);
  for (Word index = 0; const Word address : words_in(call.bytes("param_value"))) {
    if (address != 0) {
      const std::string_view binary(from_word<const char*>(address), load<Word>(sizes, index));
      record_code(invocation, Purpose::binary, index, binary);
      Recording::get().sink.note_binary(Topic::binary_made, binary);
    }
    ++index;
  }
}

}  // namespace clmimic
