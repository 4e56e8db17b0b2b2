#include "services/trace/method_area.h"

#include <algorithm>

#include "gc/access.h"
#include "interpreter/site.h"
#include "interpreter/translator/locals.h"
#include "runtime/classes/records.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/backtrace.h"
#include "runtime/probes/steps.h"
#include "services/trace/listing.h"

namespace dewar::trace {
namespace {

constexpr uint32_t kMostLocals = 256;

// Of the library, only what holds the program's data is opened; the rest would bury that.
bool is_shown(const Field& field) {
  const Class& holder = *field.holder;
  if (is_programs_own(holder) || holder.is_hidden) return true;
  if (&holder == known(KnownClass::Reference)) return field.name() == "referent";
  if (&holder == known(KnownClass::ClassLoader)) return field.name() == "parent";
  if (&holder == known(KnownClass::Throwable)) return field.name() == "detailMessage";
  const std::string_view package = package_of(holder.name());
  if (package != "java/util" && !package.starts_with("java/util/concurrent")) return false;
  constexpr std::string_view kBookkeeping[] = {"modCount", "keySet", "values", "entrySet", "threshold", "loadFactor"};
  return std::ranges::count(kBookkeeping, field.name()) == 0;
}

void collect_fields(const Class* klass, std::vector<const Field*>& fields) {
  if (klass == nullptr) return;
  collect_fields(klass->super, fields);
  for (const Field& field : klass->fields) {
    if (!field.is(kStatic) && is_shown(field)) fields.push_back(&field);
  }
}

List names_of(const std::vector<const Field*>& fields) {
  List names;
  for (const Field* field : fields) names.add(field->name());
  return names;
}

// Empty if the class file does not say.
std::string source_path_of(const Class& klass) {
  const auto file = source_file_of(klass);
  if (!file) return {};
  const std::string_view package = package_of(klass.name());
  return format("{}{}{}", package, package.empty() ? "" : "/", *file);
}

// An invokedynamic is linked in its instruction's site, and not in the pool.
bool has_linked_site(const Method& method, uint16_t index) {
  return method.code != nullptr &&
         std::ranges::any_of(std::span(method.sites.get(), method.code->site_count), [&](const Site& site) {
           return site.constant_index == index && load_relaxed(site.link) != 0;
         });
}

}  // namespace

Number MethodArea::number_of(Loader* loader) {
  const std::string name = describe_loader(loader);
  if (const auto found = loaders_.find({loader, name}); found != loaders_.end()) return found->second;
  const Number parent =
      loader->is_bootstrap()
          ? 0
          : number_of(loader_of(get_reference(java_loader_of(loader), KnownField::ClassLoader_parent)));
  const auto number = static_cast<Number>(loaders_.size() + 1);
  records_.add("loader", number, name, parent);
  return loaders_[{loader, name}] = number;
}

ClassEntry& MethodArea::entry_of(Class* klass) {
  const Moment definition = element_class_of(klass)->defined_at;
  const auto [found, is_new] = classes_.try_emplace({klass, definition});
  ClassEntry& entry = found->second;
  if (!is_new) return entry;
  entry.number = static_cast<Number>(classes_.size());
  entry.is_own = is_programs_own(*klass);
  collect_fields(klass, entry.fields);
  for (const Field& field : klass->fields) {
    if (entry.is_own && field.is(kStatic)) entry.statics.push_back(&field);
  }
  const std::string source = entry.is_own ? source_path_of(*klass) : "";
  if (!source.empty()) records_.add("source", source);
  records_.add("class", entry.number, external_name(*klass), number_of(klass->loader), entry.is_own, source,
               names_of(entry.fields), names_of(entry.statics));
  return entry;
}

void MethodArea::list_pool(Class& klass, ClassEntry& entry) {
  if (std::exchange(entry.has_listed_pool, true)) return;
  List pool;
  for (uint16_t index = 1; index < klass.image->constant_count; ++index) {
    const std::string_view kind = kind_of_reference(klass.image->tag(index));
    if (kind.empty()) continue;
    pool.add(List::of(index, kind, describe_constant(*klass.image, index)));
    entry.symbolic.push_back(index);
  }
  records_.add("pool", entry.number, pool);
}

MethodEntry& MethodArea::entry_of(Method& method) {
  const auto [found, is_new] = methods_.try_emplace({&method, method.holder->defined_at});
  MethodEntry& entry = found->second;
  if (!is_new) return entry;
  entry.number = static_cast<Number>(methods_.size());
  entry.is_stepped = !method.is(kNative) && is_stepped(method);
  ClassEntry& holder = entry_of(method.holder);
  const ClassImage& image = *method.holder->image;
  List code;
  List locals;
  if (entry.is_stepped) {
    list_pool(*method.holder, holder);
    code = list_code(image, method.image());
    locals = list_locals(image, method.image());
    const CodeAttribute attribute = image.code(method.image());
    const Locals registers(method, attribute);
    for (uint32_t slot = 0; slot < std::min<uint32_t>(attribute.max_locals, kMostLocals); ++slot) {
      entry.local_registers.push_back(registers[slot]);
    }
    entry.flow = std::make_unique<Flow>(method);
  }
  records_.add("method", entry.number, holder.number, method.name(), method.descriptor(), method.access,
               is_hidden_frame(method), code, locals);
  return entry;
}

void MethodArea::note_resolutions(Method& method, FunctionRef<Number(Object*)> number_of) {
  Class* holder = method.holder;
  ClassEntry& entry = entry_of(holder);
  std::erase_if(entry.symbolic, [&](uint16_t index) {
    const auto resolve = [&](std::string_view meaning, Class* target, Number object = 0) {
      records_.add("resolved", entry.number, index, meaning, target != nullptr ? entry_of(target).number : 0, object);
      return true;
    };
    const ConstantTag tag = holder->image->tag(index);
    if (tag == ConstantTag::InvokeDynamic)
      return has_linked_site(method, index) && resolve("call site linked", nullptr);
    const uint32_t state = load_acquire(resolution_state(holder, index));
    if (state == 0) return false;
    if (is_failure(state)) return resolve("failed, and will fail again", nullptr);
    if (tag == ConstantTag::Class) return resolve(format("class at {:#x}", state), pointer_to<Class>(state));
    if (tag == ConstantTag::Field) {
      const Field& field = *pointer_to<Field>(state);
      return resolve(format("offset {} in the {}", field.offset, field.is(kStatic) ? "Class object" : "instance"),
                     field.holder);
    }
    if (tag != ConstantTag::Method && tag != ConstantTag::InterfaceMethod) {
      return resolve("object", nullptr, number_of(pointer_to<Root>(state)->object));
    }
    const Method& callee = *pointer_to<Method>(state);
    return resolve(callee.vtable_index != Method::kNoVtableIndex ? format("vtable slot {}", callee.vtable_index)
                                                                 : format("method at {:#x}", state),
                   callee.holder);
  });
}

}  // namespace dewar::trace
