// Usage thresholds and garbage collection notifications. Their thread starts with the first sensor or listener, and
// sees the pools as they were before and after each collection, and at intervals while a usage threshold is set.
#include <algorithm>

#include "base/log.h"
#include "base/system.h"
#include "gc/roots.h"
#include "jdk/library_objects.h"
#include "jdk/management/management.h"
#include "runtime/calls.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/event.h"
#include "runtime/threads/java_threads.h"
#include "services/collection_history.h"

namespace dewar::management {
namespace {

constexpr int64_t kSampleInterval = 20'000'000;
constexpr int64_t kMillisecond = 1'000'000;

// The library always gives the low threshold the value of the high one.
enum class ThresholdKind : jint { UsageHigh = 901, UsageLow, CollectionHigh, CollectionLow };

struct Sensor {
  Root* object = new_global_root(nullptr, Strength::Strong);  // A sun.management.Sensor, once there is a threshold.
  int64_t threshold = 0;                                      // 0 is none.
  bool is_on = false;                                         // The thread's own.
};

struct Watchers {
  Watchers() : usage(memory_pools().size()), collection(usage.size()) {
    for (size_t count = memory_managers().size(); count > 0; --count) {
      listeners.push_back(new_global_root(nullptr, Strength::Strong));
    }
  }

