// Derives a class from its class file and publishes it (JVMS 5.3.5).
//
// Everything that can fail or run Java code comes first and allocates no record. Then the thread claims the name, so
// that of several racing definers exactly one builds a record and changes the hierarchy.
#include <algorithm>
#include <memory>

#include "base/log.h"
#include "base/options.h"
#include "base/persistent.h"
#include "classfile/parser.h"
#include "gc/access.h"
#include "runtime/calls.h"
#include "runtime/classes/boot_class_path.h"
#include "runtime/classes/class_builder.h"
#include "runtime/classes/class_cache.h"
#include "runtime/classes/instrumentation.h"
#include "runtime/classes/known_classes.h"
#include "runtime/classes/linking.h"
#include "runtime/classes/records.h"
#include "runtime/classes/resolution.h"
#include "runtime/classes/supertypes.h"
#include "runtime/classes/timeline.h"
#include "runtime/classes/versions.h"
#include "runtime/classes/vm_classes.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

using OwnedImage = std::unique_ptr<const ClassImage, decltype([](const ClassImage* image) { release_image(image); })>;

PERSISTENT uint64_t hidden_class_count = 0;

// The sole right to define a name in a loader. Its holder runs no Java code, so waiting for it cannot deadlock.
class Claim {
 public:
  Claim(Thread& thread, const Class& draft) : draft_(draft) {
    while (!try_take()) {
      const SafeRegion safe(thread);
      const Locked locked(class_lock);
      while (is_taken()) released.wait(class_lock);
    }
  }
  ~Claim() {
    const Locked locked(class_lock);
    Claim** link = &all;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    if (has_rival_) released.notify_all();
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

 private:
  bool is_taken() REQUIRES(class_lock) {
    for (Claim* other = all; other != nullptr; other = other->next_) {
      if (other->draft_.loader != draft_.loader || other->draft_.name() != draft_.name()) continue;
      other->has_rival_ = true;
      return true;
    }
    return false;
  }
  bool try_take() {
    const Locked locked(class_lock);
    if (is_taken()) return false;
    next_ = std::exchange(all, this);
    return true;
  }

  static constinit inline Claim* all = nullptr;
  static constinit inline Condition released;
  const Class& draft_;
  Claim* next_ = nullptr;
  bool has_rival_ = false;
};

KnownClass error_class(ParseError::Kind kind) {
  if (kind == ParseError::Kind::ClassFormat) return KnownClass::ClassFormatError;
  return kind == ParseError::Kind::NoClassDefFound ? KnownClass::NoClassDefFoundError
                                                   : KnownClass::UnsupportedClassVersionError;
}

// The bootstrap loader's own searches may race, and the slower one returns the other's class. A Program's fails.
enum class Origin : uint8_t { Program, Vm, ModuleImage, BootPath };

class Definer {
 public:
  Definer(Thread& thread, const Definition& definition, Origin origin, const ClassLookup& lookup = {})
      : thread_(thread),
        definition_(definition),
        file_(definition.file),
        loader_(*definition.loader),
        origin_(origin),
        lookup_(lookup),
        java_loader_(thread, java_loader_of(definition.loader)),
        protection_domain_(thread, definition.protection_domain),
        class_data_(thread, definition.class_data),
        mirror_(thread, nullptr) {}

  Throws<Class*> define() {
    if (load_relaxed(is_instrumented) && !definition_.is_hidden) transform();
    TRY(parse());
    TRY(start_draft());
    interfaces_ = TRY(load_supertypes(thread_, draft_, protection_domain_));
    plan_ = TRY(plan_vtable(thread_, draft_));
    TRY(reserve_metadata(thread_, *image_));
    Class* klass = TRY(definition_.is_hidden ? define_hidden() : define_named());
    if (java_loader_ != nullptr && klass->owner == &loader_) {
      TRY(call(thread_, known(KnownMethod::ClassLoader_addClass), {java_loader_.get(), mirror_.get()}));
    }
    return klass;
  }

 private:
  void transform() {
    transformed_ = offer_class_file(thread_, {&loader_, definition_.name, protection_domain_,
                                              lookup_.image != nullptr ? lookup_.image->file() : file_});
    file_ = transformed_.file;
  }

