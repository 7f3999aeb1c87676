#include "replayer/diff/step_contents.hpp"

#include "replayer/diff/call_arguments.hpp"
#include "replayer/values/provenance.hpp"

namespace clmimic::diff {
namespace {

values::Type type_seen(const Command& command, const Access& access, const Step& step) {
  const auto index = static_cast<std::size_t>(access.argument);
  const values::Type& declared =
      index < step.arguments.size() ? step.arguments[index].parameter->type : values::unknown_type();
  if (declared->is_known()) {
    return declared;
  }
  const auto object = index < step.arguments.size() ? command.arguments->by_index[index].object.lock() : nullptr;
  const auto* memory =
      object && object->kind == ObjectKind::memory ? static_cast<const Memory*>(object.get()) : nullptr;
  return memory != nullptr && is_image_type(memory->type) ? values::pixel_type(memory->format) : declared;
}

std::size_t weight_of(const Content& uploads) {
  std::size_t weight = uploads.capacity() * sizeof(Piece);
  for (const Piece& piece : uploads) {
    weight += sizeof(Origin) + piece.origin->uploaded->stored.size();
  }
  return weight;
}

}  // namespace

void keep_arguments(const Kernel& kernel, Step& step) {
  if (kernel.build && kernel.build->analysis) {
    step.code = kernel.build->code;
  }
  step.arguments.reserve(kernel.arguments->by_index.size());
  for (const Argument& argument : kernel.arguments->by_index) {
    LaunchArgument& kept =
        step.arguments.emplace_back(values::parameter_of(kernel, step.arguments.size()), argument.kind);
    if (argument.kind == Argument::Kind::value) {
      kept.bytes = argument.bytes;
    } else if (argument.kind == Argument::Kind::local) {
      kept.size = argument.number;
    } else if (argument.kind == Argument::Kind::object) {
      kept.identity = argument.identity;
    } else if (argument.allocation) {
      kept.size = argument.region.size();
      kept.offset = argument.number;
    }
  }
}

void keep_memory(const Command& command, Step& step) {
  step.uses.reserve(command.accesses.size());
  for (const Access& access : command.accesses) {
    MemoryUse& use = step.uses.emplace_back(access.allocation.get(), access.allocation, access.use,
                                            access.region.size() == access.allocation->size, access.argument);
    if (command.kernel) {
      access.allocation->storage.read(access.region, use.uploads);
      std::erase_if(use.uploads, [](const Piece& piece) { return !piece.origin->uploaded; });
      use.type = use.uploads.empty() ? nullptr : type_seen(command, access, step);
    }
  }
  for (const Data& upload : command.recorded_uploads) {
    step.uploads.push_back(upload.blob);
  }
  for (const Data& result : command.recorded->results) {
    const bool may_be_stale = result.purpose == Purpose::host_result && !command.queue->is_on_cpu;
    if (result.object >= command.accesses.size() || result.blob.is_dropped() || may_be_stale) {
      continue;
    }
    // What a map for writing shows the host is no result.
    const Access& access = command.accesses[result.object];
    if (access.use != Access::Use::borrow && access.use != Access::Use::discard) {
      step.downloads.push_back({result.object,
                                result.purpose == Purpose::host_result ? result.offset : access.region.start,
                                result.blob, values::runs_of_result(command, result)});
      for (const Buried& buried : command.recorded->buried) {
        if (result.purpose == Purpose::download && buried.access == result.object) {
          step.downloads.back().beneath.push_back(buried.piece);
        }
      }
    }
  }
}

std::uint64_t digest_of_arguments(const Step& step) {
  Fingerprint key;
  key.add("", static_cast<Word>(step.call.id()));
  key.add_bytes("", step.kernel);
  for (std::size_t index = 0; index < step.call.spec().parameter_count; ++index) {
    if (const auto value = comparable_value(step.call, index)) {
      key.add_bytes("", *value);
    }
  }
  for (const LaunchArgument& argument : step.arguments) {
    key.add_bytes("", argument.bytes);
    key.add("", Digest{argument.size, argument.offset});
  }
  return key.digest().low;
}

std::uint64_t digest_of_uploads(const Step& step) {
  std::uint64_t digest = 0;
  for (const Blob& upload : step.uploads) {
    digest = mix(digest, upload.digest());
  }
  return digest;
}

std::uint64_t digest_of_results(const Step& step) {
  std::uint64_t digest = mix(step.call.status, step.completion, step.finished);
  for (const Download& download : step.downloads) {
    digest = mix(digest, download.blob.digest());
  }
  return digest;
}

std::size_t weight_of(const Step& step) {
  std::size_t weight = sizeof(Step) + step.kernel.size() + step.driver_message.size();
  for (std::size_t index = 0; index < step.call.spec().parameter_count; ++index) {
    weight += step.call.bytes_at(index).size();
  }
  for (const LaunchArgument& argument : step.arguments) {
    weight += sizeof(argument) + argument.bytes.size();
  }
  for (const MemoryUse& use : step.uses) {
    weight += sizeof(use) + sizeof(Allocation) + weight_of(use.uploads);
  }
  for (const Blob& upload : step.uploads) {
    weight += sizeof(upload) + upload.stored.size();
  }
  for (const Download& download : step.downloads) {
    weight += sizeof(download) + download.blob.stored.size() + download.runs.size() * sizeof(values::Run) +
              weight_of(download.beneath);
  }
  if (step.build) {
    weight += step.build->source.size() + step.build->options.size();
    for (const Header& header : step.build->headers) {
      weight += sizeof(header) + header.name.size() + header.text.size();
    }
  }
  return weight;
}

}  // namespace clmimic::diff
