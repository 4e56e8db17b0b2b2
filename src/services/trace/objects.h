// The objects that the recording has named. Each is held by a weak root, so it lives, moves and dies as it would have.
#pragma once

#include <deque>
#include <unordered_map>

#include "model/slot.h"
#include "services/trace/method_area.h"

namespace dewar::trace {

class Objects {
 public:
  // Of the thread that holds the object's lock, or towards which it is biased.
  using FindOwner = Number (*)(Object*);

  Objects(Records& records, MethodArea& area, FindOwner find_owner)
      : records_(records), area_(area), find_owner_(find_owner) {}

  Number number_of(Object* object);
  [[nodiscard]] Object* object_of(Number number) const;  // Null once it has died.
  // A letter for the type, then the value. A reference is an object's number, which is also added to `named`.
  std::string describe(BasicType type, Slot value, std::vector<Number>& named);
  std::string describe_at(BasicType type, Object* object, size_t offset, std::vector<Number>& named);

  // Looks again at the objects nearest to these, whoever may have changed them. Gives a hash of all that it has seen.
  uint64_t watch(const std::vector<Number>& first, const std::vector<Number>& rest);
  // Records what watch() has found since the last call.
  void record_changes();

  // Just after a collection. Gives those that died.
  List follow_collection();
  void forget_all();
  // The living ones that were once watched and no longer are, latest first.
  [[nodiscard]] std::vector<Number> formerly_watched(size_t most) const;

 private:
  struct Entry {
    Root* root = nullptr;
    std::string bytes;  // What `contents` was made from.
    List header, contents;
    List recorded_header, recorded_contents;
    std::vector<Number> children;
    uint64_t hash = 0;
    uint64_t last_watch = 0;
    bool is_in_flux = false;
    bool is_recorded_as_watched = false;
  };

  void read_header(Entry& entry);
  void read_contents(Entry& entry);
  void refresh(Number number);
  void record(Number number);

  Records& records_;
  MethodArea& area_;
  FindOwner find_owner_;
  std::deque<Entry> entries_{1};
  std::vector<Number> living_;
  std::unordered_map<const Object*, Number> by_address_;
  std::vector<Number> watched_, recorded_as_watched_;
  uint64_t watch_count_ = 0;
};

}  // namespace dewar::trace
