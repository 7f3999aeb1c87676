// The compiler's process, and the cache in front of it.

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "tests/e2e/harness/text.hpp"
#include "tests/sim/programs/program_rig.hpp"

namespace simtest {
namespace {

namespace fs = std::filesystem;

// Every build reaches the compiler.
class Compiler : public ProgramTest {
  Variable no_cache_{"CLMIMIC_CACHE_SIZE", "0"};
};

class Cache : public ProgramTest {
 protected:
  // A miss replaces its entry with a new file, so these stay the same only if nothing is compiled.
  [[nodiscard]] std::map<fs::path, ino_t> entries() const {
    std::map<fs::path, ino_t> found;
    for (const fs::path& path : fs::directory_iterator(directory.path)) {
      struct stat status{};
      if (path.extension() == ".clmimic-kernels" && stat(path.c_str(), &status) == 0) {
        found[path] = status.st_ino;
      }
    }
    return found;
  }

  Scratch directory;
  Scratch headers;
  Variable chosen{"CLMIMIC_CACHE_DIR", directory.path};
};

std::size_t resident_pages(pid_t process) {
  std::size_t size = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/" + std::to_string(process) + "/statm") >> size >> resident;
  return resident;
}

TEST_F(Compiler, ACrashIsAFailedBuildWithALog) {
  const std::string log = log_of_failure("\n#pragma clang __debug crash\n");
  EXPECT_THAT(log, HasSubstr("the compiler crashed"));
  EXPECT_THAT(log, HasSubstr("<source>:2:"));
  EXPECT_EQ(evaluate("1"), 1);
}

TEST_F(Compiler, IsStartedAgainIfItWasKilled) {
  EXPECT_EQ(evaluate("1"), 1);
  const std::vector<pid_t> compilers = compilers_of(getpid());
  ASSERT_FALSE(compilers.empty());
  for (const pid_t compiler : compilers) {
    kill(compiler, SIGKILL);
  }
  EXPECT_EQ(evaluate("2"), 2);
}

TEST_F(Compiler, IsKeptBetweenBuildsAndDoesNotGrow) {
  const auto build_many = [&] {
    for (int number = 0; number < 100; ++number) {
      std::ignore = compiled(storing("sin((float)*out) + " + std::to_string(number)));
    }
  };
  const pid_t child = fork_to([&] {
    build_many();
    const std::vector<pid_t> compilers = compilers_of(getpid());
    const std::size_t before = resident_pages(compilers.at(0));
    build_many();
    return compilers_of(getpid()) == compilers && resident_pages(compilers[0]) < before + 100;
  });
  EXPECT_EQ(wait_for(child), 0);
}

TEST_F(Compiler, ServesSeveralThreadsAtOnce) {
  std::vector<std::jthread> threads(6);
  for (int thread = 0; thread < 6; ++thread) {
    threads[thread] = std::jthread([thread] {
      const ProgramRig own;
      for (int number = thread * 5; number < thread * 5 + 5; ++number) {
        EXPECT_EQ(own.evaluate(std::to_string(number)), number);
      }
    });
  }
}

TEST_F(Compiler, AChildOfTheProgramHasItsOwnWhichEndsWithIt) {
  EXPECT_EQ(evaluate("1"), 1);
  const pid_t child = fork_to([&] { return evaluate("2") == 2 && compilers_of(getpid()).size() == 1; });
  EXPECT_EQ(evaluate("3"), 3);
  EXPECT_EQ(wait_for(child), 0);
  EXPECT_TRUE(eventually([&] { return compilers_of(child).empty(); }));
}

TEST_F(Compiler, EndsWhenTheProgramIsKilledDuringABuild) {
  std::string endless = "#define M0 \n";
  for (int level = 1; level <= 60; ++level) {
    const std::string inner = " M" + std::to_string(level - 1);
    endless.append("#define M").append(std::to_string(level)).append(inner).append(inner).append("\n");
  }
  const pid_t child = fork_to([&] { return build(endless + "M60") != nullptr; });
  EXPECT_TRUE(eventually([&] { return !compilers_of(child).empty(); }));
  kill(child, SIGKILL);
  wait_for(child);
  EXPECT_TRUE(eventually([&] { return compilers_of(child).empty(); }));
}

TEST_F(Compiler, IsNoChildOfTheProgramAndHoldsNoneOfItsDescriptors) {
  const pid_t child = fork_to([&] {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    std::array<int, 2> ends{};
    const bool has_built = pipe(ends.data()) == 0 && dup2(ends[1], STDERR_FILENO) >= 0 && evaluate("1") == 1;
    close(ends[1]);
    close(STDERR_FILENO);
    pollfd reader{ends[0], POLLIN, 0};
    sigpending(&signals);
    return has_built && poll(&reader, 1, 10000) == 1 && sigismember(&signals, SIGCHLD) == 0 &&
           waitpid(-1, nullptr, WNOHANG) == -1;
  });
  EXPECT_EQ(wait_for(child), 0);
}

TEST_F(Compiler, CopesWithAProgramThatReusesEveryDescriptor) {
  const Scratch scratch;
  const pid_t child = fork_to([&] {
    const bool has_built = evaluate("1") == 1;
    const int file = open((scratch.path / "own").c_str(), O_WRONLY | O_CREAT, 0600);
    for (int number = 3; number < 64; ++number) {
      dup2(file, number);
    }
    bool is_intact = has_built && evaluate("2") == 2;
    for (int number = 3; number < 64; ++number) {
      is_intact = is_intact && lseek(number, 0, SEEK_END) == 0;
    }
    return is_intact;
  });
  EXPECT_EQ(wait_for(child), 0);
}

// Builds with the driver at that path, which `place` puts there.
void build_with_driver(const std::function<void(const fs::path&)>& place) {
  {
    const Scratch scratch;
    const fs::path driver = scratch.path / "driver.so";
    place(driver);
    const Variable vendors("OCL_ICD_VENDORS", driver);
    const Variable filenames("OCL_ICD_FILENAMES", driver);
    const Variable no_cache("CLMIMIC_CACHE_SIZE", "0");
    std::cerr << "status " << clBuildProgram(Rig().unbuilt(storing("1")), 0, nullptr, nullptr, nullptr, nullptr);
  }
  std::exit(0);
}

TEST(CompilersFile, IsFoundBesideTheDriversRealFile) {
  EXPECT_EXIT(build_with_driver([](const fs::path& link) { fs::create_symlink(CLMIMIC_TEST_SIMULATOR, link); }),
              testing::ExitedWithCode(0), "status 0");
  EXPECT_EXIT(build_with_driver([](const fs::path& copy) { fs::copy_file(CLMIMIC_TEST_SIMULATOR, copy); }),
              testing::ExitedWithCode(125), "cannot open '.*/clmimic-compiler': No such file");
}

// The driver tells one compiler from another by this page alone.
TEST(CompilersFile, HasItsBuildIdInTheFirstPage) {
  std::string page(4096, '\0');
  std::ifstream(fs::path(CLMIMIC_TEST_SIMULATOR).replace_filename("clmimic-compiler")).read(page.data(), 4096);
  using namespace std::string_view_literals;
  EXPECT_TRUE(e2e::contains(page, "\3\0\0\0GNU\0"sv));
}

TEST_F(Cache, AHitNeedsNoCompiler) {
  const std::string warning = "#warning kept\n";
  EXPECT_EQ(evaluate("1", "", warning), 1);
  const pid_t child = fork_to([&] {
    const Program program = build(warning + storing("1"));
    return result_of(program) == 1 && e2e::contains(build_log(program), "kept") && compilers_of(getpid()).empty();
  });
  EXPECT_EQ(wait_for(child), 0);
}

TEST_F(Cache, KeepsKernelsThatWereLoweredAtTheirFirstLaunch) {
  std::string source = storing("7");
  for (int other = 0; other < 300; ++other) {
    source += "kernel void k" + std::to_string(other) + "(global int* p) { p[1] += p[2]; }\n";
  }
  const Program program = build(source);
  EXPECT_EQ(entries().size(), 1);
  EXPECT_EQ(result_of(program), 7);
  const auto before = entries();
  EXPECT_EQ(before.size(), 2);
  EXPECT_EQ(result_of(build(source)), 7);
  EXPECT_EQ(entries(), before);
}

TEST_F(Cache, TellsOptionsAndEmbeddedHeadersApart) {
  for (const int number : {1, 2}) {
    const std::string text = std::to_string(number);
    EXPECT_EQ(evaluate("N", "-DN=" + text), number);
    EXPECT_EQ(result_of(linked({compiled("#include <n.h>" + storing("N"), "", {{"n.h", "#define N " + text}})})),
              number);
  }
}

TEST_F(Cache, NoticesAHeaderThatChangesAppearsOrGoes) {
  const std::string options = "-I" + (headers.path / "first").string() + " -I" + (headers.path / "second").string();
  const auto value = [&] { return evaluate("N", options, "#include <n.h>"); };
  EXPECT_THAT(log_of_failure("#include <n.h>" + storing("N"), options), HasSubstr("not found"));
  headers.write("second/n.h", "#define N 1");
  EXPECT_EQ(value(), 1);
  const auto before = entries();
  headers.write("second/n.h", "#define N 1");
  EXPECT_EQ(value(), 1);
  EXPECT_EQ(entries(), before);

  headers.write("second/n.h", "#define N 2");
  EXPECT_EQ(value(), 2);
  headers.write("first/other.h", "");
  EXPECT_EQ(value(), 2);
  headers.write("first/n.h", "#define N 3");
  EXPECT_EQ(value(), 3);
  fs::remove(headers.path / "first/n.h");
  EXPECT_EQ(value(), 2);
}

TEST_F(Cache, KeepsNeitherTheTimeNorACrash) {
  EXPECT_EQ(evaluate("__TIME__[2]"), ':');
  EXPECT_EQ(evaluate("DAY[3]", "-DDAY=__DATE__"), ' ');
  EXPECT_THAT(log_of_failure("#pragma clang __debug crash\n"), HasSubstr("crashed"));
  EXPECT_TRUE(entries().empty());
}

TEST_F(Cache, ReplacesADamagedEntry) {
  EXPECT_EQ(evaluate("1"), 1);
  const fs::path entry = entries().begin()->first;
  const std::string whole = e2e::read_file(entry);
  std::string changed = whole;
  changed[changed.size() / 2] ^= 1;
  for (const std::string& damaged : {changed, whole.substr(0, whole.size() - 1), whole.substr(0, 20), std::string()}) {
    e2e::write_file(entry, damaged);
    EXPECT_EQ(evaluate("1"), 1);
    EXPECT_EQ(e2e::read_file(entry), whole);
  }
  EXPECT_EQ(evaluate("2"), 2);
  for (const auto& [path, inode] : entries()) {
    e2e::write_file(path, whole);
  }
  EXPECT_EQ(evaluate("2"), 2);
}

TEST_F(Cache, IsSharedByProcessesThatRunAtOnce) {
  std::vector<pid_t> children(4);
  for (pid_t& child : children) {
    child = fork_to([&] {
      int number = 0;
      while (number < 10 && evaluate(std::to_string(number)) == number) {
        ++number;
      }
      return number == 10;
    });
  }
  for (const pid_t child : children) {
    EXPECT_EQ(wait_for(child), 0);
  }
  EXPECT_EQ(entries().size(), 10);
}

TEST_F(Cache, StaysWithinItsLimitAndRemovesOnlyItsOwnFiles) {
  const Variable limit("CLMIMIC_CACHE_SIZE", "1");
  directory.write("notes.txt", std::string(2 << 20, 'x'));
  const auto build_large = [&](int number) { std::ignore = build(std::string(100000 + number, ' ')); };
  for (int number = 0; number < 30; ++number) {
    build_large(number);
    std::uintmax_t total = 0;
    for (const auto& [path, inode] : entries()) {
      total += fs::file_size(path);
    }
    EXPECT_LE(total, 1 << 20);
  }
  const auto before = entries();
  EXPECT_GE(before.size(), 6);
  build_large(29);
  EXPECT_EQ(entries(), before);
  EXPECT_TRUE(fs::exists(directory.path / "notes.txt"));
}

TEST_F(Cache, LivesUnderTheHomeDirectoryByDefault) {
  const Variable unnamed("CLMIMIC_CACHE_DIR", std::nullopt);
  const Variable home("HOME", directory.path);
  for (const std::string place : {"caches", ".cache"}) {
    const Variable caches("XDG_CACHE_HOME", place == "caches" ? directory.path / place : "");
    EXPECT_EQ(evaluate("1"), 1);
    EXPECT_FALSE(fs::is_empty(directory.path / place / "clmimic"));
  }
}

TEST_F(Cache, AMissingOrReadOnlyHomeIsNoError) {
  const Variable no_caches("XDG_CACHE_HOME", std::nullopt);
  const Variable unnamed("CLMIMIC_CACHE_DIR", std::nullopt);
  // Even root can't write under /proc.
  for (const auto& place : std::initializer_list<std::optional<std::string>>{std::nullopt, "/proc", "/dev/null"}) {
    const Variable home("HOME", place);
    EXPECT_EQ(evaluate("1"), 1);
  }
  const Variable read_only("CLMIMIC_CACHE_DIR", "/proc");
  EXPECT_EQ(evaluate("1"), 1);
}

TEST(CacheLimit, MustBeANumber) {
  const Variable limit("CLMIMIC_CACHE_SIZE", "large");
  const auto build = [] {
    clBuildProgram(Rig().unbuilt(""), 0, nullptr, nullptr, nullptr, nullptr);
    std::exit(0);
  };
  EXPECT_EXIT(build(), testing::ExitedWithCode(125), "CLMIMIC_CACHE_SIZE must be a number of megabytes");
}

}  // namespace
}  // namespace simtest