  // An agent's work is trusted no more than -Xbootclasspath/a.
  [[nodiscard]] bool is_from_path() const {
    return origin_ == Origin::BootPath || (transformed_.is_changed && loader_.is_bootstrap());
  }

  Throws<void> parse() {
    const bool is_checked = origin_ != Origin::Vm && checks_classes(loader_, is_from_path());
    if ((origin_ != Origin::ModuleImage || transformed_.is_changed) && !definition_.is_hidden)
      lookup_ = look_up_class_file(file_, is_checked);
    image_.reset(lookup_.image);
    if (image_ != nullptr) return {};
    const auto parsed = parse_class(
        file_, {.name_for_errors = definition_.name, .trusted = !is_checked, .allow_preview = options.EnablePreview});
    if (!parsed) return raise(thread_, error_class(parsed.error().kind), parsed.error().message);
    image_.reset(*parsed);
    return {};
  }

  Throws<void> start_draft() {
    std::string_view name = definition_.name.empty() ? image_->name() : definition_.name;
    if (!definition_.is_hidden && name != image_->name()) {
      return raise(thread_, KnownClass::NoClassDefFoundError, "{} (wrong name: {})", name, image_->name());
    }
    const std::string_view package = package_of(name);
    if (is_reserved_name(name) && !loader_.is_privileged()) {
      return raise(thread_, KnownClass::SecurityException,
                   "Class loader (instance of): {} tried to load prohibited package name: {}",
                   describe_loader(&loader_), dotted(package));
    }
    if (definition_.is_hidden) name = hidden_name_ = format("{}+{:#018x}", name, fetch_add(hidden_class_count, 1) + 1);
    draft_.name_text = name.data();
    draft_.name_length = name.size();
    draft_.image = image_.get();
    draft_.access = image_->access;
    draft_.loader = &loader_;
    draft_.owner = &loader_;
    draft_.package = package_for(loader_, package);
    draft_.is_hidden = definition_.is_hidden;
    draft_.skips_checks = definition_.skips_checks;
    draft_.is_from_image = is_from_image();
    draft_.is_from_path = is_from_path();
    draft_.is_trusted = definition_.is_trusted || loader_.is_privileged();
    return {};
  }

  // A loader names its source by the URL of its protection domain.
  [[nodiscard]] bool is_from_image() const {
    if (transformed_.is_changed) return false;
    if (origin_ != Origin::Program) return origin_ == Origin::ModuleImage;
    return definition_.lookup == nullptr && definition_.source.starts_with("jrt:");
  }

  Throws<void> create_mirror(Class& klass) {
    if (known(KnownClass::Class) == nullptr) return {};  // load_core_classes() makes up for it.
    mirror_ = TRY(new_mirror(thread_, klass));
    set_reference(mirror_, KnownField::Class_protectionDomain, protection_domain_);
    set_reference(mirror_, KnownField::Class_classData, class_data_);
    attach_mirror(klass, mirror_);
    return {};
  }

  // Compiled code learns of the class before any other thread can find it.
  void announce(Class& klass) {
    {
      const Locked locked(class_lock);
      klass.defined_at = next_moment();
      adopt_class(klass);
      note_definition(klass, lookup_, definition_.source);
      join_hierarchy(klass);
    }
    klass.image = image_.release();
    if (transformed_.is_changed) set_base_file(klass, transformed_.base);
    LOG(Info, ClassLoad, "{} source: {}", external_name(klass), definition_.source);
    class_defined(thread_, klass);
  }

  Throws<Class*> define_hidden() {
    Class* host = definition_.is_nestmate ? TRY(nest_host_of(thread_, definition_.lookup)) : nullptr;
    const bool has_own_owner = !definition_.is_strong && options.ClassUnloading;
    if (has_own_owner) draft_.owner = make_owner<OwnerRecord>();
    Class* klass = build_class(draft_, interfaces_, plan_, KnownClass::Count);
    klass->nest_host = host != nullptr ? host : klass;
    if (!create_mirror(*klass).ok()) {
      if (has_own_owner) draft_.owner->arena.release();
      return Thrown{};
    }
    if (has_own_owner) publish_owner(*klass->owner, mirror_);
    // The mirror holds the loader, so only a host that is hidden too needs more.
    if (host != nullptr && host->owner != &loader_) keep_alive(klass, host);
    announce(*klass);
    return klass;
  }

