#include "sim/runtime/programs/kernel_findings.hpp"

#include <array>

#include "icd/report.hpp"
#include "sim/runtime/api/interception.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/programs/source_lines.hpp"

namespace clmimic::sim {
namespace {

WrongAccess access_of(const KernelFinding& found) {
  using Target = WrongAccess::Target;
  // By address space. A pixel is in none.
  constexpr std::array targets{Target::private_memory, Target::global, Target::constant, Target::local, Target::image};
  return {found.follows_null ? Target::nothing : targets.at(static_cast<std::size_t>(found.space)), found.writes,
          found.overrun};
}

}  // namespace

Finding finding_from(const KernelFinding& found, const KernelInfo& kernel, const ProgramInfo& program,
                     std::vector<HostPlace> host_places) {
  return {.check = found.check,
          .title = found.title,
          .kernel = printable(kernel.name),
          .source = source_line_in(program, found.file, found.line, found.column),
          .details = {found.detail},
          .host_places = std::move(host_places),
          .access = access_of(found)};
}

void report_kernel_finding(const KernelFinding& found, const KernelInfo& kernel, const ProgramInfo& program,
                           std::vector<HostPlace> host_places) {
  report_finding(finding_from(found, kernel, program, std::move(host_places)));
  if (found.follows_null) {
    explain_null_access();
  }
}

}  // namespace clmimic::sim
