#include "replayer/fallback/binaries.hpp"

#include "icd/program_code.hpp"
#include "icd/report.hpp"
#include "replayer/sealing/sealing.hpp"

namespace clmimic::fallback {
namespace {

// A name is shorter than a replay's stand-in, so that it fits the room that was made for one.
constexpr std::string_view name_prefix = "Not a binary: clmimic simulated program ";
constexpr std::size_t name_size = name_prefix.size() + 2 * sizeof(Digest) + 1;
constexpr unsigned deepest_link = 64;

std::string text_in(const std::string& answer) { return answer.substr(0, answer.find('\0')); }

std::span<Word> answer_of(const Call& query, std::size_t devices) {
  return {from_word<Word*>(query.value("param_value")),
          std::min<Word>(devices, query.value("param_value_size") / sizeof(Word))};
}

}  // namespace

bool names_simulated_binary(std::string_view binary) {
  return binary.starts_with(name_prefix) && binary.size() >= name_size;
}

std::string Binaries::name_for(const std::string& binary) {
  const Digest digest = digest_of(binary);
  std::string name = fmt::format("{}{:016x}{:016x}\n", name_prefix, digest.high, digest.low);
  if (named_.try_emplace(name, binary).second) {
    driver_.takeover.keep_binary(digest_of(name), binary);
  }
  return name;
}

std::string Binaries::resolve(const std::string& binary, Word context, Word device) {
  const std::lock_guard lock(mutex_);
  if (names_simulated_binary(binary)) {
    const std::string name = binary.substr(0, name_size);
    if (const auto known = named_.find(name); known != named_.end()) {
      return known->second;
    }
    if (std::optional<std::string> kept = driver_.takeover.find_binary(digest_of(name))) {
      return std::move(*kept);
    }
  }
  return build(recipes_.origin_of(binary).value_or(Digest()), context, device, 0);
}

const std::string& Binaries::build(const Digest& code, Word context, Word device, unsigned depth) {
  if (const auto known = rebuilt_.find({code, device}); known != rebuilt_.end()) {
    return known->second;
  }
  const Recipe* recipe = recipes_.find(code);
  if (recipe == nullptr || depth > deepest_link) {
    throw Failure("a program was loaded from a binary for which the trace has no source; record with --cold");
  }
  const Word program =
      recipe->call == CallId::clLinkProgram ? link(*recipe, context, device, depth) : compile(*recipe, context, device);
  std::string binary;
  for (std::string& each : binaries_of(program)) {
    binary = each.empty() ? std::move(binary) : std::move(each);
  }
  driver_.release(ObjectKind::program, program);
  return rebuilt_[{code, device}] = std::move(binary);
}

Word Binaries::checked(Word program, CallId id, cl_int status) const {
  if (status == CL_SUCCESS) {
    return program;
  }
  std::string text = refusal_text(id, status);
  if (program != 0) {
    text += driver_.build_log(program);
    driver_.release(ObjectKind::program, program);
  }
  throw Failure(text);
}

Word Binaries::compile(const Recipe& recipe, Word context, Word device) const {
  const SealedProgram sealed = seal_program({recipe.source, recipe.options, recipe.headers, recipe.embedded});
  const char* text = sealed.source.c_str();
  const std::size_t size = sealed.source.size();
  const CallOutcome made = driver_.call(CallId::clCreateProgramWithSource, context, 1, &text, &size);
  const Word program = checked(made.made, CallId::clCreateProgramWithSource, made.status);
  return checked(program, recipe.call,
                 driver_.call(recipe.call, program, 1, &device, sealed.options.text.c_str()).status);
}

Word Binaries::link(const Recipe& recipe, Word context, Word device, unsigned depth) {
  for (const Digest& input : recipe.inputs) {
    build(input, context, device, depth + 1);
  }
  std::vector<Word> inputs;
  for (const Digest& input : recipe.inputs) {
    const std::string& binary = build(input, context, device, depth + 1);
    const char* bytes = binary.data();
    const std::size_t size = binary.size();
    inputs.push_back(driver_.call(CallId::clCreateProgramWithBinary, context, 1, &device, &size, &bytes).made);
  }
  std::erase(inputs, 0);
  const CallOutcome linked = driver_.call(CallId::clLinkProgram, context, 1, &device,
                                          seal_options(recipe.options).text.c_str(), inputs.size(), inputs.data());
  for (const Word input : inputs) {
    driver_.release(ObjectKind::program, input);
  }
  return checked(linked.made, CallId::clLinkProgram, linked.status);
}

std::vector<std::string> Binaries::room_for_binaries(Word program) const {
  std::vector<std::string> binaries;
  for (const Word size : driver_.program_list(program, CL_PROGRAM_BINARY_SIZES)) {
    binaries.emplace_back(size, '\0');
  }
  return binaries;
}

std::vector<std::string> Binaries::binaries_of(Word program) const {
  std::vector<std::string> binaries = room_for_binaries(program);
  std::vector<char*> places;
  std::ranges::transform(binaries, std::back_inserter(places), [](std::string& binary) { return binary.data(); });
  driver_.call(CallId::clGetProgramInfo, program, CL_PROGRAM_BINARIES, places.size() * sizeof(Word), places.data(), 0);
  return binaries;
}

Word Binaries::create_program(const Arguments& arguments) {
  Call call(CallId::clCreateProgramWithBinary, arguments);
  capture_inputs(call);
  std::vector<std::string> binaries = read_program_code(call);
  std::vector<Word> places(std::max<Word>(binaries.size(), call.bytes("device_list").size() / sizeof(Word)));
  std::vector<Word> sizes(places.size());
  for (std::size_t index = 0; index < binaries.size(); ++index) {
    std::string& binary = binaries[index];
    if (binary.empty()) {
      continue;
    }
    try {
      binary = resolve(binary, call.value("context"), load<Word>(call.bytes("device_list"), index));
    } catch (const Failure&) {
      // The simulator refuses this as its profile would a stale one, which sends the program back to its source.
      binary = "Not a binary";
    }
    places[index] = to_word(binary.data());
    sizes[index] = binary.size();
  }
  Arguments passed = arguments;
  passed[call.spec().index_of("binaries")] = call.value("binaries") == 0 ? 0 : to_word(places.data());
  passed[call.spec().index_of("lengths")] = call.value("lengths") == 0 ? 0 : to_word(sizes.data());
  return invoke(driver_.takeover.calls(), call.id(), passed);
}

std::vector<std::string> Binaries::binaries_to_give(Word program) {
  std::vector<std::string> binaries = binaries_of(program);
  const std::vector<Word> devices = driver_.program_list(program, CL_PROGRAM_DEVICES);
  const auto is_executable = [&](Word device) {
    return load<cl_program_binary_type>(driver_.build_info(program, device, CL_PROGRAM_BINARY_TYPE)) ==
           CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  };
  const std::lock_guard lock(mutex_);
  if (!devices.empty() && std::ranges::all_of(devices, is_executable)) {
    std::vector<std::string> recorded = recipes_.binaries_for(
        text_in(driver_.program_info(program, CL_PROGRAM_SOURCE)),
        text_in(driver_.build_info(program, devices.front(), CL_PROGRAM_BUILD_OPTIONS)), binaries.size());
    if (!recorded.empty()) {
      return recorded;
    }
  }
  for (std::string& binary : binaries) {
    binary = binary.empty() ? "" : name_for(binary);
  }
  return binaries;
}

cl_int Binaries::give_sizes(const Call& query) {
  const auto status = from_word<cl_int>(invoke(driver_.takeover.calls(), query.id(), query.arguments));
  if (status == CL_SUCCESS) {
    const std::vector<std::string> binaries = binaries_to_give(query.value("program"));
    for (std::size_t index = 0; Word & size : answer_of(query, binaries.size())) {
      size = binaries[index++].size();
    }
    const std::lock_guard lock(mutex_);
    told_.erase(query.value("program"));
  }
  return status;
}

cl_int Binaries::give_binaries(const Call& query) {
  const Word program = query.value("program");
  std::vector<std::string> unwanted = room_for_binaries(program);
  const std::span places = answer_of(query, unwanted.size());
  // The simulator checks the call. It gets the program's null places too, which some drivers crash at.
  std::vector<char*> own_places(unwanted.size() + 1);
  for (std::size_t index = 0; index < places.size(); ++index) {
    own_places[index] = places[index] == 0 ? nullptr : unwanted[index].data();
  }
  Arguments passed = query.arguments;
  passed[query.spec().index_of("param_value")] = to_word(own_places.data());
  const auto status = from_word<cl_int>(invoke(driver_.takeover.calls(), query.id(), passed));
  if (status != CL_SUCCESS) {
    return status;
  }
  std::vector<std::string> binaries = binaries_to_give(program);
  const std::lock_guard lock(mutex_);
  for (std::size_t index = 0; index < std::min(places.size(), binaries.size()); ++index) {
    if (const auto told = told_.find(program); told != told_.end()) {
      binaries[index].resize(load<Word>(told->second, index), '\n');
    }
    if (places[index] != 0) {
      std::ranges::copy(binaries[index], from_word<char*>(places[index]));
    }
  }
  return status;
}

}  // namespace clmimic::fallback
