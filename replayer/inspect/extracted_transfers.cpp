#include <deque>

#include "replayer/inspect/extraction.hpp"
#include "replayer/inspect/first_damage.hpp"
#include "replayer/inspect/npy.hpp"
#include "replayer/inspect/selection.hpp"
#include "replayer/inspect/transfer_finder.hpp"

namespace clmimic::inspect {
namespace {

// A transfer waits for its type until so many others have been found.
constexpr std::size_t max_waiting = 4096;

void write_transfer(Folder& folder, std::uint32_t process, const FoundTransfer& transfer,
                    const ExtractionOptions& options) {
  std::string object = transfer.object;
  std::ranges::replace(object, '#', '-');
  const std::string stem = fmt::format("{}call-{}-{}-{}", process_prefix(process), transfer.serial, object,
                                       transfer.is_upload ? "to-device" : "from-device");
  const ArrayForm form = array_form(transfer.region, transfer.type);
  const Word offset = transfer.region.start - std::min(transfer.region.start, transfer.object_start);
  const Extracted about{
      {},
      0,
      process,
      transfer.serial,
      fmt::format("{}: {} {} {}{}", spec_of(transfer.call).name, form.text, transfer.is_upload ? "to" : "from",
                  transfer.object, offset == 0 ? "" : fmt::format(" at byte {}", offset))};
  if (options.raw) {
    folder.write(stem, ".bin", about, {}, transfer.blob);
  }
  if (options.npy) {
    folder.write(stem, ".npy", about, npy_header(form), transfer.blob);
  }
}

bool may_have_transfers(std::uint32_t process, const Survey& survey, const Filter& filter,
                        std::uint64_t launches_before, std::uint64_t launches_after) {
  if (filter.kernel) {
    return filter.process.value_or(process) == process && launches_after > launches_before &&
           (filter.launch == 0 || (filter.launch > launches_before && filter.launch <= launches_after));
  }
  return std::ranges::any_of(survey.sections[process],
                             [&](const Section& section) { return filter.may_pass(process, section, UINT64_MAX); });
}

}  // namespace

void extract_transfers(Folder& folder, const Trace& trace, const Survey& survey, const Filter& filter,
                       const ExtractionOptions& options, TransfersLeftOut& left_out) {
  Progress progress("extracting", count_calls(trace));
  FirstDamage damage;
  LaunchTotals launches;
  std::uint64_t taken = 0;
  for (std::uint32_t process = 0; process < survey.sections.size() && !left_out.any_beyond_limit; ++process) {
    const std::uint64_t launches_before = launches[filter.kernel.value_or("")];
    add_launches(survey.sections[process], launches);
    if (!may_have_transfers(process, survey, filter, launches_before, launches[filter.kernel.value_or("")])) {
      continue;
    }
    std::deque<TransferFinder::Found> waiting;
    const auto write_all_but = [&](std::size_t left) {
      for (; waiting.size() > left; waiting.pop_front()) {
        damage.guard([&] { write_transfer(folder, process, *waiting.front(), options); });
      }
    };
    const auto take = [&](TransferFinder::Found found) {
      if (found->blob.is_dropped()) {
        ++left_out.dropped;
      } else if (taken++ < options.limit) {
        waiting.push_back(std::move(found));
        write_all_but(max_waiting);
      }
      left_out.any_beyond_limit = taken > options.limit;
      return !left_out.any_beyond_limit;
    };
    damage.guard([&] {
      for (TransferFinder finder(trace, process, filter, launches_before, take); finder.step();) {
        progress.advance();
      }
    });
    write_all_but(0);
  }
  damage.throw_if_any();
}

}  // namespace clmimic::inspect
