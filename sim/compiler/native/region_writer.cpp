// Each unit goes through the blocks in their order, which is the one that the steps take, and skips those that none of
// its lanes has come to.

#include "sim/compiler/native/region_writer.hpp"

#include "sim/compiler/native/accesses.hpp"
#include "sim/compiler/native/convergence.hpp"
#include "sim/compiler/native/unit_size.hpp"

namespace clmimic::sim {
namespace {

class RegionWriter {
 public:
  RegionWriter(llvm::Function& function, const RegionSet& request, const CodeRegion& region,
               const OperationLibrary& operations)
      : region_(region),
        flow_(region.blocks),
        convergence_(region, flow_),
        unit_(function, request, choose_unit_chunks(request, region, flow_)),
        values_(unit_, region, operations),
        work_(unit_, {unit_.getInt64Ty()}),
        taken_(unit_, {unit_.getInt32Ty()}) {
    const llvm::SmallVector<llvm::Type*> mask_types(unit_.chunks, unit_.chunk_of(unit_.getInt1Ty()));
    for (BlockId id = 0; id < region.blocks.size(); ++id) {
      places_.push_back({.test = unit_.new_block(),
                         .arrivals = leads(id) ? Variable(unit_, mask_types) : Variable(unit_, {unit_.getInt1Ty()}),
                         .bits = leads(id) ? Variable(unit_, {unit_.getIntNTy(unit_.lanes())}) : Variable()});
    }
    places_.push_back({.test = unit_.new_block(), .arrivals = {}, .bits = {}});
  }

  void write() {
    llvm::BasicBlock* entry = unit_.GetInsertBlock();
    llvm::BasicBlock* each_unit = places_.front().test;
    work_.set(unit_, {unit_.getInt64(0)});
    taken_.set(unit_, {unit_.getInt32(0)});
    unit_.CreateBr(each_unit);

    unit_.SetInsertPoint(each_unit);
    llvm::PHINode* first_chunk = unit_.CreatePHI(unit_.getInt64Ty(), 2);
    unit_.first_chunk = first_chunk;
    for (BlockId id = 0; id < region_.blocks.size(); ++id) {
      write_block(id);
    }

    unit_.SetInsertPoint(places_.back().test);
    llvm::Value* next = unit_.CreateAdd(first_chunk, unit_.getInt64(unit_.chunks));
    first_chunk->addIncoming(unit_.getInt64(0), entry);
    first_chunk->addIncoming(next, places_.back().test);
    llvm::BasicBlock* end = unit_.new_block();
    llvm::Value* chunks = unit_.call_member(unit_.getInt64Ty(), offsetof(RegionCall, chunks));
    unit_.CreateCondBr(unit_.CreateICmpULT(next, chunks), each_unit, end);

    unit_.SetInsertPoint(end);
    values_.write_out_uniform_values();
    unit_.CreateStore(work_.get(unit_).front(), unit_.at(unit_.call, offsetof(RegionCall, work)));
    unit_.CreateRet(region_.exits == 1 ? unit_.getInt32(1) : taken_.get(unit_).front());
  }

 private:
  struct Place {
    llvm::BasicBlock* test = nullptr;
    // For a leader, the lanes that have come to it. For any other block, whether they have.
    Variable arrivals;
    Variable bits;
    llvm::BasicBlock* body = nullptr;
  };

  [[nodiscard]] bool leads(BlockId block) const { return convergence_.leader_of(block) == block; }

  llvm::Value* masks_in(std::size_t member, std::uint32_t row) {
    llvm::Value* index = unit_.CreateAdd(unit_.first_chunk, unit_.getInt64(std::uint64_t{row} * max_chunks));
    return unit_.CreateGEP(unit_.getInt16Ty(), unit_.call_member(unit_.getPtrTy(), member), index);
  }

  LaneMask mask_of(BlockId block) {
    const Place& leader = places_[convergence_.leader_of(block)];
    return {leader.arrivals.get(unit_), leader.bits.get(unit_).front()};
  }

  void set_mask(BlockId leader, const LaneMask& mask) {
    places_[leader].arrivals.set(unit_, mask.chunks);
    places_[leader].bits.set(unit_, {mask.bits});
  }

  // If no lane has come to a block, none comes to those that it dominates, in this round of their loop.
  [[nodiscard]] BlockId first_beyond(BlockId block) const {
    const BlockId loop = flow_.is_header(block) ? flow_.parent_of(block) : flow_.loop_of(block);
    const BlockId end = loop == ControlFlow::no_loop ? region_.blocks.size() : flow_.last_block_of(loop) + 1;
    BlockId next = block + 1;
    while (next < end && flow_.dominator(next) >= block) {
      ++next;
    }
    return next;
  }

  // At the start of the unit, and of each round of a loop, for the blocks that are directly in it.
  void clear_blocks_in(BlockId loop) {
    const BlockId first = loop == ControlFlow::no_loop ? 1 : loop + 1;
    const BlockId end = loop == ControlFlow::no_loop ? region_.blocks.size() : flow_.last_block_of(loop) + 1;
    for (BlockId id = first; id < end; ++id) {
      values_.forget_results(region_.blocks[id]);
      values_.forget_parameters(region_.blocks[id]);
      llvm::Value* no_lanes = llvm::Constant::getNullValue(unit_.chunk_of(unit_.getInt1Ty()));
      places_[id].arrivals.set(unit_, leads(id) ? Parts(unit_.chunks, no_lanes) : Parts{unit_.getFalse()});
      id = flow_.is_header(id) ? flow_.last_block_of(id) : id;
    }
  }

