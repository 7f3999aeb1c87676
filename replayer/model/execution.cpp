// examine and commit: a command's key from the memory that it reads, and the memory after it.

#include "replayer/model/model.hpp"
#include "traces/call_text.hpp"

namespace clmimic {
namespace {

using Use = Access::Use;

// Past these, a storage's pieces become one, which can no longer say which byte differs. The first keeps a launch's
// cost bounded, and the second the memory.
constexpr std::size_t max_pieces_read = 2048;
constexpr std::size_t max_storage_weight = 32U << 20U;

// Appends what lies beneath the content's device-made pieces.
void dig(const Content& content, std::size_t access, std::vector<Buried>& buried) {
  for (const Piece& piece : content) {
    const Content& beneath = piece.origin->beneath;
    auto under = std::ranges::upper_bound(beneath, piece.offset, {}, &Piece::end);
    for (; under != beneath.end() && under->position < piece.offset + piece.length; ++under) {
      Piece part = under->clipped_to({piece.offset, piece.length});
      const Word offset_in_cover = std::exchange(part.position, part.position - piece.offset + piece.position);
      buried.push_back({access, std::move(part), piece.origin, offset_in_cover});
    }
  }
}

// The uploaded bytes that a kernel which only stores might leave as they are.
Content exposed_uploads(const Content& content) {
  std::vector<Buried> buried;
  dig(content, 0, buried);
  Content exposed;
  std::ranges::copy_if(content, std::back_inserter(exposed),
                       [](const Piece& piece) { return piece.origin->uploaded.has_value(); });
  std::ranges::transform(buried, std::back_inserter(exposed), &Buried::piece);
  std::ranges::sort(exposed, {}, &Piece::position);
  return exposed;
}

void leave_out(Range range, Content& content) {
  if (range.size == 0) {
    return;
  }
  Content rest;
  for (const Piece& piece : content) {
    if (piece.position < range.offset) {
      rest.push_back(piece.clipped_to({0, range.offset}));
    }
    if (piece.end() > range.end()) {
      rest.push_back(piece.clipped_to({range.end(), piece.end() - range.end()}));
    }
  }
  content.assign(rest.begin(), rest.end());
}

void fold(ContentStore& contents, Storage& storage, const Region& region, Content& content) {
  const Digest all = combine(contents.digest(content, {}), contents.digest(exposed_uploads(content), {}));
  storage.write(region, Origin::from_device(all));
  storage.read(region, content);
}

void show_raw(Field& field, std::string_view bytes) {
  field.text = pointee_text({.name = "", .notation = Notation::raw}, bytes);
  field.is_raw = true;
}

void add_value(const Model& model, const Kernel& kernel, std::size_t index, const std::string& bytes,
               Fingerprint& key) {
  Mask mask;
  std::string_view name;
  if (kernel.parameters != nullptr && index < kernel.parameters->size()) {
    const KernelParameter& parameter = (*kernel.parameters)[index];
    name = parameter.name;
    mask.padding = !bytes.empty() && parameter.padding.stride == bytes.size() ? &parameter.padding : nullptr;
  }
  mask.exempt = model.knowledge.exemptions.ranges_for(kernel.name, index, name);
  std::string masked;
  if (!mask.is_empty()) {
    masked = bytes;
    mask.apply(masked, 0);
  }
  if (Field* field = key.add_bytes("", mask.is_empty() ? bytes : masked)) {
    field->name = describe_argument(kernel, index);
    show_raw(*field, bytes);
  }
}

void add_reference(const Kernel& kernel, std::size_t index, const Argument& argument, Fingerprint& key) {
  key.add("the sort of an argument", static_cast<Word>(argument.kind));
  if (Field* field = key.add("", argument.number)) {
    field->name = "the size or offset of " + describe_argument(kernel, index);
    field->text = std::to_string(argument.number);
  }
  const bool is_object = argument.kind >= Argument::Kind::memory;
  if (Field* field = key.add("", is_object ? argument.identity : Digest{})) {
    field->name = describe_argument(kernel, index);
    field->text = is_object ? describe(argument.object.lock().get()) : "NULL";
    field->text = argument.kind == Argument::Kind::svm ? "SVM" : field->text;
  }
}

void add_arguments(const Model& model, const Command& command, Fingerprint& key) {
  const Kernel& kernel = *command.kernel;
  for (std::size_t index = 0; const Argument& argument : command.arguments->by_index) {
    if (argument.kind == Argument::Kind::value) {
      add_value(model, kernel, index, argument.bytes, key);
    } else {
      add_reference(kernel, index, argument, key);
    }
    ++index;
  }
  if (kernel.build && kernel.build->analysis && kernel.build->analysis->has_global_variables()) {
    key.add("the earlier launches that may have set the program's variables",
            static_cast<const Program&>(*kernel.parent).variables);
  }
}

// The first earlier access to the same allocation: one buffer passed twice is not two equal buffers.
Word alias_of(const Command& command, std::size_t index) {
  const Access& access = command.accesses[index];
  return std::ranges::find(command.accesses, access.allocation, &Access::allocation) - command.accesses.begin();
}

}  // namespace

Execution examine(Model& model, const Command& command, Fields* fields) {
  ContentStore& contents = model.knowledge.contents;
  Execution execution;
  Fingerprint key(fields);
  key.add("the call's own arguments", command.call_key);
  key.add("whether a failed user event cancels it", Word{command.gates.failure() < 0});
  if (Field* field = key.add_bytes("the pattern", command.pattern)) {
    show_raw(*field, command.pattern);
  }
  if (command.kernel) {
    add_arguments(model, command, key);
  }

  Content& content = model.scratch;
  Digest reachable;
  for (std::size_t index = 0; index < command.accesses.size(); ++index) {
    const Access& access = command.accesses[index];
    if (access.use == Use::replace || access.use == Use::copy_from || access.use == Use::discard) {
      continue;
    }
    if (access.argument >= 0) {
      key.add("which arguments share memory", alias_of(command, index));
    }
    if (access.use == Use::store) {
      continue;
    }
    access.allocation->storage.read(access.region, content);
    if (command.kernel && content.size() > max_pieces_read) {
      fold(contents, access.allocation->storage, access.region, content);
    }
    Digest digest = access.use == Use::borrow ? ContentStore::digest_without_uploads(content)
                                              : contents.digest(content, access.mask);
    if (!access.is_direct) {
      // The order of these depends on their addresses, so they are summed.
      digest = combine(access.allocation->identity, digest, contents.digest(exposed_uploads(content), {}));
      reachable = {reachable.low + digest.low, reachable.high + digest.high};
      continue;
    }
    dig(content, index, execution.buried);
    if (Field* field = key.add("", digest)) {
      field->name = describe_access(command, access);
      field->content = content;
      field->mask = access.mask;
    }
  }
  key.add("the SVM that the kernel can reach through pointers", reachable);
  execution.key = key.digest();
  content.clear();
  return execution;
}

std::vector<Buried> buried_in(const Access& access, std::size_t index) {
  Content content;
  access.allocation->storage.read(access.region, content);
  std::vector<Buried> buried;
  dig(content, index, buried);
  return buried;
}

void commit(Model& model, const Command& command, const Digest& key,
            std::span<const std::shared_ptr<const Origin>> uploads) {
  if (command.gates.failure() < 0) {
    return;
  }
  Content& content = model.scratch;
  std::size_t next_upload = 0;
  for (std::size_t index = 0; index < command.accesses.size(); ++index) {
    const Access& access = command.accesses[index];
    Storage& storage = access.allocation->storage;
    if (access.use == Use::update) {
      // What it held is part of the key, except where the order of the accesses is not.
      if (!access.is_direct) {
        storage.read(access.region, content);
      }
      const Digest which = access.is_direct ? Digest{index, 0} : model.knowledge.contents.digest(content, {});
      storage.write(access.region, Origin::from_device(combine(key, which)));
    } else if (access.use == Use::store) {
      storage.read(access.region, content);
      leave_out(access.covered, content);
      auto output = std::make_shared<Origin>();
      output->identity = combine(key, index, ContentStore::digest_without_uploads(content));
      output->beneath = exposed_uploads(content);
      output->store_size = access.store_size;
      storage.write(access.region, std::move(output));
    } else if (access.use == Use::copy_from) {
      storage.read(access.region, content);
      const Access& target = command.accesses.back();
      target.allocation->storage.write(target.region, content);
    } else if (access.use == Use::replace && !command.pattern.empty()) {
      storage.write(access.region, Origin::from_device(combine(digest_of(command.pattern), command.id)));
    } else if (access.use == Use::replace && next_upload < uploads.size()) {
      storage.write(access.region, uploads[next_upload++]);
    }
    if (storage.weight() > max_storage_weight) {
      const Region all = Region::linear(0, storage.extent().size);
      storage.read(all, content);
      fold(model.knowledge.contents, storage, all, content);
    }
  }
  if (command.kernel) {
    static_cast<Program&>(*command.kernel->parent).variables = key;
  }
  content.clear();
}

}  // namespace clmimic
