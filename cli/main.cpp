#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <span>

#include "cli/command.hpp"
#include "icd/report.hpp"
#include "traces/limits.hpp"

namespace clmimic {
namespace {

class Subcommand final : public CommandLine {
 public:
  explicit Subcommand(CLI::App& parser) : parser_(parser) {}

  void add_flag(const Setting& setting, bool& value) override {
    parser_.add_flag(std::string(setting.option), value, std::string(setting.help))->envname(setting.variable);
  }
  void add_text(const Setting& setting, std::string_view placeholder, std::string& value, bool is_required) override {
    add(setting, placeholder, value)->required(is_required);
  }
  void add_list(const Setting& setting, std::string_view placeholder, std::vector<std::string>& values) override {
    add(setting, placeholder, values)->delimiter(list_separator)->allow_extra_args(false);
  }
  void add_count(const Setting& setting, unsigned& value) override {
    add(setting, "N", value)->check(CLI::Range(1, UINT16_MAX).description(""));
  }
  void add_seconds(const Setting& setting, double& value) override {
    constexpr double a_year = 365 * 24 * 3600;
    add(setting, "SECONDS", value)
        ->check(CLI::Range(0.001, a_year).description(""))
        ->default_str(value == 0 ? "" : fmt::to_string(value));
  }
  void add_program(std::vector<std::string>& words) override {
    program_ = &words;
    parser_.footer("The program and its arguments follow, after --.");
  }

  void set_program(std::vector<std::string> words) const {
    if (program_ == nullptr && !words.empty()) {
      throw Failure(fmt::format("'{}' runs no program", parser_.get_name()));
    }
    if (program_ != nullptr && words.empty()) {
      throw Failure(
          fmt::format("no program to run; the form is: clmimic {} ... -- PROGRAM [ARGUMENT]...", parser_.get_name()));
    }
    if (program_ != nullptr) {
      *program_ = std::move(words);
    }
  }

 private:
  template <typename Value>
  CLI::Option* add(const Setting& setting, std::string_view placeholder, Value& value) {
    return parser_.add_option(std::string(setting.option), value, std::string(setting.help))
        ->envname(setting.variable)
        ->type_name(std::string(placeholder));
  }

  CLI::App& parser_;
  std::vector<std::string>* program_ = nullptr;
};

struct CommandEntry {
  const char* name;
  const char* summary;
  Action (*declare)(CommandLine&);
};

constexpr std::array commands{
    CommandEntry{"run", "Run a program on the simulator", run_command},
    CommandEntry{"matrix", "Run a program under several profiles, and compare the runs", matrix_command},
    CommandEntry{"sweep", "Fail each of a program's calls in turn, and say what it made of that", sweep_command},
    CommandEntry{"record", "Run a program on the real driver or the simulator, and write a trace", record_command},
    CommandEntry{"replay", "Run a program with a trace in place of the driver", replay_command},
    CommandEntry{"rerun", "Issue a trace's calls to the simulator or a real driver, and compare the results",
                 rerun_command},
    CommandEntry{"show", "Print a trace's summary and calls, extract its code and data, or say what is private",
                 show_command},
    CommandEntry{"export", "Write a trace as a C program or as a timeline", export_command},
    CommandEntry{"diff", "Compare two traces", diff_command},
    CommandEntry{"trim", "Cut a trace down to what one launch or the first failure needs", trim_command},
    CommandEntry{"probe", "Measure a real driver, and write its profile", probe_command},
    CommandEntry{"profiles", "List the profiles and quirks, or show one", profiles_command},
};

bool reads_only_traces(std::string_view command) {
  return command == "show" || command == "diff" || command == "trim" || command == "export";
}

// Behind the limits on what a trace may ask for, so that one which finds a way round them can't exhaust the machine.
int with_bounded_memory(const Action& action) {
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, limits::reader_memory);
  setrlimit(RLIMIT_DATA, &limit);
  try {
    return action();
  } catch (const std::bad_alloc&) {
    throw Failure(fmt::format("the trace is past a limit: reading it takes more than {} MiB of memory",
                              limit.rlim_cur / limits::mebibyte));
  }
}

int run(std::span<char*> words) {
  // The parser never sees the program's words, so it can't take one for an option or a list.
  const auto divider = std::ranges::find(words, std::string_view("--"));
  const std::vector<std::string> program(divider == words.end() ? divider : divider + 1, words.end());

  CLI::App app("Runs OpenCL programs with no GPU, on a simulator or from a recording.", "clmimic");
  app.set_version_flag("--version", "clmimic " CLMIMIC_VERSION);
  int status = 0;
  for (const CommandEntry& entry : commands) {
    CLI::App* parser = app.add_subcommand(entry.name, entry.summary);
    auto options = std::make_shared<Subcommand>(*parser);
    parser->callback([&, options, action = entry.declare(*options)] {
      options->set_program(program);
      status = reads_only_traces(entry.name) ? with_bounded_memory(action) : action();
    });
  }
  app.require_subcommand(0, 1);
  try {
    app.parse(static_cast<int>(divider - words.begin()), words.data());
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw Failure(fmt::format("{}; --help lists the options, and a program goes after --", error.what()));
  }
  if (app.get_subcommands().empty()) {
    throw Failure("no command was given\n" + app.help());
  }
  return status;
}

}  // namespace
}  // namespace clmimic

int main(int argc, char** argv) {
  try {
    return clmimic::run({argv, static_cast<std::size_t>(argc)});
  } catch (const std::exception& failure) {
    clmimic::report(failure.what());
    return clmimic::exit_failure;
  }
}
