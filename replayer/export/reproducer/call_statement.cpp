#include "replayer/export/reproducer/call_statement.hpp"

#include "icd/constants.hpp"
#include "replayer/export/reproducer/operands.hpp"

namespace clmimic::exporting {
namespace {

using script::Operand;

class CallStatement {
 public:
  CallStatement(Draft& draft, const script::Issue& issue) : draft_(draft), issue_(issue), spec_(spec_of(issue.id)) {}

  // It is one statement however many lines it has, so that a loop never begins in the middle of it.
  CText text() {
    const CText target = add_variables();
    const CText call = c_text(target, target.pattern.empty() ? "" : " = ", spec_.name, "(", arguments(), ")");
    CText text = checked(call);
    if (!remark_.empty()) {
      text.pattern.insert(std::min(text.pattern.find('\n'), text.pattern.size()), "  // " + remark_);
    }
    if (issue_.never_returned) {
      text = c_text(draft_.support.use("expect_no_return("), issue_.serial, ", \"", recorded_name(), "\");\n", text,
                    "\nnote_return(", issue_.serial, ");");
    }
    return text << made_list_;
  }

 private:
  [[nodiscard]] const Operand* operand(ParameterName name) const {
    const std::uint8_t index = spec_.index_of(name);
    return index == no_parameter ? nullptr : &issue_.operands[index];
  }

  [[nodiscard]] std::string_view recorded_name() const { return spec_of(issue_.named_call()).name; }

  // Returns the one that takes the call's result, if any.
  CText add_variables() {
    Variables& variables = draft_.variables;
    if (issue_.event) {
      variables.add(issue_.event, "event");
    }
    if (issue_.block != 0 && spec_.result == ResultKind::pointer) {
      if (issue_.id == CallId::clEnqueueMapImage) {
        draft_.support.use("Pitches");
        variables.add(Variables::pitches(issue_.block), "pitches");
      }
      return variables.add(Variables::block(issue_.block), issue_.id == CallId::clSVMAlloc ? "svm" : "map");
    }
    if (spec_.result == ResultKind::object && !issue_.made.empty()) {
      return add_object(issue_.made.front());
    }
    for (Word index = 0; index < issue_.made.size(); ++index) {
      made_list_ << "\n"
                 << add_object(issue_.made[index]) << " = ((" << c_type_of(issue_.made[index].kind) << "*)made)["
                 << index << "];";
    }
    return {};
  }

  CText add_object(const script::ObjectId& object) {
    Variables& variables = draft_.variables;
    if (object.kind == ObjectKind::memory) {
      return variables.add(object, operand("image_format") != nullptr  ? "image"
                                   : issue_.id == CallId::clCreatePipe ? "pipe"
                                                                       : "buffer");
    }
    std::string subject;
    if (const Operand* name = operand("kernel_name")) {
      subject = name->bytes;
    } else if (const Operand* original = operand("source_kernel")) {
      subject = variables.subject(original->object);
    }
    return variables.add(object, name_of(object.kind), subject);
  }

  CText arguments() {
    std::optional<TypedValue> typed;
    if (issue_.id == CallId::clSetKernelArg && operand("arg_value")->kind == Operand::Kind::bytes) {
      typed = typed_value(draft_.variables, *operand("arg_value"),
                          issue_.parameter ? issue_.parameter->type.get() : nullptr);
    }
    remark_ = remark(typed.has_value());
    CText list;
    for (std::size_t index = 0; const Parameter& parameter : spec_.parameters()) {
      list << (index == 0 ? "" : ", ");
      if (typed && parameter.role == Role::count) {
        list << "sizeof(" << typed->type << ")";
      } else if (typed && parameter.role == Role::kernel_value) {
        list << typed->pointer;
      } else {
        list << argument(parameter, issue_.operands[index]);
      }
      ++index;
    }
    return list;
  }

  [[nodiscard]] std::string remark(bool is_typed) const {
    if (issue_.is_added) {
      return "added";
    }
    if (issue_.lacks_input) {
      return "The trace does not have the bytes that it was given.";
    }
    if (!issue_.dropped_options.empty()) {
      return comment_text(fmt::format("Options left out: {}", fmt::join(issue_.dropped_options, " ")));
    }
    if (!issue_.parameter) {
      return {};
    }
    const Operand& value = *operand("arg_value");
    const bool needs_spelling = !is_typed && value.kind == Operand::Kind::bytes && value.patches.empty();
    const auto spelt = needs_spelling ? values::value_text(*issue_.parameter->type, value.bytes) : std::nullopt;
    return comment_text(spelt ? fmt::format("{} = {}", issue_.parameter->name, *spelt) : issue_.parameter->name);
  }

