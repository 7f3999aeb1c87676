#include "replayer/export/reproducer/memory_statements.hpp"

#include "replayer/export/reproducer/operands.hpp"

namespace clmimic::exporting {
namespace {

using script::Span;

// A span's bytes with no gaps: where they lie, or else a copy, which the statements make and free.
class Packed {
 public:
  Packed(Draft& draft, const Span& span)
      : draft_(draft),
        span_(span),
        is_copy_(span.pitches == Span::Pitches::own ? !span.region.is_contiguous()
                                                    : span.region.rows * span.region.slices > 1) {
    if (is_copy_) {
      draft_.scratch.insert("char* packed");
      draft_.add(c_text("packed = ", draft_.support.use("allocate("), span.region.size(), ", 1);"));
    }
  }

  [[nodiscard]] CText at(Word offset) const {
    if (!is_copy_) {
      return draft_.variables.pointer({span_.block, span_.region.start + offset});
    }
    return offset == 0 ? "packed" : c_text("packed + ", offset);
  }
  void pack() const {
    if (is_copy_) {
      draft_.add(c_text(draft_.support.use("pack_rows("), "packed, ", rows(), ");"));
    }
  }
  void unpack() const {
    if (is_copy_) {
      draft_.add(c_text(draft_.support.use("unpack_rows("), rows(), ", packed);"));
    }
  }
  void discard() const {
    if (is_copy_) {
      draft_.add(c_text(draft_.support.use("deallocate("), "packed);"));
    }
  }

 private:
  [[nodiscard]] CText rows() const {
    const Region& region = span_.region;
    CText text = c_text("(Rows){", draft_.variables.pointer({span_.block, region.start}), ", ", region.row_size, ", ",
                        region.rows, ", ", region.slices, ", ");
    if (span_.pitches == Span::Pitches::own) {
      return text << region.row_pitch << ", " << region.slice_pitch << "}";
    }
    const CText pitches = draft_.variables.name(Variables::pitches(span_.block));
    return text << pitches << (span_.pitches == Span::Pitches::mapped ? ".row, " : ".slice, ") << pitches << ".slice}";
  }

  Draft& draft_;
  const Span& span_;
  bool is_copy_;
};

// The parts of a result that are compared as numbers: those that something wrote, and that hold no pointer.
values::Runs parts_to_compare(const script::Expect& expect) {
  values::Runs parts;
  const auto add = [&](const values::Run& run, Word start, Word end) {
    const Word lead = run.type->is_known() ? run.lead + (start - run.range.offset) : start;
    if (start >= end) {
      return;
    }
    if (values::Run* last = parts.empty() ? nullptr : &parts.back(); last != nullptr && last->type == run.type &&
                                                                     last->range.end() == start &&
                                                                     last->lead + last->range.size == lead) {
      last->range.size += end - start;
    } else {
      parts.push_back({{start, end - start}, run.type, lead, {}});
    }
  };
  std::set<Word> pointers;
  for (const script::Patch& patch : expect.patches) {
    pointers.insert(patch.offset);
  }
  const values::Runs whole =
      expect.runs.empty() ? values::one_run(expect.blob.size, values::unknown_type()) : values::Runs();
  for (const values::Run& run : expect.runs.empty() ? whole : expect.runs) {
    const Word end = run.writer ? std::min(run.range.end(), expect.blob.size) : 0;
    Word start = run.range.offset;
    for (auto pointer = pointers.lower_bound(start - std::min(start, sizeof(Word) - 1));
         pointer != pointers.end() && *pointer < end; ++pointer) {
      add(run, start, *pointer);
      start = *pointer + sizeof(Word);
    }
    add(run, start, end);
  }
  return parts;
}

}  // namespace

void write_put(Draft& draft, const script::Put& put, const ChunkSource& trace) {
  const Word size = put.to.region.size();
  if (size == 0) {
    return;
  }
  const Packed packed(draft, put.to);
  if (put.blob.is_dropped()) {
    draft.add(c_text("memset(", packed.at(0), ", 0, ", size, ");  // The trace does not have these bytes."));
  } else {
    values::Bytes bytes(put.blob, trace);
    const Word place = draft.data.store(bytes, {put.offset, size});
    draft.add(c_text(draft.support.use("load("), packed.at(0), ", ", size, ", ", place, ");"));
  }
  for (const script::Patch& patch : put.patches) {
    draft.add(c_text(draft.support.use("store_pointer("), packed.at(patch.offset), ", ",
                     patch_value(draft.variables, patch), ");"));
  }
  packed.unpack();
  packed.discard();
}

void write_expect(Draft& draft, const script::Expect& expect, const ChunkSource& trace) {
  values::Runs parts = parts_to_compare(expect);
  std::erase_if(parts, [&](const values::Run& part) { return draft.types.name_of(part.type).empty(); });
  if (parts.empty() && expect.patches.empty()) {
    return;
  }
  const std::string name = string_literal(expect.memory ? draft.variables.label(expect.memory) : "SVM");
  const Packed packed(draft, expect.at);
  packed.pack();
  values::Bytes bytes(expect.blob, trace);
  for (const values::Run& part : parts) {
    CText statement =
        part.lead == 0 ? draft.support.use("expect(") : c_text(draft.support.use("expect_from("), part.lead, ", ");
    statement << expect.serial << ", " << name << ", &" << draft.types.name_of(part.type) << ", "
              << packed.at(part.range.offset) << ", " << part.range.size << ", " << draft.data.store(bytes, part.range);
    draft.add(std::move(statement << ");"));
  }
  for (const script::Patch& patch : expect.patches) {
    draft.add(c_text(draft.support.use("expect_pointer("), expect.serial, ", ", packed.at(patch.offset), ", ",
                     patch_value(draft.variables, patch), ");"));
  }
  packed.discard();
}

}  // namespace clmimic::exporting
