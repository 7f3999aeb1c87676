#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/memory.hpp"

namespace clmimic::sim {
namespace {

// The values are as wide as in a list of properties.
Result<Ref<Sampler>> make_sampler(Context& context, cl_sampler_properties is_normalized,
                                  cl_sampler_properties addressing, cl_sampler_properties filter,
                                  std::vector<cl_sampler_properties> properties) {
  TRY(require(Rule::images_supported, context.any_device(&Device::has_images)));
  TRY(require(Rule::sampler_normalization_valid, is_normalized <= CL_TRUE));
  TRY(require(Rule::sampler_modes_valid, addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT &&
                                             (filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR)));
  const bool repeats = addressing == CL_ADDRESS_REPEAT || addressing == CL_ADDRESS_MIRRORED_REPEAT;
  TRY(require(Rule::repeating_sampler_normalized, !repeats || is_normalized != CL_FALSE));
  const SamplerState state{static_cast<cl_bool>(is_normalized), static_cast<cl_addressing_mode>(addressing),
                           static_cast<cl_filter_mode>(filter)};
  return make_object<Sampler>(context, state, std::move(properties));
}

Result<Ref<Sampler>> create_sampler(Context& context, cl_bool is_normalized, cl_addressing_mode addressing,
                                    cl_filter_mode filter) {
  return make_sampler(context, is_normalized, addressing, filter, {});
}

Result<Ref<Sampler>> create_sampler_with_properties(Context& context, const cl_sampler_properties* given) {
  TRY(require(Rule::sampler_properties_given, given != nullptr));
  const PropertyList properties(given);
  cl_sampler_properties is_normalized = CL_TRUE;
  cl_sampler_properties addressing = CL_ADDRESS_CLAMP;
  cl_sampler_properties filter = CL_FILTER_NEAREST;
  for (const auto& [name, value] : properties) {
    TRY(require(Rule::sampler_property_once, properties.has_once(name)));
    if (name == CL_SAMPLER_NORMALIZED_COORDS) {
      is_normalized = value;
    } else if (name == CL_SAMPLER_ADDRESSING_MODE) {
      addressing = value;
    } else if (name == CL_SAMPLER_FILTER_MODE) {
      filter = value;
    } else {
      TRY(refuse(Rule::sampler_property_known));
    }
  }
  return make_sampler(context, is_normalized, addressing, filter, properties.words());
}

Result<Answer> sampler_info(Sampler& sampler, cl_sampler_info query) {
  switch (query) {
    case CL_SAMPLER_REFERENCE_COUNT:
      return Answer::of<cl_uint>(sampler.reference_count());
    case CL_SAMPLER_CONTEXT:
      return Answer::of<cl_context>(sampler.context().handle());
    case CL_SAMPLER_NORMALIZED_COORDS:
      return Answer::of<cl_bool>(sampler.state().has_normalized_coordinates);
    case CL_SAMPLER_ADDRESSING_MODE:
      return Answer::of<cl_addressing_mode>(sampler.state().addressing);
    case CL_SAMPLER_FILTER_MODE:
      return Answer::of<cl_filter_mode>(sampler.state().filter);
    case CL_SAMPLER_PROPERTIES:
      return Answer::list<cl_sampler_properties>(sampler.properties());
    default:
      return refuse(Rule::query_known);
  }
}

}  // namespace

void add_sampler_entries(cl_icd_dispatch& table) {
  table.clCreateSampler = entry<create_sampler>;
  table.clCreateSamplerWithProperties = entry<create_sampler_with_properties>;
  table.clRetainSampler = entry<retain_object<Sampler>>;
  table.clReleaseSampler = entry<release_object<Sampler>>;
  table.clGetSamplerInfo = entry<sampler_info>;
}

}  // namespace clmimic::sim
