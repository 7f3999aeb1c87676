#include "replayer/sealing/sealing.hpp"

#include <gmock/gmock.h>

#include "icd/report.hpp"
#include "tests/e2e/harness/assertions.hpp"

namespace clmimic {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The C compiler's preprocessor is the judge: a sealed text must give what the original gives among its files.
class Sealing : public testing::Test {
 protected:
  void SetUp() override { fs::current_path(sandbox.root); }
  void TearDown() override { fs::current_path(previous); }

  void write(const std::string& name, std::string_view text) const {
    sandbox.add_directory(fs::path(name).parent_path());
    sandbox.add_file(name, text);
  }

  [[nodiscard]] e2e::Outcome preprocess(const std::string& text, const std::string& options) const {
    write("<source>", text);
    return sandbox.run({"/bin/sh", "-c", CLMIMIC_C_COMPILER " -E -P -x c -std=c11 -I. " + options + " '<source>'"});
  }

  static SealedProgram seal(const std::string& source, const std::string& options = "",
                            const ProgramEdits& edits = {}) {
    const std::vector<Header> headers = read_included_headers(source, options);
    return seal_program({source, options, headers, {}}, edits);
  }

  static std::string words_of(const e2e::Outcome& outcome) {
    std::istringstream stream(outcome.out);
    return fmt::format("{}", fmt::join(std::vector<std::string>(std::istream_iterator<std::string>(stream), {}), " "));
  }

  [[nodiscard]] std::string meaning_of(const SealedProgram& sealed) const {
    const e2e::Outcome outcome = preprocess(sealed.source, sealed.options.text);
    EXPECT_TRUE(e2e::succeeded(outcome)) << sealed.source;
    return words_of(outcome);
  }

  void expect_meaning(const std::string& source, const std::string& options, const std::string& words) const {
    EXPECT_EQ(words_of(preprocess(source, options)), words);
    const SealedProgram sealed = seal(source, options);
    EXPECT_THAT(sealed.source, Not(HasSubstr("#include")));
    EXPECT_EQ(meaning_of(sealed), words) << sealed.source;
  }