  CText argument(const Parameter& parameter, const Operand& value) {
    if (parameter.role == Role::errcode) {
      return issue_.status ? c_text("&", status()) : "NULL";
    }
    switch (value.kind) {
      case Operand::Kind::object:
        return draft_.variables.name(value.object);
      case Operand::Kind::address:
        return draft_.variables.pointer(value.address);
      case Operand::Kind::bytes:
        return pointer_to_input(draft_.variables, spec_, parameter, value);
      case Operand::Kind::source:
        return c_text(draft_.support.use("read_source("), string_literal(draft_.data.store_source(value.bytes)), ")");
      case Operand::Kind::output:
        return output(parameter, value.number);
      default:
        return parameter.role < Role::handle ? number(value.number, parameter.notation) : "NULL";
    }
  }

  static CText number(Word value, Notation notation) {
    switch (notation) {
      case Notation::decimal:
        return c_text(value);
      case Notation::constant:
        return constant_text(value);
      case Notation::execution_status:
        return static_cast<cl_int>(value) < 0 ? status_text(static_cast<cl_int>(value)) : number_text(value, notation);
      default: {
        std::string flags;
        for (const char letter : number_text(value, notation)) {
          flags += letter == '|' ? " | " : std::string(1, letter);
        }
        return flags;
      }
    }
  }

  CText output(const Parameter& parameter, Word size) {
    if (parameter.role == Role::event_out) {
      return issue_.event ? c_text("&", draft_.variables.name(issue_.event)) : "&(cl_event){NULL}";
    }
    if (issue_.id == CallId::clEnqueueMapImage && issue_.block != 0) {
      return c_text("&", draft_.variables.name(Variables::pitches(issue_.block)),
                    parameter.name == "image_row_pitch" ? ".row" : ".slice");
    }
    if (parameter.role == Role::array_out) {
      draft_.scratch.insert("void* made");
      return c_text("made = ", draft_.support.use("allocate("), size, ", 8)");
    }
    return c_text("(void*)&(cl_ulong){0}");
  }

  std::string_view status() {
    draft_.scratch.insert("cl_int status");
    return "status";
  }

  CText checked(const CText& call) {
    if (issue_.id == CallId::clSVMAlloc && issue_.block != 0) {
      const CText pointer = draft_.variables.name(Variables::block(issue_.block));
      return c_text(call, ";\n", check(c_text(pointer, " != NULL ? CL_SUCCESS : CL_OUT_OF_RESOURCES"), CL_SUCCESS));
    }
    const bool returns_status = spec_.result == ResultKind::status;
    if (!issue_.status || (!returns_status && spec_.index_of(Role::errcode) == no_parameter)) {
      return c_text(call, ";");
    }
    const bool builds = spec_.index_of(Role::options) != no_parameter;
    if (returns_status && !builds) {
      return check(call, *issue_.status);
    }
    CText text = returns_status ? c_text(status(), " = ", call, ";\n") : c_text(call, ";\n");
    if (builds && (returns_status || !issue_.made.empty())) {
      text << "if (status != CL_SUCCESS) " << draft_.support.use("print_log(")
           << draft_.variables.name(returns_status ? issue_.operands.front().object : issue_.made.front()) << ");\n";
    }
    return text << check(status(), *issue_.status);
  }

  CText check(const CText& result, cl_int recorded) {
    if (recorded == CL_SUCCESS) {
      return c_text(draft_.support.use("CHECK("), issue_.serial, ", ", result, ");");
    }
    return c_text(draft_.support.use("expect_error("), issue_.serial, ", \"", recorded_name(), "\", ",
                  status_text(recorded), ", ", result, ");");
  }

  Draft& draft_;
  const script::Issue& issue_;
  const CallSpec& spec_;
  std::string remark_;
  // Assigns what the call left in an array.
  CText made_list_;
};

}  // namespace

void write_call(Draft& draft, const script::Issue& issue) {
  draft.add(CallStatement(draft, issue).text());
  const CallKind kind = spec_of(issue.id).kind;
  if (kind == CallKind::retain) {
    draft.variables.retain(issue.operands.front().object);
  } else if (kind == CallKind::release) {
    draft.variables.release(issue.operands.front().object);
  }
}

}  // namespace clmimic::exporting
