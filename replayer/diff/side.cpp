#include "replayer/diff/side.hpp"

#include "icd/constants.hpp"
#include "icd/source/tokens.hpp"
#include "traces/call_text.hpp"

namespace clmimic::diff {
namespace {

// No real program comes near these, and they bound what a made-up trace can cost.
constexpr std::size_t max_devices = 64;
constexpr std::size_t max_entries = 1024;
constexpr std::size_t max_answer_size = 8192;
constexpr std::size_t max_svm_allocations = 65536;

void add_new(std::vector<Word>& known, Word handle) {
  if (known.size() < max_devices && std::ranges::count(known, handle) == 0) {
    known.push_back(handle);
  }
}

// Two equal cards, or one card at two moments, differ in these.
bool is_incidental(Word query) {
  constexpr std::array<std::string_view, 8> parts{"UUID",        "LUID",      "_PCI_",    "TOPOLOGY", "REFERENCE_COUNT",
                                                  "FREE_MEMORY", "FREQUENCY", "NODE_MASK"};
  const std::string name = constant_name(query);
  return object_in_answer(query) != ObjectKind::none ||
         std::ranges::any_of(parts, [&](std::string_view part) { return name.find(part) != std::string::npos; });
}

void add_device(std::vector<Answers>& devices, Answers answers) {
  std::erase_if(answers, [](const auto& entry) { return is_incidental(entry.first); });
  if (devices.size() < max_devices && std::ranges::count(devices, answers) == 0) {
    devices.push_back(std::move(answers));
  }
}

}  // namespace

std::string Side::label(CallPlace place) const {
  return fmt::format("{} in {}", call_label(trace, place.process, place.serial), name);
}

bool Side::is_svm_address(Word address) const {
  const auto after = svm.upper_bound(address);
  return after != svm.begin() && address - std::prev(after)->first <= std::prev(after)->second;
}

void Surveyor::hear(const RecordedCall& recorded, const Model& model, const Code& code) {
  const Call& call = recorded.call;
  side_.lacks_data = side_.lacks_data || std::ranges::any_of(recorded.data, &Blob::is_dropped, &Data::blob);
  if (call.spec().kind == CallKind::query) {
    hear_query(recorded);
  } else if (call.id() == CallId::clEnqueueNDRangeKernel) {
    hear_launch(call, model);
  } else if (call.id() == CallId::clCreateProgramWithSource && !code.pieces.empty()) {
    hear_source(code.pieces.front());
  } else if (call.spec().kind == CallKind::create && call.has("size")) {
    demand(CL_DEVICE_MAX_MEM_ALLOC_SIZE, call.value("size"));
    if (call.id() == CallId::clSVMAlloc && call.returned != 0 && side_.svm.size() < max_svm_allocations) {
      side_.svm[call.returned] = std::max(side_.svm[call.returned], call.value("size"));
    }
  } else if (call.spec().kind == CallKind::create && call.has("image_format")) {
    const cl_image_desc image = image_description(call);
    if (image.image_type == CL_MEM_OBJECT_IMAGE3D) {
      demand(CL_DEVICE_IMAGE3D_MAX_WIDTH, image.image_width);
      demand(CL_DEVICE_IMAGE3D_MAX_HEIGHT, image.image_height);
      demand(CL_DEVICE_IMAGE3D_MAX_DEPTH, image.image_depth);
    } else if (image.image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER) {
      demand(CL_DEVICE_IMAGE2D_MAX_WIDTH, image.image_width);
      demand(CL_DEVICE_IMAGE2D_MAX_HEIGHT, image.image_height);
    }
    demand(CL_DEVICE_IMAGE_SUPPORT, 1);
  }
}

void Surveyor::hear_query(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  const Word query = call.value("param_name") + call.value("device_type");
  if (!recorded.finished) {
    return;
  }
  if (!recorded.by_recorder) {
    // Whether a command's times are there yet is a matter of timing.
    if (call.succeeded() && side_.answered.size() < max_entries) {
      side_.answered.emplace(call.id(), query);
    } else if (!call.succeeded() && call.status != CL_PROFILING_INFO_NOT_AVAILABLE &&
               side_.refused.size() < max_entries) {
      side_.refused.try_emplace({call.id(), query}, call.status, CallPlace{process_, recorded.serial});
    }
  } else if (call.id() == CallId::clGetContextInfo) {
    std::ranges::for_each(words_in(call.bytes(Role::array_out)), [&](Word device) { add_new(used_, device); });
  } else if (call.id() == CallId::clGetDeviceInfo || call.id() == CallId::clGetPlatformInfo) {
    const Word subject = call.arguments[0];
    if (call.id() == CallId::clGetDeviceInfo) {
      add_new(devices_, subject);
    }
    if (call.succeeded() && (answers_.size() < 2 * max_devices || answers_.contains(subject)) &&
        answers_[subject].size() < max_entries) {
      answers_[subject].try_emplace(query, std::string(call.bytes(Role::array_out).substr(0, max_answer_size)));
    }
  }
}

void Surveyor::hear_launch(const Call& call, const Model& model) {
  constexpr std::size_t max_dimensions = 3;
  const std::string_view sizes = call.bytes("local_work_size").substr(0, max_dimensions * sizeof(Word));
  Word group_size = 1;
  for (std::size_t dimension = 0; const Word size : words_in(sizes)) {
    demand(CL_DEVICE_MAX_WORK_ITEM_SIZES, size, dimension++);
    group_size *= size;
  }
  if (!sizes.empty()) {
    demand(CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size);
  }
  if (const Kernel* kernel = model.objects.find<Kernel>(call.value("kernel"))) {
    demand(CL_DEVICE_LOCAL_MEM_SIZE, kernel->local_bytes());
  }
}

void Surveyor::hear_source(std::string_view source) {
  Lexer lexer(source);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    constexpr std::size_t max_name_length = 100;
    const std::string_view name = token.is("double") ? "cl_khr_fp64" : token.text;
    if (name.starts_with("cl_") && name.size() < max_name_length && side_.extensions_in_sources.size() < max_entries) {
      side_.extensions_in_sources.emplace(name);
    }
  }
}

void Surveyor::demand(cl_uint limit, Word amount, std::size_t place) {
  if (amount != 0) {
    Word& most = side_.demands[{limit, place}];
    most = std::max(most, amount);
  }
}

void Surveyor::finish() {
  for (const Word device : devices_) {
    Answers all = answers_[device];
    const Answers& platform = answers_[load<Word>(all[CL_DEVICE_PLATFORM])];
    all.insert(platform.begin(), platform.end());
    add_device(std::ranges::count(used_, device) != 0 ? side_.used_devices : side_.idle_devices, std::move(all));
  }
  devices_.clear();
}

}  // namespace clmimic::diff
