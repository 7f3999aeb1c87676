#include "replayer/live/survivors.hpp"

#include "replayer/recorded/diagnosis.hpp"

namespace clmimic {
namespace {

constexpr Word word_size = 4;

bool is_proven(const Buried& buried) {
  return std::ranges::any_of(buried.cover->proven, [&](Range range) {
    return range.offset <= buried.offset_in_cover && buried.offset_in_cover + buried.piece.length <= range.end();
  });
}

struct Evidence {
  Word differing = 0;
  // Bytes that are as they were, in words that are not.
  Word coincidences = 0;
  std::optional<Word> first_coincidence;
  // In a word that is wholly as it was.
  std::optional<Word> survivor;
};

// The three start at `position`, and `phase` is where that is within a word of the kernel's output.
void weigh(std::string_view live, std::string_view recorded, std::string_view seen, Word position, Word phase,
           bool may_store_bytes, Evidence& evidence) {
  for (Word byte = 0; byte < live.size() && !evidence.survivor; ++byte) {
    if (live[byte] == recorded[byte]) {
      continue;
    }
    ++evidence.differing;
    if (seen[byte] != recorded[byte]) {
      continue;
    }
    const Word into_word = (byte + phase) % word_size;
    const Word first = byte - std::min(byte, into_word);
    const Word length = byte + word_size - into_word - first;
    const std::string_view junk = recorded.substr(first, length);
    // A constant background that shows through is no accident.
    const bool is_background = may_store_bytes && std::ranges::count(junk, recorded[byte]) > 1;
    if (is_background || seen.substr(first, length) == junk) {
      evidence.survivor = position + byte;
    } else if (evidence.coincidences++ == 0) {
      evidence.first_coincidence = position + byte;
    }
  }
}

std::optional<Word> first_survivor(ContentStore& contents, const Buried& live, const Buried& recorded,
                                   const Blob& seen) {
  // A kernel with narrower stores can change part of a word.
  const bool may_store_bytes = live.cover->store_size < word_size;
  Evidence evidence;
  for (Word done = 0; done < live.piece.length && !evidence.survivor; done += chunk_size) {
    const Range part{live.piece.position + done, std::min(chunk_size, live.piece.length - done)};
    const std::string mine = contents.read(live.piece, part);
    const std::string theirs = contents.read(recorded.piece, part);
    if (mine != theirs) {
      std::string output = seen.read(part, contents);
      output.resize(part.size);
      weigh(mine, theirs, output, part.offset, (live.offset_in_cover + done) % word_size, may_store_bytes, evidence);
    }
  }
  // Chance alone leaves one byte in 256 as it was.
  const bool is_beyond_chance = evidence.coincidences * 16 > evidence.differing;
  return evidence.survivor || !(may_store_bytes && is_beyond_chance) ? evidence.survivor : evidence.first_coincidence;
}

}  // namespace

std::optional<std::string> find_survivor(ContentStore& contents, const Command& command, const Buried& live,
                                         const Buried& recorded, const Blob* seen) {
  const bool is_same_upload =
      live.piece.origin->identity == recorded.piece.origin->identity && live.piece.offset == recorded.piece.offset;
  if (is_same_upload || is_proven(live)) {
    return std::nullopt;
  }
  const Access& access = command.accesses[live.access];
  if (live.piece.position != recorded.piece.position || live.piece.length != recorded.piece.length) {
    return describe_access(command, access) + ": it was written in other pieces than in the recording";
  }
  const std::optional<Word> position = seen != nullptr
                                           ? first_survivor(contents, live, recorded, *seen)
                                           : contents.first_difference(live.piece, recorded.piece, access.mask);
  if (position) {
    return fmt::format("{}: {}, in an upload that a kernel {}", describe_access(command, access),
                       describe_byte(contents, live.piece, recorded.piece, *position),
                       seen != nullptr ? "seems not to have overwritten" : "may not have overwritten");
  }
  if (seen != nullptr) {
    live.cover->proven.push_back({live.offset_in_cover, live.piece.length});
  }
  return std::nullopt;
}

}  // namespace clmimic
