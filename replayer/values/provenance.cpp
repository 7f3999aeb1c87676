#include "replayer/values/provenance.hpp"

#include "icd/argument_text.hpp"
#include "icd/report.hpp"

namespace clmimic::values {
namespace {

using Use = Access::Use;

History& history_of(Allocation& allocation) {
  if (!allocation.history) {
    allocation.history = std::make_shared<History>();
  }
  return *allocation.history;
}

// Null for a kernel that was never built, such as one that is built into the device.
std::shared_ptr<const TypedParameter>* slot_of(const Kernel& kernel, std::size_t index) {
  if (!kernel.build || index >= max_parameters_typed) {
    return nullptr;
  }
  if (!kernel.build->types) {
    kernel.build->types = std::make_shared<ProgramTypes>();
  }
  auto& parameters = kernel.build->types->kernels[kernel.name];
  parameters.resize(std::max(parameters.size(), index + 1));
  return &parameters[index];
}

// The driver's word stands where it names a built-in type, unless that is only a pointer to bytes.
void take_argument_info(const Kernel& kernel, const Call& call) {
  const Word query = call.value("param_name");
  auto* slot = slot_of(kernel, call.value("arg_index"));
  if (slot == nullptr || (query != CL_KERNEL_ARG_TYPE_NAME && query != CL_KERNEL_ARG_NAME)) {
    return;
  }
  std::string_view answer = call.bytes(Role::array_out);
  answer = answer.substr(0, answer.find('\0'));
  TypedParameter parameter = *parameter_of(kernel, call.value("arg_index"));
  if (query == CL_KERNEL_ARG_NAME) {
    parameter.name = answer.empty() ? parameter.name : answer;
  } else if (const Type type = built_in_type(answer.substr(0, answer.size() - (answer.ends_with('*') ? 1 : 0)));
             type && !parameter.is_cast && (type->size > 1 || !answer.ends_with('*'))) {
    parameter.type = type;
  }
  *slot = std::make_shared<TypedParameter>(std::move(parameter));
}

// New bytes have no type until a kernel uses them. What the host changes in place is likely to keep its own.
void write_from_host(Allocation& allocation, const Region& region, const Writer& writer, bool keeps_type) {
  History& history = history_of(allocation);
  region.for_each_run([&](Word position, Word /*packed*/, Word length) {
    if (keeps_type) {
      history.update({position, length}, [&](Run& run) { run.writer = writer; });
    } else {
      history.write({{position, length}, unknown_type(), 0, writer});
    }
  });
}

void copy(const Access& source, const Access& target) {
  History& history = history_of(*target.allocation);
  for (const Run& run : runs_of(source)) {
    const Word size = std::min(run.range.end(), target.region.size());
    target.region.for_each_run(
        run.range.offset, size - std::min(size, run.range.offset), [&](Word position, Word packed, Word length) {
          history.write({{position, length}, run.type, run.lead + packed - run.range.offset, run.writer});
        });
  }
}

bool is_integer(const Type& type) {
  const auto scalar = type->common_scalar();
  return scalar && (scalar->kind == Kind::signed_integer || scalar->kind == Kind::unsigned_integer);
}

// Libraries move floats about as integers of the same size. So what a kernel stores through a cast to an integer has
// the type of the floats that it loads through the same cast.
Type type_moved(const Command& command, const TypedParameter& target) {
  for (const Access& access : command.accesses) {
    const auto source = access.argument >= 0 ? parameter_of(*command.kernel, access.argument) : nullptr;
    if (!source || !source->is_cast || !source->only_loads || source->type != target.type) {
      continue;
    }
    for (const Run& run : runs_of(access)) {
      if (const auto scalar = run.type->common_scalar(); scalar && scalar->kind == Kind::floating) {
        return run.type;
      }
    }
  }
  return target.type;
}

// What a launch is given through one access.
struct View {
  std::shared_ptr<const TypedParameter> parameter;
  Type type;
  // Where element 0 is in the allocation.
  Word origin = 0;

