#include <sys/mman.h>
#include <ucontext.h>

#include <cstring>

#include "tests/sim/checks/order_rig.hpp"

namespace simtest {
namespace {

using Stack = std::array<char, std::size_t{256} << 10U>;

OrderRig* current_rig = nullptr;
ucontext_t scheduler;
std::array<ucontext_t, 2> tasks;

void read_and_yield(int task) {
  std::array<cl_int, 4> values{};
  CALL(clEnqueueReadBuffer, current_rig->queue, current_rig->data, CL_FALSE, 0, sizeof values, values.data(), 0,
       nullptr, nullptr);
  swapcontext(&tasks.at(task), &scheduler);
  CALL(clFinish, current_rig->queue);
  EXPECT_EQ(values, (std::array{1, 2, 3, 4}));
}

void start_task(int task, Stack& stack) {
  ucontext_t& context = tasks.at(task);
  getcontext(&context);
  context.uc_stack = {stack.data(), 0, stack.size()};
  context.uc_link = &scheduler;
  makecontext(&context, reinterpret_cast<void (*)()>(read_and_yield), 1, task);
  swapcontext(&scheduler, &context);
}

void run_tasks(OrderRig& rig) {
  current_rig = &rig;
  std::array<Stack, 2> stacks;
  start_task(0, stacks[0]);
  start_task(1, stacks[1]);
  // The one that waits first has the other's variables below its own.
  swapcontext(&scheduler, &tasks.back());
  swapcontext(&scheduler, &tasks.front());
}

TEST(Coroutines, MayHaveLocalArraysAsStacks) {
  expect_always_correct(run_tasks);
  expect_correct([](OrderRig& rig) { std::thread(run_tasks, std::ref(rig)).join(); });
}

#ifdef __x86_64__

void fill_and_check() {
  OrderRig::wait(OrderRig::fill(current_rig->queue, current_rig->data));
  EXPECT_EQ(current_rig->read<cl_int>(current_rig->data).front(), 7);
}

void fill_and_exit() {
  fill_and_check();
  std::exit(0);
}

TEST(Coroutines, MayEndInADummyReturnAddress) {
  expect_correct([](OrderRig& rig) {
    current_rig = &rig;
    alignas(16) static std::array<std::uint64_t, std::size_t{1} << 16U> stack;
    stack.back() = 0xdeaddeaddeaddead;
    asm volatile("mov %0, %%rsp; jmp *%1" : : "r"(&stack.back()), "r"(fill_and_exit) : "memory");
  });
}

TEST(GeneratedCode, MayMakeCalls) {
  expect_correct([](OrderRig& rig) {
    current_rig = &rig;
    // push %rax; call *%rdi; pop %rax; ret. It ends a page, and the next can't be read.
    constexpr std::array<unsigned char, 5> code{0x50, 0xff, 0xd7, 0x58, 0xc3};
    constexpr std::size_t page = 4096;
    auto* pages = static_cast<char*>(mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    char* function = pages + page - code.size();
    mprotect(pages, page, PROT_READ | PROT_WRITE);
    std::memcpy(function, code.data(), code.size());
    ASSERT_EQ(mprotect(pages, page, PROT_EXEC), 0);
    reinterpret_cast<void (*)(void (*)())>(function)(fill_and_check);
  });
}

#endif

}  // namespace
}  // namespace simtest
