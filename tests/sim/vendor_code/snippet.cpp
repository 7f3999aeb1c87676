#include "tests/sim/vendor_code/snippet.hpp"

namespace simtest {

std::string source_of(const Snippet& snippet) {
  return snippet.head + "kernel void k(global uint* out, global uint* data) {\nuint x = get_global_id(0), r = 0;\n" +
         snippet.body + "\nout[x] = r;\n}\n";
}

std::vector<std::uint32_t> results_of(const Snippet& snippet) {
  std::vector<std::uint32_t> words(std::size_t{8} * snippet_items);
  for (std::uint32_t index = 0; index < words.size(); ++index) {
    words[index] = data_at(index);
  }
  const Rig rig;
  const Kernel kernel = rig.kernel(source_of(snippet), "k", snippet.options);
  const Mem out = rig.buffer_of(std::vector<std::uint32_t>(snippet_items));
  const Mem data = rig.buffer_of(words);
  set_arguments(kernel, out, data);
  rig.launch(kernel, {snippet_items}, {snippet_items});
  return rig.read<std::uint32_t>(out);
}

void expect_results(const Snippet& snippet, const std::function<std::uint32_t(std::uint32_t)>& expected) {
  const std::vector<std::uint32_t> results = results_of(snippet);
  for (std::uint32_t x = 0; x < snippet_items; ++x) {
    ASSERT_EQ(results[x], expected(x)) << "work-item " << x << " of " << snippet.body;
  }
}

void expect_value(const std::string& expression, std::uint32_t expected, const std::string& options) {
  expect_results({"r = " + expression + ";", "", options}, [=](std::uint32_t /*x*/) { return expected; });
}

void expect_build_error(const Snippet& snippet, const std::string& message) {
  const Rig rig;
  const Program program = rig.unbuilt(source_of(snippet));
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, snippet.options.c_str(), nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE)
      << snippet.body;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, message, rig.build_log(program));
}

void expect_stop(const std::string& profile, const Snippet& snippet, const std::string& pattern) {
  const auto run = [&] {
    use_profile(profile);
    EXPECT_ANY_THROW(results_of(snippet));
    std::exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(125), pattern);
}

std::string with_extensions(const std::string& names) {
  return "[[devices]]\nCL_DEVICE_EXTENSIONS = { add = [" + names + "] }\n";
}

}  // namespace simtest
