#include "tests/fuzz/exercise.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "icd/report.hpp"
#include "icd/source/tokens.hpp"
#include "replayer/script/script.hpp"
#include "tests/fuzz/frames.hpp"
#include "traces/call_reader.hpp"
#include "traces/recorded_driver.hpp"

namespace clmimic::fuzzing {
namespace {

namespace fs = std::filesystem;

// What the harness has found. It is no Failure, so the code under test lets it pass.
struct Fault : std::logic_error {
  using std::logic_error::logic_error;
};

// Gives a command its options, by their longest names. What has no dashes takes the traces in turn.
class GivenOptions final : public CommandLine {
 public:
  using Values = std::map<std::string_view, std::string>;

  GivenOptions(std::vector<std::string> traces, Values values)
      : traces_(std::move(traces)), values_(std::move(values)) {}

  void add_flag(const Setting& setting, bool& value) override { value = values_.erase(name_of(setting)) != 0; }
  void add_text(const Setting& setting, std::string_view /*placeholder*/, std::string& value,
                bool /*is_required*/) override {
    if (!setting.option.starts_with('-')) {
      value = traces_.at(traces_taken_++);
    } else if (auto given = values_.extract(name_of(setting))) {
      value = given.mapped();
    }
  }
  void add_list(const Setting& /*setting*/, std::string_view /*placeholder*/,
                std::vector<std::string>& /*values*/) override {}
  void add_count(const Setting& /*setting*/, unsigned& /*value*/) override {}
  void add_seconds(const Setting& /*setting*/, double& /*value*/) override {}
  void add_program(std::vector<std::string>& /*words*/) override {}

  void require_all_taken() const {
    if (!values_.empty()) {
      throw Fault(fmt::format("the command has no option {}", values_.begin()->first));
    }
  }

 private:
  static std::string_view name_of(const Setting& setting) {
    return setting.option.substr(setting.option.rfind(',') + 1);
  }

  std::vector<std::string> traces_;
  std::size_t traces_taken_ = 0;
  Values values_;
};

class Capture {
 public:
  explicit Capture(int descriptor) : descriptor_(descriptor), saved_(dup(descriptor)) {
    std::ignore = std::fflush(nullptr);
    dup2(file_.descriptor(), descriptor_);
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    std::ignore = std::fflush(nullptr);
    dup2(saved_, descriptor_);
    close(saved_);
  }

  [[nodiscard]] std::string text() const {
    std::ignore = std::fflush(nullptr);
    return contents_of(file_);
  }

