#include "replayer/trim/dependency_log.hpp"

#include "traces/compact_archive.hpp"

namespace clmimic::trim {
namespace {

constexpr std::size_t block_size = std::size_t{1} << 20U;

// Most nodes are either just before the entry or near the start, and both are stored in a byte or two.
void put_node(ByteWriter& writer, Node own, Node other) {
  writer.put(other < own - other ? other * 2 : (own - other) * 2 + 1);
}

Node get_node(ByteReader& reader, Node own) {
  const auto code = reader.get<Node>();
  return code % 2 == 0 ? code / 2 : own - code / 2;
}

void put_entry(ByteWriter& writer, Node own, const Entry& entry) {
  writer.put(static_cast<unsigned>(entry.part));
  writer.put(entry.part == Part::junction ? 0 : entry.serial);
  put_node(writer, own, entry.subject);
  writer.put((entry.is_blocking ? 1U : 0U) | (entry.has_event ? 2U : 0U) | (entry.is_in_order ? 4U : 0U) |
             (entry.is_gated ? 8U : 0U));
  writer.put(entry.needs.size());
  for (const Node need : entry.needs) {
    put_node(writer, own, need);
  }
  writer.put(entry.awaited.size());
  for (const Awaited& awaited : entry.awaited) {
    put_node(writer, own, awaited.event);
    put_node(writer, own, awaited.queue);
  }
}

void get_entry(ByteReader& reader, Node own, Entry& entry) {
  entry.part = static_cast<Part>(reader.get<unsigned>());
  entry.serial = reader.get<Serial>();
  entry.subject = get_node(reader, own);
  const auto flags = reader.get<unsigned>();
  entry.is_blocking = (flags & 1U) != 0;
  entry.has_event = (flags & 2U) != 0;
  entry.is_in_order = (flags & 4U) != 0;
  entry.is_gated = (flags & 8U) != 0;
  entry.needs.resize(reader.get_length());
  for (Node& need : entry.needs) {
    need = get_node(reader, own);
  }
  entry.awaited.resize(reader.get_length());
  for (Awaited& awaited : entry.awaited) {
    awaited = {get_node(reader, own), get_node(reader, own)};
  }
}

}  // namespace

void Entry::reset(Part new_part, Serial of_call) {
  part = new_part;
  serial = of_call;
  subject = 0;
  is_blocking = has_event = is_gated = false;
  is_in_order = true;
  needs.clear();
  awaited.clear();
}

Node DependencyLog::append(const Entry& entry) {
  const Node node = is_needed_.size();
  is_needed_.push_back(false);
  ByteWriter writer(writing_);
  put_entry(writer, node, entry);
  if (writing_.size() >= block_size) {
    end_block();
  }
  return node;
}

Node DependencyLog::join(std::vector<Node> nodes) {
  std::erase(nodes, 0);
  if (nodes.size() <= 1) {
    return nodes.empty() ? 0 : nodes.front();
  }
  Entry junction;
  junction.part = Part::junction;
  junction.needs = std::move(nodes);
  return append(junction);
}

void DependencyLog::end_block() {
  if (!file_) {
    file_.emplace(File::temporary());
  }
  const Word offset = blocks_.empty() ? 0 : blocks_.back().end();
  file_->write_at(offset, {{writing_.data(), writing_.size()}});
  blocks_.push_back({offset, writing_.size()});
  writing_.clear();
}

// The last block is the one that was never written out.
void DependencyLog::load_block(std::size_t index) {
  if (index == blocks_.size()) {
    block_.assign(writing_.data(), writing_.size());
    return;
  }
  block_.resize(blocks_[index].size);
  if (!file_->read_at(blocks_[index].offset, block_)) {
    throw Failure("a temporary file was cut short");
  }
}

void DependencyLog::find_needed(const std::function<void(const Entry&)>& visit) {
  Node node = size();
  Entry entry;
  std::vector<std::string_view> starts;
  for (std::size_t index = blocks_.size() + 1; index-- > 0;) {
    load_block(index);
    starts.clear();
    for (ByteReader reader(block_); !reader.rest().empty(); get_entry(reader, node, entry)) {
      starts.push_back(reader.rest());
    }
    for (const std::string_view start : std::views::reverse(starts)) {
      if (is_needed_[--node]) {
        ByteReader reader(start);
        get_entry(reader, node, entry);
        std::ranges::for_each(entry.needs, [&](Node need) { require(need); });
        visit(entry);
      }
    }
  }
}

Node DependencyLog::read_next(Entry& entry) {
  while (unread_.empty()) {
    if (next_block_ > blocks_.size()) {
      return 0;
    }
    load_block(next_block_++);
    unread_ = block_;
  }
  ByteReader reader(unread_);
  get_entry(reader, ++last_read_, entry);
  unread_ = reader.rest();
  return last_read_;
}

}  // namespace clmimic::trim
