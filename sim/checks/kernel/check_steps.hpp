// The steps that only look. A plan has them only for the checks that are on, and only where they may find something.
#pragma once

#include "sim/engine/step.hpp"

namespace clmimic::sim {

// For these, `detail` is the access that follows.
const Step* alignment_step(const Step* step, Fragment& fragment);
const Step* restriction_step(const Step* step, Fragment& fragment);
const Step* footprint_step(const Step* step, Fragment& fragment);
const Step* race_step(const Step* step, Fragment& fragment);
const Step* handover_step(const Step* step, Fragment& fragment);

// For these, it is the service that follows, an access to an image.
const Step* image_restriction_step(const Step* step, Fragment& fragment);
const Step* image_footprint_step(const Step* step, Fragment& fragment);

// These are services themselves.
const Step* divisor_step(const Step* step, Fragment& fragment);
const Step* fence_step(const Step* step, Fragment& fragment);
const Step* wave_barrier_step(const Step* step, Fragment& fragment);

}  // namespace clmimic::sim
