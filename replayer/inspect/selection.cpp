#include "replayer/inspect/selection.hpp"

#include <set>

#include "replayer/inspect/first_damage.hpp"
#include "traces/build_report.hpp"
#include "traces/stored_survey.hpp"

namespace clmimic::inspect {
namespace {

std::uint64_t total_for(const LaunchTotals& totals, std::string_view kernel) {
  const auto found = totals.find(kernel);
  return found == totals.end() ? 0 : found->second;
}

// Reads sections of one process in order, and goes straight on where one follows another.
class SectionReader {
 public:
  SectionReader(const Trace& trace, std::uint32_t process, const std::vector<Section>& sections)
      : trace_(trace), process_(process), sections_(sections) {}

  [[nodiscard]] Serial end_of(std::size_t index) const {
    return index + 1 < sections_.size() ? sections_[index + 1].start.serial : UINT64_MAX;
  }

  // Calls visit(recorded) for the program's own calls in the section, up to number `last`.
  template <typename Visitor>
  void read(std::size_t index, Serial last, Visitor&& visit) {
    const Section& section = sections_[index];
    if (!reader || next_ != section.start.serial) {
      names = names_at(trace_, section);
      reader.emplace(trace_, process_, section.start);
      next_ = section.start.serial;
    }
    for (const Serial end = end_of(index); next_ < end && next_ <= last; ++next_) {
      RecordedCall* recorded = reader->next();
      if (recorded == nullptr) {
        is_at_end = true;
        return;
      }
      if (end != UINT64_MAX && recorded->bookmark.segment > sections_[index + 1].start.segment) {
        throw Failure("the trace is damaged: its index does not match its calls");
      }
      names.add(*recorded);
      if (!recorded->by_recorder) {
        visit(*recorded);
      }
    }
  }

  ObjectNames names;
  std::optional<CallReader> reader;
  bool is_at_end = false;

 private:
  const Trace& trace_;
  std::uint32_t process_;
  const std::vector<Section>& sections_;
  Serial next_ = 0;
};

class Selector {
 public:
  Selector(const Trace& trace, const Survey& survey, const Filter& filter, const SelectionVisitor& visitor)
      : trace_(trace), survey_(survey), filter_(filter), visitor_(visitor) {}

  void run() {
    if (filter_.launch != 0) {
      find_launch();
    }
    note_suspected_wait();
    FirstDamage damage;
    for (std::uint32_t process = 0; process < survey_.sections.size(); ++process) {
      damage.guard([&] { select_in(process); });
      add_launches(survey_.sections[process], earlier_launches_);
    }
    damage.throw_if_any();
  }

 private:
  // Notes the calls that made the kernel, set the arguments that stood, and launched it.
  void find_launch() {
    std::uint64_t to_go = filter_.launch;
    for (std::uint32_t process = 0; process < survey_.sections.size(); ++process) {
      const std::uint64_t own_number = to_go;
      for (std::size_t index = 0; index < survey_.sections[process].size(); ++index) {
        const std::uint64_t here = total_for(survey_.sections[process][index].kernels, *filter_.kernel);
        if (here >= to_go) {
          return find_launch_in(process, index, own_number);
        }
        to_go -= here;
      }
    }
  }

  void find_launch_in(std::uint32_t process, std::size_t index, std::uint64_t own_number) {
    SectionReader sections(trace_, process, survey_.sections[process]);
    const ObjectNames& names = sections.names;
    sections.read(index, UINT64_MAX, [&](const RecordedCall& recorded) {
      const Word handle = recorded.call.value("kernel");
      if (names.launch_number() == own_number && names.find_kernel(handle)->name == *filter_.kernel) {
        named_.emplace(process, recorded.serial);
        if (const NamedObject* kernel = names.find(handle)) {
          named_.emplace(process, kernel->made_by);
        }
        for (const KnownArgument& argument : names.find_kernel(handle)->arguments) {
          named_.emplace(process, argument.set_by);
        }
      }
    });
  }

  void note_suspected_wait() {
    const std::optional<FirstFailure>& failure = survey_.summary.first_failure;
    const auto is_asked_for = [&](const LaunchName& launch) {
      return launch.kernel == filter_.kernel && (filter_.launch == 0 || launch.number == filter_.launch);
    };
    if (filter_.failed && failure && std::ranges::any_of(failure->in_flight.latest, is_asked_for)) {
      named_.emplace(failure->process, failure->last_serial());
    }
  }

  void select_in(std::uint32_t process) {
    const std::vector<Section>& all = survey_.sections[process];
    SectionReader sections(trace_, process, all);
    for (std::size_t index = 0; index < all.size() && !sections.is_at_end; ++index) {
      const Serial end = sections.end_of(index);
      const bool has_named =
          named_.lower_bound({process, all[index].start.serial}) != named_.lower_bound({process, end});
      if (!filter_.may_pass(process, all[index], end) || (filter_.launch != 0 && !has_named)) {
        continue;
      }
      sections.read(index, filter_.last, [&](RecordedCall& recorded) { consider(process, recorded, sections.names); });
      if (visitor_.on_pause) {
        visitor_.on_pause();
      }
    }
    if (sections.is_at_end && visitor_.on_last_message && !filter_.calls && !filter_.kernel) {
      for (const Callback& message : sections.reader->last_notifications()) {
        if (filter_.thread.value_or(message.thread) == message.thread) {
          visitor_.on_last_message(process, message);
        }
      }
    }
  }

  void consider(std::uint32_t process, RecordedCall& recorded, const ObjectNames& names) {
    if (!filter_.passes_place(process, recorded)) {
      return;
    }
    note_late_build_failure(trace_, process, recorded);
    const bool is_of_kernel =
        named_.contains({process, recorded.serial}) || (filter_.launch == 0 && filter_.passes_kernel(recorded, names));
    if (!is_of_kernel || !filter_.passes_outcome(recorded)) {
      return;
    }
    std::uint64_t launch = names.launch_number();
    if (launch != 0) {
      launch += total_for(earlier_launches_, names.find_kernel(recorded.call.value("kernel"))->name);
    }
    visitor_.on_call({process, recorded, names, launch});
  }

  const Trace& trace_;
  const Survey& survey_;
  const Filter& filter_;
  const SelectionVisitor& visitor_;
  // Calls that belong to the kernel or the launch that was asked for, though they may not say so.
  std::set<std::pair<std::uint32_t, Serial>> named_;
  LaunchTotals earlier_launches_;
};

}  // namespace

void add_launches(const std::vector<Section>& sections, LaunchTotals& totals) {
  for (const Section& section : sections) {
    for (const auto& [kernel, launches] : section.kernels) {
      totals[kernel] += launches;
    }
  }
}

void select_calls(const Trace& trace, const Survey& survey, const Filter& filter, const SelectionVisitor& visitor) {
  Selector(trace, survey, filter, visitor).run();
}

}  // namespace clmimic::inspect