 private:
  File file_ = File::in_memory("output");
  int descriptor_;
  int saved_;
};

void require_plain_text(std::string_view text, std::string_view where) {
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\t') || c == 0x7f; };
  const std::size_t place =
      std::min<std::size_t>(std::ranges::find_if(text, is_control) - text.begin(), text.find("\xc2\x9b"));
  if (place != text.size()) {
    throw Fault(fmt::format("{} has a control character: {}", where,
                            printable(text.substr(place - std::min<std::size_t>(place, 80), 100))));
  }
}

void require_json(const std::string& text) {
  if (!text.empty() && !nlohmann::json::accept(text)) {
    throw Fault("the output is not JSON");
  }
}

void require_no_include(std::string_view source) {
  Lexer lexer(source);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (token.kind == TokenKind::directive_start && is_include_directive(lexer.next().text)) {
      throw Fault("a sealed source includes a file");
    }
  }
}

std::string text_of(const fs::path& path) { return fs::exists(path) ? contents_of(File(path, O_RDONLY)) : ""; }

// Any other exception means that something was not checked.
template <typename Work>
void attempt(std::string_view what, const Work& work) {
  try {
    work();
  } catch (const Failure& failure) {
    require_plain_text(failure.what(), fmt::format("the refusal of {}", what));
  } catch (const std::exception& other) {
    throw Fault(fmt::format("{}: {}", what, other.what()));
  }
}

void run_command(std::string_view name, Action (*declare)(CommandLine&), const std::vector<std::string>& traces,
                 const GivenOptions::Values& values) {
  const Capture out(STDOUT_FILENO);
  const Capture err(STDERR_FILENO);
  attempt(name, [&] {
    GivenOptions options(traces, values);
    const Action action = declare(options);
    options.require_all_taken();
    action();
  });
  require_plain_text(out.text() + err.text(), fmt::format("the output of {}", name));
  if (values.contains("--json")) {
    require_json(out.text());
  }
}

// What rerun would issue.
void read_scripts(const std::string& path) {
  const Trace trace(path);
  const auto seal = [](script::ProgramPlace /*place*/, const RecordedBuild& build) {
    SealedProgram sealed = seal_program(build);
    require_no_include(sealed.source);
    return sealed;
  };
  for (std::uint32_t process = 0; process < trace.processes().size(); ++process) {
    script::Script script(trace, process, {.issues_telling_queries = true, .describes_results = true, .seal = seal});
    while (script.next() != nullptr) {
    }
  }
}

std::string last_kernel_in(const std::string& path) {
  std::string name = "all";
  attempt("reading", [&] {
    const Trace trace(path);
    for (std::uint32_t process = 0; process < trace.processes().size(); ++process) {
      CallReader reader(trace, process);
      while (const RecordedCall* recorded = reader.next()) {
        name = recorded->call.id() == CallId::clCreateKernel ? recorded->call.bytes("kernel_name") : name;
      }
    }
  });
  return name;
}

void run_commands(const fs::path& directory) {
  const std::string in = directory / "in.trace";
  const std::string other = directory / "other.trace";
  const fs::path outputs = directory / "outputs";
  run_command("show", show_command, {in}, {});
  run_command("show --json", show_command, {in}, {{"--json", ""}});
  run_command("show --failed", show_command, {in}, {{"--failed", ""}, {"--range", "20-"}});
  run_command("show --private", show_command, {in}, {{"--private", ""}});
  run_command("show --extract", show_command, {in}, {{"--extract", outputs / "extracted"}, {"--format", "npy"}});
  run_command("diff", diff_command, {other, in}, {});
  run_command("diff --json", diff_command, {in, other}, {{"--json", ""}});
  run_command("export --to perfetto", export_command, {in}, {{"--to", "perfetto"}, {"--output", outputs / "timeline"}});
  require_json(text_of(outputs / "timeline"));
  run_command("export --to c", export_command, {in}, {{"--to", "c"}, {"--output", outputs / "reproducer"}});
  require_plain_text(text_of(outputs / "reproducer" / "main.c"), "main.c");
  const std::string trimmed = outputs / "trimmed";
  run_command("trim", trim_command, {in}, {{"--output", trimmed}});
  run_command("trim --keep", trim_command, {in},
              {{"--output", trimmed}, {"--force", ""}, {"--keep", last_kernel_in(in)}, {"--drop-data", ""}});
  attempt("rerun", [&] { read_scripts(in); });
  attempt("--as", [&] { read_recorded_driver(in); });

  for (const fs::path& path : fs::directory_iterator(outputs)) {
    const std::array named{"extracted", "timeline", "reproducer", "trimmed"};
    if (std::ranges::count(named, path.filename().string()) == 0) {
      throw Fault(fmt::format("{} was written", printable(path.string())));
    }
  }
}

}  // namespace

Exerciser::Exerciser() {
  std::string pattern = fs::temp_directory_path() / "clmimic-fuzz-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw SystemFailure("cannot make a temporary directory", errno);
  }
  directory_ = pattern;
}

Exerciser::~Exerciser() {
  std::error_code ignored;
  fs::remove_all(directory_, ignored);
}

std::string Exerciser::run(std::string_view trace, std::string_view other) const {
  std::ofstream(directory_ / "in.trace") << trace;
  std::ofstream(directory_ / "other.trace") << other;
  fs::remove_all(directory_ / "outputs");
  fs::create_directory(directory_ / "outputs");
  try {
    run_commands(directory_);
  } catch (const Fault& fault) {
    return fault.what();
  }
  return {};
}

}  // namespace clmimic::fuzzing
