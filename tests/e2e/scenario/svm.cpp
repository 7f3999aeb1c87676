// Shared virtual memory, whose addresses differ from run to run.

#include <algorithm>
#include <cstdio>

#include "rig.hpp"

namespace scenario {
namespace {

void require_svm(const Rig& rig, cl_device_svm_capabilities needed, const char* feature) {
  cl_device_svm_capabilities offered = 0;
  clGetDeviceInfo(rig.device, CL_DEVICE_SVM_CAPABILITIES, sizeof offered, &offered, nullptr);
  skip_unless((offered & needed) != 0, feature);
}

struct SvmRig : Rig {
  SvmRig() { require_svm(*this, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, "SVM"); }

  template <class Element = cl_uint>
  Element* allocate(std::size_t count = word_count) const {
    void* memory = clSVMAlloc(context, CL_MEM_READ_WRITE, count * sizeof(Element), 0);
    expect(memory != nullptr, "clSVMAlloc succeeds");
    return static_cast<Element*>(memory);
  }

  void map(void* memory, cl_map_flags flags, std::size_t size = byte_count) const {
    CALL(clEnqueueSVMMap, queue, CL_TRUE, flags, memory, size, 0, nullptr, nullptr);
  }

  void unmap(void* memory) const { CALL(clEnqueueSVMUnmap, queue, memory, 0, nullptr, nullptr); }

  void copy(void* to, const void* from) const {
    CALL(clEnqueueSVMMemcpy, queue, CL_TRUE, to, from, byte_count, 0, nullptr, nullptr);
  }

  void add(cl_uint* values, cl_uint amount) const {
    const Kernel adder = kernel("add");
    CALL(clSetKernelArgSVMPointer, adder, 0, values);
    set_argument(adder, 1, amount);
    launch(queue, adder);
  }

  void free(void* memory) const {
    CALL(clFinish, queue);
    clSVMFree(context, memory);
  }
};

void svm_map() {
  const SvmRig rig;
  const Words input = input_changed_by("changed");
  cl_uint* values = rig.allocate();
  rig.map(values, CL_MAP_WRITE_INVALIDATE_REGION);
  std::ranges::copy(input, values);
  rig.unmap(values);
  rig.add(values, 5);
  rig.map(values, CL_MAP_READ);
  verify("result", Words(values, values + word_count), added(input, 5));
  rig.unmap(values);
  rig.free(values);
}

void svm_copy() {
  const SvmRig rig;
  const Words input = input_changed_by("changed");
  cl_uint* first = rig.allocate();
  cl_uint* second = rig.allocate();
  rig.copy(first, input.data());
  rig.add(first, 5);
  rig.copy(second, first);
  Words result(word_count);
  rig.copy(result.data(), second);
  verify("result", result, added(input, 5));
  rig.free(first);
  rig.free(second);
}

// The kernel's argument points into the middle of an allocation.
void svm_interior_pointer() {
  const SvmRig rig;
  cl_uint* values = rig.allocate(2 * word_count);
  const cl_uint pattern = 7;
  CALL(clEnqueueSVMMemFill, rig.queue, values, &pattern, word_size, 2 * byte_count, 0, nullptr, nullptr);
  const std::size_t offset = varied("other-offset") ? 64 : 128;
  rig.add(values + offset, 5);

  Words result(word_count);
  rig.copy(result.data(), values);
  Words expected(word_count, pattern + 5);
  std::fill_n(expected.begin(), offset, pattern);
  verify("result", result, expected);
  rig.free(values);
}

struct Node {
  Node* next;
  cl_ulong value;
};

// Addresses are integers here because OpenCL C 1.2 has no pointers in a kernel's data.
const char* const walk_source = R"(
typedef struct { ulong next; ulong value; } Node;
kernel void walk(global Node* head) {
  global Node* node = head;
  while (node->next != 0) {
    node = (global Node*)node->next;
    head->value += node->value;
  }
  head->next = (ulong)node;
}
)";

// The host stores addresses for the kernel to follow, and the kernel stores one for the host.
void svm_linked_list() {
  const SvmRig rig;
  constexpr std::size_t length = 8;
  Node* head = rig.allocate<Node>(1);
  Node* nodes = rig.allocate<Node>(length);
  rig.map(head, CL_MAP_WRITE_INVALIDATE_REGION, sizeof(Node));
  rig.map(nodes, CL_MAP_WRITE_INVALIDATE_REGION, length * sizeof(Node));
  *head = {nodes, 0};
  for (std::size_t i = 0; i < length; ++i) {
    nodes[i] = {i + 1 < length ? &nodes[i + 1] : nullptr, i};
  }
  if (varied("other-link")) {
    nodes[2].next = &nodes[4];
  }
  rig.unmap(nodes);
  rig.unmap(head);

  const Kernel walk = rig.kernel("walk", walk_source);
  CALL(clSetKernelArgSVMPointer, walk, 0, head);
  CALL(clSetKernelExecInfo, walk, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof nodes, &nodes);
  CALL(clEnqueueTask, rig.queue, walk, 0, nullptr, nullptr);

  rig.map(head, CL_MAP_READ, sizeof(Node));
  std::printf("result: %lu\n", head->value);
  expect(head->value == (varied("other-link") ? 25 : 28), "the kernel followed the links");
  expect(head->next == &nodes[length - 1], "the kernel's pointer is the host's");
  rig.unmap(head);
  rig.free(nodes);
  rig.free(head);
}

void svm_free_callback() {
  const SvmRig rig;
  struct Freed {
    cl_context context;
    void* expected;
    std::atomic<int> calls;
  } freed = {rig.context, rig.allocate(), 0};
  const auto free_memory = [](cl_command_queue, cl_uint count, void** pointers, void* data) {
    auto& state = *static_cast<Freed*>(data);
    expect(count == 1 && pointers[0] == state.expected, "the callback gets the program's pointer");
    clSVMFree(state.context, pointers[0]);
    ++state.calls;
  };

  void* by_driver = rig.allocate();
  CALL(clEnqueueSVMFree, rig.queue, 1, &by_driver, nullptr, nullptr, 0, nullptr, nullptr);
  CALL(clEnqueueSVMFree, rig.queue, 1, &freed.expected, free_memory, &freed, 0, nullptr, nullptr);
  CALL(clFinish, rig.queue);
  await(freed.calls, 1);
  std::printf("called back: %d\n", freed.calls.load());
}

void svm_fine_grained() {
  const SvmRig rig;
  require_svm(rig, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, "fine-grained SVM");
  auto* values =
      static_cast<cl_uint*>(clSVMAlloc(rig.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, byte_count, 0));
  expect(values != nullptr, "clSVMAlloc succeeds");
  std::ranges::copy(random_words(1), values);
  rig.add(values, 5);
  CALL(clFinish, rig.queue);
  verify("result", Words(values, values + word_count), added(random_words(1), 5));
  rig.free(values);
}

const Registration svm_registration = {
    {"svm-map", svm_map},
    {"svm-copy", svm_copy},
    {"svm-interior-pointer", svm_interior_pointer},
    {"svm-linked-list", svm_linked_list},
    {"svm-free-callback", svm_free_callback},
    {"svm-fine-grained", svm_fine_grained, Kind::special},
};

}  // namespace
}  // namespace scenario
