#include "replayer/script/programs.hpp"

namespace clmimic::script {
namespace {

void give_options(Issue& issue, SealedOptions options) {
  // The option that the driver refused may be among those left out, so a harmless one is refused in its place.
  constexpr std::array refusals{CL_INVALID_BUILD_OPTIONS, CL_INVALID_COMPILER_OPTIONS, CL_INVALID_LINKER_OPTIONS};
  if (!options.dropped.empty() && std::ranges::count(refusals, issue.status.value_or(CL_SUCCESS)) != 0) {
    options.text += " -no-such-option";
  }
  operand(issue, Role::options) = options.text.empty() ? Operand{} : bytes(options.text);
  issue.dropped_options = std::move(options.dropped);
}

// With a callback, a build that fails may still return CL_SUCCESS.
void allow_for_callback(Issue& issue, const Call& call) {
  if (call.value(Role::function) != 0 && call.succeeded()) {
    issue.status.reset();
  }
}

[[noreturn]] void refuse_sourceless(ObjectId program, CallId creator) {
  if (creator == CallId::clCreateProgramWithIL) {
    throw Failure(
        fmt::format("program#{} was made from IL, and only source can be taken from a trace", program.number));
  }
  throw Failure(fmt::format(
      "program#{} was loaded from a binary, and the trace lacks its source; record again with --cold, so that the "
      "program finds its cache empty",
      program.number));
}

}  // namespace

bool Programs::take(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  recipes_.hear(recorded);
  switch (call.id()) {
    case CallId::clCreateProgramWithSource:
    case CallId::clCreateProgramWithBinary:
    case CallId::clCreateProgramWithIL:
      note_creation(recorded);
      return true;
    case CallId::clBuildProgram:
    case CallId::clCompileProgram:
      build(recorded);
      return true;
    case CallId::clLinkProgram:
      link(recorded);
      return true;
    case CallId::clRetainProgram:
    case CallId::clReleaseProgram:
      return count_reference(call);
    case CallId::clReleaseContext:
      hold_contexts(call);
      return false;
    case CallId::clCreateKernel:
    case CallId::clCreateKernelsInProgram:
      // Making it from its source would build it too.
      return !call.succeeded() && is_unbuilt_binary(call.value("program"));
    case CallId::clSetProgramSpecializationConstant:
      return true;
    default:
      return false;
  }
}

void Programs::note_creation(const RecordedCall& recorded) {
  const NameRef name = stage_.names.new_name();
  if (!name) {
    return;
  }
  const Call& call = recorded.call;
  const Data* binary = recorded.find(Purpose::binary);
  State& state = states_[name->id.number];
  state.recipe = binary != nullptr ? recipes_.of_binary(binary->blob) : recipes_.of_program(call.returned);
  state.created_by = recorded.serial;
  state.creator = call.id();
  state.context = stage_.names.find(call.value("context"));
  Names::use(state.context);
  name->make = [this, id = name->id] { make_from_recipe(id, states_[id.number], false); };
}

Programs::States::iterator Programs::state_of(const NameRef& name) {
  return name && name->id.kind == ObjectKind::program ? states_.find(name->id.number) : states_.end();
}

bool Programs::is_unbuilt_binary(Word handle) {
  const NameRef name = stage_.names.find(handle);
  const auto state = state_of(name);
  return state != states_.end() && name->make && state->second.creator != CallId::clCreateProgramWithSource;
}

bool Programs::count_reference(const Call& call) {
  const NameRef name = stage_.names.find(call.value("program"));
  const auto state = state_of(name);
  if (state == states_.end()) {
    return false;
  }
  if (Word& references = state->second.references; call.succeeded() && references != 0) {
    references = call.id() == CallId::clRetainProgram ? references + 1 : references - 1;
  }
  return name->make != nullptr;
}

void Programs::hold_contexts(const Call& release) {
  const Context* context = stage_.model.objects.find<Context>(release.value("context"));
  if (context == nullptr || context->references != 1) {
    return;
  }
  const NameRef name = stage_.names.find(context);
  for (auto& [number, state] : states_) {
    if (name && state.context == name && !state.text && !std::exchange(state.holds_context, true)) {
      stage_.draft.add_call(CallId::clRetainContext, {object(name->id)});
    }
  }
}

void Programs::forget(ObjectId program) {
  if (const auto state = states_.extract(program.number); state && state.mapped().holds_context) {
    stage_.draft.add_call(CallId::clReleaseContext, {object(state.mapped().context->id)});
  }
}

SealedProgram Programs::seal(const Recipe& recipe) const {
  const RecipeTexts texts(recipe, stage_.trace);
  return stage_.options.seal ? stage_.options.seal(recipe.program, texts.build()) : seal_program(texts.build());
}

void Programs::create(ObjectId program, const State& state, std::string source) {
  const Operand text{.kind = Operand::Kind::source, .bytes = std::move(source)};
  const Operand context = object(state.context ? state.context->id : ObjectId{});
  Issue issue = stage_.draft.added_call(CallId::clCreateProgramWithSource, {context, number(1), text});
  issue.serial = state.created_by;
  issue.made = {program};
  if (state.creator == issue.id) {
    issue.is_added = false;
    issue.status = CL_SUCCESS;
  }
  stage_.draft.add(std::move(issue));
}

void Programs::follow(const Recipe& recipe, ObjectId program, const State& state, bool as_executable) {
  Draft& draft = stage_.draft;
  if (recipe.call != CallId::clLinkProgram) {
    SealedProgram sealed = seal(recipe);
    create(program, state, std::move(sealed.source));
    if (recipe.call != CallId::clCreateProgramWithSource) {
      Issue issue = draft.added_call(as_executable ? CallId::clBuildProgram : recipe.call, {object(program)});
      give_options(issue, std::move(sealed.options));
      draft.add(std::move(issue));
    }
    return;
  }
  std::vector<NameRef> parts;
  std::vector<ObjectId> ids;
  for (const RecipeRef& part : recipe.linked) {
    ids.push_back(parts.emplace_back(draft.added_name(ObjectKind::program))->id);
    follow(*part, ids.back(), state, false);
  }
  const Operand context = object(state.context ? state.context->id : ObjectId{});
  Issue issue = draft.added_call(CallId::clLinkProgram, {context, {}, {}, {}, number(ids.size()), objects(ids)});
  const bool is_library = recipe.options.find("-create-library") != std::string::npos;
  give_options(issue, seal_options(as_executable && is_library ? "" : recipe.options));
  issue.made = {program};
  draft.add(std::move(issue));
  for (const ObjectId part : ids) {
    draft.add_call(CallId::clReleaseProgram, {object(part)});
  }
}

void Programs::make_from_recipe(ObjectId program, State& state, bool as_executable) {
  if (!state.recipe) {
    refuse_sourceless(program, state.creator);
  }
  follow(*state.recipe, program, state, as_executable);
  state.text = Digest{};
  settle(program, state);
}

// Gives a program that has just been made the references that it should have by now.
void Programs::settle(ObjectId program, const State& state) {
  for (Word reference = 1; reference < state.references; ++reference) {
    stage_.draft.add_call(CallId::clRetainProgram, {object(program)});
  }
}

void Programs::build(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  const NameRef name = stage_.names.find(call.value("program"));
  const auto found = state_of(name);
  SealedOptions options = seal_options(call.bytes(Role::options));
  if (found != states_.end() && found->second.creator != CallId::clCreateProgramWithSource) {
    // A binary's build has nothing to do once it is made, and one that failed says nothing of the source.
    if (call.succeeded() && std::exchange(name->make, nullptr)) {
      make_from_recipe(name->id, found->second, true);
    }
    return;
  }
  if (const RecipeRef recipe = recipes_.of_program(call.value("program"));
      found != states_.end() && recipe && reached_compiler(recorded)) {
    State& state = found->second;
    SealedProgram sealed = seal(*recipe);
    options = std::move(sealed.options);
    if (const Digest text = digest_of(sealed.source); text != state.text) {
      for (Word reference = 0; state.text && reference < state.references; ++reference) {
        stage_.draft.add_call(CallId::clReleaseProgram, {object(name->id)});
      }
      name->make = nullptr;
      state.text = text;
      create(name->id, state, std::move(sealed.source));
      settle(name->id, state);
    }
  }
  Issue issue = translate(stage_, recorded);
  if (call.id() == CallId::clCompileProgram) {
    operand(issue, ParameterName("num_input_headers")) = number(0);
  }
  give_options(issue, std::move(options));
  allow_for_callback(issue, call);
  if (call.value("num_input_headers") == 0 || reached_compiler(recorded)) {
    stage_.draft.add(std::move(issue));
  }
}

void Programs::link(const RecordedCall& recorded) {
  Issue issue = translate(stage_, recorded);
  give_options(issue, seal_options(recorded.call.bytes(Role::options)));
  allow_for_callback(issue, recorded.call);
  stage_.draft.add(std::move(issue));
}

}  // namespace clmimic::script