  const e2e::Sandbox sandbox;
  const fs::path previous = fs::current_path();
};

TEST_F(Sealing, LeavesAPlainProgramAsItIs) {
  const std::string source =
      "\xEF\xBB\xBF// #include \"old.h\"\r\n#define CAT(a, b) \\\r\n a##b\r\n#pragma unroll\r\n#line 7\r\n"
      "kernel void k(int /* in */ import) { _Pragma(\"unroll\") printf(\"#include\"); asm(\"mov.u32 %0, 1;\"); }";
  const std::string options = " -D N=4  -DEPS=1e-5f -cl-std=CL2.0 -cl-nv-maxrregcount 32 -w";
  const SealedProgram sealed = seal(source, options);
  EXPECT_EQ(sealed.source, source);
  EXPECT_EQ(sealed.options.text, options);
}

TEST_F(Sealing, KeepsFileNamesAndLineNumbers) {
  write("a.h", "\xEF\xBB\xBF\r\n__LINE__ __FILE__\r\n#include \"b.h\"\r\n__LINE__");
  write("b.h", "#pragma once\n__LINE__ // last");
  const std::string source =
      "#if 0\n#include \"a.h\"\n#else\n__LINE__\n#endif\n__LINE__\n"
      "/* a\n */ # /* b\n */ inc\\\nlude \"a.h\" /* c\n */\n__LINE__ __FILE__\n"
      "#line 100 \"own.cl\"\n#include \"b.h\"\n__LINE__ __FILE__\n";
  expect_meaning(source, "", "4 6 2 \"a.h\" 2 4 12 \"<source>\" 101 \"own.cl\"");
}

TEST_F(Sealing, HonoursGuardsOnceAndDeadBranches) {
  write("guarded.h", "#ifndef G\n#define G\nguarded\n#include \"once.h\"\n#include \"guarded.h\"\n#endif\n");
  write("once.h", "#pragma once\nonce\n#include \"guarded.h\"\n");
  write("again.h", "again");
  write("reset.h", "#ifndef R\n#define R\nreset\n#endif");
  const std::string source =
      "#ifdef NO\n#include \"guarded.h\"\n#include \"missing.h\"\n#endif\n#include \"once.h\"\n#include \"guarded.h\"\n"
      "#include \"again.h\"\n#include \"again.h\"\n#include \"reset.h\"\n#undef R\n#include \"reset.h\"\n";
  expect_meaning(source, "", "once guarded again again reset reset");
}

TEST_F(Sealing, TellsHeadersOfOneNameApart) {
  write("a/x.h", "#include \"util.h\"\n#include \"util.h\"\n#include \"../b/once.h\"");
  write("b/y.h", "#include \"util.h\"\n#include \"once.h\"\n#include <next.h>");
  write("a/util.h", "a_util");
  write("b/util.h", "b_util");
  write("b/once.h", "#pragma once\nonce");
  write("a/next.h", "a_next\n#include_next <next.h>");
  write("b/next.h", "b_next");
  expect_meaning("#include \"x.h\"\n#include <y.h>\n", "-Ia -I b", "a_util a_util once b_util a_next b_next");
}

TEST_F(Sealing, FollowsComputedIncludes) {
  write("lib/a.h", "a");
  write("lib/b.h", "b");
  write("lib/use.h", "#include M2S(INCLUDE_PATH/WHICH.h)\n");
  const std::string source =
      "#define XM2S(x) #x\n#define M2S(x) XM2S(x)\n#include M2S(INCLUDE_PATH/use.h)\n#undef WHICH\n"
      "#ifdef NO\n#define WHICH a\n#else\n#define WHICH b\n#endif\n#include <lib/use.h>\n__LINE__";
  expect_meaning(source, "-D INCLUDE_PATH=lib -DWHICH=a", "a b 11");
}

TEST_F(Sealing, LetsAHeaderIncludeItself) {
  write(
      "each.h",
      "#ifndef T\n#define T int\n#include \"each.h\"\n#undef T\n#define T float\n#include __FILE__\n#else\nT\n#endif");
  expect_meaning("#include \"each.h\"", "", "int float");
}

TEST_F(Sealing, AnswersHasIncludeAndForcedIncludesFromTheRecording) {
  write("a.h", "a");
  write("first.h", "first");
  expect_meaning(
      "#if defined(__has_include) && __has_include(<a.h>) && !__has_include(\"b.h\")\n#include <a.h>\n#endif\n__LINE__",
      "-include first.h", "first a 4");
}

TEST_F(Sealing, InlinesEmbeddedHeadersAndEdits) {
  write("disk.h", "disk");
  const std::vector<Header> embedded = {{"sub/a.h", "#include \"b.h\""}, {"sub/b.h", "b\n#include \"disk.h\""}};
  const std::string source = "#include \"sub/a.h\"";
  const std::vector<Header> headers = read_included_headers(source, "", embedded);
  const RecordedBuild build{source, "", headers, embedded};
  EXPECT_EQ(meaning_of(seal_program(build)), "b disk");

  const ProgramEdits edits{EditedFile{"fix.cl", "__FILE__\n#include \"sub/b.h\"\n#include \"new.h\""},
                           {{"disk.h", {"my/disk.h", "__FILE__"}}, {"new.h", {"new.h", "new"}}}};
  EXPECT_EQ(meaning_of(seal_program(build, edits)), "\"fix.cl\" b \"my/disk.h\" new");
}

TEST_F(Sealing, CopiesAGuardedDiamondOnceAndRefusesAnUnguardedOne) {
  const auto diamond = [](std::string_view opening, std::string_view closing) {
    std::vector<Header> headers;
    headers.reserve(40);
    for (int level = 0; level < 40; ++level) {
      headers.push_back({fmt::format("{}.h", level),
                         fmt::format(fmt::runtime(opening), level) + std::string(4000, ' ') +
                             fmt::format("\n#include <{0}.h>\n#include <{0}.h>\n{1}", level + 1, closing)});
    }
    return seal_program({"#include <0.h>", "", headers, {}}).source.size();
  };
  EXPECT_LT(diamond("#pragma once\n", ""), 200'000);
  EXPECT_LT(diamond("#pragma once\n#if !defined(G{0})\n#define G{0}\n", "#endif"), 200'000);
  EXPECT_THAT([&] { diamond("", ""); }, testing::ThrowsMessage<Failure>(HasSubstr("limit of 64 MiB")));
}

// Each of these reads the file under some compiler or option.
TEST_F(Sealing, ReadsNoFileHoweverItIsAsked) {
  write("secret", "leaked\n");
  for (const std::string source : {
           "#include \"secret\"",
           "#import \"secret\"",
           "#include_next <secret>",
           "%:include \"secret\"",
           "?\?=inc?\?/\nlude \"secret\"",
           "#inc\\ \nlude \"secret\"",
           "x\r#include \"secret\"\r",
           "#/*\n*/include/**/\"secret\"",
           "#define S(x) #x\n#include S(secret)",
           "// ?\?/\n#include \"secret\"",
           "R\"(\" /* )\"\n#include \"secret\"\n*/",
           "R\"(\n/* )\"\n/**/ # /**/ include \"secret\"\n*/",
           "#if __has_include(\"secret\")\nleaked\n#endif",
           "#define N \"secret\"\n#if __has_include(N)\nleaked\n#endif",
           "#define C(a, b) a##b\n#if C(__has_, include)(\"secret\")\nleaked\n#endif",
           "#pragma GCC /**/ dependency \"leaked\"",
           "_Pragma(\"GCC dependency \\\"leaked\\\"\")",
           "#define I(x) x\n#define Q(x) _Pragma(#x)\n#define P(x) Q(x)\nP(GCC I(depen)I(dency) \"leaked\")",
       }) {
    const auto leaks = [&](const std::string& text) {
      return std::ranges::any_of(std::array{"", "-std=gnu11"}, [&](const char* dialect) {
        const e2e::Outcome outcome = preprocess(text, dialect);
        return words_of(outcome).ends_with("leaked") || e2e::contains(outcome.out, "leaked\n") ||
               e2e::contains(outcome.err, "cannot find source file") ||
               e2e::contains(outcome.err, "leaked: No such file");
      });
    };
    EXPECT_TRUE(leaks(source)) << source;
    EXPECT_FALSE(leaks(seal_program({source, "", {}, {}}).source)) << source;
  }
}

TEST(SealedText, HasNoRequestThatOnlyClangWouldSee) {
  for (const std::string source : {"#inc\\\n\rlude <x>", "#\\u00a0include <x>", "#\xC2\xA0include <x>", "#embed <x>",
                                   "1'0 '/*'\n#import <x>\n*/", "#pragma clang module build x"}) {
    const std::string sealed = seal_program({source, "", {}, {}}).source;
    EXPECT_TRUE(e2e::contains(sealed, "no_") || !e2e::contains(sealed, "<x>")) << sealed;
  }
}

TEST(SealedText, IsRefusedIfItsAssemblyReadsAFile) {
  for (const std::string source : {R"(asm(".incbin \"x\"");)", R"(__asm__(".IN" /**/ "C\x62" "in \"x\"");)",
                                   R"(asm("\56include \42x\42");)", "#define S(x) #x\nasm(S(.incbin \"x\"));"}) {
    EXPECT_THROW(seal_program({source, "", {}, {}}), Failure) << source;
  }
}

TEST(SealedOptions, KeepOnlyTheHarmless) {
  const SealedOptions options = seal_options(
      "-I /x -DA=1 -include /x -Xclang -load -Xclang x.so @file -s /x -g -cl-mad-enable -fplugin=x.so -D -include "
      "\"-cl-x -load\" -cl-x=/x -cl-x=-igc_opts /x -Wp,-MD,x");
  EXPECT_EQ(options.text, "-DA=1 -cl-mad-enable");
  EXPECT_THAT(options.dropped, testing::IsSupersetOf({"-Xclang", "-load", "@file", "-fplugin=x.so"}));
  EXPECT_THAT(seal_options("-I /x -g").dropped, IsEmpty());
  EXPECT_THAT(seal_options("-bogus\x1b").dropped, ElementsAre(Not(HasSubstr("\x1b"))));
}

TEST_F(Sealing, MovesMacrosThatNeedQuotesIntoTheText) {
  const SealedProgram sealed = seal("T A B __LINE__", "-D \"T=unsigned int\" -D'A=1 -include x' -DB=2 -U T -DT=3");
  EXPECT_EQ(sealed.options.text, "-DB=2");
  EXPECT_EQ(meaning_of(sealed), "3 1 -include x 2 1");
}

}  // namespace
}  // namespace clmimic
