#include "replayer/script/recipes.hpp"

#include "icd/program_code.hpp"

namespace clmimic::script {
namespace {

// A recipe is followed recursively, and links of links could multiply without end.
constexpr std::size_t most_parts = 1024;

std::vector<Header> read_files(const std::vector<Data>& files, const Trace& trace) {
  std::vector<Header> headers;
  headers.reserve(files.size());
  for (const Data& file : files) {
    headers.push_back({file.name, file.blob.read(trace), file.inclusions});
  }
  return headers;
}

}  // namespace

RecipeTexts::RecipeTexts(const Recipe& recipe, const Trace& trace)
    : source_(recipe.source.read(trace)),
      options_(recipe.options),
      headers_(read_files(recipe.headers, trace)),
      embedded_(read_files(recipe.embedded, trace)) {}

bool reached_compiler(const RecordedCall& recorded) {
  const cl_int status = recorded.call.status;
  return status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
         status == CL_INVALID_BUILD_OPTIONS || status == CL_INVALID_COMPILER_OPTIONS ||
         status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES || status == CL_INVALID_BINARY;
}

void Recipes::hear(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  if (call.spec().made == ObjectKind::program && call.returned != 0) {
    hear_creation(recorded);
  } else if (call.id() == CallId::clBuildProgram || call.id() == CallId::clCompileProgram) {
    hear_build(recorded);
  } else if (call.id() == CallId::clGetProgramInfo) {
    const RecipeRef recipe = of_program(call.value("program"));
    for (const Data& data : recorded.data) {
      if (recipe && recipe->call != CallId::clCreateProgramWithSource && data.purpose == Purpose::binary) {
        binaries_.try_emplace(data.blob.digest(), recipe);
      }
    }
  }
}

void Recipes::hear_creation(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  ++programs_made_;
  Entry entry;
  if (call.id() == CallId::clLinkProgram) {
    entry.recipe = link(call);
  } else if (const Data* binary = recorded.find(Purpose::binary)) {
    const auto origin = binaries_.find(binary->blob.digest());
    entry = {origin == binaries_.end() ? nullptr : origin->second, true};
  } else if (call.id() == CallId::clCreateProgramWithSource) {
    const auto recipe = std::make_shared<Recipe>();
    const Data* source = recorded.find(Purpose::source);
    recipe->program = {process_, programs_made_};
    recipe->source = source == nullptr ? Blob{} : source->blob;
    entry.recipe = recipe;
  }
  programs_[call.returned] = std::move(entry);
}

void Recipes::hear_build(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  const auto found = programs_.find(call.value("program"));
  if (found == programs_.end() || !found->second.recipe || found->second.is_reloaded ||
      found->second.recipe->call == CallId::clLinkProgram || !reached_compiler(recorded)) {
    return;
  }
  const auto recipe = std::make_shared<Recipe>();
  recipe->call = call.id();
  recipe->program = found->second.recipe->program;
  recipe->source = found->second.recipe->source;
  recipe->options = call.bytes(Role::options);
  for (const Data& data : recorded.data) {
    if (data.purpose == Purpose::header) {
      recipe->headers.push_back(data);
    }
  }
  for (std::string& name : embedded_header_names(call)) {
    const RecipeRef header = of_program(load<Word>(call.bytes("input_headers"), recipe->embedded.size()));
    recipe->embedded.push_back({.object = header ? header->program.number : 0,
                                .name = std::move(name),
                                .blob = header ? header->source : Blob{}});
  }
  found->second.recipe = recipe;
}

RecipeRef Recipes::link(const Call& call) const {
  const auto recipe = std::make_shared<Recipe>();
  recipe->call = CallId::clLinkProgram;
  recipe->options = call.bytes(Role::options);
  for (const Word handle : words_in(call.bytes("input_programs"))) {
    const RecipeRef part = of_program(handle);
    if (!part || recipe->parts + part->parts > most_parts) {
      return nullptr;
    }
    recipe->parts += part->parts;
    recipe->linked.push_back(part);
  }
  return recipe;
}

RecipeRef Recipes::of_program(Word handle) const {
  const auto found = programs_.find(handle);
  return found == programs_.end() ? nullptr : found->second.recipe;
}

RecipeRef Recipes::of_binary(const Blob& binary) {
  const Digest digest = binary.digest();
  for (; !binaries_.contains(digest) && processes_searched_ < trace_.processes().size(); ++processes_searched_) {
    if (processes_searched_ == process_) {
      continue;
    }
    Recipes other(trace_, processes_searched_);
    other.binaries_ = std::move(binaries_);
    CallReader reader(trace_, processes_searched_);
    while (const RecordedCall* recorded = reader.next()) {
      other.hear(*recorded);
    }
    binaries_ = std::move(other.binaries_);
  }
  const auto found = binaries_.find(digest);
  return found == binaries_.end() ? nullptr : found->second;
}

}  // namespace clmimic::script
