// Field layout: widest first, narrower fields in the gaps that alignment leaves, and references side by side.
#include "runtime/classes/field_layout.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/options.h"
#include "runtime/classes/known_classes.h"

namespace dewar {
namespace {

constexpr uint32_t kContendedPadding = 128;  // Two cache lines, because they are fetched in pairs.

struct Request {
  uint32_t* offset;
  BasicType type;
  bool is_traced = true;
  uint32_t group = 0;  // Each @Contended group has cache lines of its own.
};

// Fields of one kind are interchangeable. In order of preference.
enum Kind : uint8_t { kLongs, kInts, kReferences, kShorts, kBytes, kKinds };
constexpr std::array<uint32_t, kKinds> kWidths{8, 4, 4, 2, 1};

Kind kind_of(BasicType type) {
  constexpr std::array kByShift{kBytes, kShorts, kInts, kLongs};
  return type == BasicType::Reference ? kReferences : kByShift[size_shift(type)];
}

// Returns where the fields end.
uint32_t place(std::span<const Request> requests, uint32_t end) {
  std::array<size_t, kKinds> left{};
  std::array<size_t, kKinds> next{};
  for (const Request& request : requests) ++left[kind_of(request.type)];
  for (size_t placed = 0; placed < requests.size();) {
    size_t kind = kLongs;
    while (kind < kKinds && (left[kind] == 0 || end % kWidths[kind] != 0)) ++kind;
    if (kind == kKinds) {
      ++end;
      continue;
    }
    for (size_t count = kind == kReferences ? left[kind] : 1; count > 0; --count, --left[kind], ++placed) {
      while (kind_of(requests[next[kind]].type) != kind) ++next[kind];
      *requests[next[kind]++].offset = end;
      end += kWidths[kind];
    }
  }
  return end;
}

// Sorts the requests by group.
uint32_t place_groups(std::span<Request> requests, uint32_t end) {
  if (std::ranges::all_of(requests, [](const Request& request) { return request.group == 0; }))
    return place(requests, end);
  std::ranges::sort(requests, {}, [](const Request& request) { return std::pair(request.group, request.offset); });
  if (requests.front().group != 0) end += kContendedPadding;
  while (!requests.empty()) {
    const size_t count =
        std::ranges::upper_bound(requests, requests.front().group, {}, &Request::group) - requests.begin();
    end = place(requests.first(count), end) + kContendedPadding;
    requests = requests.subspan(count);
  }
  return end;
}

// The references among `requests` are in order of offset.
void set_reference_runs(Class& klass, std::span<const Request> requests) {
  if (klass.super != nullptr) klass.reference_runs = klass.super->reference_runs;
  const auto is_traced = [](const Request& request) {
    return request.type == BasicType::Reference && request.is_traced;
  };
  if (std::ranges::none_of(requests, is_traced)) return;
  std::vector<ReferenceRun> runs(klass.reference_runs.begin(), klass.reference_runs.end());
  for (const Request& request : requests) {
    if (!is_traced(request)) continue;
    if (!runs.empty() && runs.back().offset + (runs.back().count * sizeof(HeapReference)) == *request.offset) {
      ++runs.back().count;
    } else {
      runs.push_back({*request.offset, 1});
    }
  }
  klass.reference_runs = klass.owner->arena.make_span<ReferenceRun>(runs.size());
  std::ranges::copy(runs, klass.reference_runs.begin());
}

uint32_t contended_group_of(const Field& field) {
  if ((field.image().annotations & kContended) == 0) return 0;
  const uint16_t named = field.image().contended_group;
  return named != 0 ? named : 0x1'0000 + field.index();
}

}  // namespace

void lay_out_instance_fields(Class& klass, KnownClass id) {
  const bool honours_contended = klass.is_trusted || !options.RestrictContended;
  std::vector<Request> requests;
  requests.reserve(klass.fields.size());
  for (Field& field : klass.fields) {
    if (field.is(kStatic)) continue;
    const bool is_collectors_own =
        id == KnownClass::Reference && (field.name() == "referent" || field.name() == "discovered");
    requests.push_back(
        {&field.offset, field.type, !is_collectors_own, honours_contended ? contended_group_of(field) : 0});
  }
  const auto rows = known_field_rows();
  for (size_t index = 0; id != KnownClass::Count && index < rows.size(); ++index) {
    if (rows[index].holder == id && rows[index].injected_type != BasicType::Void) {
      requests.push_back({&known_library.field_offsets[index], rows[index].injected_type});
    }
  }

  const uint32_t padding = honours_contended && (klass.image->annotations & kContended) != 0 ? kContendedPadding : 0;
  const uint32_t start = klass.super != nullptr ? klass.super->fields_end : sizeof(Object);
  klass.fields_end = place_groups(requests, start + padding) + padding;
  klass.instance_size = align_up(klass.fields_end, object_alignment);
  set_reference_runs(klass, requests);
}

void lay_out_static_fields(Class& klass) {
  uint32_t end = known(KnownClass::Class)->instance_size;
  std::vector<Request> primitives;
  for (Field& field : klass.fields) {
    if (!field.is(kStatic)) continue;
    if (field.type == BasicType::Reference) {
      field.offset = end;
      end += sizeof(HeapReference);
    } else {
      primitives.push_back({&field.offset, field.type});
    }
  }
  place(primitives, end);
}

}  // namespace dewar
