// The forms of a report file. Each holds its records in full, so that another process can add to it.
#pragma once

#include "icd/findings/record.hpp"

namespace clmimic {

enum class ReportFormat : std::uint8_t { json, junit, sarif };

// By the extension. Throws a Failure.
ReportFormat report_format_of(std::string_view path);

std::string report_text(ReportFormat format, const std::vector<FindingRecord>& records);

// None if the text is no report of clmimic's.
std::vector<FindingRecord> records_in(ReportFormat format, std::string_view text);

}  // namespace clmimic
