#include "cli/batch/junit_file.hpp"

#include <fcntl.h>

#include <filesystem>
#include <ranges>

#include "cli/batch/text.hpp"
#include "icd/report.hpp"

namespace clmimic {

JunitFile::JunitFile(const std::string& path, std::string_view command, const std::vector<std::string>& program)
    : suite_(fmt::format("clmimic.{}.{}", command,
                         printable(std::filesystem::path(program.front()).filename().native()))) {
  if (!path.empty()) {
    file_.emplace(path, O_WRONLY | O_CREAT | O_TRUNC);
  }
}

void JunitFile::add(std::uint64_t order, JunitCase test) {
  if (is_wanted()) {
    test.group = suite_;
    cases_[order] = std::move(test);
  }
}

void JunitFile::add(std::uint64_t order, std::string name, const Run& run, std::string_view details) {
  JunitCase test{
      .group = "", .name = std::move(name), .details = std::string(details), .seconds = run.duration.count()};
  if (run.stop == Run::Stop::interrupt) {
    test.verdict = JunitCase::Verdict::skipped;
    test.message = run.status_text();
  } else if (!run.has_passed() && is_wanted()) {
    test.verdict = JunitCase::Verdict::failed;
    test.kind = run.status == exit_finding ? "finding" : "failure";
    test.message = (run.stop == Run::Stop::none ? "status " : "") + run.status_text();
    test.details += printable_streams(run);
  }
  add(order, std::move(test));
}

void JunitFile::write() const {
  if (is_wanted()) {
    const auto cases = std::views::values(cases_);
    file_->write_at(0, {junit_text(suite_, {cases.begin(), cases.end()})});
  }
}

}  // namespace clmimic
