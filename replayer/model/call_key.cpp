// key_of: which of a call's parameters count, by their roles in the call table.

#include <bit>

#include "icd/constants.hpp"
#include "replayer/model/programs.hpp"
#include "traces/call_text.hpp"

namespace clmimic {
namespace {

// Extensions pass pointers in properties that are unknown here. No size is as large, and flags have few bits.
bool is_address_property(Word name, Word value) {
  const bool looks_like_address = value >> 40U != 0 && value >> 48U == 0 && std::popcount(value) > 4;
  return looks_like_address || (name >= CL_GL_CONTEXT_KHR && name <= CL_CGL_SHAREGROUP_KHR) ||
         name == CL_PRINTF_CALLBACK_ARM;
}

class CallKey {
 public:
  CallKey(Model& model, const Call& call, Fields* fields) : model_(model), call_(call), key_(fields) {}

  Digest compute(const Code& code) {
    key_.add("the call", static_cast<Word>(call_.id()));
    for (std::size_t index = 0; index < call_.spec().parameter_count; ++index) {
      add_parameter(index);
    }
    if (call_.spec().made == ObjectKind::program || call_.spec().index_of(Role::options) != no_parameter) {
      add_code(model_, call_, code, key_);
    } else if (call_.spec().kind == CallKind::query) {
      add_state_behind_query();
    } else if (is_unmap(call_.id())) {
      add_mapping();
    }
    return key_.digest();
  }

 private:
  void add_parameter(std::size_t index) {
    const Parameter& parameter = call_.spec().slots[index];
    const Word value = call_.arguments[index];
    const std::string_view bytes = call_.bytes_at(index);
    switch (parameter.role) {
      case Role::count:
        add_count(parameter, value, call_.spec().slots[index + 1].role);
        break;
      case Role::number:
        add_number(parameter, value);
        break;
      case Role::capacity:
        if (call_.spec().kind != CallKind::query) {
          add_number(parameter, value);
        }
        break;
      case Role::handle:
        add_handle(parameter.name, value);
        break;
      case Role::handles:
        add_presence(parameter, value);
        std::ranges::for_each(words_in(bytes), [&](Word handle) { add_handle(parameter.name, handle); });
        break;
      case Role::wait_list:
        add_wait_list(parameter, bytes);
        break;
      case Role::svm_pointer:
        add_svm_pointer(parameter.name, value);
        break;
      case Role::svm_pointers:
        std::ranges::for_each(words_in(bytes), [&](Word address) { add_svm_pointer(parameter.name, address); });
        break;
      case Role::kernel_value:
        add_presence(parameter, value);
        add_kernel_value(parameter, bytes);
        break;
      case Role::properties:
        add_properties(parameter, bytes);
        break;
      case Role::array:
      case Role::text:
      case Role::texts:
      case Role::partition:
        add_pointee(parameter, value, bytes);
        break;
      default:
        if (matters_if_null(parameter)) {
          add_presence(parameter, value);
        }
    }
  }

  [[nodiscard]] bool matters_if_null(const Parameter& parameter) const {
    switch (parameter.role) {
      case Role::options:
      case Role::errcode:
        return false;
      case Role::event_out:
        return call_.id() == CallId::clEnqueueMarker;
      case Role::array_out:
      case Role::count_out:
        return call_.spec().kind != CallKind::query;
      case Role::code:
        return call_.id() != CallId::clCreateProgramWithSource || parameter.key != "lengths";
      case Role::opaque:
        return parameter.key != "user_data" || call_.value(Role::function) == 0;
      default:
        return true;
    }
  }

  void add_number(const Parameter& parameter, Word value) {
    if (Field* field = key_.add(parameter.name, value)) {
      field->text = number_text(value, parameter.notation);
      if (const Kernel* kernel =
              parameter.key == "arg_size" ? model_.objects.find<Kernel>(call_.value("kernel")) : nullptr) {
        field->name = "the size of " + describe_argument(*kernel, call_.value("arg_index"));
      }
    }
  }