  void write_test(BlockId id) {
    Place& place = places_[id];
    unit_.SetInsertPoint(place.test);
    if (id == 0) {
      llvm::Value* active = masks_in(offsetof(RegionCall, active), 0);
      set_mask(0, unit_.mask_of_bits(unit_.CreateAlignedLoad(unit_.getIntNTy(unit_.lanes()), active, llvm::Align(2))));
      values_.start_unit(mask_of(0));
      clear_blocks_in(ControlFlow::no_loop);
    } else if (leads(id)) {
      set_mask(id, unit_.mask_of_chunks(place.arrivals.get(unit_)));
    }
    llvm::Value* is_reached = leads(id) ? unit_.CreateIsNotNull(mask_of(id).bits) : place.arrivals.get(unit_).front();
    llvm::BasicBlock* entered = unit_.new_block();
    unit_.CreateCondBr(is_reached, entered, places_[first_beyond(id)].test);
    unit_.SetInsertPoint(entered);
  }

  void write_block(BlockId id) {
    const Block& block = region_.blocks[id];
    write_test(id);
    if (!convergence_.is_entered_at_once(id)) {
      values_.test_parameters(block, mask_of(id));
    }
    if (flow_.loop_of(id) == ControlFlow::no_loop) {
      values_.end_reading_ahead();
    }
    if (flow_.is_header(id)) {
      for (BlockId inside = id; inside <= flow_.last_block_of(id); ++inside) {
        values_.read_ahead(region_.blocks[inside]);
      }
      places_[id].body = unit_.new_block();
      unit_.CreateBr(places_[id].body);
      unit_.SetInsertPoint(places_[id].body);
      clear_blocks_in(id);
    }
    const LaneMask mask = mask_of(id);
    values_.start_block(mask);
    values_.write_out_parameters(block);
    for (const Instruction& instruction : llvm::drop_end(block.instructions)) {
      if (is_access(instruction.opcode)) {
        write_access({unit_, values_, instruction, region_.accesses[instruction.detail], mask,
                      convergence_.leader_of(id) != 0, flow_.loop_of(id) != ControlFlow::no_loop});
      } else {
        values_.compute(instruction);
      }
    }
    block.terminator().opcode == Opcode::exit ? write_exit(id, mask) : write_transfer(id, mask);
  }

  void write_exit(BlockId id, const LaneMask& mask) {
    const std::uint32_t number = region_.blocks[id].terminator().detail;
    if (region_.exits > 1) {
      unit_.CreateAlignedStore(mask.bits, masks_in(offsetof(RegionCall, exits), number), llvm::Align(2));
      taken_.set(unit_, {unit_.CreateOr(taken_.get(unit_).front(), 1U << number)});
    }
    unit_.CreateBr(places_[id + 1].test);
  }

  void write_transfer(BlockId id, const LaneMask& mask) {
    const Instruction& last = region_.blocks[id].terminator();
    llvm::Value* count =
        unit_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, unit_.CreateZExt(mask.bits, unit_.getInt64Ty()));
    work_.set(unit_, {unit_.CreateAdd(work_.get(unit_).front(), unit_.CreateMul(count, unit_.getInt64(last.detail)))});

    const BlockId target = last.targets[0];
    llvm::BasicBlock* next = places_[id + 1].test;
    if (last.opcode == Opcode::jump && target <= id) {
      values_.pass(last, nullptr);
      if (leads(target)) {
        set_mask(target, mask);
      }
      next = places_[target].body;
    } else if (last.opcode == Opcode::jump) {
      values_.pass(last, convergence_.is_entered_at_once(target) ? nullptr : &mask);
      arrive(target, mask.chunks);
    } else if (convergence_.diverges(id)) {
      Parts taken;
      Parts others;
      for (const auto& [lanes, truths] : llvm::zip_equal(mask.chunks, values_.chunks_of(last.operands[0]))) {
        llvm::Value* is_true = unit_.CreateIsNeg(truths);
        taken.push_back(unit_.CreateAnd(lanes, is_true));
        others.push_back(unit_.CreateAnd(lanes, unit_.CreateNot(is_true)));
      }
      arrive(target, taken);
      arrive(last.targets[1], others);
    } else {
      const std::array sides{unit_.new_block(), unit_.new_block()};
      unit_.CreateCondBr(unit_.CreateIsNotNull(values_.get(last.operands[0]).scalar), sides[0], sides[1]);
      unit_.SetInsertPoint(sides[1]);
      arrive(last.targets[1], mask.chunks);
      unit_.CreateBr(next);
      unit_.SetInsertPoint(sides[0]);
      arrive(target, mask.chunks);
    }
    unit_.CreateBr(next);
  }

  // A block that has its leader's lanes gets them all sooner or later, so it does not matter if these are none.
  void arrive(BlockId target, Parts lanes) {
    const Variable& arrivals = places_[target].arrivals;
    if (!leads(target)) {
      return arrivals.set(unit_, {unit_.getTrue()});
    }
    for (const auto& [sum, earlier] : llvm::zip_equal(lanes, arrivals.get(unit_))) {
      sum = unit_.CreateOr(sum, earlier);
    }
    arrivals.set(unit_, lanes);
  }

  const CodeRegion& region_;
  ControlFlow flow_;
  Convergence convergence_;
  Unit unit_;
  UnitValues values_;
  Variable work_;
  Variable taken_;
  // By block, and then the end of the unit.
  std::vector<Place> places_;
};

}  // namespace

void write_region(llvm::Function& function, const RegionSet& request, const CodeRegion& region,
                  const OperationLibrary& operations) {
  RegionWriter(function, request, region, operations).write();
}

}  // namespace clmimic::sim
