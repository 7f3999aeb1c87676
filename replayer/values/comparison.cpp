#include "replayer/values/comparison.hpp"

#include <cmath>

namespace clmimic::values {
namespace {

// One group of elements on both sides. Bytes outside `present` belong to another run, and are zero here.
struct Group {
  std::string_view expected;
  std::string_view actual;
  Range present;
};

// One scalar on both sides.
struct Pair {
  Scalar scalar;
  std::string_view expected;
  std::string_view actual;

  [[nodiscard]] bool is_same() const { return expected == actual; }
  [[nodiscard]] long double expected_number() const { return number_in(scalar, expected); }
  [[nodiscard]] long double actual_number() const { return number_in(scalar, actual); }
  [[nodiscard]] double error() const {
    const long double gap = std::abs(expected_number() - actual_number());
    return std::isnan(gap) ? INFINITY : static_cast<double>(gap);
  }
};

class Comparison {
 public:
  Comparison(Bytes& expected, Bytes& actual, const Tolerance& tolerance, const WordFilter& leaves_out)
      : expected_(expected), actual_(actual), tolerance_(tolerance), leaves_out_(leaves_out) {}

  void add(const Run& run) {
    const Word end = std::min({run.range.end(), expected_.size(), actual_.size()});
    if (!run.writer || run.range.offset >= end) {
      return;
    }
    const Word element_size = run.type->size;
    const Word group_size = element_size * elements_in_group;
    compared_ += (run.lead % element_size + (end - run.range.offset) + element_size - 1) / element_size;
    for (Word position = run.range.offset; position < end;) {
      if (is_same_chunk(position / chunk_size)) {
        position = (position / chunk_size + 1) * chunk_size;
        continue;
      }
      // Groups count from the element in which the run starts.
      const Word into_group = (position - run.range.offset + run.lead % element_size) % group_size;
      const Word first = position - std::min(into_group, position - run.range.offset);
      const Word last = std::min(position - into_group + group_size, end);
      compare_group(run, first, {into_group - (position - first), last - first});
      position = last;
    }
  }

  std::optional<Difference> finish() {
    if (found_) {
      found_->elements_compared = compared_;
    }
    return std::move(found_);
  }

 private:
  bool is_same_chunk(Word index) {
    if (index != chunk_index_) {
      chunk_index_ = index;
      is_same_chunk_ = expected_.has_same_chunk(actual_, index);
    }
    return is_same_chunk_;
  }

  // `present` is where in the group the bytes from `position` on lie.
  void compare_group(const Run& run, Word position, Range present) {
    const ElementType& type = *run.type;
    const Word elements = (present.end() + type.size - 1) / type.size;
    expected_bytes_.assign(elements * type.size, '\0');
    actual_bytes_.assign(elements * type.size, '\0');
    expected_.copy({position, present.size}, expected_bytes_.data() + present.offset);
    actual_.copy({position, present.size}, actual_bytes_.data() + present.offset);
    for (Word word = 0; leaves_out_ && word < expected_bytes_.size() / sizeof(Word); ++word) {
      const auto one = load<Word>(expected_bytes_, word);
      const auto other = load<Word>(actual_bytes_, word);
      if (one != other && leaves_out_(one, other)) {
        expected_bytes_.copy(actual_bytes_.data() + word * sizeof(Word), sizeof(Word), word * sizeof(Word));
      }
    }
    if (expected_bytes_ == actual_bytes_) {
      return;
    }
    const Group group{expected_bytes_, actual_bytes_, present};
    scales_.assign(type.members.size(), std::nullopt);
    for (Word element = 0; element < elements; ++element) {
      if (compare_element(run, group, element * type.size, position - present.offset)) {
        ++found_->elements_differing;
      }
    }
  }

  // Whether it differs.
  bool compare_element(const Run& run, const Group& group, Word start, Word group_position) {
    bool differs = false;
    for (std::size_t index = 0; index < run.type->members.size(); ++index) {
      const Member& member = run.type->members[index];
      for (Word lane = 0; lane < member.count; ++lane) {
        const Word offset = start + member.offset + lane * member.scalar.size;
        const Pair pair = pair_at(group, member.scalar, offset);
        const bool is_whole = offset >= group.present.offset && offset + member.scalar.size <= group.present.end();
        if (pair.is_same() || member.scalar.kind == Kind::address ||
            (is_whole && agrees(pair, group, *run.type, index))) {
          continue;
        }
        if (!found_) {
          begin_difference(run, pair, group_position + std::max(offset, group.present.offset));
          found_->member = member.count == 1 ? member.name : fmt::format("{}[{}]", member.name, lane);
        }
        if (member.scalar.kind != Kind::unknown) {
          found_->largest_error = std::max(found_->largest_error, pair.error());
        }
        differs = true;
      }
    }
    return differs;
  }

