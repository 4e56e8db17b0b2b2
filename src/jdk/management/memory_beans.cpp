// The Memory, MemoryPool, MemoryManager and GarbageCollector beans. A bean is known by its name, so the VM keeps none.
#include <algorithm>

#include "jdk/library_objects.h"
#include "jdk/management/management.h"
#include "runtime/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "services/collection_history.h"

namespace dewar::management {
namespace {

constexpr std::string_view kFactory = "sun/management/ManagementFactoryHelper";

constinit LibraryField pool_name("name");
constinit LibraryField manager_name("name");

template <typename Item>
size_t index_of(const std::vector<Item>& items, Object* name) {
  const auto found = std::ranges::find(items, std::string_view(text_of(name)), &Item::name);
  CHECK(found != items.end());  // Only the VM makes these beans.
  return found - items.begin();
}

MemoryPool pool_of(Object* bean) { return memory_pools()[pool_index(bean)]; }
MemoryManager manager_of(Object* bean) { return memory_managers()[manager_index(bean)]; }

Throws<Object*> new_pool_bean(Thread& thread, const MemoryPool& pool) {
  constexpr int64_t kUnset = 0, kUnsupported = -1;
  Class* factory = TRY(library_class(thread, kFactory));
  Object* name = TRY(new_string(thread, pool.name));
  return TRY(call_static(thread, factory, "createMemoryPool",
                         "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;",
                         {name, pool.is_heap(), pool.is_young() ? kUnsupported : kUnset,
                          pool.is_heap() ? kUnset : kUnsupported}))
      .as<Object*>();
}

// The richer bean of module jdk.management, if that is present.
Throws<Class*> collector_factory(Thread& thread) {
  Throws<Class*> extended = library_class(thread, "com/sun/management/internal/GarbageCollectorExtImpl");
  if (extended.ok() || !is_pending(thread, KnownClass::NoClassDefFoundError)) return extended;
  take_exception(thread);
  return library_class(thread, kFactory);
}

Throws<Object*> new_manager_bean(Thread& thread, const MemoryManager& manager) {
  Class* factory = TRY(manager.collector ? collector_factory(thread) : library_class(thread, kFactory));
  Object* name = TRY(new_string(thread, manager.name));
  if (manager.collector) {
    return TRY(call_static(thread, factory, "createGarbageCollector",
                           "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;",
                           {name, nullptr}))
        .as<Object*>();
  }
  return TRY(call_static(thread, factory, "createMemoryManager",
                         "(Ljava/lang/String;)Ljava/lang/management/MemoryManagerMXBean;", {name}))
      .as<Object*>();
}

// Those of one manager, or all.
jobject get_pools(JNIEnv* env, jobject manager_bean) {
  return in_vm(env, [&](Thread& thread) -> Throws<Array*> {
    std::vector<MemoryPool> pools = memory_pools();
    if (manager_bean != nullptr) {
      const MemoryManager manager = manager_of(object_of(manager_bean));
      std::erase_if(pools, [&](const MemoryPool& pool) { return !manager.manages(pool.name); });
    }
    return generate_array(thread, TRY(library_class(thread, "java/lang/management/MemoryPoolMXBean")), pools.size(),
                          [&](size_t index) { return new_pool_bean(thread, pools[index]); });
  });
}

// Those of one pool, or all.
jobject get_managers(JNIEnv* env, jobject pool_bean) {
  return in_vm(env, [&](Thread& thread) -> Throws<Array*> {
    std::vector<MemoryManager> managers = memory_managers();
    if (pool_bean != nullptr) {
      const std::string_view pool = pool_of(object_of(pool_bean)).name;
      std::erase_if(managers, [&](const MemoryManager& manager) { return !manager.manages(pool); });
    }
    return generate_array(thread, TRY(library_class(thread, "java/lang/management/MemoryManagerMXBean")),
                          managers.size(), [&](size_t index) { return new_manager_bean(thread, managers[index]); });
  });
}

template <auto Figure>
jobject get_pool_usage(JNIEnv* env, jobject bean) {
  return in_vm(env, [&](Thread& thread) -> Throws<Object*> {
    const std::optional<MemoryUsage> usage = pool_of(object_of(bean)).*Figure;
    if (!usage) return nullptr;
    return new_usage(thread, *usage);
  });
}

jobject get_total_usage(JNIEnv* env, jboolean of_heap) {
  return in_vm(
      env, [&](Thread& thread) { return new_usage(thread, of_heap != JNI_FALSE ? heap_usage() : non_heap_usage()); });
}

struct CollectorAttribute {
  const char* name;
  char type;
  const char* description;
};

// The library insists on at least one.
jint describe_collector_attributes(JNIEnv* /*env*/, jobject /*bean*/, CollectorAttribute* attributes, jint count) {
  if (count < 1) return 0;
  attributes[0] = {"GcThreadCount", 'I', "Number of GC threads"};
  return 1;
}

// The library brings the arrays, and takes a `number` of 0 to mean that there has been no collection.
struct ReportedCollection {
  jlong number, start_milliseconds, end_milliseconds;
  jobjectArray before, after;
  jint attribute_capacity;
  jvalue* attributes;
};

void get_last_collection(JNIEnv* env, jobject bean, ReportedCollection* reported) {
  in_vm(env, [&](Thread& thread) -> Throws<void> {
    reported->number = 0;
    const auto record = last_collection_by(manager_of(object_of(bean)).name);
    if (!record) return {};
    for (size_t pool = 0; pool < record->before.size(); ++pool) {
      Object* before = TRY(new_usage(thread, record->before[pool]));
      set_element(array_of(reported->before), pool, before);
      Object* after = TRY(new_usage(thread, record->after[pool]));
      set_element(array_of(reported->after), pool, after);
    }
    reported->number = static_cast<jlong>(record->collector.collections);
    reported->start_milliseconds = record->start / 1'000'000;
    reported->end_milliseconds = record->end / 1'000'000;
    reported->attributes[0].i = collector_thread_count();
    return {};
  });
}

}  // namespace

Throws<Object*> new_usage(Thread& thread, const MemoryUsage& usage) {
  return construct(thread, TRY(library_class(thread, kMemoryUsage)), "(JJJJ)V",
                   {usage.initial, usage.used, usage.committed, usage.maximum});
}

size_t pool_index(Object* bean) { return index_of(memory_pools(), pool_name.get(bean)); }
size_t manager_index(Object* bean) { return index_of(memory_managers(), manager_name.get(bean)); }

CollectorUsage usage_of_collector(Object* bean) { return manager_of(bean).collector.value_or(CollectorUsage{}); }

void add_memory_functions(Table& table) {
  table.set(Function::GetMemoryPools, get_pools);
  table.set(Function::GetMemoryManagers, get_managers);
  table.set(Function::GetMemoryPoolUsage, get_pool_usage<&MemoryPool::current>);
  table.set(Function::GetPeakMemoryPoolUsage, get_pool_usage<&MemoryPool::peak>);
  table.set(Function::GetPoolCollectionUsage, get_pool_usage<&MemoryPool::after_collection>);
  table.set(Function::GetMemoryUsage, get_total_usage);
  table.set(Function::GetGCExtAttributeInfo, describe_collector_attributes);
  table.set(Function::GetLastGCStat, get_last_collection);
}

}  // namespace dewar::management
