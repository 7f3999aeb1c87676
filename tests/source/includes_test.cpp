#include "icd/source/includes.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace clmimic {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;

// Runs in an empty current directory.
class Includes : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(root.data()), nullptr);
    fs::current_path(root);
  }

  void TearDown() override {
    fs::current_path(previous);
    fs::remove_all(root);
  }

  void write(const std::string& name, std::string_view text = "") const {
    const fs::path path = fs::path(root) / name;
    fs::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  static std::vector<std::string> names(std::string_view source, std::string_view options = "",
                                        std::span<const Header> embedded = {}) {
    std::vector<std::string> result;
    for (const Header& header : read_included_headers(source, options, embedded)) {
      result.push_back(header.name);
    }
    return result;
  }

  fs::path previous = fs::current_path();
  std::string root = fs::temp_directory_path() / "clmimic-includes-XXXXXX";
};

TEST_F(Includes, ComeOnceEachInOrderOfFirstVisit) {
  write("a.h", "#include \"c.h\"\n#include \"./a.h\"");
  write("b.h");
  write("c.h", "#include <a.h>");
  EXPECT_THAT(names("#include \"a.h\"\n#if 0\n#include <b.h>\n#endif\n#include <c.h>"),
              ElementsAre("a.h", "c.h", "b.h"));
}

TEST_F(Includes, AreSoughtBesideTheIncluderThenInOptionsThenInTheCurrentDirectory) {
  write("sub/a.h", "#include \"x.h\"\n#include \"y.h\"\n#include \"z.h\"");
  write("sub/x.h", "beside");
  write("my dir/x.h", "option");
  write("my dir/y.h", "option");
  write("y.h", "current");
  write("z.h", "current");
  EXPECT_THAT(read_included_headers("#include \"sub/a.h\"", "-I \"my dir\""),
              ElementsAre(testing::_, Header{"x.h", "beside"}, Header{"y.h", "option"}, Header{"y.h", "current"},
                          Header{"z.h", "current"}));
}

TEST_F(Includes, ComeFromBothTheFirstOptionThatMatchesAndTheCurrentDirectory) {
  write("one/a.h", "one");
  write("two/a.h", "two");
  write("a.h", "current");
  EXPECT_THAT(read_included_headers("#include <a.h>", "-Ione -Itwo"),
              ElementsAre(Header{"a.h", "one"}, Header{"a.h", "current"}));
  EXPECT_THAT(names("#include <a.h>", "-I."), ElementsAre("a.h"));
}

TEST_F(Includes, ForcedByAnOptionComeFirst) {
  write("forced.h", "#define NEXT <a.h>");
  write("a.h");
  EXPECT_THAT(names("", "-include forced.h"), ElementsAre("forced.h"));
  EXPECT_THAT(names("#inc\\\nlude NEXT", "-include forced.h"), ElementsAre("forced.h", "a.h"));
}

TEST_F(Includes, ThatAreEmbeddedWinOverTheDiskAndAreFollowed) {
  write("a.h");
  write("b.h");
  const std::vector<Header> embedded = {{"a.h", "#include \"a.h\"\n#include \"b.h\""}};
  EXPECT_THAT(names("#include \"a.h\"", "", embedded), ElementsAre("b.h"));
}

TEST_F(Includes, ThatAreMissingCommentedOutOrNotRegularAreSkipped) {
  write("dir/a.h");
  ASSERT_EQ(mkfifo("fifo", 0600), 0);
  EXPECT_THAT(names("#include <none>\n#include <dir>\n#include <fifo>\n#include </dev/zero>\n//#include <dir/a.h>"),
              IsEmpty());
}

TEST_F(Includes, MayBeComputedAsHashcatDoes) {
  write("OpenCL-6.2/inc_vendor.h");
  EXPECT_THAT(names("#include M2S(INCLUDE_PATH/inc_vendor.h)",
                    "-D INCLUDE_PATH=" + root + "/OpenCL-6.2 -D XM2S(x)=#x -D M2S(x)=XM2S(x)"),
              ElementsAre(root + "/OpenCL-6.2/inc_vendor.h"));
}

TEST_F(Includes, AreTriedUnderEachDefinitionOfAMacro) {
  write("k_1.h");
  write("k_2.h");
  EXPECT_THAT(names("#if A\n#define N 1\n#else\n#define N 2\n#endif\n"
                    "#define STR(...) #__VA_ARGS__\n#define XSTR(x) STR(x)\n"
                    "#define CAT(a, b) a##b\n#define FILE(n) XSTR(CAT(k_, n).h)\n#include FILE(N)"),
              ElementsAre("k_1.h", "k_2.h"));
}

TEST_F(Includes, AreComputedAgainWhenAHeaderIsReused) {
  write("template.h", "#include BODY");
  write("a.h");
  write("b.h");
  EXPECT_THAT(names("#define BODY \"a.h\"\n#include \"template.h\"\n#define BODY \"b.h\"\n#include \"template.h\""),
              ElementsAre("template.h", "a.h", "b.h"));
}

TEST_F(Includes, AreFoundAfterARunawayMacro) {
  write("a.h");
  std::string source = "#define M0 M0 x\n#define GOOD <a.h>\n";
  for (int level = 1; level <= 60; ++level) {
    const std::string inner = " M" + std::to_string(level - 1);
    source.append("#define M").append(std::to_string(level)).append(inner).append(inner).append("\n");
  }
  EXPECT_THAT(names(source + "#include M60\n#include GOOD"), ElementsAre("a.h"));
}

}  // namespace
}  // namespace clmimic