  // Programs prune finished events from wait lists, and a source is the same however it is cut into strings.
  void add_count(const Parameter& parameter, Word count, Role counted) {
    if (counted != Role::wait_list && counted != Role::code) {
      add_number(parameter, count);
    } else if (counted == Role::code) {
      add_presence(parameter, count);
    }
  }

  void add_presence(const Parameter& parameter, Word value) {
    if (Field* field = key_.add(parameter.name, Word{value != 0})) {
      field->text = value != 0 ? "given" : "not given";
    }
  }

  void add_handle(std::string_view name, Word handle) {
    const Object* object = model_.objects.find(handle);
    if (Field* field = key_.add(name, object != nullptr ? object->identity : Digest{handle != 0, 0})) {
      field->text = handle == 0 ? "NULL" : describe(object);
    }
  }

  // Only whether the driver would accept it.
  void add_wait_list(const Parameter& parameter, std::string_view events) {
    const Object* queue = model_.objects.find(call_.value("command_queue"));
    const Context* context = queue != nullptr ? queue->context.get() : nullptr;
    const Word count = call_.arguments[parameter.counted_by];
    const bool has_list = call_.value(Role::wait_list) != 0;
    std::string_view fault;
    if (count != 0 && !has_list) {
      fault = "NULL, with a count";
    } else if (count == 0 && (has_list || parameter.key == "event_list")) {
      fault = "empty";
    }
    for (const Word handle : words_in(events)) {
      const Event* event = model_.objects.find<Event>(handle);
      if (event == nullptr) {
        fault = "not all events";
      } else if (context != nullptr && event->context.get() != context) {
        fault = "from another context";
      } else {
        context = event->context.get();
      }
    }
    if (Field* field = key_.add_bytes(parameter.name, fault)) {
      field->text = fault.empty() ? "valid" : fault;
    }
  }

  void add_svm_pointer(std::string_view name, Word address) {
    const Word start = model_.svm_allocation_at(address);
    const auto allocation = model_.allocation_of(start);
    // Where a kernel's argument points counts when the kernel is launched.
    if (call_.has("kernel")) {
      key_.add(name, Word{allocation != nullptr || address == 0});
      return;
    }
    if (Field* field =
            key_.add(name, allocation ? combine(allocation->identity, address - start) : Digest{address != 0, 0})) {
      field->text = allocation     ? fmt::format("byte {} of {} of SVM", address - start, allocation->size)
                    : address != 0 ? "host memory"
                                   : "NULL";
    }
  }

  // An argument's value counts when the kernel is launched. Here only its sort decides whether it is accepted.
  void add_kernel_value(const Parameter& parameter, std::string_view bytes) {
    if (call_.value("param_name") == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
      std::ranges::for_each(words_in(bytes), [&](Word address) { add_svm_pointer(parameter.name, address); });
      return;
    }
    if (call_.id() == CallId::clSetKernelExecInfo) {
      key_.add_bytes(parameter.name, bytes);
      return;
    }
    const Object* object = bytes.size() == sizeof(Word) ? model_.objects.find(load<Word>(bytes)) : nullptr;
    Word sort = object == nullptr ? 0 : static_cast<Word>(object->kind);
    if (object != nullptr && object->kind == ObjectKind::memory) {
      sort = static_cast<const Memory*>(object)->type;
    }
    if (Field* field = key_.add(parameter.name, sort)) {
      field->text = object == nullptr ? "a plain value or a stale handle" : describe(object);
    }
  }

