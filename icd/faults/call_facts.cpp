#include "icd/faults/call_facts.hpp"

#include "icd/call.hpp"
#include "icd/images.hpp"

namespace clmimic {
namespace {

bool has(const CallSpec& call, ParameterName name) { return call.index_of(name) != no_parameter; }

bool makes_image(const CallSpec& call) { return call.kind == CallKind::create && has(call, "image_format"); }

template <typename Factors>
std::uint64_t product_of(const Factors& factors, std::uint64_t product = 1) {
  for (const Word factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product)) {
      return UINT64_MAX;
    }
  }
  return product;
}

}  // namespace

bool names_kernel(const CallSpec& call) {
  return has(call, "kernel") || has(call, "source_kernel") || has(call, "kernel_name");
}

bool has_size(const CallSpec& call) {
  return has(call, "size") || has(call, "arg_size") || has(call, "global_work_size") || has(call, "region") ||
         makes_image(call);
}

std::uint64_t size_of(const CallSpec& spec, const Arguments& arguments) {
  Call call(spec.id, arguments);
  if (call.has("size") || call.has("arg_size")) {
    return call.value(call.has("size") ? ParameterName("size") : "arg_size");
  }
  capture_inputs(call);
  if (makes_image(spec)) {
    const auto layout = ImageLayout::of(load<cl_image_format>(call.bytes("image_format")), image_description(call));
    return product_of(layout.extent, layout.pixel_size);
  }
  return product_of(words_in(call.bytes(call.has("region") ? ParameterName("region") : "global_work_size")));
}

bool needs_device(const CallSpec& call) {
  const bool is_wait = call.id == CallId::clFlush || call.id == CallId::clFinish || call.id == CallId::clWaitForEvents;
  return is_wait || call.kind == CallKind::command || call.kind == CallKind::create ||
         call.index_of(Role::options) != no_parameter;
}

bool is_blocking(const CallSpec& call, const Arguments& arguments) {
  return has(call, "blocking") && from_word<cl_bool>(arguments[call.index_of("blocking")]) != CL_FALSE;
}

}  // namespace clmimic
