// NumPy's .npy format, version 1.0: a header, then the elements as they lie in memory.
#pragma once

#include "icd/region.hpp"
#include "replayer/values/element_type.hpp"

namespace clmimic::inspect {

struct ArrayForm {
  // As Python writes a dtype's description.
  std::string dtype;
  std::vector<Word> shape;
  // "float4[1024]", or "bytes".
  std::string text;
};

// For the packed bytes of `region`, with a dimension for its rows and slices, and a last one for a vector's lanes.
// They are plain bytes if `type` is null or unknown, or a row is not a whole number of its elements.
ArrayForm array_form(const Region& region, const values::Type& type);

std::string npy_header(const ArrayForm& form);

}  // namespace clmimic::inspect
