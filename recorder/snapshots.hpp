// Queries that the recorder makes itself, so that a replay can answer those that the program did not happen to ask.
//
// Binaries are left out: on some drivers asking for them compiles every kernel.
#pragma once

#include "recorder/recording.hpp"

namespace clmimic {

void snapshot_platform(const Driver& driver, Word platform);
// The platform's device lists, and each device. This starts the driver, so it waits until the program does that.
void snapshot_devices(const Driver& driver, Word platform);
void snapshot_device(const Driver& driver, Word device);
void snapshot_context(const Driver& driver, Word context);
void snapshot_image(const Invocation& creation);
void snapshot_build(const Driver& driver, Word program);
void snapshot_kernel(const Driver& driver, Word program, Word kernel, const std::string& name);

// A new program or a new build makes earlier snapshots of its kernels stale.
void forget_kernel_snapshots(Word program);

// Replaces an answer that would identify one physical card.
void hide_serial_number(Call& call);

}  // namespace clmimic
