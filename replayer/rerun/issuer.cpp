#include "replayer/rerun/issuer.hpp"

#include "icd/findings/stack_table.hpp"
#include "icd/report.hpp"
#include "icd/transfers.hpp"
#include "replayer/rerun/driver_calls.hpp"

namespace clmimic::rerun {
namespace {

using script::Operand;

// Marks the time in which a crash or a hang is the driver's.
class InCall {
 public:
  InCall(Board& board, CallId call, Serial serial, bool never_returned) : board_(board) {
    board.call.store(call, std::memory_order_relaxed);
    board.serial.store(serial, std::memory_order_relaxed);
    board.never_returned.store(never_returned, std::memory_order_relaxed);
    board.calls_issued.store(board.calls_issued.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    board.is_in_call.store(true, std::memory_order_release);
  }
  InCall(const InCall&) = delete;
  InCall& operator=(const InCall&) = delete;
  ~InCall() { board_.is_in_call.store(false, std::memory_order_release); }

 private:
  Board& board_;
};

Word word_at(Word address, std::size_t index = 0) { return address == 0 ? 0 : from_word<const Word*>(address)[index]; }

Word argument(const script::Issue& step, const Arguments& arguments, auto key) {
  const std::uint8_t index = spec_of(step.id).index_of(key);
  return index == no_parameter ? 0 : arguments[index];
}

}  // namespace

std::string Issuer::find(const script::Find& step) {
  if (!devices_) {
    const InCall in_call(job_.board, CallId::clGetPlatformIDs, 0, false);
    driver_ = job_.options.load_driver();
    devices_.emplace(job_, driver_.platforms);
  }
  return devices_->name_of(objects_[step.object] = devices_->choose(step));
}

void Issuer::allocate(const script::Allocate& step) {
  const Word room = std::max(step.size, step.alignment);
  blocks_[step.block] = {to_word(arena_.allocate(room)), step.size, room};
}

void Issuer::forget(const script::Forget& step) {
  if (const auto* object = std::get_if<script::ObjectId>(&step.what)) {
    objects_.erase(*object);
  } else if (const auto block = blocks_.extract(std::get<script::BlockId>(step.what));
             block && block.mapped().room != 0) {
    arena_.free(from_word<char*>(block.mapped().start), block.mapped().room);
  }
}

Word Issuer::word_of(const std::variant<script::ObjectId, script::Address>& value) const {
  if (const auto* object = std::get_if<script::ObjectId>(&value)) {
    const auto found = objects_.find(*object);
    return found == objects_.end() ? 0 : found->second;
  }
  const auto& address = std::get<script::Address>(value);
  const auto found = blocks_.find(address.block);
  return found == blocks_.end() || address.offset > found->second.size ? 0 : found->second.start + address.offset;
}

Region Issuer::region_of(const script::Span& span) const {
  const auto found = blocks_.find(span.block);
  if (found == blocks_.end() || span.region.end() > found->second.size) {
    throw Failure("the trace is damaged: some data lies outside the memory that it belongs to");
  }
  const Block& block = found->second;
  Region region = span.region.moved_to(block.start + span.region.start);
  if (span.pitches != script::Span::Pitches::own) {
    const bool has_layers = span.pitches == script::Span::Pitches::mapped_layers && block.slice_pitch != 0;
    region.row_pitch = has_layers ? block.slice_pitch : block.row_pitch;
    region.slice_pitch = block.slice_pitch;
  }
  return region;
}

void Issuer::put(const script::Put& step) {
  const Region to = region_of(step.to);
  if (to.size() == step.blob.size) {
    step.blob.copy_to(to, 0, job_.trace);
  } else {
    unpack_bytes(step.blob.read({step.offset, to.size()}, job_.trace), to, 0);
  }
  for (const script::Patch& pointer : step.patches) {
    unpack_bytes(bytes_of(word_of(pointer.value)), to, pointer.offset);
  }
}

std::string_view Issuer::result(const script::Expect& step, std::string& scratch) const {
  const Region at = region_of(step.at);
  const std::string_view bytes = packed_bytes(at, {0, at.size()}, scratch);
  if (step.patches.empty()) {
    return bytes;
  }
  scratch = std::string(bytes);
  const std::string recorded = step.blob.read(job_.trace);
  for (const script::Patch& pointer : step.patches) {
    if (load<Word>(std::string_view(scratch).substr(pointer.offset)) == word_of(pointer.value)) {
      scratch.replace(pointer.offset, sizeof(Word), recorded, pointer.offset, sizeof(Word));
    }
  }
  return scratch;
}

Word Issuer::prepare(const Operand& operand, std::size_t index) {
  std::string& pointee = pointees_[index];
  switch (operand.kind) {
    case Operand::Kind::number:
      return operand.number;
    case Operand::Kind::object:
      return word_of(operand.object);
    case Operand::Kind::address:
      return word_of(operand.address);
    case Operand::Kind::source:
      source_ = operand.bytes.c_str();
      return to_word(&source_);
    case Operand::Kind::output:
      pointee.assign(operand.number, '\0');
      break;
    case Operand::Kind::bytes:
      pointee = operand.bytes;
      break;
  }
  // A driver may look at the first element of an array that has none.
  pointee.append(2 * sizeof(Word), '\0');
  for (const script::Patch& patch : operand.patches) {
    pointee.replace(patch.offset, sizeof(Word), bytes_of(word_of(patch.value)));
  }
  return to_word(pointee.data());
}

cl_int Issuer::issue(const script::Issue& step) {
  Arguments arguments{};
  for (std::size_t index = 0; index < step.operands.size(); ++index) {
    arguments[index] = prepare(step.operands[index], index);
  }
  if (driver_.impose_recorded_call != nullptr) {
    driver_.impose_recorded_call(stack_of_recorded_call(step.serial), step.named_call());
  }
  const InCall in_call(job_.board, step.named_call(), step.serial, step.never_returned);
  const bool is_filled = filler_ && (!step.made.empty() || step.block != 0);
  Answer answer = is_filled ? call_with_filled_memory(step.id, arguments, *filler_) : call_driver(step.id, arguments);
  if (step.id == CallId::clSVMAlloc && step.block != 0 && answer.returned == 0) {
    answer.status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  if (spec_of(step.id).index_of(Role::options) != no_parameter) {
    failed_build_log_.clear();
    if (answer.status != CL_SUCCESS) {
      read_build_log(step.id == CallId::clLinkProgram ? answer.returned : arguments[0], arguments);
    }
  }
  if (answer.status == CL_SUCCESS || answer.returned != 0) {
    keep_results(step, arguments, answer.returned);
    undo(step, arguments, answer.returned);
  }
  return answer.status;
}

void Issuer::keep_results(const script::Issue& step, const Arguments& arguments, Word returned) {
  const CallSpec& spec = spec_of(step.id);
  const Word list = argument(step, arguments, Role::array_out);
  for (std::size_t index = 0; index < step.made.size(); ++index) {
    const bool is_listed = index < argument(step, arguments, Role::capacity);
    objects_[step.made[index]] = spec.result == ResultKind::object ? returned : is_listed ? word_at(list, index) : 0;
  }
  if (step.event) {
    objects_[step.event] = word_at(argument(step, arguments, Role::event_out));
  }
  if (step.block != 0 && returned != 0) {
    // The script has checked a mapped image's region, and the driver answers for its pitches.
    const Word size =
        step.id == CallId::clEnqueueMapImage ? ~Word{0} : argument(step, arguments, ParameterName("size"));
    blocks_[step.block] = {returned, size, 0, word_at(argument(step, arguments, ParameterName("image_row_pitch"))),
                           word_at(argument(step, arguments, ParameterName("image_slice_pitch")))};
  }
}

// The recorded call failed, so no later step gives back what this one has made.
void Issuer::undo(const script::Issue& step, const Arguments& arguments, Word returned) {
  const CallSpec& spec = spec_of(step.id);
  if (step.never_returned) {
    return;
  }
  if (const Word event = word_at(argument(step, arguments, Role::event_out)); event != 0 && !step.event) {
    release(ObjectKind::event, event);
  }
  if (returned == 0 || !step.made.empty() || step.block != 0) {
    return;
  }
  if (spec.result == ResultKind::object) {
    release(spec.made, returned);
  } else if (step.id == CallId::clSVMAlloc) {
    call_driver(CallId::clSVMFree, arguments[0], returned);
  } else if (is_map(step.id)) {
    call_driver(CallId::clEnqueueUnmapMemObject, arguments[0], arguments[1], returned);
  }
}

void Issuer::read_build_log(Word program, const Arguments& arguments) {
  const std::string devices = ask_driver(CallId::clGetProgramInfo, {program, CL_PROGRAM_DEVICES});
  const Word device = arguments[1] != 0 && arguments[2] != 0 ? word_at(arguments[2]) : load<Word>(devices);
  failed_build_log_ = ask_driver(CallId::clGetProgramBuildInfo, {program, device, CL_PROGRAM_BUILD_LOG}).c_str();
}

cl_int Issuer::status_of(script::ObjectId event) {
  cl_int status = CL_COMPLETE;
  const Answer answer =
      call_driver(CallId::clGetEventInfo, word_of(event), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status);
  // After a blocking call, some drivers take a moment to mark the commands before it.
  return answer.status == CL_SUCCESS ? std::min(status, CL_COMPLETE) : answer.status;
}

}  // namespace clmimic::rerun