  static Pair pair_at(const Group& group, Scalar scalar, Word offset) {
    return {scalar, group.expected.substr(offset, scalar.size), group.actual.substr(offset, scalar.size)};
  }

  bool agrees(const Pair& pair, const Group& group, const ElementType& type, std::size_t member) {
    const Kind kind = pair.scalar.kind;
    if (kind == Kind::signed_normalized || kind == Kind::unsigned_normalized) {
      return pair.error() <= (tolerance_.is_exact() ? 0 : 1);
    }
    const bool is_taken_for_float =
        kind == Kind::unknown && tolerance_.relative && could_be_float(pair.expected) && could_be_float(pair.actual);
    if (tolerance_.is_exact() || (kind != Kind::floating && !is_taken_for_float)) {
      return false;
    }
    if (accepts(pair, 0)) {
      return true;
    }
    if (!scales_[member]) {
      scales_[member] = scale_of(group, type, type.members[member]);
    }
    return accepts(pair, *scales_[member]);
  }

  // Small integers look like denormals, or if negative like NaNs, and would all agree.
  static bool could_be_float(std::string_view word) {
    return load<float>(word) == 0 || std::isnormal(load<float>(word));
  }

  [[nodiscard]] bool accepts(const Pair& pair, double scale) const {
    return tolerance_.accepts(pair.scalar.size, static_cast<double>(pair.expected_number()),
                              static_cast<double>(pair.actual_number()), scale);
  }

  [[nodiscard]] double scale_of(const Group& group, const ElementType& type, const Member& member) const {
    double scale = 0;
    for (Word start = member.offset; start < group.expected.size(); start += type.size) {
      for (Word lane = 0; lane < member.count; ++lane) {
        const Pair pair = pair_at(group, member.scalar, start + lane * member.scalar.size);
        const auto magnitude = static_cast<double>(std::abs(pair.expected_number()));
        if (std::isfinite(magnitude) && accepts(pair, 0)) {
          scale = std::max(scale, pair.is_same() ? std::min(magnitude, 1.0) : magnitude);
        }
      }
    }
    return scale;
  }

  void begin_difference(const Run& run, const Pair& pair, Word offset) {
    Difference& difference = found_.emplace();
    difference.offset = offset;
    difference.run = run;
    difference.element = (run.type->is_known() ? offset - run.range.offset + run.lead : offset) / run.type->size;
    difference.scalar = pair.scalar;
    difference.expected = pair.expected;
    difference.actual = pair.actual;
    difference.absolute_error = pair.error();
    const auto larger = static_cast<double>(std::max(std::abs(pair.expected_number()), std::abs(pair.actual_number())));
    difference.relative_error = std::isfinite(pair.error()) && larger != 0 ? pair.error() / larger : pair.error();
  }

  Bytes& expected_;
  Bytes& actual_;
  const Tolerance& tolerance_;
  const WordFilter& leaves_out_;
  std::optional<Difference> found_;
  std::uint64_t compared_ = 0;

  std::optional<Word> chunk_index_;
  bool is_same_chunk_ = false;
  std::string expected_bytes_;
  std::string actual_bytes_;
  std::vector<std::optional<double>> scales_;
};

}  // namespace

Bytes::Bytes(const Blob& blob, const ChunkSource& source) {
  if (blob.is_inline() && !blob.is_dropped()) {
    in_memory_ = blob.stored;
  } else {
    blob_ = &blob;
    source_ = &source;
  }
}

Digest Bytes::chunk_name(Word index) const {
  return blob_ != nullptr ? load<Digest>(blob_->stored, index)
                          : digest_of(in_memory_.substr(index * chunk_size, chunk_size));
}

bool Bytes::has_same_chunk(const Bytes& other, Word index) const {
  if (blob_ == nullptr && other.blob_ == nullptr) {
    return in_memory_.substr(index * chunk_size, chunk_size) == other.in_memory_.substr(index * chunk_size, chunk_size);
  }
  return chunk_name(index) == other.chunk_name(index);
}

void Bytes::copy(Range range, char* into) {
  if (blob_ == nullptr) {
    in_memory_.copy(into, range.size, range.offset);
    return;
  }
  for (Word position = range.offset; position < range.end();) {
    if (const Word index = position / chunk_size; index != loaded_index_) {
      loaded_ = blob_->read({index * chunk_size, chunk_size}, *source_);
      loaded_index_ = index;
    }
    position += loaded_.copy(into + (position - range.offset), range.end() - position, position % chunk_size);
  }
}

std::optional<Difference> compare(Bytes expected, Bytes actual, const Runs& runs, const Tolerance& tolerance,
                                  const WordFilter& leaves_out) {
  Comparison comparison(expected, actual, tolerance, leaves_out);
  for (const Run& run : runs) {
    comparison.add(run);
  }
  return comparison.finish();
}

Runs one_run(Word size, Type type) { return {{{0, size}, std::move(type), 0, Writer{}}}; }

}  // namespace clmimic::values