  void give_type(Run& run) const {
    if (type->is_known() && run.range.offset >= origin) {
      run.type = type;
      run.lead = run.range.offset - origin;
    }
  }
};

View view_of(const Command& command, const Access& access) {
  if (access.argument < 0) {
    return {std::make_shared<TypedParameter>(command.kernel->name), unknown_type()};
  }
  const Argument& argument = command.arguments->by_index[access.argument];
  View view{parameter_of(*command.kernel, access.argument), nullptr, access.region.start + argument.number};
  view.type = view.parameter->type;
  if (const auto object = argument.kind == Argument::Kind::memory ? argument.object.lock() : nullptr) {
    const auto& memory = static_cast<const Memory&>(*object);
    if (is_image_type(memory.type) && !history_of(*access.allocation).fixed_type) {
      view.type = pixel_type(memory.format);
    }
  }
  return view;
}

}  // namespace

Provenance::Provenance(Follower& follower, LaunchCounts* shared_counts)
    : model_(follower.model), shared_counts_(shared_counts) {
  follower.observer = this;
}

void Provenance::on_call(RecordedCall& recorded, const Digest& /*key*/, const Code& code) {
  read_pending_build();
  const Call& call = recorded.call;
  if (call.id() == CallId::clBuildProgram || call.id() == CallId::clCompileProgram) {
    pending_build_ = {model_.objects.share<Program>(call.value("program")), embedded_headers(model_, call)};
    pending_build_->headers.insert(pending_build_->headers.end(), code.headers.begin(), code.headers.end());
  } else if (call.id() == CallId::clGetKernelArgInfo && call.succeeded()) {
    if (const Kernel* kernel = model_.objects.find<Kernel>(call.value("kernel"))) {
      take_argument_info(*kernel, call);
    }
  }
  for (const Data& data : recorded.data) {
    if (const auto allocation = data.purpose == Purpose::host_change ? model_.allocation_of(data.object) : nullptr) {
      write_from_host(*allocation, Region::linear(data.offset, data.blob.size), {call.id(), recorded.serial, 0, {}},
                      true);
    }
  }
}

// The model has taken the build in by the time of the next call.
void Provenance::read_pending_build() {
  if (!pending_build_) {
    return;
  }
  const Program* program = pending_build_->program.get();
  if (program != nullptr && program->has_source && program->build && !program->build->types) {
    program->build->types =
        std::make_shared<ProgramTypes>(read_program_types(program->text, pending_build_->headers, program->options));
  }
  pending_build_.reset();
}

void Provenance::on_object(const RecordedCall& recorded, const Made& made) {
  const Call& call = recorded.call;
  if (made.object->kind == ObjectKind::memory) {
    const auto& memory = static_cast<const Memory&>(*made.object);
    if (is_image_type(memory.type) && !memory.parent) {
      history_of(*memory.allocation).fixed_type = pixel_type(memory.format);
    }
    if (const Data* upload = recorded.find(Purpose::upload)) {
      write_from_host(*memory.allocation, Region::linear(0, upload->blob.size), {call.id(), recorded.serial, 0, {}},
                      false);
    }
  } else if (call.id() == CallId::clLinkProgram) {
    const Build& linked = *static_cast<const Program&>(*made.object).build;
    if (!linked.types) {
      linked.types = std::make_shared<ProgramTypes>();
    }
    for (const Word handle : words_in(call.bytes("input_programs"))) {
      const Program* input = model_.objects.find<Program>(handle);
      if (input != nullptr && input->build && input->build->types) {
        linked.types->kernels.insert(input->build->types->kernels.begin(), input->build->types->kernels.end());
      }
    }
  }
}

void Provenance::on_enqueue(const RecordedCall& recorded, const Command& command) {
  if (!command.kernel) {
    return;
  }
  // A parent's launches have been counted with the parent.
  LaunchCounts& counts = shared_counts_ != nullptr && !recorded.inherited ? *shared_counts_ : own_counts_;
  launch_number_ = ++counts[command.kernel->name];
  if (command.gates.any_closed()) {
    gated_launch_numbers_[recorded.serial] = launch_number_;
  }
}

void Provenance::on_execution(const Command& command) {
  if (const auto gated = gated_launch_numbers_.extract(command.recorded->serial)) {
    launch_number_ = gated.mapped();
  }
  if (command.gates.failure() < 0) {
    return;
  }
  if (command.kernel) {
    take_launch(command);
    return;
  }
  for (const Access& access : command.accesses) {
    if (access.use == Use::copy_from) {
      copy(access, command.accesses.back());
      return;
    }
    if (access.use == Use::replace) {
      write_from_host(*access.allocation, access.region, {command.id, command.recorded->serial, 0, {}},
                      command.mapping != nullptr);
    }
  }
}

void Provenance::take_launch(const Command& command) {
  for (const Access& access : command.accesses) {
    View view = view_of(command, access);
    const TypedParameter& parameter = *view.parameter;
    History& history = history_of(*access.allocation);
    const Word first = std::min(std::max(access.region.start, view.origin), access.region.end());
    Range range{first, access.region.end() - first};

    if (!access.writes() || parameter.only_loads) {
      history.update_known(range, [&](Run& run) {
        if (!run.writer || !run.writer->parameter || !run.type->is_known()) {
          view.give_type(run);
        }
      });
      continue;
    }
    if (parameter.is_cast && is_integer(parameter.type)) {
      view.type = type_moved(command, parameter);
    }
    const Range covered{access.region.start + access.covered.offset, access.covered.size};
    const bool is_exact = parameter.is_used_once && covered.size != 0 && covered.offset < range.end();
    if (is_exact) {
      range = {covered.offset, std::min(covered.end(), range.end()) - covered.offset};
    }
    history.update(range, [&](Run& run) {
      const bool may_leave_junk = !is_exact && (!run.writer || run.writer->may_have_left_junk);
      run.writer = {command.id, command.recorded->serial, launch_number_, view.parameter, may_leave_junk};
      view.give_type(run);
    });
  }
}

Runs runs_of(const Allocation& allocation, const Region& region) {
  static const History none;
  const History& history = allocation.history ? *allocation.history : none;
  Runs runs;
  region.for_each_run([&](Word position, Word packed, Word length) { history.read({position, length}, packed, runs); });
  return runs;
}

Runs runs_of_result(const Command& command, const Data& result) {
  if (result.object >= command.accesses.size()) {
    return {};
  }
  const Access& access = command.accesses[result.object];
  return runs_of(*access.allocation, result.purpose == Purpose::host_result
                                         ? Region::linear(result.offset, result.blob.size)
                                         : access.region);
}

std::shared_ptr<const TypedParameter> parameter_of(const Kernel& kernel, std::size_t index) {
  auto* slot = slot_of(kernel, index);
  if (slot != nullptr && *slot) {
    return *slot;
  }
  auto unknown = std::make_shared<TypedParameter>(kernel.name, static_cast<int>(index));
  return slot == nullptr ? unknown : *slot = unknown;
}

std::string argument_value_text(const Kernel& kernel, std::size_t index, std::string_view bytes) {
  const auto typed = value_text(*parameter_of(kernel, index)->type, bytes);
  return typed ? printable(*typed) : pointee_text({.name = "", .notation = Notation::raw}, bytes);
}

}  // namespace clmimic::values
