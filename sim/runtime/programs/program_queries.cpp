// Asking about programs and their builds.

#include <sstream>

#include "icd/report.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/programs/build_log.hpp"
#include "sim/runtime/programs/entries.hpp"
#include "sim/runtime/programs/program.hpp"

namespace clmimic::sim {
namespace {

// An entry of the behaviour `program_answers`.
struct OddAnswer {
  ProgramState state;
  cl_uint query;
  std::optional<Reaction> reaction = {};
  std::string bytes = {};
};

// The queries that may have one, with the size of those that give a number.
struct Query {
  std::string_view name;
  cl_uint code;
  std::size_t size = 0;
};

#define QUERY(name, ...) {#name, name, __VA_ARGS__}
constexpr auto queries = std::to_array<Query>({
    QUERY(CL_PROGRAM_BUILD_STATUS, sizeof(cl_build_status)),
    QUERY(CL_PROGRAM_BINARY_TYPE, sizeof(cl_program_binary_type)),
    QUERY(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof(std::size_t)),
    QUERY(CL_PROGRAM_NUM_KERNELS, sizeof(std::size_t)),
    QUERY(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, sizeof(cl_bool)),
    QUERY(CL_PROGRAM_BUILD_OPTIONS),
    QUERY(CL_PROGRAM_BUILD_LOG),
    QUERY(CL_PROGRAM_SOURCE),
    QUERY(CL_PROGRAM_KERNEL_NAMES),
    QUERY(CL_PROGRAM_BINARY_SIZES),
});

OddAnswer parse_odd_answer(const Text& entry) {
  std::string state_name;
  std::string query_name;
  std::string kind;
  std::int64_t number = 0;
  std::istringstream words(entry);
  words >> state_name >> query_name >> kind;
  const bool has_number = static_cast<bool>(words >> number);

  const auto* state = std::ranges::find(program_state_names, state_name);
  const auto* query = std::ranges::find(queries, query_name, &Query::name);
  if (state != program_state_names.end() && query != queries.end()) {
    OddAnswer odd{static_cast<ProgramState>(state - program_state_names.begin()), query->code};
    if (kind == "crash") {
      odd.reaction = Reaction{Reaction::Action::crash};
    } else if (kind == "error" && number < 0) {
      odd.reaction = Reaction{Reaction::Action::refuse, static_cast<cl_int>(number)};
    } else {
      odd.bytes = kind == "is" ? bytes_of(number).substr(0, query->size) : std::string(kind == "blank" ? 1 : 0, '\0');
    }
    if (odd.reaction || kind == "blank" || kind == "nothing" || (kind == "is" && has_number && query->size != 0)) {
      return odd;
    }
  }
  throw Failure(
      fmt::format("the profile's program_answers has '{}', which is no STATE QUERY ANSWER", printable(entry)));
}

const OddAnswer* odd_answer(const Build& build, cl_uint query) {
  static const auto* const all = [] {
    std::vector<OddAnswer> answers;
    std::ranges::transform(behaviours().program_answers, std::back_inserter(answers), parse_odd_answer);
    return new std::vector(std::move(answers));
  }();
  const auto found = std::ranges::find_if(*all, [&](const OddAnswer& odd) {
    return odd.state == build.state && odd.query == query && build.status != CL_BUILD_IN_PROGRESS;
  });
  return found == all->end() ? nullptr : &*found;
}

Result<Answer> give(const OddAnswer& odd) {
  if (odd.reaction) {
    return react(*odd.reaction, "program_answers");
  }
  return Answer::bytes(odd.bytes);
}

std::vector<std::size_t> binary_sizes(const Program& program) {
  std::vector<std::size_t> sizes(program.devices().size());
  for (std::size_t place = 0; place < program.devices().size(); ++place) {
    sizes[place] = program.build(place)->bytes().size();
  }
  return sizes;
}

std::string kernel_names(const Binary& binary) {
  std::string names;
  for (const KernelInfo& kernel : binary.info().kernels) {
    names.append(names.empty() ? "" : ";").append(kernel.name);
  }
  return names;
}

std::vector<cl_device_id> device_handles(const Program& program) {
  std::vector<cl_device_id> handles(program.devices().size());
  std::ranges::transform(program.devices(), handles.begin(), &Device::handle);
  return handles;
}

// That of the first device for which something was built.
std::shared_ptr<const Build> leading_build(const Program& program) {
  for (std::size_t place = 0; place < program.devices().size(); ++place) {
    if (std::shared_ptr<const Build> build = program.build(place); build->status == CL_BUILD_SUCCESS) {
      return build;
    }
  }
  return program.build(0);
}

Result<Answer> answer_about(const Program& program, cl_program_info query) {
  const bool is_of_destructors = query == CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT;
  if (const OddAnswer* odd =
          odd_answer(*leading_build(program), is_of_destructors ? CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT : query)) {
    return give(*odd);
  }
  switch (query) {
    case CL_PROGRAM_REFERENCE_COUNT:
      return Answer::of<cl_uint>(program.reference_count());
    case CL_PROGRAM_CONTEXT:
      return Answer::of<cl_context>(program.context().handle());
    case CL_PROGRAM_NUM_DEVICES:
      return Answer::of<cl_uint>(program.devices().size());
    case CL_PROGRAM_DEVICES:
      return Answer::list<cl_device_id>(device_handles(program));
    case CL_PROGRAM_SOURCE:
      return Answer::text(program.source());
    case CL_PROGRAM_IL:
      return Answer::bytes("");
    case CL_PROGRAM_BINARY_SIZES:
      return Answer::list<std::size_t>(binary_sizes(program));
    case CL_PROGRAM_NUM_KERNELS:
      return Answer::of<std::size_t>(TRY(program.any_executable())->info().kernels.size());
    case CL_PROGRAM_KERNEL_NAMES:
      return Answer::text(kernel_names(*TRY(program.any_executable())));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
      TRY(program.any_executable().status());
      return Answer::of<cl_bool>(CL_FALSE);
    default:
      return refuse(Rule::query_known);
  }
}

// The one query whose buffer is read, not written: it says where each binary goes.
Status copy_binaries(const Program& program, std::size_t capacity, char** destinations, std::size_t* size) {
  if (const OddAnswer* odd = odd_answer(*leading_build(program), CL_PROGRAM_BINARY_SIZES)) {
    TRY(give(*odd).status());
  }
  const std::size_t count = program.devices().size();
  if (destinations != nullptr) {
    TRY(require(Rule::answer_fits, capacity >= count * sizeof(char*)));
    for (std::size_t place = 0; place < std::min(count, capacity / sizeof(char*)); ++place) {
      const std::shared_ptr<const Build> build = program.build(place);
      TRY(require(Rule::binary_destinations_given, destinations[place] != nullptr || build->bytes().empty()));
      if (destinations[place] != nullptr) {
        std::ranges::copy(build->bytes(), destinations[place]);
      }
    }
  }
  if (size != nullptr) {
    *size = count * sizeof(char*);
  }
  return {};
}

Status get_program_info(Program& program, cl_program_info query, std::size_t capacity, void* value, std::size_t* size) {
  if (query == CL_PROGRAM_BINARIES) {
    return copy_binaries(program, capacity, static_cast<char**>(value), size);
  }
  return TRY(answer_about(program, query)).deliver(capacity, value, size);
}

std::size_t global_variables_size(const Build& build) {
  const CountedVariables counted = behaviours().counted_variables;
  if (!build.binary || counted == CountedVariables::none) {
    return 0;
  }
  std::size_t total = counted == CountedVariables::global ? 0 : build.binary->info().constant_memory_size;
  for (const VariableInfo& variable : build.binary->info().variables) {
    total += variable.space == AddressSpace::global ? variable.size : 0;
  }
  return total;
}

std::string respaced(const std::string& options) {
  std::string text;
  std::istringstream words(options);
  for (std::string word; words >> word;) {
    text.append(text.empty() ? "" : " ").append(word);
  }
  return text;
}

Result<Answer> get_build_info(Program& program, Device& device, cl_program_build_info query) {
  const std::optional<std::size_t> place = program.place_of(device);
  TRY(require(Rule::device_in_program, place.has_value()));
  std::shared_ptr<const Build> build = program.build(*place);
  for (const Device* whole = device.parent(); whole && build->status == CL_BUILD_NONE; whole = whole->parent()) {
    build = program.build(program.place_of(*whole).value_or(*place));
  }
  if (const OddAnswer* odd = odd_answer(*build, query)) {
    return give(*odd);
  }
  switch (query) {
    case CL_PROGRAM_BUILD_STATUS:
      return Answer::of<cl_build_status>(build->status);
    case CL_PROGRAM_BUILD_OPTIONS:
      return Answer::text(behaviours().options_are_respaced ? respaced(build->options) : build->options);
    case CL_PROGRAM_BUILD_LOG:
      forget_unread_log(program);
      return Answer::text(build->log + std::string(std::clamp<Number>(behaviours().log_padding, 0, 4096), '\0'));
    case CL_PROGRAM_BINARY_TYPE:
      return Answer::of<cl_program_binary_type>(build->type());
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return Answer::of<std::size_t>(global_variables_size(*build));
    default:
      return refuse(Rule::query_known);
  }
}

}  // namespace

void add_program_query_entries(cl_icd_dispatch& table) {
  table.clGetProgramInfo = entry<get_program_info>;
  table.clGetProgramBuildInfo = entry<get_build_info>;
}

}  // namespace clmimic::sim