  void add_properties(const Parameter& parameter, std::string_view properties) {
    for (std::size_t index = 0; load<Word>(properties, index) != 0; index += 2) {
      const auto name = load<Word>(properties, index);
      const auto value = load<Word>(properties, index + 1);
      if (Field* field = key_.add(parameter.name, name)) {
        field->text = constant_name(name);
      }
      if (name == CL_CONTEXT_PLATFORM) {
        add_handle("CL_CONTEXT_PLATFORM", value);
      } else if (Field* field = key_.add(parameter.name, is_address_property(name, value) ? Word{value != 0} : value)) {
        field->text = fmt::format("{} = {}", constant_name(name), value);
      }
    }
  }

  void add_pointee(const Parameter& parameter, Word pointer, std::string_view bytes) {
    // A fill's pattern, like an argument's value, is part of the command.
    if (parameter.key == "pattern") {
      add_presence(parameter, pointer);
      return;
    }
    cl_image_desc image{};
    if (parameter.notation == Notation::image_desc && !bytes.empty()) {
      const cl_image_desc given = image_description(call_);
      add_handle("image_desc.mem_object", to_word(given.mem_object));
      // Field by field, so that the structure's own padding stays zero.
      std::memset(&image, 0, sizeof(image));
      image.image_type = given.image_type;
      std::memcpy(&image.image_width, &given.image_width,
                  offsetof(cl_image_desc, mem_object) - offsetof(cl_image_desc, image_width));
      bytes = bytes_of(image);
    }
    if (Field* field = key_.add_bytes(parameter.name, pointer == 0 ? "NULL" : bytes)) {
      field->text = pointer == 0 ? "NULL" : pointee_text(parameter, bytes);
    }
  }

  // Some answers depend on more than how the object was made.
  void add_state_behind_query() {
    const Object* subject = model_.objects.find(call_.arguments[0]);
    if (subject == nullptr || subject->kind != call_.spec().slots[0].object) {
      return;
    }
    const auto is_about = [&](ObjectKind kind) { return subject->kind == kind; };
    switch (call_.value("param_name")) {
      case CL_DEVICE_REFERENCE_COUNT:
      case CL_CONTEXT_REFERENCE_COUNT:
      case CL_QUEUE_REFERENCE_COUNT:
      case CL_MEM_REFERENCE_COUNT:
      case CL_SAMPLER_REFERENCE_COUNT:
      case CL_PROGRAM_REFERENCE_COUNT:
      case CL_KERNEL_REFERENCE_COUNT:
      case CL_EVENT_REFERENCE_COUNT:
        key_.add("references", subject->references);
        break;
      case CL_MEM_MAP_COUNT:
        key_.add("mappings", is_about(ObjectKind::memory) ? static_cast<const Memory*>(subject)->mappings.size() : 0);
        break;
      case CL_KERNEL_LOCAL_MEM_SIZE:
        if (const Word local = is_about(ObjectKind::kernel) ? static_cast<const Kernel*>(subject)->local_bytes() : 0;
            local != 0) {
          key_.add("local memory", local);
        }
        break;
      case CL_PROGRAM_SOURCE:
      case CL_PROGRAM_BUILD_OPTIONS:
        if (is_about(ObjectKind::program)) {
          const auto& program = static_cast<const Program&>(*subject);
          key_.add("the exact text", combine(digest_of(program.text), digest_of(program.options)));
        }
        break;
      default:
        break;
    }
  }

  void add_mapping() {
    const auto* mappings = model_.mappings_for(call_);
    const Word pointer = call_.value("mapped_ptr") + call_.value("svm_ptr");
    const bool is_mapped = mappings != nullptr && std::ranges::any_of(*mappings, [&](const auto& mapping) {
                             return mapping->pointer == pointer;
                           });
    if (Field* field = key_.add("the pointer", Word{is_mapped})) {
      field->text = is_mapped ? "mapped" : "not mapped";
    }
  }

  Model& model_;
  const Call& call_;
  Fingerprint key_;
};

}  // namespace

Digest key_of(Model& model, const Call& call, const Code& code, Fields* fields) {
  return CallKey(model, call, fields).compute(code);
}

}  // namespace clmimic
