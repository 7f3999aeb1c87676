#include "replayer/export/reproducer/draft.hpp"

#include <fcntl.h>

namespace clmimic::exporting {
namespace {

// A compiler's time grows faster than a function's length.
constexpr std::uint64_t lines_in_function = 300;
constexpr std::string_view functions_file = "functions.tmp";

void append_file(const std::filesystem::path& path, FileWriter& to) {
  const File file(path, O_RDONLY);
  std::string piece;
  for (std::uint64_t offset = 0; offset < file.size(); offset += piece.size()) {
    piece.resize(std::min(chunk_size, file.size() - offset));
    if (!file.read_at(offset, piece)) {
      break;
    }
    to.write(piece);
  }
}

}  // namespace

Draft::Draft(const std::filesystem::path& folder, const values::Tolerance& tolerance, std::set<ObjectKind> used_late)
    : variables(std::move(used_late)),
      data(folder),
      types(tolerance),
      folder_(folder),
      outer_loops_("j", [this](const CText& statement) { add_to_function(statement); }),
      inner_loops_("i", [this](CText statement) { outer_loops_.add(std::move(statement)); }),
      functions_(folder / functions_file) {}

void Draft::add(CText statement) {
  if (std::exchange(ends_paragraph_, false)) {
    statement.pattern.insert(0, "\n");
  }
  inner_loops_.add(std::move(statement));
}

void Draft::add_to_function(const CText& statement) {
  if (lines_ - lines_before_function_ >= lines_in_function) {
    end_function();
  }
  const std::string text = laid_out(statement.text(), 2);
  lines_ += std::ranges::count(text, '\n');
  function_.append(text, function_.empty() && text.starts_with('\n') ? 1 : 0);
}

void Draft::end_function() {
  functions_.write(fmt::format("\nstatic void part{}(void) {{\n{}}}\n", ++function_count_, function_));
  function_.clear();
  lines_before_function_ = lines_;
}

std::uint64_t Draft::finish(std::string_view introduction) {
  inner_loops_.finish();
  outer_loops_.finish();
  if (function_count_ != 0) {
    end_function();
  }
  functions_.flush();

  FileWriter main(folder_ / "main.c");
  main.write(introduction);
  main.write(fmt::format("\n#define DATA_ID {:#018x}\n#include \"support.h\"\n\n", data.finish()));
  if (!types.definitions().empty()) {
    main.write(types.definitions() + "\n");
  }
  for (const std::string_view declaration : scratch) {
    main.write(fmt::format("static {};\n", declaration));
  }
  variables.declare_all(main);
  append_file(folder_ / functions_file, main);
  std::filesystem::remove(folder_ / functions_file);
  main.write("\nint main(int argc, char** argv) {\n  start(argc, argv);\n" + function_);
  for (std::uint64_t function = 1; function <= function_count_; ++function) {
    main.write(fmt::format("  part{}();\n", function));
  }
  main.write("  return conclude();\n}\n");
  main.flush();

  FileWriter helpers(folder_ / "support.h");
  helpers.write(support.text());
  helpers.flush();
  return lines_;
}

}  // namespace clmimic::exporting
