// Accesses to global, constant and local memory, where a lane's elements lie together.

#include <llvm/Analysis/VectorUtils.h>

#include "sim/compiler/native/accesses.hpp"

namespace clmimic::sim {
namespace {

constexpr llvm::Align any_alignment = llvm::Align::Constant<1>();

class SharedAccess {
 public:
  explicit SharedAccess(AccessWriter& writer)
      : writer_(writer), unit_(writer.unit), is_local_(writer.access.kind == MemoryKind::local) {
    origin_ = is_local_ ? unit_.CreatePtrAdd(unit_.call_member(unit_.getPtrTy(), offsetof(RegionCall, local_memory)),
                                             writer.start)
                        : unit_.CreateIntToPtr(writer.start, unit_.getPtrTy());
  }

  void try_ways() {
    if (is_uniform()) {
      return attempt([&] { move_uniform(); });
    }
    const std::optional<std::int64_t> expected = writer_.expected_stride();
    const std::int64_t stride = expected.value_or(writer_.bytes);
    const bool is_dense = can_move_runs(stride, expected.has_value());
    if (is_dense) {
      attempt([&] { move_runs(stride); });
    }
    if (!is_dense || !expected || needs_every_lane()) {
      attempt([&] { move_scattered(); });
    }
  }

 private:
  template <typename Way>
  void attempt(Way way) {
    otherwise_ = unit_.new_block();
    way();
    unit_.SetInsertPoint(otherwise_);
  }

  // Whether all the lanes move the same bytes at the same place.
  [[nodiscard]] bool is_uniform() const {
    const Instruction& access = writer_.instruction;
    const auto varies = [&](ValueId value) { return writer_.values.described(value).varies(); };
    return writer_.writes() ? !differs_by_group() && llvm::none_of(access.operands, varies)
                            : !varies(access.results.front());
  }

  // AVX2's masked stores are slow, or do not exist.
  [[nodiscard]] bool needs_every_lane() const { return writer_.writes() && !unit_.has_avx512; }

  // Whether most of a vector that held a run's bytes would be thrown away.
  [[nodiscard]] bool is_sparse(std::int64_t stride) const {
    return stride <= 0 || stride > std::max(4 * writer_.bytes, 16U) || stride % writer_.instruction.element_bytes != 0;
  }

  [[nodiscard]] bool can_move_runs(std::int64_t stride, bool is_expected) const {
    if (is_local_ && !unit_.layout.chunks_hold_one_group && (!is_expected || unit_.run_lanes == 0)) {
      return false;
    }
    if (writer_.writes() &&
        (is_sparse(stride) || stride < writer_.bytes || (needs_every_lane() && stride != writer_.bytes))) {
      return false;
    }
    return stride == 0 || (stride > 0 && stride % writer_.access.alignment == 0 &&
                           stride % static_cast<std::int64_t>(writer_.access.offset.index->scale) == 0);
  }

  // Of one lane, or of a chunk's if the type is a vector.
  llvm::Value* group_offsets(llvm::Type* type, std::uint32_t lane) {
    llvm::Value* table = unit_.call_member(unit_.getPtrTy(), offsetof(RegionCall, local_offsets));
    llvm::Value* first =
        unit_.CreateAdd(unit_.CreateMul(unit_.first_chunk, unit_.getInt64(chunk_lanes)), unit_.getInt64(lane));
    return unit_.CreateZExt(unit_.load_fixed(type, unit_.CreateGEP(unit_.getInt32Ty(), table, first)),
                            type->getWithNewBitWidth(64));
  }

  [[nodiscard]] bool differs_by_group() const { return is_local_ && !unit_.layout.has_one_group; }

  llvm::Value* origin_for(std::uint32_t lane) {
    if (!differs_by_group()) {
      return origin_;
    }
    return unit_.CreatePtrAdd(origin_, unit_.at_start_of_unit([&] { return group_offsets(unit_.getInt32Ty(), lane); }));
  }

  llvm::Value* load_element(llvm::Value* place, std::size_t element) {
    llvm::Value* own = unit_.CreateConstGEP1_64(writer_.element_type, place, element);
    return unit_.CreateZExt(unit_.CreateAlignedLoad(writer_.element_type, own, any_alignment), writer_.lane_type);
  }

