#include "replayer/model/programs.hpp"

#include "icd/program_code.hpp"
#include "icd/report.hpp"
#include "replayer/source/canonical_text.hpp"

namespace clmimic {
namespace {

using Unit = ProgramLibrary::Unit;

void set_code(Program& program, const Digest& code) {
  program.code = code;
  program.identity = combine(program.context ? program.context->identity : Digest{}, code);
}

// The texts that one build reads: the source first.
struct BuildTexts {
  BuildTexts(const Model& model, const Call& call, const Code& code)
      : program(model.objects.find<Program>(call.value("program"))), embedded(embedded_headers(model, call)) {
    if (program == nullptr || !program->has_source) {
      return;
    }
    all.emplace_back(program->text);
    for (const std::vector<Header>* list : {&embedded, &code.headers}) {
      for (const Header& header : *list) {
        headers.push_back(&header);
        all.emplace_back(header.text);
      }
    }
  }

  const Program* program;
  const std::vector<Header> embedded;
  std::vector<const Header*> headers;
  std::vector<std::string_view> all;
};

void add_text(Fingerprint& key, std::string_view name, const Digest& digest, std::string_view text) {
  if (Field* field = key.add(name, digest)) {
    field->source_code = text;
  }
}

void add_build_inputs(Model& model, const Call& call, const Code& code, Fingerprint& key) {
  const std::string_view options = call.bytes(Role::options);
  const BuildTexts texts(model, call, code);
  if (Field* field = key.add_bytes("options", canonical_options(options, texts.all))) {
    field->text = fmt::format("\"{}\"", printable(options));
  }
  if (texts.all.empty()) {
    return;
  }
  // One text can give meaning to the line numbers or file names of another.
  std::string uses;
  for (const std::string_view macro : {"__LINE__", "__FILE__"}) {
    const auto mentions = [&](std::string_view text) {
      return memmem(text.data(), text.size(), macro.data(), macro.size()) != nullptr;
    };
    if (mentions(options) || std::ranges::any_of(texts.all, mentions)) {
      uses.append(macro).append(" ");
    }
  }
  ProgramLibrary& library = model.knowledge.programs;
  const std::array<std::string_view, 1> shared_uses{uses};
  for (const Header* header : texts.headers) {
    add_text(key, fmt::format("header '{}'", printable(header->name)),
             library.digest_of_text(header->text, Unit::part, shared_uses, digest_of(uses)), header->text);
  }
  key.add("no more headers", texts.headers.size());

  // The source counts again, because its headers, its options or a later link may use what it seemed to leave unused.
  std::vector<std::string_view> others(texts.all.begin() + 1, texts.all.end());
  others.push_back(options);
  Digest others_digest;
  for (const std::string_view other : others) {
    others_digest = combine(others_digest, digest_of(other));
  }
  const Unit unit = call.id() == CallId::clCompileProgram ? Unit::part : Unit::whole_program;
  add_text(key, "the source", library.digest_of_text(texts.program->text, unit, others, others_digest),
           texts.program->text);
}

std::vector<std::shared_ptr<Object>> listed_devices(const Model& model, const Call& call) {
  std::vector<std::shared_ptr<Object>> devices;
  for (const Word device : words_in(call.bytes("device_list"))) {
    devices.push_back(model.objects.share<Device>(device));
  }
  std::erase(devices, nullptr);
  return devices;
}

Digest digest_of_code(Model& model, const Call& call, const Code& code) {
  Fingerprint key;
  key.add("call", static_cast<Word>(call.id()));
  add_code(model, call, code, key);
  return key.digest();
}

void link(Model& model, const Call& call, Program& linked) {
  std::vector<std::string_view> texts;
  std::string options;
  bool has_all_sources = true;
  Digest code = linked.code;
  for (const Word handle : words_in(call.bytes("input_programs"))) {
    const Program* input = model.objects.find<Program>(handle);
    code = combine(code, input != nullptr ? input->code : Digest{});
    has_all_sources = has_all_sources && input != nullptr && input->build && !input->build->texts.empty();
    if (has_all_sources) {
      texts.insert(texts.end(), input->build->texts.begin(), input->build->texts.end());
      options += input->build->options + " ";
    }
  }
  if (!has_all_sources) {
    texts.clear();
  }
  linked.options = call.bytes(Role::options);
  set_code(linked, code);
  const bool is_library = linked.options.find("-create-library") != std::string::npos;
  linked.build = model.knowledge.programs.add_build(code, texts, std::move(options), is_library);
}

}  // namespace

std::vector<Header> embedded_headers(const Model& model, const Call& call) {
  std::vector<Header> headers;
  for (std::string& name : embedded_header_names(call)) {
    const Program* program = model.objects.find<Program>(load<Word>(call.bytes("input_headers"), headers.size()));
    headers.push_back({std::move(name), program != nullptr ? program->text : ""});
  }
  return headers;
}

void add_code(Model& model, const Call& call, const Code& code, Fingerprint& key) {
  if (call.spec().index_of(Role::options) != no_parameter) {
    add_build_inputs(model, call, code, key);
    return;
  }
  key.add_bytes("kernel_names", call.bytes("kernel_names"));
  for (const std::string& piece : code.pieces) {
    if (call.id() == CallId::clCreateProgramWithSource) {
      add_text(key, "the source", model.knowledge.programs.digest_of_text(piece, Unit::whole_program), piece);
    } else if (Field* field = key.add(call.has("il") ? "the IL" : "the binary", digest_of(piece))) {
      field->content = {{0, piece.size(), Origin::from_host(Blob::of(piece, model.knowledge.contents)), 0}};
    }
  }
}

std::shared_ptr<Program> make_program(Model& model, const Call& call, Code& code) {
  auto program = std::make_shared<Program>();
  program->context = model.objects.share<Context>(call.value("context"));
  program->devices = listed_devices(model, call);
  set_code(*program, digest_of_code(model, call, code));
  if (call.id() == CallId::clLinkProgram) {
    link(model, call, *program);
  } else if (call.id() == CallId::clCreateProgramWithBinary) {
    program->build = model.knowledge.programs.origin_of(code.pieces);
    program->is_reloaded = program->build != nullptr;
    if (program->is_reloaded) {
      set_code(*program, program->build->code);
    }
    for (const std::string& binary : code.pieces) {
      model.knowledge.programs.add_binary(digest_of(binary), nullptr);
    }
  } else if (!code.pieces.empty()) {
    program->text = std::move(code.pieces.front());
    program->has_source = call.id() == CallId::clCreateProgramWithSource;
  }
  return program;
}

void apply_build(Model& model, const Call& call, const Code& code) {
  Program* program = model.objects.find<Program>(call.value("program"));
  const bool was_attempted = call.succeeded() || call.status == CL_BUILD_PROGRAM_FAILURE ||
                             call.status == CL_COMPILE_PROGRAM_FAILURE || call.status == CL_INVALID_BUILD_OPTIONS ||
                             call.status == CL_INVALID_COMPILER_OPTIONS;
  if (program == nullptr || !was_attempted) {
    return;
  }
  program->options = call.bytes(Role::options);
  if (program->is_reloaded) {
    return;
  }
  Digest built = combine(program->code, digest_of_code(model, call, code));
  // A second build may be for other devices, with other options.
  if (program->build) {
    for (const auto& device : listed_devices(model, call)) {
      built = combine(built, device->identity);
    }
  }
  // After two builds, which options a kernel was built with depends on the device, so nothing is assumed of it.
  const bool is_for_some_devices =
      program->build && call.value("device_list") != 0 && program->options != program->build->options;
  const BuildTexts texts(model, call, code);
  program->build =
      model.knowledge.programs.add_build(built, is_for_some_devices ? std::span<const std::string_view>{} : texts.all,
                                         program->options, call.id() == CallId::clCompileProgram);
  set_code(*program, built);
}

void specialise(Model& model, const Call& call) {
  if (Program* program = model.objects.find<Program>(call.value("program"))) {
    set_code(*program, combine(program->code, call.value("spec_id"), digest_of(call.bytes("spec_value"))));
  }
}

std::shared_ptr<Kernel> make_kernel(const std::shared_ptr<Program>& program, std::string name) {
  auto kernel = std::make_shared<Kernel>();
  kernel->identity = combine(program->identity, digest_of(name));
  kernel->context = program->context;
  kernel->parent = program;
  kernel->build = program->build;
  if (program->build && program->build->analysis) {
    kernel->parameters = program->build->analysis->parameters(name);
  }
  kernel->name = std::move(name);
  return kernel;
}

}  // namespace clmimic
