// The table of functions through which libmanagement and libmanagement_ext reach the VM: version 3 of jmm.h.
#pragma once

#include "jdk/entry.h"
#include "services/memory_pools.h"

namespace dewar::management {

// In the table's order, which is that of the calls in JDK 17's libraries.
enum class Function : uint8_t {
  GetVersion = 2,
  GetOptionalSupport,
  GetThreadInfo,
  GetMemoryPools,
  GetMemoryManagers,
  GetMemoryPoolUsage,
  GetPeakMemoryPoolUsage,
  GetOneThreadAllocatedMemory,
  GetThreadAllocatedMemory,
  GetMemoryUsage,
  GetLongAttribute,
  GetBoolAttribute,
  SetBoolAttribute,
  GetLongAttributes,
  FindCircularBlockedThreads,
  GetThreadCpuTime,
  GetVMGlobalNames,
  GetVMGlobals,
  GetInternalThreadTimes,
  ResetStatistic,
  SetPoolSensor,
  SetPoolThreshold,
  GetPoolCollectionUsage,
  GetGCExtAttributeInfo,
  GetLastGCStat,
  GetThreadCpuTimeWithKind,
  GetThreadCpuTimesWithKind,
  DumpHeap,
  FindDeadlocks,
  SetVMGlobal,
  GetTotalThreadAllocatedMemory,
  DumpThreads,
  SetGCNotificationEnabled,
  GetDiagnosticCommands,
  GetDiagnosticCommandInfo,
  GetDiagnosticCommandArgumentsInfo,
  ExecuteDiagnosticCommand,
  SetDiagnosticFrameworkNotificationEnabled,
  Count
};
static_assert(static_cast<int>(Function::GetTotalThreadAllocatedMemory) == 32 &&
              static_cast<int>(Function::Count) == 40);

class Table {
 public:
  template <typename Result, typename... Parameters>
  void set(Function slot, Result (*function)(JNIEnv*, Parameters...)) {
    slots_[static_cast<size_t>(slot)] = reinterpret_cast<void*>(function);
  }

 private:
  void* slots_[static_cast<size_t>(Function::Count)] = {};
};

void add_memory_functions(Table& table);
void add_thread_functions(Table& table);
void add_option_functions(Table& table);
void add_command_functions(Table& table);
void add_notification_functions(Table& table);

inline constexpr std::string_view kMemoryUsage = "java/lang/management/MemoryUsage";
Throws<Object*> new_usage(Thread& thread, const MemoryUsage& usage);

// A bean's place in memory_pools() or memory_managers().
size_t pool_index(Object* bean);
size_t manager_index(Object* bean);
// Of the collector behind a GarbageCollectorMXBean.
CollectorUsage usage_of_collector(Object* bean);

}  // namespace dewar::management
