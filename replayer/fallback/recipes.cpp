#include "replayer/fallback/recipes.hpp"

#include "replayer/model/programs.hpp"

namespace clmimic::fallback {

std::optional<Digest> Recipes::origin_of(const std::string& binary) {
  const std::vector binaries{binary};
  std::shared_ptr<const Build> build;
  while (!(build = knowledge_.programs.origin_of(binaries))) {
    if (!read_next()) {
      return std::nullopt;
    }
  }
  return build->code;
}

const Recipe* Recipes::find(const Digest& code) const {
  const auto found = recipes_.find(code);
  return found == recipes_.end() ? nullptr : &found->second;
}

// In a model of its own, so that the build does not count as one that the recording has.
Digest Recipes::code_of(const std::string& source, const std::string& options) const {
  constexpr Word handle = 1;
  Knowledge knowledge(knowledge_.trace, knowledge_.exemptions);
  Model model(knowledge);
  Code code{{source}, read_included_headers(source, options)};
  const auto program = make_program(model, Call(CallId::clCreateProgramWithSource, {}), code);
  model.objects.add(handle, program);
  Call build(CallId::clBuildProgram, {handle});
  build.append_bytes(build.spec().index_of(Role::options), options);
  apply_build(model, build, code);
  return program->code;
}

std::vector<std::string> Recipes::binaries_for(const std::string& source, const std::string& options,
                                               std::size_t devices) {
  const Digest code = code_of(source, options);
  while (!binaries_.contains(code) && read_next()) {
  }
  if (find(code) == nullptr) {
    return {};
  }
  std::vector binaries(devices, ProgramLibrary::stand_in_binary(code));
  if (const auto recorded = binaries_.find(code); recorded != binaries_.end() && recorded->second.size() == devices) {
    std::ranges::transform(recorded->second, binaries.begin(),
                           [&](const Data& binary) { return binary.blob.read(knowledge_.trace); });
  }
  return binaries;
}

// Goes on to the next call that may have made a binary known.
bool Recipes::read_next() {
  for (may_have_learnt_ = false; !may_have_learnt_;) {
    if (!follower_ || !follower_->step(*this)) {
      if (processes_begun_ == knowledge_.trace.processes().size()) {
        return false;
      }
      follower_.emplace(knowledge_, processes_begun_++);
    }
    if (const auto program = std::exchange(program_, nullptr); program && program->build) {
      recipes_.try_emplace(program->build->code, std::move(current_));
    }
  }
  return true;
}

void Recipes::on_call(RecordedCall& recorded, const Digest& /*key*/, const Code& code) {
  const Call& call = recorded.call;
  const Model& model = follower_->model;
  const bool is_build = call.spec().index_of(Role::options) != no_parameter;
  const bool gives_binaries = call.id() == CallId::clGetProgramInfo && !recorded.data.empty();
  may_have_learnt_ = is_build || gives_binaries;
  const auto program = may_have_learnt_ ? model.objects.share<Program>(call.value("program")) : nullptr;
  if (gives_binaries && program && program->build) {
    binaries_.try_emplace(program->build->code, recorded.data);
  }
  if (!is_build || !call.succeeded()) {
    return;
  }
  current_ = {call.id(), {}, std::string(call.bytes(Role::options)), code.headers, embedded_headers(model, call), {}};
  for (const Word handle : words_in(call.bytes("input_programs"))) {
    const Program* input = model.objects.find<Program>(handle);
    current_.inputs.push_back(input != nullptr && input->build ? input->build->code : Digest());
  }
  if (program && program->has_source) {
    current_.source = program->text;
    program_ = program;
  }
}

void Recipes::on_object(const RecordedCall& recorded, const Made& made) {
  if (recorded.call.id() == CallId::clLinkProgram && recorded.call.succeeded()) {
    program_ = std::static_pointer_cast<Program>(made.object);
  }
}

}  // namespace clmimic::fallback
