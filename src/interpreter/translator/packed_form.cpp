// The register code as it is, then a seed for each site.
#include "interpreter/packed_form.h"

#include "interpreter/translator/code_buffer.h"

namespace dewar {
namespace {

struct SiteSeed {
  uint16_t constant_index;
  uint16_t primitive_type;
};

const SiteSeed* end_of(const RegisterCode& code) {
  return reinterpret_cast<const SiteSeed*>(code.positions().data() + code.position_count);
}

void append(std::vector<uint8_t>& packed, const void* start, const void* end) {
  packed.insert(packed.end(), static_cast<const uint8_t*>(start), static_cast<const uint8_t*>(end));
}

}  // namespace

void pack_form(const Method& method, std::vector<uint8_t>& packed) {
  append(packed, method.code, end_of(*method.code));
  for (const Site& site : std::span(method.sites.get(), method.code->site_count)) {
    const SiteSeed seed{site.constant_index,
                        static_cast<uint16_t>(site.constant_index == 0 ? site.primitive_type() : BasicType{})};
    append(packed, &seed, &seed + 1);
  }
}

const RegisterCode* adopt_form(Method& method, Bytes packed) {
  const auto* code = reinterpret_cast<const RegisterCode*>(packed.data());
  const Locked locked(publishers_lock);
  if (method.code != nullptr) return method.code;
  const auto sites = method.holder->owner->arena.make_span<Site>(code->site_count);
  const SiteSeed* seed = end_of(*code);
  for (Site& site : sites) {
    site.constant_index = seed->constant_index;
    site.set_primitive_type(static_cast<BasicType>(seed++->primitive_type));
  }
  method.sites = sites.data;
  store_release(method.code, code);
  return code;
}

}  // namespace dewar