  Throws<Class*> define_named() {
    const auto outcome = TRY(claim_and_publish());
    if (!outcome) return raise(thread_, KnownClass::LinkageError, outcome.error());
    return *outcome;
  }

  // The error is raised only after the claim is given up, because raising runs Java code.
  Throws<std::expected<Class*, std::string>> claim_and_publish() {
    const Claim claim(thread_, draft_);
    if (Class* rival = origin_ != Origin::Program ? loader_.dictionary.find(draft_.name()) : nullptr) return rival;
    {
      const Locked locked(class_lock);
      if (const auto unclaimed = check_unclaimed(loader_, draft_); !unclaimed)
        return std::unexpected(unclaimed.error());
    }
    const KnownClass id = loader_.is_bootstrap() ? known_class_named(draft_.name()) : KnownClass::Count;
    Class* klass = build_class(draft_, interfaces_, plan_, id);
    TRY(create_mirror(*klass));
    announce(*klass);
    note_known_class(id, *klass);
    const Locked locked(class_lock);
    if (const auto recorded = record_class(loader_, *klass); !recorded) return std::unexpected(recorded.error());
    return klass;
  }

  Thread& thread_;
  const Definition& definition_;
  Bytes file_;
  TransformedFile transformed_;
  Loader& loader_;
  Origin origin_;
  ClassLookup lookup_;
  Rooted<> java_loader_, protection_domain_, class_data_, mirror_;
  OwnedImage image_;
  std::string hidden_name_;
  Class draft_ = Class();  // Zeroes the padding too, which the snapshot saves.
  std::vector<Class*> interfaces_;
  VtablePlan plan_;
};

// The module in which the bootstrap loader looks for a package; empty for the appended class path.
std::string_view bootstrap_module_name(std::string_view package_name) {
  if (!is_base_module_defined()) return base_module()->name();
  const Package* package = bootstrap_loader()->packages.find(package_name);
  return package != nullptr ? package->module->name() : std::string_view();
}

// Null if the module image has no such class.
Throws<Class*> load_library_class(Thread& thread, std::string_view module, std::string_view name) {
  const ClassLookup lookup = look_up_library_class(module, name, checks_classes(*bootstrap_loader(), false));
  const auto contents = lookup.image == nullptr ? read_class_from_image(module, name) : FileContents();
  if (!contents) return nullptr;
  const std::string source = is_logged(LogLevel::Info, LogTag::ClassLoad) ? format("jrt:/{}", module) : "";
  const Definition definition{.loader = bootstrap_loader(), .name = name, .file = *contents, .source = source};
  return Definer(thread, definition, Origin::ModuleImage, lookup).define();
}

}  // namespace

Throws<Class*> define_class(Thread& thread, const Definition& definition) {
  return Definer(thread, definition, Origin::Program).define();
}

Throws<Class*> define_vm_class(Thread& thread, Definition definition) {
  definition.is_hidden = true;
  return Definer(thread, definition, Origin::Vm).define();
}

Throws<Class*> load_bootstrap_class(Thread& thread, std::string_view name) {
  if (Class* klass = bootstrap_loader()->dictionary.find(name)) return klass;
  if (!is_valid_class_name(name, false)) return nullptr;
  const std::string_view module = bootstrap_module_name(package_of(name));
  const auto file = find_boot_class_file(module, name);
  Class* klass = nullptr;
  if (file) {
    const Definition definition{
        .loader = bootstrap_loader(), .name = name, .file = file->contents, .source = file->path};
    klass = TRY(Definer(thread, definition, Origin::BootPath).define());
  } else if (!module.empty()) {
    klass = TRY(load_library_class(thread, module, name));
  }
  if (klass != nullptr) store_relaxed(klass->package->source, file ? file->path : "");
  return klass;
}

}  // namespace dewar
