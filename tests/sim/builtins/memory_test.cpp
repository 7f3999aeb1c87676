// Atomics, asynchronous copies, and questions about generic pointers.

#include <algorithm>
#include <numeric>

#include "tests/sim/builtins/numbers.hpp"

namespace simtest {
namespace {

constexpr std::size_t work_items = 600;

class Memory : public SimulatorTest {
 protected:
  // Runs statements that know a buffer of T as `cells`, and their global id as `id`.
  template <typename Value>
  std::vector<Value> run(const std::string& type, const std::string& statements, const std::vector<Value>& cells,
                         std::size_t count = work_items) const {
    const Kernel compiled =
        kernel("#define T " + type + "\n#define ATOMIC atomic_" + type +
                   "\nkernel void run(global T* cells) { const T id = get_global_id(0);\n" + statements + "}",
               "run", "-cl-std=CL3.0");
    const Mem buffer = buffer_of(cells);
    set_arguments(compiled, buffer);
    launch(compiled, {count}, {std::min<std::size_t>(count, 60)});
    return read<Value>(buffer);
  }
};

constexpr const char* legacy_updates = R"(
  atom_add(&cells[0], id);
  atom_sub(&cells[1], 2);
  atom_inc(&cells[2]);
  atom_dec(&cells[3]);
  atom_min(&cells[4], id - 100);
  atom_max(&cells[5], id - 100);
  atom_and(&cells[6], ~((T)1 << id % 4));
  atom_or(&cells[7], (T)1 << id % 4);
  atom_xor(&cells[8], id / 599 + 4);
  for (T seen = 0, wanted = 1; seen != wanted;) {
    wanted = seen;
    seen = atom_cmpxchg(&cells[9], wanted, wanted + 3);
  }
)";

template <typename Value>
std::vector<Value> after_legacy_updates() {
  const Value lowest = std::is_signed_v<Value> ? -100 : 0;
  const Value highest = std::is_signed_v<Value> ? 499 : -1;
  return {179'700 + 50, static_cast<Value>(50 - 1200), 650, static_cast<Value>(-550), lowest, highest, 48, 63, 51,
          1850};
}

TEST_F(Memory, LegacyAtomicsLoseNoUpdateAndKnowTheSign) {
  EXPECT_EQ(run("int", legacy_updates, std::vector<cl_int>(10, 50)), after_legacy_updates<cl_int>());
  EXPECT_EQ(run("uint", legacy_updates, std::vector<cl_uint>(10, 50)), after_legacy_updates<cl_uint>());
  EXPECT_EQ(run("long", legacy_updates, std::vector<cl_long>(10, 50)), after_legacy_updates<cl_long>());
  EXPECT_EQ(run("ulong", legacy_updates, std::vector<cl_ulong>(10, 50)), after_legacy_updates<cl_ulong>());
}

TEST_F(Memory, AtomicsReturnTheOldValue) {
  std::vector<cl_int> tickets = run("int", R"(
    local int counter;
    local int base;
    counter = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const int ticket = atomic_inc(&counter);
    if (ticket == 0) base = atomic_fetch_add_explicit((global ATOMIC*)cells, 60, memory_order_relaxed);
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[id + 1] = base + ticket;)",
                                    std::vector<cl_int>(work_items + 1));
  std::ranges::sort(tickets);
  std::vector<cl_int> expected(work_items + 1);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(tickets, expected);
}

TEST_F(Memory, FloatingPointAtomicsCompareAndExchange) {
  const std::string statements = R"(
    global ATOMIC* sum = (global ATOMIC*)cells;
    T seen = atomic_load_explicit(sum, memory_order_acquire, memory_scope_device);
    while (!atomic_compare_exchange_weak(sum, &seen, seen + (T)0.5f)) {}
    if (id == 7) {
      atomic_init(sum + 1, (T)1.5f);
      atomic_store(sum + 2, atomic_exchange(sum + 1, (T)2.5f));
    })";
  EXPECT_EQ(run("float", statements, std::vector<float>(3)), (std::vector<float>{300, 2.5, 1.5}));
  EXPECT_EQ(run("double", statements, std::vector<double>(3)), (std::vector<double>{300, 2.5, 1.5}));
  EXPECT_EQ(run("float", "cells[1] = atomic_xchg(cells, 0.25f);", std::vector<float>{1.5, 0}, 1),
            (std::vector<float>{0.25, 1.5}));
}

TEST_F(Memory, AFlagWorksAsALock) {
  const std::string statements = R"(
    for (bool done = false; !done;) {
      if (!atomic_flag_test_and_set_explicit((global atomic_flag*)cells, memory_order_acquire)) {
        cells[1] += 1;
        done = true;
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
        atomic_flag_clear((global atomic_flag*)cells);
      }
    })";
  EXPECT_EQ(run("int", statements, std::vector<cl_int>(2)), (std::vector<cl_int>{0, work_items}));
}

TEST_F(Memory, AsynchronousCopiesGatherAndScatter) {
  std::vector<cl_short> cells(1200);
  std::iota(cells.begin(), cells.end(), 0);
  std::vector<cl_short> expected = cells;
  // A vector of three takes the room of four, and all four are copied.
  for (std::size_t index = 0; index < 400; ++index) {
    expected[800 + index] = cells[index / 4 * 8 + index % 4];
  }
  for (std::size_t index = 0; index < 70; ++index) {
    expected[3 * index] = expected[800 + index];
  }
  EXPECT_EQ(run("short", R"(
    local short3 tile[100];
    global short3* vectors = (global short3*)cells;
    prefetch(vectors, 200);
    event_t event = async_work_group_strided_copy(tile, vectors, 100, 2, 0);
    wait_group_events(1, &event);
    event = async_work_group_copy(vectors + 200, tile, 100, 0);
    event = async_work_group_strided_copy(cells, (local short*)tile, 70, 3, event);
    wait_group_events(1, &event);)",
                cells, 60),
            expected);
}

TEST_F(Memory, GenericPointersKnowTheirSpace) {
  EXPECT_EQ(run("int", R"(
    local int shared;
    int own;
    int* pointer = id == 0 ? (int*)cells : id == 1 ? (int*)&shared : id == 2 ? (int*)&own : 0;
    cells[id] = (to_global(pointer) != 0) + 2 * (to_local(pointer) != 0) + 4 * (to_private(pointer) != 0);
    if (id < 2) cells[4 + id] = get_fence(pointer) == (id == 0 ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
    if (id == 0) to_global(pointer)[6] = 9;)",
                std::vector<cl_int>(7), 4),
            (std::vector<cl_int>{1, 2, 4, 0, 1, 1, 9}));
}

}  // namespace
}  // namespace simtest
