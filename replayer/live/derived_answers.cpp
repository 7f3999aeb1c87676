#include "replayer/live/derived_answers.hpp"

namespace clmimic {
namespace {

using Derived = std::optional<std::string>;

template <typename T, typename Value>
Derived as(const Value& value) {
  return std::string(bytes_of(static_cast<T>(value)));
}

Derived text(const std::string& value) { return value + '\0'; }

Derived handle_of(const Object* object) { return as<Word>(object != nullptr ? object->handle : 0); }

Derived handles_of(const std::vector<std::shared_ptr<Object>>& objects) {
  std::string bytes;
  for (const auto& object : objects) {
    bytes += bytes_of(object->handle);
  }
  return bytes.empty() ? Derived() : bytes;
}

Derived of_queue(const Queue& queue, Word query) {
  switch (query) {
    case CL_QUEUE_DEVICE:
      return handle_of(queue.parent.get());
    case CL_QUEUE_PROPERTIES:
      return as<cl_command_queue_properties>(queue.flags);
    case CL_QUEUE_DEVICE_DEFAULT:
      return handle_of((queue.flags & CL_QUEUE_ON_DEVICE_DEFAULT) != 0 ? &queue : nullptr);
    default:
      return std::nullopt;
  }
}

Derived of_memory(const Memory& memory, Word query) {
  const auto* parent = static_cast<const Memory*>(memory.parent.get());
  switch (query) {
    case CL_MEM_TYPE:
      return as<cl_mem_object_type>(memory.type);
    case CL_MEM_FLAGS:
      return as<cl_mem_flags>(memory.flags);
    case CL_MEM_SIZE:
      return as<std::size_t>(memory.layout.whole.size());
    case CL_MEM_HOST_PTR:
      return as<Word>(memory.host ? memory.host->start : 0);
    case CL_MEM_MAP_COUNT:
      return as<cl_uint>(memory.mappings.size());
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return handle_of(parent);
    case CL_MEM_OFFSET:
      return as<std::size_t>(parent != nullptr ? memory.layout.whole.start - parent->layout.whole.start : 0);
    case CL_MEM_USES_SVM_POINTER:
      return as<cl_bool>(memory.is_in_svm);
    default:
      return std::nullopt;
  }
}

Derived of_image(const Memory& image, Word query) {
  const cl_image_desc& description = image.description;
  const Region& bytes = image.host ? *image.host : image.layout.whole;
  switch (query) {
    case CL_IMAGE_FORMAT:
      return as<cl_image_format>(image.format);
    case CL_IMAGE_ELEMENT_SIZE:
      return as<std::size_t>(image.layout.image.pixel_size);
    case CL_IMAGE_ROW_PITCH:
      return as<std::size_t>(bytes.row_pitch);
    case CL_IMAGE_SLICE_PITCH:
      return as<std::size_t>(description.image_depth + description.image_array_size == 0 ? 0 : bytes.slice_pitch);
    case CL_IMAGE_WIDTH:
      return as<std::size_t>(description.image_width);
    case CL_IMAGE_HEIGHT:
      return as<std::size_t>(description.image_height);
    case CL_IMAGE_DEPTH:
      return as<std::size_t>(description.image_depth);
    case CL_IMAGE_ARRAY_SIZE:
      return as<std::size_t>(description.image_array_size);
    case CL_IMAGE_BUFFER:
      return handle_of(image.parent.get());
    case CL_IMAGE_NUM_MIP_LEVELS:
      return as<cl_uint>(description.num_mip_levels);
    case CL_IMAGE_NUM_SAMPLES:
      return as<cl_uint>(description.num_samples);
    default:
      return std::nullopt;
  }
}

Derived of_sampler(const Sampler& sampler, Word query) {
  switch (query) {
    case CL_SAMPLER_NORMALIZED_COORDS:
      return as<cl_bool>(sampler.normalized_coords);
    case CL_SAMPLER_ADDRESSING_MODE:
      return as<cl_addressing_mode>(sampler.addressing_mode);
    case CL_SAMPLER_FILTER_MODE:
      return as<cl_filter_mode>(sampler.filter_mode);
    default:
      return std::nullopt;
  }
}

Derived of_program(const Program& program, Word query) {
  switch (query) {
    case CL_PROGRAM_DEVICES:
      return handles_of(devices_of(program));
    case CL_PROGRAM_NUM_DEVICES:
      return as<cl_uint>(devices_of(program).size());
    case CL_PROGRAM_SOURCE:
      return text(program.has_source ? program.text : "");
    case CL_PROGRAM_IL:
      return program.has_source ? "" : program.text;
    case CL_PROGRAM_BUILD_OPTIONS:
      return text(program.options);
    case CL_PROGRAM_BUILD_STATUS:
      return program.build ? std::nullopt : as<cl_build_status>(CL_BUILD_NONE);
    case CL_PROGRAM_BUILD_LOG:
      return program.build ? std::nullopt : text("");
    case CL_PROGRAM_BINARY_TYPE:
      return program.build || program.text.empty() ? std::nullopt
                                                   : as<cl_program_binary_type>(CL_PROGRAM_BINARY_TYPE_NONE);
    default:
      return std::nullopt;
  }
}

Derived of_any_object(const Object& subject, Word query) {
  switch (query) {
    case CL_DEVICE_REFERENCE_COUNT:
    case CL_CONTEXT_REFERENCE_COUNT:
    case CL_QUEUE_REFERENCE_COUNT:
    case CL_MEM_REFERENCE_COUNT:
    case CL_SAMPLER_REFERENCE_COUNT:
    case CL_PROGRAM_REFERENCE_COUNT:
    case CL_KERNEL_REFERENCE_COUNT:
    case CL_EVENT_REFERENCE_COUNT:
      return as<cl_uint>(std::max<Word>(subject.references, 1));
    case CL_QUEUE_CONTEXT:
    case CL_MEM_CONTEXT:
    case CL_SAMPLER_CONTEXT:
    case CL_PROGRAM_CONTEXT:
    case CL_KERNEL_CONTEXT:
    case CL_EVENT_CONTEXT:
      return handle_of(subject.context.get());
    case CL_CONTEXT_PROPERTIES:
    case CL_QUEUE_PROPERTIES_ARRAY:
    case CL_MEM_PROPERTIES:
    case CL_SAMPLER_PROPERTIES:
      return subject.properties;
    case CL_DEVICE_PARENT_DEVICE:
    case CL_DEVICE_PARENT_DEVICE_EXT:
      return handle_of(subject.parent && subject.parent->kind == ObjectKind::device ? subject.parent.get() : nullptr);
    case CL_KERNEL_PROGRAM:
    case CL_EVENT_COMMAND_QUEUE:
      return handle_of(subject.parent.get());
    default:
      return std::nullopt;
  }
}

Derived of_own_kind(const Call& call, const Object& subject, Word query) {
  switch (call.id()) {
    case CallId::clGetContextInfo: {
      const auto& devices = static_cast<const Context&>(subject).devices;
      return query == CL_CONTEXT_DEVICES       ? handles_of(devices)
             : query == CL_CONTEXT_NUM_DEVICES ? as<cl_uint>(devices.size())
                                               : std::nullopt;
    }
    case CallId::clGetCommandQueueInfo:
      return of_queue(static_cast<const Queue&>(subject), query);
    case CallId::clGetMemObjectInfo:
      return of_memory(static_cast<const Memory&>(subject), query);
    case CallId::clGetImageInfo:
      return static_cast<const Memory&>(subject).layout.image.type == 0
                 ? std::nullopt
                 : of_image(static_cast<const Memory&>(subject), query);
    case CallId::clGetSamplerInfo:
      return of_sampler(static_cast<const Sampler&>(subject), query);
    case CallId::clGetProgramInfo:
    case CallId::clGetProgramBuildInfo:
      return of_program(static_cast<const Program&>(subject), query);
    case CallId::clGetKernelInfo:
      return query == CL_KERNEL_FUNCTION_NAME ? text(static_cast<const Kernel&>(subject).name) : std::nullopt;
    case CallId::clGetEventInfo:
      return query == CL_EVENT_COMMAND_TYPE ? as<cl_command_type>(static_cast<const Event&>(subject).type)
                                            : std::nullopt;
    default:
      return std::nullopt;
  }
}

}  // namespace

const std::vector<std::shared_ptr<Object>>& devices_of(const Program& program) {
  return program.devices.empty() && program.context ? program.context->devices : program.devices;
}

std::optional<std::string> derive_answer(const Call& query, const Object& subject) {
  const Word name = query.value("param_name");
  Derived own = of_own_kind(query, subject, name);
  return own ? own : of_any_object(subject, name);
}

bool answer_holds_addresses(const Call& query) {
  const Word name = query.value("param_name");
  return name == CL_CONTEXT_PROPERTIES || name == CL_MEM_HOST_PTR || objects_in_answer(query) != ObjectKind::none;
}

}  // namespace clmimic