  std::vector<Sensor> usage, collection;  // By pool.
  std::vector<Root*> listeners;           // By manager: its bean, while that has listeners.
  bool has_thread = false;
};

Watchers& watchers() {
  static Watchers& all = *new Watchers;
  return all;
}

Throws<Slot> call_named(Thread& thread, std::string_view name, std::string_view descriptor,
                        std::initializer_list<Slot> arguments) {
  return call(thread, lookup_method(arguments.begin()->as<Object*>()->klass(), name, descriptor), arguments);
}

// A usage sensor fires once for each crossing; a collection sensor, after every collection that ends above it.
Throws<void> update(Thread& thread, Sensor& sensor, const MemoryUsage& usage, bool repeats) {
  const int64_t threshold = load_acquire(sensor.threshold);
  const bool is_over = threshold != 0 && usage.used >= threshold;
  const bool was_over = std::exchange(sensor.is_on, is_over);
  if (is_over && (repeats || !was_over)) {
    Object* figures = TRY(new_usage(thread, usage));
    TRY(call_named(thread, "trigger", "(ILjava/lang/management/MemoryUsage;)V", {sensor.object->object, 1, figures}));
  } else if (was_over && !is_over) {
    TRY(call_named(thread, "clear", "()V", {sensor.object->object}));
  }
  return {};
}

Throws<Object*> new_collection_info(Thread& thread, const Rooted<>& bean, const CollectionRecord& record) {
  constexpr std::string_view kBuilderGetter = "()Lcom/sun/management/internal/GcInfoBuilder;";
  Class* info_class = TRY(library_class(thread, "com/sun/management/GcInfo"));
  const Rooted<> builder(thread,
                         TRY(call_named(thread, "getGcInfoBuilder", kBuilderGetter, {bean.get()})).as<Object*>());
  const auto new_usages = [&](const std::vector<MemoryUsage>& usages) -> Throws<Array*> {
    return generate_array(thread, TRY(library_class(thread, kMemoryUsage)), usages.size(),
                          [&](size_t index) { return new_usage(thread, usages[index]); });
  };
  const Rooted<> before(thread, TRY(new_usages(record.before)));
  const Rooted<> after(thread, TRY(new_usages(record.after)));
  Object* attributes = TRY(generate_array(thread, known(KnownClass::Object), 1, [&](size_t /*index*/) {
    return box(thread, BasicType::Int, collector_thread_count());
  }));
  return construct(thread, info_class,
                   "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;"
                   "[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V",
                   {builder.get(), record.collector.collections, record.start / kMillisecond, record.end / kMillisecond,
                    before.get(), after.get(), attributes});
}

Throws<void> notify_listeners(Thread& thread, Object* unrooted_bean, const CollectionRecord& record) {
  if (unrooted_bean == nullptr) return {};
  const Rooted<> bean(thread, unrooted_bean);
  const Rooted<> info(thread, TRY(new_collection_info(thread, bean, record)));
  const Rooted<> name(thread, TRY(new_string(thread, record.collector.name)));
  const Rooted<> action(thread,
                        TRY(new_string(thread, record.collector.collects_old ? "end of major GC" : "end of minor GC")));
  Object* cause = TRY(new_string(thread, record.cause));
  TRY(call_named(thread, "createGCNotification",
                 "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V",
                 {bean.get(), wall_clock_nanoseconds() / kMillisecond, name.get(), action.get(), cause, info.get()}));
  return {};
}

// A listener that throws must not cost the others their notifications.
void carry_on(Thread& thread, Throws<void> outcome) {
  if (outcome.ok()) return;
  const std::string failure = describe_throwable(take_exception(thread));
  LOG(Info, Gc, "A management notification failed: {}", failure);
}

void review(Thread& thread, const CollectionRecord& record) {
  Watchers& all = watchers();
  const std::vector<MemoryPool> pools = memory_pools();
  const std::vector<MemoryManager> managers = memory_managers();
  const auto manager = std::ranges::find(managers, record.collector.name, &MemoryManager::name);
  for (size_t pool = 0; pool < pools.size(); ++pool) {
    carry_on(thread, update(thread, all.usage[pool], record.before[pool], false));
    carry_on(thread, update(thread, all.usage[pool], record.after[pool], false));
    if (manager->manages(pools[pool].name)) {
      carry_on(thread, update(thread, all.collection[pool], record.after[pool], true));
    }
  }
  carry_on(thread, notify_listeners(thread, all.listeners[manager - managers.begin()]->object, record));
}

void send_notifications(Thread& thread) {
  std::vector<Sensor>& sensors = watchers().usage;
  for (std::vector<MemoryPool> pools;;) {
    const bool samples = std::ranges::any_of(sensors, [](Sensor& each) { return load_acquire(each.threshold) != 0; });
    const auto records = await_collections(thread, samples ? deadline_after(kSampleInterval) : kNoDeadline);
    pools = memory_pools();  // Before any safepoint, so that no collection comes between the records and this.
    for (const CollectionRecord& record : records) review(thread, record);
    for (size_t pool = 0; pool < pools.size(); ++pool) {
      carry_on(thread, update(thread, sensors[pool], pools[pool].current, false));
    }
  }
}

Throws<void> wake_notifier(Thread& thread) {
  queue_collections();
  if (exchange(watchers().has_thread, true)) return {};
  if (start_service_thread(thread, "Notification Thread", send_notifications).ok()) return {};
  store_release(watchers().has_thread, false);
  return Thrown{};
}

Sensor& sensor_of(jobject pool, ThresholdKind kind) {
  return (kind < ThresholdKind::CollectionHigh ? watchers().usage : watchers().collection)[pool_index(object_of(pool))];
}

void set_sensor(JNIEnv* env, jobject pool, ThresholdKind kind, jobject sensor) {
  in_vm(env, [&](Thread&) { set_root(*sensor_of(pool, kind).object, object_of(sensor)); });
}

// Returns the previous one. The release is paired with the acquire in update(), which then finds the sensor's object.
jlong set_threshold(JNIEnv* env, jobject pool, ThresholdKind kind, jlong bytes) {
  return in_vm(env, [&](Thread& thread) -> Throws<jlong> {
    const int64_t previous = exchange(sensor_of(pool, kind).threshold, bytes);
    TRY(wake_notifier(thread));
    return previous;
  });
}

void enable_notifications(JNIEnv* env, jobject bean, jboolean is_enabled) {
  in_vm(env, [&](Thread& thread) {
    set_root(*watchers().listeners[manager_index(object_of(bean))],
             is_enabled != JNI_FALSE ? object_of(bean) : nullptr);
    return wake_notifier(thread);
  });
}

}  // namespace

void add_notification_functions(Table& table) {
  table.set(Function::SetPoolSensor, set_sensor);
  table.set(Function::SetPoolThreshold, set_threshold);
  table.set(Function::SetGCNotificationEnabled, enable_notifications);
}

}  // namespace dewar::management
