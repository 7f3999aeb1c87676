#include "replayer/recorded/plausibility.hpp"

#include "traces/limits.hpp"

namespace clmimic {
namespace {

// A search that allocates or hashes at each object costs as much as looking at so many.
constexpr Word cost_of_access = 64;

void require(bool holds, const RecordedCall& recorded, std::string_view otherwise) {
  if (!holds) [[unlikely]] {
    throw Failure(
        fmt::format("the trace is damaged: call {}, {}, {}", recorded.serial, recorded.call.spec().name, otherwise));
  }
}

bool is_product_within_extent(Word one, Word other) {
  Word product = 0;
  return !__builtin_mul_overflow(one, other, &product) && product <= limits::extent_bytes;
}

// Whether size() and end() are what they seem.
bool is_within_extent(const Region& region) {
  if (region.rows == 1 && region.slices == 1) {
    return std::max({region.row_size, region.row_pitch, region.slice_pitch}) <= limits::extent_bytes &&
           region.start <= UINT64_MAX - region.row_size;
  }
  return is_product_within_extent(region.rows, region.slices) &&
         is_product_within_extent(region.rows * region.slices, region.row_size) &&
         is_product_within_extent(region.rows, region.row_pitch) &&
         is_product_within_extent(region.slices, region.slice_pitch) && region.start <= region.end();
}

void check_region(const RecordedCall& recorded, const Region& region) {
  require(is_within_extent(region), recorded, "succeeded on more memory than any device has");
  if (!region.is_contiguous()) {
    limits::require(region.rows * region.slices, limits::rows, "rows in one rectangle");
  }
}

bool is_code(const Data& data) { return data.purpose >= Purpose::source; }

}  // namespace

Plausibility::Plausibility(const Model& model) : model_(model), file_size_(model.knowledge.trace.size()) {}

void Plausibility::count_searches(Word objects) {
  searches_ += objects;
  limits::require(searches_, limits::searches.for_file(file_size_), "objects for its calls to search");
}

Word Plausibility::text_size_of(Word program) const {
  const Program* found = model_.objects.find<Program>(program);
  if (found == nullptr) {
    return 0;
  }
  Word size = found->text.size() + found->options.size();
  if (found->build) {
    size += found->build->options.size();
    for (const std::string& text : found->build->texts) {
      size += sizeof(std::string) + text.size();
    }
  }
  return size;
}

void Plausibility::check_code(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  Word size = 0;
  for (const Data& data : recorded.data) {
    size += is_code(data) ? data.blob.size : 0;
  }
  if (call.spec().index_of(Role::options) != no_parameter) {
    size += text_size_of(call.value("program"));
    for (const std::string_view programs : {call.bytes("input_headers"), call.bytes("input_programs")}) {
      for (const Word program : words_in(programs)) {
        size += text_size_of(program);
        limits::require(size, limits::binary_bytes, "bytes of code in one call");
      }
    }
    count_searches(call.bytes(Role::texts).size() * cost_of_access);
  } else if (call.id() == CallId::clGetProgramInfo && call.value("param_name") == CL_PROGRAM_SOURCE) {
    size += text_size_of(call.value("program"));
  }
  code_bytes_ += size;
  limits::require(size, limits::binary_bytes, "bytes of code in one call");
  limits::require(code_bytes_, limits::code_bytes.for_file(file_size_), "bytes of code for its calls to read");
}

void Plausibility::check_call(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  if (call.spec().kind != CallKind::command || !recorded.data.empty()) {
    check_code(recorded);
  }
  if (call.id() == CallId::clSVMAlloc && call.returned != 0) {
    check_region(recorded, Region::linear(call.returned, call.value("size")));
  } else if (call.id() == CallId::clCreateSubDevices) {
    // Each takes a digest of the partition.
    count_searches(call.bytes(Role::array_out).size() * (cost_of_access + call.bytes(Role::partition).size()));
  } else if (call.id() == CallId::clCreateContext) {
    // Each is compared with those before it.
    const Word devices = call.bytes("devices").size() / sizeof(Word);
    count_searches(devices * devices);
  } else if (call.id() == CallId::clSetKernelArg || call.id() == CallId::clSetKernelArgSVMPointer) {
    // The kernel's list grows to that index, and is copied if a command or a clone shares it.
    const Kernel* kernel = model_.objects.find<Kernel>(call.value("kernel"));
    const Word held = kernel != nullptr ? kernel->arguments->by_index.size() : 0;
    const Word wanted = std::min(call.value("arg_index"), limits::kernel_arguments);
    const bool is_shared = kernel != nullptr && kernel->arguments.use_count() > 1;
    count_searches((std::max(held, wanted) - (is_shared ? 0 : held)) * sizeof(Argument));
  }
}

void Plausibility::check_object(const RecordedCall& recorded, const Object& object) {
  Word depth = 0;
  for (const Object* parent = object.parent.get(); parent != nullptr; parent = parent->parent.get()) {
    limits::require(++depth, limits::nesting, "objects that are each made from the last");
  }
  if (object.kind != ObjectKind::memory) {
    return;
  }
  // Some drivers grant a buffer of any size until it is used, so a plain one is judged by its commands.
  const auto& memory = static_cast<const Memory&>(object);
  const Data* upload = recorded.find(Purpose::upload);
  if (memory.layout.image.type != 0 || memory.host || upload != nullptr) {
    require(is_within_extent(memory.layout.whole) && is_within_extent(memory.host.value_or(Region{})), recorded,
            "succeeded on more memory than any device has");
  }
  require(upload == nullptr || upload->blob.size <= memory.layout.whole.size(), recorded, "has more data than room");
}

void Plausibility::check_command(const RecordedCall& recorded, const Command& command) {
  for (const std::optional<Region>& host : {command.upload, command.download}) {
    if (host) {
      check_region(recorded, *host);
    }
  }
  const Word arguments = command.arguments ? command.arguments->by_index.size() : 0;
  Word searched = arguments * cost_of_access;
  for (const Access& access : command.accesses) {
    check_region(recorded, access.region);
    searched += cost_of_access + arguments + access.allocation->users.size() + access.allocation->svm_mappings.size() +
                recorded.data.size();
  }
  if (const Memory* unmapped =
          is_unmap(command.id) ? model_.objects.find<Memory>(recorded.call.value("memobj")) : nullptr) {
    searched += unmapped->mappings.size();
  }
  count_searches(searched);

  // A replay lends the program that memory. If it was made by something unrecorded, the replay has stopped by now.
  if (is_map(command.id) && !command.accesses.empty()) {
    const Access& mapped = command.accesses.front();
    require(mapped.allocation->identity == Digest{} || mapped.region.end() <= mapped.allocation->size, recorded,
            "succeeded beyond the end of its memory");
  }
}

}  // namespace clmimic