  void move_uniform() {
    unit_.require(writer_.allows(writer_.base, writer_.bytes), otherwise_);
    llvm::Value* place = unit_.CreatePtrAdd(origin_, writer_.base);
    AccessWriter::Elements loaded;
    for (std::size_t element = 0; element < writer_.count; ++element) {
      if (writer_.writes()) {
        const ValueId value = writer_.instruction.operands[writer_.access.offset.operand_count() + element];
        unit_.CreateAlignedStore(unit_.CreateTrunc(writer_.values.get(value).scalar, writer_.element_type),
                                 unit_.CreateConstGEP1_64(writer_.element_type, place, element), any_alignment);
      } else {
        loaded.push_back({load_element(place, element)});
      }
    }
    writer_.succeed(loaded);
  }

  // Whether the bytes from the first active lane's to the last one's are within the object.
  llvm::Value* allows_active_lanes(llvm::Value* offset, llvm::Value* bits) {
    llvm::Value* lanes = unit_.CreateZExt(bits, unit_.getInt64Ty());
    llvm::Value* bytes = unit_.getInt64(writer_.bytes);
    llvm::Value* first = unit_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, lanes, unit_.getFalse());
    llvm::Value* end = unit_.CreateSub(unit_.getInt64(64),
                                       unit_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, lanes, unit_.getFalse()));
    llvm::Value* length = unit_.CreateMul(unit_.CreateSub(end, first), bytes);
    llvm::Value* starts = unit_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, writer_.size,
                                                      unit_.CreateSub(length, unit_.getInt64(1)));
    llvm::Value* is_within = unit_.CreateICmpULT(unit_.CreateAdd(offset, unit_.CreateMul(first, bytes)), starts);
    return unit_.CreateOr(unit_.CreateIsNull(bits), unit_.CreateAnd(is_within, writer_.is_aligned(offset)));
  }

  void move_runs(std::int64_t stride) {
    const Progression offsets = writer_.offsets_in_runs(stride);
    const auto runs = static_cast<std::uint32_t>(offsets.starts.size());
    const std::uint32_t run_length = unit_.lanes() / runs;
    // A local array is often no longer than a few runs, and its ends are kept by a condition.
    const bool minds_mask =
        is_local_ && writer_.is_conditional && stride == writer_.bytes && writer_.count == 1 && writer_.bytes >= 4;
    Parts conditions{offsets.holds};
    Parts places;
    for (std::uint32_t run = 0; run < runs; ++run) {
      llvm::Value* bits = unit_.bits_of_run(writer_.mask, run, run_length);
      llvm::Value* offset = offsets.starts[run];
      // An idle run reads the object's start instead. In a loop that would cost more than the rare fallback does.
      if (runs > 1 && !minds_mask && !writer_.is_in_loop) {
        offset = unit_.CreateSelect(unit_.CreateIsNull(bits), unit_.getInt64(0), offset);
      }
      const std::int64_t of_last_lane =
          is_sparse(stride) ? writer_.bytes : std::max<std::int64_t>(stride, writer_.bytes);
      const std::int64_t length = stride * (run_length - 1) + of_last_lane;
      conditions.push_back(minds_mask ? allows_active_lanes(offset, bits) : writer_.allows(offset, length));
      places.push_back(unit_.CreatePtrAdd(origin_for(run * run_length), offset));
    }
    if (needs_every_lane()) {
      conditions.push_back(unit_.CreateIsNull(unit_.CreateNot(writer_.mask.bits)));
    }
    unit_.require(unit_.CreateAnd(conditions), otherwise_);

    const std::uint32_t piece_lanes = std::min<std::uint32_t>(run_length, chunk_lanes);
    const AccessWriter::Elements stored = writer_.writes() ? writer_.stored_elements() : AccessWriter::Elements();
    AccessWriter::Elements pieces(writer_.writes() ? 0 : writer_.count);
    for (std::uint32_t lane = 0; lane < unit_.lanes(); lane += piece_lanes) {
      const Piece piece{unit_.at(places[lane / run_length], stride * (lane % run_length)), lane, piece_lanes,
                        static_cast<std::uint32_t>(stride / writer_.instruction.element_bytes)};
      prefetch_beyond(piece, stride);
      if (writer_.writes()) {
        store_piece(piece, stored);
      } else if (stride != 0 && is_sparse(stride)) {
        load_lane_by_lane(piece_lanes, [&](std::uint32_t own) { return unit_.at(piece.place, stride * own); }, pieces);
      } else {
        load_piece(piece, minds_mask, pieces);
      }
    }
    for (Parts& parts : pieces) {
      const Parts halves = std::exchange(parts, {});
      for (std::size_t first = 0; first < halves.size(); first += chunk_lanes / piece_lanes) {
        parts.push_back(unit_.joined(llvm::ArrayRef(halves).slice(first, chunk_lanes / piece_lanes)));
      }
    }
    writer_.succeed(pieces, stride == 0);
  }

  // The lanes of one run in one chunk.
  struct Piece {
    llvm::Value* place;
    std::uint32_t first_lane;
    std::uint32_t lanes;
    // In elements.
    std::uint32_t stride;
  };

  // Between two batches the CPU's own prefetcher has nothing to go by, and memory would stand idle.
  void prefetch_beyond(const Piece& piece, std::int64_t stride) {
    constexpr std::int64_t distance = 2048;
    constexpr std::int64_t line = 64;
    if (is_local_ || writer_.is_in_loop || unit_.layout.has_rows || is_sparse(stride)) {
      return;
    }
    for (std::int64_t offset = 0; offset < stride * piece.lanes; offset += line) {
      unit_.CreateIntrinsic(
          unit_.getVoidTy(), llvm::Intrinsic::prefetch,
          {unit_.at(piece.place, distance + offset), unit_.getInt32(0), unit_.getInt32(3), unit_.getInt32(1)});
    }
  }

  llvm::Value* lanes_of(const Piece& piece, const Parts& chunks) {
    return unit_.part_of(chunks[piece.first_lane / chunk_lanes], piece.first_lane % chunk_lanes, piece.lanes);
  }

  void unpack(llvm::Value* packed, std::uint32_t stride, std::uint32_t lanes, AccessWriter::Elements& loaded) {
    for (std::uint32_t element = 0; element < writer_.count; ++element) {
      llvm::Value* own = stride == 1 && writer_.count == 1
                             ? packed
                             : unit_.CreateShuffleVector(packed, llvm::createStrideMask(element, stride, lanes));
      loaded[element].push_back(unit_.CreateZExt(own, llvm::FixedVectorType::get(writer_.lane_type, lanes)));
    }
  }

  llvm::Value* pack(const Piece& piece, const AccessWriter::Elements& stored) {
    Parts elements;
    for (const Parts& chunks : stored) {
      elements.push_back(
          unit_.CreateTrunc(lanes_of(piece, chunks), llvm::FixedVectorType::get(writer_.element_type, piece.lanes)));
    }
    llvm::SmallVector<int> order;
    for (std::uint32_t place = 0; place < piece.lanes * piece.stride; ++place) {
      const std::uint32_t element = place % piece.stride;
      order.push_back(element < writer_.count ? static_cast<int>(element * piece.lanes + place / piece.stride)
                                              : llvm::PoisonMaskElem);
    }
    return piece.stride == 1 ? elements.front() : unit_.CreateShuffleVector(unit_.joined(elements), order);
  }

  void load_piece(const Piece& piece, bool is_masked, AccessWriter::Elements& loaded) {
    if (piece.stride == 0) {
      for (std::size_t element = 0; element < writer_.count; ++element) {
        loaded[element].push_back(unit_.CreateVectorSplat(piece.lanes, load_element(piece.place, element)));
      }
      return;
    }
    // One lane's elements may overlap the next one's.
    const std::uint32_t length =
        (piece.lanes - 1) * piece.stride + std::max<std::uint32_t>(piece.stride, writer_.count);
    auto* type = llvm::FixedVectorType::get(writer_.element_type, length);
    llvm::Value* packed = is_masked ? static_cast<llvm::Value*>(unit_.CreateMaskedLoad(
                                          type, piece.place, any_alignment, lanes_of(piece, writer_.mask.chunks),
                                          llvm::Constant::getNullValue(type)))
                                    : unit_.CreateAlignedLoad(type, piece.place, any_alignment);
    unpack(packed, piece.stride, piece.lanes, loaded);
  }

  void store_piece(const Piece& piece, const AccessWriter::Elements& stored) {
    llvm::Value* packed = pack(piece, stored);
    if (needs_every_lane()) {
      unit_.CreateAlignedStore(packed, piece.place, any_alignment);
      return;
    }
    // What lies between the lanes' elements takes its flag from a vector of zeros.
    llvm::SmallVector<int> order;
    for (std::uint32_t place = 0; place < piece.lanes * piece.stride; ++place) {
      order.push_back(static_cast<int>(place % piece.stride < writer_.count ? place / piece.stride : piece.lanes));
    }
    llvm::Value* lanes = lanes_of(piece, writer_.mask.chunks);
    unit_.CreateMaskedStore(packed, piece.place, any_alignment,
                            unit_.CreateShuffleVector(lanes, llvm::Constant::getNullValue(lanes->getType()), order));
  }

  void move_scattered() {
    Parts offsets = writer_.checked_offsets(1, otherwise_);
    for (std::uint32_t chunk = 0; differs_by_group() && chunk < unit_.chunks; ++chunk) {
      offsets[chunk] =
          unit_.CreateAdd(offsets[chunk], group_offsets(unit_.chunk_of(unit_.getInt32Ty()), chunk * chunk_lanes));
    }
    writer_.writes() ? scatter(offsets) : gather(offsets);
  }

  // It is as quick as the gather instructions, which many CPUs have in microcode.
  void load_lane_by_lane(std::uint32_t lanes, llvm::function_ref<llvm::Value*(std::uint32_t)> place_of,
                         AccessWriter::Elements& loaded) {
    const auto count = static_cast<std::uint32_t>(writer_.count);
    if (std::has_single_bit(writer_.bytes) && writer_.bytes <= sizeof(std::uint64_t)) {
      llvm::Type* word = unit_.getIntNTy(8 * writer_.bytes);
      llvm::Value* words = llvm::PoisonValue::get(llvm::FixedVectorType::get(word, lanes));
      for (std::uint32_t lane = 0; lane < lanes; ++lane) {
        words = unit_.CreateInsertElement(words, unit_.CreateAlignedLoad(word, place_of(lane), any_alignment), lane);
      }
      return unpack(unit_.CreateBitCast(words, llvm::FixedVectorType::get(writer_.element_type, lanes * count)), count,
                    lanes, loaded);
    }
    Parts records;
    for (std::uint32_t lane = 0; lane < lanes; ++lane) {
      records.push_back(unit_.CreateAlignedLoad(llvm::FixedVectorType::get(writer_.element_type, count), place_of(lane),
                                                any_alignment));
    }
    unpack(unit_.joined(records), count, lanes, loaded);
  }

  // Every lane loads, since the idle ones have an offset that is within the object too.
  void gather(const Parts& offsets) {
    AccessWriter::Elements loaded(writer_.count);
    llvm::Value* staged = stage_vectors(unit_, 0, offsets);
    for (std::uint32_t first = 0; first < unit_.lanes(); first += chunk_lanes) {
      const auto place_of = [&](std::uint32_t lane) {
        // Volatile, or LLVM would take the offsets out of their vectors, which is slower.
        llvm::Value* own = unit_.CreateConstGEP1_64(unit_.getInt64Ty(), staged, first + lane);
        return unit_.CreatePtrAdd(origin_, unit_.CreateLoad(unit_.getInt64Ty(), own, true));
      };
      load_lane_by_lane(chunk_lanes, place_of, loaded);
    }
    writer_.succeed(loaded);
  }

  void scatter(const Parts& offsets) {
    const auto count = static_cast<std::uint32_t>(writer_.count);
    const AccessWriter::Elements stored = writer_.stored_elements();
    Parts packed;
    for (std::uint32_t lane = 0; lane < unit_.lanes(); lane += chunk_lanes) {
      packed.push_back(pack({nullptr, lane, chunk_lanes, count}, stored));
    }
    llvm::Value* staged_offsets = stage_vectors(unit_, 0, offsets);
    llvm::Value* records = stage_vectors(unit_, 1, packed);
    for_each_active_lane(unit_, writer_.mask, [&](llvm::Value* lane) {
      llvm::Type* record = llvm::FixedVectorType::get(writer_.element_type, count);
      llvm::Value* from = unit_.CreatePtrAdd(records, unit_.CreateMul(lane, unit_.getInt64(writer_.bytes)));
      llvm::Value* offset =
          unit_.CreateLoad(unit_.getInt64Ty(), unit_.CreateGEP(unit_.getInt64Ty(), staged_offsets, lane));
      unit_.CreateAlignedStore(unit_.CreateAlignedLoad(record, from, any_alignment),
                               unit_.CreatePtrAdd(origin_, offset), any_alignment);
    });
    writer_.succeed({});
  }

  AccessWriter& writer_;
  Unit& unit_;
  bool is_local_;
  // Of the object, for the batch's first group.
  llvm::Value* origin_ = nullptr;
  llvm::BasicBlock* otherwise_ = nullptr;
};

}  // namespace

void try_shared_access(AccessWriter& writer) { SharedAccess(writer).try_ways(); }

}  // namespace clmimic::sim
