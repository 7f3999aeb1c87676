#include <fcntl.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "tests/sim/calls/launcher.hpp"

namespace e2e {
namespace {

using Json = nlohmann::json;

Arguments careless(const std::string& way) { return {CARELESS, way}; }

int line_of(const std::string& mark, const std::string& file = "careless.c") {
  return marked_line(CARELESS_SOURCES "/" + file, mark);
}

std::string place(const std::string& mark, const std::string& file = "careless.c") {
  return file + ":" + std::to_string(line_of(mark, file));
}

std::size_t findings_in(const Outcome& outcome) { return lines_with(outcome.err, "clmimic: ").size(); }

class Reports : public LauncherTest {
 protected:
  [[nodiscard]] std::string text_of(const std::string& name) const { return read_file(sandbox.root / name); }
  [[nodiscard]] Json json_of(const std::string& name) const { return Json::parse(text_of(name)); }
  [[nodiscard]] Json only_finding() const {
    const Json findings = json_of("r.json").at("findings");
    EXPECT_EQ(findings.size(), 1U) << findings;
    return findings.at(0);
  }
  [[nodiscard]] Outcome suppress(const std::string& text, const Arguments& program = careless("two")) const {
    return simulate(program, {"--suppressions", sandbox.add_file("known faults é.txt", text)});
  }
};

TEST_F(Reports, GiveBothLinesOfTheHostWithTheirCallers) {
  const Outcome outcome = simulate(careless("once"));
  EXPECT_TRUE(ended(outcome, status_finding,
                    {"out-of-bounds write in kernel 'fill' (<source>:2:", ") [bounds]\n  2 |   out[get_global_id(0)]",
                     "buffer created at " + place("in make_buffer") + " (from " + place("calls make_buffer") + ")",
                     "launched at " + place("in launch") + " (from " + place("calls launch") + ")",
                     "nvidia-h100 and pocl do not notice"}));
  EXPECT_EQ(findings_in(outcome), 1U);
  EXPECT_FALSE(contains(outcome.err, "\x1b"));
}

TEST_F(Reports, GiveFunctionsWhereThereAreNoLines) {
  EXPECT_TRUE(ended(simulate({CARELESS "-without-lines", "once"}), status_finding,
                    {"launched at careless-without-lines+0x", " in launch", " in main)"}));
}

TEST_F(Reports, GiveTheLineOfALibraryThatHasBeenClosed) {
  EXPECT_TRUE(ended(simulate({CARELESS, "once", CARELESS_PLUGIN}), status_finding,
                    {"buffer created at " + place("in plugin", "plugin.c")}));
}

TEST_F(Reports, LeaveNothingForLeakSanitizerToFind) {
  if (sandbox.run({LEAK_CHECKED}).status != 0) {
    GTEST_SKIP() << "LeakSanitizer does not work on this machine";
  }
  for (const std::string way : {"correct", "overrun", "fork"}) {
    const Outcome outcome = simulate({LEAK_CHECKED, way});
    EXPECT_EQ(outcome.status, way == "overrun" ? status_finding : 0) << way << outcome.err;
    EXPECT_FALSE(contains(outcome.err, "detected memory leaks")) << way << outcome.err;
  }
}

TEST_F(Reports, HaveColourOnATerminalUnlessItIsRefused) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  if (terminal < 0 || unlockpt(terminal) != 0) {
    GTEST_SKIP() << "this machine has no terminals";
  }
  const auto first_bytes = [&](const char* no_colour) {
    sandbox.environment["TERM"] = "xterm";
    sandbox.environment["NO_COLOR"] = no_colour;
    const int other_end = open(ptsname(terminal), O_RDWR | O_NOCTTY);
    const Outcome outcome =
        simulate({"sh", "-c", R"("$0" once 2>"$1"; printf '~' >"$1")", CARELESS, ptsname(terminal)});
    std::string text;
    for (char byte = 0; outcome.status == status_finding && read(terminal, &byte, 1) == 1 && byte != '~';) {
      text += byte;
    }
    close(other_end);
    return text.substr(0, 12);
  };
  EXPECT_EQ(first_bytes(""), "clmimic: \x1b[1");
  EXPECT_EQ(first_bytes("1"), "clmimic: out");
  close(terminal);
}

TEST_F(Reports, AreWrittenAsJsonWithTheirCounts) {
  sandbox.add_file("r.json", "what an earlier run left");
  EXPECT_TRUE(ended(simulate(careless("once"), {"--report", "r.json"}), status_finding, {"out-of-bounds"}));
  const Json finding = only_finding();
  EXPECT_EQ(finding.at("check"), "bounds");
  EXPECT_EQ(finding.at("kernel"), "fill");
  EXPECT_EQ(finding.at("count"), 3);
  EXPECT_EQ(finding.at("source").at("line"), 2);
  EXPECT_EQ(finding.at("host_places").at(1).at("frames").at(0).at("line"), line_of("in launch"));

  EXPECT_TRUE(succeeded(simulate(careless("none"), {"--report", "r.json"})));
  EXPECT_EQ(json_of("r.json").at("findings"), Json::array());
}

TEST_F(Reports, AreWrittenAsJunit) {
  EXPECT_TRUE(ended(simulate(careless("two"), {"--report", "r.xml"}), status_finding));
  for (const char* part :
       {R"(tests="2" failures="2")", R"(classname="clmimic.failed-call")", "1 &lt; 2 &amp; 3", "found 3 times"}) {
    EXPECT_TRUE(contains(text_of("r.xml"), part)) << part << " in " << text_of("r.xml");
  }
  EXPECT_TRUE(succeeded(simulate(careless("none"), {"--report", "r.xml"})));
  EXPECT_TRUE(contains(text_of("r.xml"), R"(tests="1" failures="0")"));
}

TEST_F(Reports, AreWrittenAsSarifAtTheKernelsFileOrElseTheLaunch) {
  const auto location = [&](const char* way) {
    EXPECT_TRUE(ended(simulate(careless(way), {"--report", "r.sarif.json"}), status_finding));
    const Json result = json_of("r.sarif.json").at("runs").at(0).at("results").at(0);
    EXPECT_EQ(result.at("ruleId"), "bounds");
    EXPECT_EQ(result.at("occurrenceCount"), 3);
    return result.at("locations").at(0).at("physicalLocation");
  };
  const Json launch = location("file");
  EXPECT_TRUE(launch.at("artifactLocation").at("uri").get<std::string>().ends_with("/careless.c"));
  EXPECT_EQ(launch.at("region").at("startLine"), line_of("in launch"));

  sandbox.add_directory("my kernels");
  sandbox.add_file("my kernels/fill.cl", "");
  const Json kernel = location("file");
  EXPECT_EQ(kernel.at("artifactLocation").at("uri"), "my%20kernels/fill.cl");
  EXPECT_EQ(kernel.at("region").at("startLine"), 2);
}

TEST_F(Reports, FoldAcrossThreadsAndProcesses) {
  const Outcome threads = simulate(careless("threads"), {"--report", "r.json"});
  EXPECT_TRUE(ended(threads, status_finding));
  EXPECT_EQ(findings_in(threads), 1U);
  EXPECT_EQ(only_finding().at("count"), 1000);

  EXPECT_TRUE(ended(simulate(careless("children"), {"--report", "r.json"}), status_finding));
  EXPECT_EQ(only_finding().at("count"), 8);
}

TEST_F(Reports, OutliveAProgramThatIsKilled) {
  for (const char* way : {"killed", "_exit"}) {
    EXPECT_TRUE(ended(simulate(careless(way), {"--report", "r.json"}), status_finding));
    EXPECT_EQ(only_finding().at("count"), 3);
  }
}

TEST_F(Reports, OfAMatrixNameEachProfile) {
  EXPECT_TRUE(ended(matrix(careless("once"), {"--as=generic,minimal", "--report", "r.json"}), status_finding));
  EXPECT_EQ(only_finding().at("profiles").size(), 2U);
  EXPECT_EQ(only_finding().at("count"), 6);
}

TEST_F(Reports, AreAddedToByEachProcessWithNoLauncher) {
  register_simulator("generic");
  for (const auto& [name, count] : {std::pair("r.json", R"("count": 8)"), std::pair("r.xml", "found 8 times"),
                                    std::pair("r.sarif", R"("occurrenceCount": 8)")}) {
    sandbox.environment["CLMIMIC_REPORT"] = name;
    EXPECT_TRUE(succeeded(sandbox.run(careless("none"))));
    EXPECT_TRUE(contains(text_of(name), "clmimic"));
    EXPECT_EQ(sandbox.run(careless("children")).out, "86\n86\n86\n86\n86\n86\n86\n86\n");
    EXPECT_TRUE(contains(text_of(name), count)) << text_of(name);
  }
}

TEST_F(Reports, FailTheProcessWithNoLauncherHoweverItExits) {
  register_simulator("generic");
  for (const char* way : {"once", "quick-exit", "at-exit"}) {
    EXPECT_TRUE(ended(sandbox.run(careless(way)), status_finding, {"out-of-bounds"})) << way;
  }
}

TEST_F(Reports, NeedAKnownFormatAndAPlaceToBeWritten) {
  sandbox.add_directory("folder.json");
  for (const auto& [name, reason] : {std::pair("r.txt", ".sarif"), std::pair("missing/r.json", "No such file"),
                                     std::pair("folder.json", "directory")}) {
    const Outcome outcome = simulate(careless("once"), {"--report", name});
    EXPECT_TRUE(ended(outcome, status_unable, {name, reason}));
    EXPECT_EQ(outcome.out, "");
  }
  register_simulator("generic");
  sandbox.environment["CLMIMIC_REPORT"] = "r.txt";
  EXPECT_TRUE(ended(sandbox.run(careless("none")), status_unable, {"r.txt"}));
}

TEST_F(Reports, AreSuppressedByCheckKernelOrLibrary) {
  for (const char* text : {"check:bounds", "kernel: f*l", "check=bounds  kernel:fill library:careless # why"}) {
    const Outcome outcome = suppress(text);
    EXPECT_TRUE(ended(outcome, status_finding, {"[failed-call]"})) << text;
    EXPECT_EQ(findings_in(outcome), 1U) << text;
  }
  for (const char* text : {"", "check:bounds kernel:other", "library:other", "# check:bounds"}) {
    EXPECT_EQ(findings_in(suppress(text)), 2U) << text;
  }
  EXPECT_TRUE(replayed(suppress("\xef\xbb\xbf# é\r\ncheck:bounds\r\n\r\ncheck:failed-call\r\n"), "before\nafter\n"));
}

TEST_F(Reports, AreSuppressedByThePathOfALibraryInAnyStack) {
  const std::filesystem::path plugin = sandbox.add_directory("my plugins é") / "libplug.so.1";
  std::filesystem::copy_file(CARELESS_PLUGIN, plugin);
  for (const char* text :
       {"library:libplug", "library:my plugins é/* check:bounds", "library:\"my plugins é/libplug.so\""}) {
    EXPECT_TRUE(replayed(suppress(text, {CARELESS, "once", plugin}), "before\nafter\n")) << text;
  }
}

TEST_F(Reports, RefuseABadSuppressionByItsLine) {
  EXPECT_TRUE(ended(suppress("\ncheck:bound"), status_unable, {"é.txt:2: ", "the nearest is 'bounds'"}));
  EXPECT_TRUE(ended(suppress("check:bounds kernl:fill"), status_unable, {":1: ", "the nearest is 'kernel'"}));
  for (const char* text : {"bounds", "kernel:", "kernel:one two", "library:\"open"}) {
    EXPECT_TRUE(ended(suppress(text), status_unable, {":1: "})) << text;
  }
  EXPECT_TRUE(ended(simulate(careless("none"), {"--suppressions", "missing"}), status_unable, {"missing"}));
}

TEST_F(Reports, StopTheProcessAtTheFirstIfAsked) {
  const Outcome outcome = simulate(careless("two"), {"--stop-at-first", "--report", "r.json"});
  EXPECT_TRUE(ended(outcome, status_finding));
  EXPECT_EQ(outcome.out, "before\n");
  EXPECT_EQ(only_finding().at("count"), 1);
}

TEST_F(Reports, BreakIntoADebuggerIfAsked) {
  const Outcome outcome = simulate(careless("traced"), {"--stop-at-first"});
  if (outcome.out == "cannot trace\n") {
    GTEST_SKIP() << "this machine allows no debugger";
  }
  EXPECT_EQ(outcome.out, "trapped\n");
}

}  // namespace
}  // namespace e2e
