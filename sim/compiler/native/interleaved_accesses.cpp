// Accesses to private memory, in which each word of a chunk's lanes is a row.

#include "sim/compiler/native/accesses.hpp"

namespace clmimic::sim {
namespace {

constexpr std::uint32_t word_bytes = sizeof(std::uint32_t);

class InterleavedAccess {
 public:
  explicit InterleavedAccess(AccessWriter& writer)
      : writer_(writer),
        unit_(writer.unit),
        piece_bytes_(std::min<std::uint32_t>(writer.instruction.element_bytes, word_bytes)),
        words_(unit_.chunk_of(unit_.getInt32Ty())) {}

  void try_ways() {
    const std::optional<std::int64_t> expected = writer_.expected_stride();
    const bool has_short_runs = writer_.has_index() && expected && unit_.run_lanes < chunk_lanes;
    if (expected.value_or(0) == 0 && !has_short_runs) {
      llvm::BasicBlock* otherwise = unit_.new_block();
      move(offsets_of_rows(otherwise));
      unit_.SetInsertPoint(otherwise);
    }
    if (expected != 0 || has_short_runs) {
      llvm::BasicBlock* otherwise = unit_.new_block();
      move(writer_.checked_offsets(piece_bytes_, otherwise));
      unit_.SetInsertPoint(otherwise);
    }
  }

 private:
  // One scalar for each chunk.
  Parts offsets_of_rows(llvm::BasicBlock* otherwise) {
    const Progression offsets = writer_.offsets_in_runs(0);
    Parts conditions{offsets.holds};
    Parts rows;
    for (std::uint32_t chunk = 0; chunk < unit_.chunks; ++chunk) {
      llvm::Value* offset = offsets.starts[chunk * offsets.starts.size() / unit_.chunks];
      if (writer_.has_index()) {
        offset = unit_.CreateSelect(unit_.CreateIsNull(unit_.bits_of_run(writer_.mask, chunk, chunk_lanes)),
                                    unit_.getInt64(0), offset);
      }
      conditions.push_back(unit_.CreateAnd(writer_.allows(offset, writer_.bytes),
                                           unit_.CreateIsNull(unit_.CreateAnd(offset, piece_bytes_ - 1))));
      rows.push_back(offset);
    }
    unit_.require(unit_.CreateAnd(conditions), otherwise);
    return rows;
  }

  // Where one piece of an element is: a word, or part of one.
  struct Piece {
    // Of the row, or of each lane's word.
    llvm::Value* place;
    llvm::Value* shift;
  };

  Piece piece_at(std::uint32_t chunk, llvm::Value* offset, std::uint32_t further) {
    llvm::Value* private_offset = unit_.call_member(unit_.getInt64Ty(), offsetof(RegionCall, private_offset));
    llvm::Value* object = unit_.CreatePtrAdd(
        unit_.frame_of(chunk),
        unit_.CreateAdd(private_offset, unit_.CreateMul(writer_.start, unit_.getInt64(chunk_lanes))));
    // No lane has so much private memory that this could overflow.
    llvm::Type* type = offset->getType()->getWithNewBitWidth(32);
    llvm::Value* own = unit_.CreateAdd(unit_.CreateTrunc(offset, type), llvm::ConstantInt::get(type, further));
    llvm::Value* word = unit_.CreateMul(unit_.CreateLShr(own, 2), llvm::ConstantInt::get(type, chunk_lanes));
    llvm::Value* shift = unit_.CreateShl(unit_.CreateAnd(own, word_bytes - 1), 3);
    if (type->isVectorTy()) {
      return {unit_.CreateGEP(unit_.getInt32Ty(), object, unit_.CreateAdd(word, unit_.ramp(unit_.getInt32Ty(), 1))),
              shift};
    }
    return {unit_.CreateGEP(unit_.getInt32Ty(), object, word), unit_.splat(shift)};
  }

  llvm::Value* load_words(const Piece& piece) {
    if (piece.place->getType()->isVectorTy()) {
      return unit_.CreateMaskedGather(words_, piece.place, llvm::Align(word_bytes));
    }
    return unit_.CreateAlignedLoad(words_, piece.place, llvm::Align(word_bytes * chunk_lanes));
  }

  [[nodiscard]] std::uint32_t field() const { return UINT32_MAX >> (32 - 8 * piece_bytes_); }

  llvm::Value* load_piece(const Piece& piece) {
    llvm::Value* words = load_words(piece);
    return piece_bytes_ == word_bytes ? words : unit_.CreateAnd(unit_.CreateLShr(words, piece.shift), field());
  }

  void store_piece(const Piece& piece, llvm::Value* words, llvm::Value* lanes) {
    if (piece_bytes_ != word_bytes) {
      llvm::Value* kept = unit_.CreateNot(unit_.CreateShl(llvm::ConstantInt::get(words_, field()), piece.shift));
      words = unit_.CreateOr(unit_.CreateAnd(load_words(piece), kept),
                             unit_.CreateShl(unit_.CreateAnd(words, field()), piece.shift));
    }
    if (piece.place->getType()->isVectorTy()) {
      unit_.CreateMaskedScatter(words, piece.place, llvm::Align(word_bytes), lanes);
    } else {
      unit_.CreateAlignedStore(unit_.CreateSelect(lanes, words, load_words(piece)), piece.place,
                               llvm::Align(word_bytes * chunk_lanes));
    }
  }

  // Each chunk's offset is a scalar or a vector.
  void move(const Parts& offsets) {
    const std::uint32_t element_bytes = writer_.instruction.element_bytes;
    AccessWriter::Elements elements =
        writer_.writes() ? writer_.stored_elements() : AccessWriter::Elements(writer_.count, Parts(unit_.chunks));
    for (std::uint32_t chunk = 0; chunk < unit_.chunks; ++chunk) {
      for (std::uint32_t further = 0; further < writer_.bytes; further += piece_bytes_) {
        const Piece piece = piece_at(chunk, offsets[chunk], further);
        llvm::Value*& lanes = elements[further / element_bytes][chunk];
        const bool is_high = further % element_bytes != 0;
        if (writer_.writes()) {
          store_piece(piece, unit_.CreateTrunc(is_high ? unit_.CreateLShr(lanes, 32) : lanes, words_),
                      writer_.mask.chunks[chunk]);
        } else {
          llvm::Value* loaded = unit_.CreateZExt(load_piece(piece), unit_.chunk_of(writer_.lane_type));
          lanes = is_high ? unit_.CreateOr(lanes, unit_.CreateShl(loaded, 32)) : loaded;
        }
      }
    }
    // Only a fragment of one lane has uniform private memory.
    if (!writer_.writes() && !writer_.values.described(writer_.instruction.results.front()).varies()) {
      for (Parts& parts : elements) {
        parts = {unit_.CreateExtractElement(parts.front(), std::uint64_t{0})};
      }
    }
    writer_.succeed(writer_.writes() ? AccessWriter::Elements() : elements);
  }

  AccessWriter& writer_;
  Unit& unit_;
  std::uint32_t piece_bytes_;
  llvm::FixedVectorType* words_;
};

}  // namespace

void try_interleaved_access(AccessWriter& writer) { InterleavedAccess(writer).try_ways(); }

}  // namespace clmimic::sim
