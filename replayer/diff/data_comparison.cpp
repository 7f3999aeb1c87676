#include "replayer/diff/data_comparison.hpp"

#include "icd/report.hpp"
#include "replayer/diff/call_arguments.hpp"
#include "replayer/diff/step_contents.hpp"

namespace clmimic::diff {
namespace {

using Use = Access::Use;

constexpr std::size_t max_remembered_uses = 1024;

bool is_input(const MemoryUse& use) {
  return use.use == Use::read || use.use == Use::update || use.use == Use::copy_from;
}
bool is_output(const MemoryUse& use) {
  return use.use == Use::update || use.use == Use::store || use.use == Use::replace;
}
bool is_typed(const values::Runs& runs) {
  return std::ranges::any_of(runs, [](const values::Run& run) { return run.type->is_known(); });
}

Finding with_difference(Finding finding, const values::Difference& difference) {
  finding.details = values::difference_lines(difference, "in A", "in B");
  finding.difference = difference;
  return finding;
}

// Whether what was read at `offset` is what had been uploaded there.
bool was_left_in_place(const Side& side, const Download& download, Word offset, std::string_view bytes) {
  return std::ranges::any_of(download.beneath, [&](const Piece& piece) {
    return piece.position <= offset && offset < piece.end() &&
           piece.origin->uploaded->read({piece.offset + (offset - piece.position), bytes.size()}, side.trace) == bytes;
  });
}

}  // namespace

void DataComparison::take_pair(const Step& a, const Step& b, Cause cause) {
  note_uploads(a, b);
  const std::size_t shared_uses = std::min(a.uses.size(), b.uses.size());
  for (std::size_t index = 0; index < shared_uses; ++index) {
    const MemoryUse& in_a = a.uses[index];
    const MemoryUse& in_b = b.uses[index];
    // The order of the memory that pointers reach depends on its addresses.
    const Cause found =
        in_a.argument >= 0 && in_a.argument == in_b.argument ? compare_inputs(a, b, in_a, in_b) : nullptr;
    for (const Cause& each :
         {found, is_input(in_a) ? cause_in(in_a) : nullptr, is_input(in_b) ? cause_in(in_b) : nullptr}) {
      cause = cause ? cause : each;
    }
  }
  for (const Step* step : {&a, &b}) {
    for (const MemoryUse& use : step->uses) {
      if (is_output(use) && (cause || use.is_whole)) {
        set_cause(use, cause);
      }
    }
  }
  for (const Download& in_a : a.downloads) {
    const auto in_b = std::ranges::find_if(
        b.downloads, [&](const Download& each) { return each.use == in_a.use && each.start == in_a.start; });
    if (in_b != b.downloads.end() && !a.has_failed() && !b.has_failed() &&
        a.uses[in_a.use].argument == b.uses[in_a.use].argument) {
      compare_download(a, b, in_a, *in_b);
    }
  }
}

void DataComparison::taint_outputs(const Step& step, const std::function<Cause()>& cause) {
  for (const MemoryUse& use : step.uses) {
    if (is_output(use) && !cause_in(use)) {
      set_cause(use, cause());
    }
  }
}

void DataComparison::note_uploads(const Step& a, const Step& b) {
  for (std::size_t index = 0; index < std::min(a.uploads.size(), b.uploads.size()); ++index) {
    const Blob& in_a = a.uploads[index];
    const Blob& in_b = b.uploads[index];
    if (in_a.stored == in_b.stored || in_a.is_dropped() || in_b.is_dropped()) {
      continue;
    }
    if (uploads_.size() == max_remembered_uses) {
      judge_unused_uploads();
    }
    const bool is_write = a.call.spec().kind == CallKind::command && !is_unmap(a.call.id()) && a.uses.size() == 1;
    if (uploads_
            .try_emplace(in_a.digest(), in_a, in_b, a.call.id(), CallPlace{a.process, a.serial},
                         CallPlace{b.process, b.serial}, is_write)
            .second) {
      upload_order_.push_back(in_a.digest());
    }
  }
}

void DataComparison::finish() { judge_unused_uploads(); }

void DataComparison::judge_unused_uploads() {
  for (const Digest& digest : upload_order_) {
    const Upload& upload = uploads_.at(digest);
    const auto difference = upload.awaits_judgement
                                ? session_.compare({upload.a, session_.a.trace}, {upload.b, session_.b.trace},
                                                   values::one_run(upload.a.size, values::unknown_type()))
                                : std::nullopt;
    if (difference) {
      session_.findings.add(Sort::data, mix(upload.call), [&] {
        return with_difference(
            {.summary = upload_text(upload) + " uploads other data", .in_a = upload.in_a, .in_b = upload.in_b},
            *difference);
      });
    }
  }
  uploads_.clear();
  upload_order_.clear();
}

std::string DataComparison::upload_text(const Upload& upload) const {
  return fmt::format("{} ({}, {})", spec_of(upload.call).name, session_.a.label(upload.in_a),
                     session_.b.label(upload.in_b));
}

Cause DataComparison::compare_inputs(const Step& a, const Step& b, const MemoryUse& in_a, const MemoryUse& in_b) {
  Cause cause;
  auto other = in_b.uploads.begin();
  for (const Piece& piece : in_a.uploads) {
    if (const auto upload = uploads_.find(piece.origin->identity); upload != uploads_.end()) {
      upload->second.awaits_judgement = false;
    }
    other = std::ranges::lower_bound(other, in_b.uploads.end(), piece.position, {}, &Piece::position);
    const bool has_counterpart =
        other != in_b.uploads.end() && other->position == piece.position && other->offset == piece.offset;
    if (has_counterpart && is_input(in_a) && is_input(in_b) && piece.origin->identity != other->origin->identity &&
        !a.has_same_inputs(b)) {
      const Cause found = compare_pieces(a, b, in_a.type->is_known() ? in_a : in_b, piece, *other);
      cause = cause ? cause : found;
    }
  }
  return cause;
}

Cause DataComparison::compare_pieces(const Step& a, const Step& b, const MemoryUse& use, const Piece& in_a,
                                     const Piece& in_b) {
  const Blob& blob_a = *in_a.origin->uploaded;
  const Blob& blob_b = *in_b.origin->uploaded;
  if (blob_a.is_dropped() || blob_b.is_dropped()) {
    static const Cause dropped =
        std::make_shared<std::string>("an input's contents were dropped from a trace, so it may differ");
    return dropped;
  }
  if (judged_.size() == max_remembered_uses) {
    judged_.clear();
  }
  const auto [entry, is_new] =
      judged_.try_emplace(combine(in_a.origin->identity, in_b.origin->identity, in_a.offset, in_a.length));
  if (!is_new) {
    return entry->second;
  }
  const LaunchArgument& argument = a.arguments.at(use.argument);
  const Word lead = in_a.position - argument.offset;
  const Word unreached = in_a.position < argument.offset ? std::min(argument.offset - in_a.position, in_a.length) : 0;
  const values::Runs runs{
      {{in_a.offset + unreached, std::min(in_a.length, in_b.length) - std::min(unreached, in_b.length)},
       use.type,
       lead + unreached,
       values::Writer{}}};
  const auto difference = session_.compare({blob_a, session_.a.trace}, {blob_b, session_.b.trace}, runs);
  if (!difference) {
    return nullptr;
  }
  const auto upload = uploads_.find(in_a.origin->identity);
  const auto input_text = [&] { return fmt::format("{} of {}", parameter_text(*argument.parameter), title_of(a)); };
  session_.findings.add(Sort::data, mix(digest_of(a.kernel), use.argument, Use::read), [&] {
    Finding finding = with_difference(
        finding_about(a, b, fmt::format("the input already differs: {} {}", input_text(), session_.labels(a, b))),
        *difference);
    finding.details.push_back(upload == uploads_.end() ? "it came from the host"
                                                       : "it came from the host, in " + upload_text(upload->second));
    return finding;
  });
  return entry->second = std::make_shared<std::string>(fmt::format("the host gave other data to {}", input_text()));
}

void DataComparison::compare_download(const Step& a, const Step& b, const Download& in_a, const Download& in_b) {
  ++session_.results_compared;
  if (in_a.blob.stored == in_b.blob.stored) {
    return;
  }
  // A program that was loaded from a binary has no types, but the other trace's may.
  const bool is_typed_by_a = is_typed(in_a.runs) || !is_typed(in_b.runs);
  const auto difference = session_.compare({in_a.blob, session_.a.trace}, {in_b.blob, session_.b.trace},
                                           is_typed_by_a ? in_a.runs : in_b.runs);
  if (!difference) {
    ++session_.results_within_tolerance;
    return;
  }

  const auto& parameter = difference->run.writer->parameter;
  const std::uint64_t subject = parameter ? mix(digest_of(parameter->kernel), parameter->index) : mix(a.call.id());
  session_.findings.add(Sort::data, subject, [&] {
    Cause cause = cause_in(a.uses[in_a.use]);
    cause = cause ? cause : cause_in(b.uses[in_b.use]);
    if (was_left_in_place(session_.a, in_a, difference->offset, difference->expected) &&
        was_left_in_place(session_.b, in_b, difference->offset, difference->actual)) {
      cause = std::make_shared<std::string>("the kernel skipped this element, which holds what the host uploaded");
    }
    return describe_result(a, b, *difference, is_typed_by_a ? session_.a : session_.b, cause);
  });
}

Finding DataComparison::describe_result(const Step& a, const Step& b, const values::Difference& difference,
                                        const Side& typed_side, const Cause& cause) const {
  const values::Writer& writer = *difference.run.writer;
  Finding finding = with_difference(
      finding_about(a, b, fmt::format("{} {} gives other data", title_of(a), session_.labels(a, b))), difference);
  const std::uint32_t process = &typed_side == &session_.a ? a.process : b.process;
  finding.details.push_back("written by " + values::writer_text(writer, typed_side.label({process, writer.serial})));
  if (cause) {
    finding.details.push_back("the inputs already differed: " + *cause);
  } else if (!writer.parameter) {
    finding.details.emplace_back("the inputs already differed: no kernel wrote these bytes");
  } else {
    finding.inputs = Inputs::same;
    finding.details.emplace_back(
        a.has_same_inputs(b) ? "the same inputs gave other outputs"
                             : "the same inputs, as far as the tolerance and the traces tell, gave other outputs");
  }
  if (writer.may_have_left_junk && !cause) {
    finding.details.emplace_back("nothing wrote there before, so an element that the kernel skips may hold anything");
  }
  return finding;
}

Cause DataComparison::cause_in(const MemoryUse& use) const {
  const auto found = taints_.find(use.allocation);
  return found == taints_.end() ? nullptr : found->second.cause;
}

void DataComparison::set_cause(const MemoryUse& use, Cause cause) {
  if (!cause) {
    taints_.erase(use.allocation);
    return;
  }
  taints_[use.allocation] = {use.lifetime, std::move(cause)};
  // Memory that is gone may still have steps in the windows, so many are let gather first.
  if (constexpr std::size_t least_swept = 65536; taints_.size() > 2 * taints_after_sweep_ + least_swept) {
    std::erase_if(taints_, [](const auto& entry) { return entry.second.lifetime.expired(); });
    taints_after_sweep_ = taints_.size();
  }
}

}  // namespace clmimic::diff
