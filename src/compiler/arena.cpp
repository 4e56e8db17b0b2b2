// Chunks come straight from the kernel, so that one large compilation leaves nothing resident.
#include "compiler/arena.h"

#include <algorithm>

#include "base/check.h"
#include "base/virtual_memory.h"

namespace dewar::compiler {

constinit thread_local Arena* Arena::current_ = nullptr;

Arena::Arena(std::span<char> first)
    : outer_(std::exchange(current_, this)), top_(address_of(first.data())), end_(top_ + first.size()) {}

Arena::~Arena() {
  for (const std::span<char> chunk : chunks_) unmap_memory(chunk.data(), chunk.size());
  current_ = outer_;
}

void Arena::grow(size_t bytes) {
  const size_t size = std::max(align_up(bytes, kPageSize), kMiB);
  auto* start = static_cast<char*>(map_memory(size));
  if (start == nullptr) fatal("no address space is left for the compiler's working memory");
  chunks_.emplace_back(start, size);
  top_ = address_of(start);
  end_ = top_ + size;
  held_bytes_ += size;
}

void Arena::reset() {
  if (chunks_.empty()) return;
  for (; chunks_.size() > 1; chunks_.pop_back()) unmap_memory(chunks_.back().data(), chunks_.back().size());
  held_bytes_ = chunks_[0].size();
  top_ = address_of(chunks_[0].data());
  end_ = top_ + held_bytes_;
}

}  // namespace dewar::compiler
