// Array elements and fields. Floats and doubles move as their bits.
#pragma once

#include "gc/access.h"
#include "interpreter/handlers/dispatch.h"

namespace dewar::handlers {

// Every load acquires and every store releases, which x86-64 gives for free. That orders final fields, and leaves
// only the fence after a volatile store.
template <typename T>
Slot load(const T& place) {
  if constexpr (std::is_same_v<T, HeapReference>) {
    return load_reference(place);
  } else {
    return load_acquire(place);
  }
}

template <typename T>
void store(T& place, Slot value) {
  if constexpr (std::is_same_v<T, HeapReference>) {
    store_reference(place, value.as<Object*>());
  } else {
    store_release(place, value.as<T>());
  }
}

inline bool has_element(const Array* array, uint32_t index) {
  return array != nullptr && index < static_cast<uint32_t>(array->length);
}

template <int ArrayOperand>
HANDLER(throw_bad_element) {
  const Array* array = read<Array*>(frame, pc[ArrayOperand]);
  if (array == nullptr) GO_TO(throw_null_pointer);
  save(thread, frame, pc);
  static_cast<void>(raise_index_out_of_bounds(thread, read<int32_t>(frame, pc[ArrayOperand + 1]), array->length));
  GO_TO(unwind);
}

template <typename T>
HANDLER(load_element) {
  auto* array = read<Array*>(frame, pc[2]);
  const auto index = read<uint32_t>(frame, pc[3]);
  if (!has_element(array, index)) [[unlikely]]
    GO_TO(throw_bad_element<2>);
  write(frame, pc[1], load(array->elements<T>()[index]));
  NEXT(4);
}

HANDLER(store_checked_element) {
  auto* array = read<Array*>(frame, pc[1]);
  auto* value = read<Object*>(frame, pc[3]);
  if (!value->klass()->is_subtype_of(array->klass()->component)) [[unlikely]] {
    save(thread, frame, pc);
    static_cast<void>(raise_array_store(thread, value->klass()));
    GO_TO(unwind);
  }
  set_element(array, read<uint32_t>(frame, pc[2]), value);
  NEXT(4);
}

template <typename T>
HANDLER(store_element) {
  auto* array = read<Array*>(frame, pc[1]);
  const auto index = read<uint32_t>(frame, pc[2]);
  Slot value = frame->registers()[pc[3]];
  if (!has_element(array, index)) [[unlikely]]
    GO_TO(throw_bad_element<1>);
  if constexpr (std::is_same_v<T, HeapReference>) {
    if (value.bits != 0 && array->klass()->component->depth != 0) GO_TO(store_checked_element);
  } else if constexpr (std::is_same_v<T, int8_t>) {
    if (array->klass()->element_type == BasicType::Boolean) value.bits &= 1;
  }
  store(array->elements<T>()[index], value);
  NEXT(4);
}

HANDLER(array_length) {
  const Array* array = read<Array*>(frame, pc[2]);
  if (array == nullptr) [[unlikely]]
    GO_TO(throw_null_pointer);
  write(frame, pc[1], array->length);
  NEXT(3);
}

template <typename T>
HANDLER(get_field) {
  auto* object = read<Object*>(frame, pc[2]);
  const uint32_t offset = load_relaxed(sites[pc[3]].link);
  if (object == nullptr) [[unlikely]]
    GO_TO(link_and_throw_null_pointer);
  if (static_cast<int32_t>(offset) <= 0) [[unlikely]] {
    if (offset == 0 || !std::is_same_v<T, HeapReference>) GO_TO(link_and_retry);
    write(frame, pc[1], strengthen(get_reference(object, offset & ~Site::kReferent)));
    NEXT(4);
  }
  write(frame, pc[1], load(object->field<T>(offset)));
  NEXT(4);
}

template <typename T>
void put(Object* object, uint32_t link, Slot value) {
  if ((link & Site::kVolatile) == 0) [[likely]]
    return store(object->field<T>(link), value);
  store(object->field<T>(link & ~Site::kVolatile), value);
  full_fence();
}

template <typename T>
HANDLER(put_field) {
  auto* object = read<Object*>(frame, pc[1]);
  const uint32_t link = load_relaxed(sites[pc[3]].link);
  if (object == nullptr) [[unlikely]]
    GO_TO(link_and_throw_null_pointer);
  if (link == 0) [[unlikely]]
    GO_TO(link_and_retry);
  put<T>(object, link, frame->registers()[pc[2]]);
  NEXT(4);
}

template <typename T, bool Links = false>
HANDLER(get_static) {
  WITH_SITE(pc[2], get_static<T, true>);
  write(frame, pc[1], load(site.as<Class>()->mirror.object->field<T>(site.link)));
  NEXT(3);
}

template <typename T, bool Links = false>
HANDLER(put_static) {
  WITH_SITE(pc[2], put_static<T, true>);
  put<T>(site.as<Class>()->mirror.object, site.link, frame->registers()[pc[1]]);
  NEXT(3);
}

inline constexpr Function kLoadInt = load_element<int32_t>;
inline constexpr Function kLoadLong = load_element<int64_t>;
inline constexpr Function kLoadFloat = load_element<int32_t>;
inline constexpr Function kLoadDouble = load_element<int64_t>;
inline constexpr Function kLoadReference = load_element<HeapReference>;
inline constexpr Function kLoadByte = load_element<int8_t>;
inline constexpr Function kLoadChar = load_element<uint16_t>;
inline constexpr Function kLoadShort = load_element<int16_t>;
inline constexpr Function kStoreInt = store_element<int32_t>;
inline constexpr Function kStoreLong = store_element<int64_t>;
inline constexpr Function kStoreFloat = store_element<int32_t>;
inline constexpr Function kStoreDouble = store_element<int64_t>;
inline constexpr Function kStoreReference = store_element<HeapReference>;
inline constexpr Function kStoreByte = store_element<int8_t>;
inline constexpr Function kStoreChar = store_element<uint16_t>;
inline constexpr Function kStoreShort = store_element<int16_t>;
inline constexpr Function kGetInt = get_field<int32_t>;
inline constexpr Function kGetLong = get_field<int64_t>;
inline constexpr Function kGetFloat = get_field<int32_t>;
inline constexpr Function kGetDouble = get_field<int64_t>;
inline constexpr Function kGetReference = get_field<HeapReference>;
inline constexpr Function kGetByte = get_field<int8_t>;
inline constexpr Function kGetChar = get_field<uint16_t>;
inline constexpr Function kGetShort = get_field<int16_t>;
inline constexpr Function kPutInt = put_field<int32_t>;
inline constexpr Function kPutLong = put_field<int64_t>;
inline constexpr Function kPutFloat = put_field<int32_t>;
inline constexpr Function kPutDouble = put_field<int64_t>;
inline constexpr Function kPutReference = put_field<HeapReference>;
inline constexpr Function kPutByte = put_field<int8_t>;
inline constexpr Function kPutChar = put_field<uint16_t>;
inline constexpr Function kPutShort = put_field<int16_t>;
inline constexpr Function kGetStaticInt = get_static<int32_t>;
inline constexpr Function kGetStaticLong = get_static<int64_t>;
inline constexpr Function kGetStaticFloat = get_static<int32_t>;
inline constexpr Function kGetStaticDouble = get_static<int64_t>;
inline constexpr Function kGetStaticReference = get_static<HeapReference>;
inline constexpr Function kGetStaticByte = get_static<int8_t>;
inline constexpr Function kGetStaticChar = get_static<uint16_t>;
inline constexpr Function kGetStaticShort = get_static<int16_t>;
inline constexpr Function kPutStaticInt = put_static<int32_t>;
inline constexpr Function kPutStaticLong = put_static<int64_t>;
inline constexpr Function kPutStaticFloat = put_static<int32_t>;
inline constexpr Function kPutStaticDouble = put_static<int64_t>;
inline constexpr Function kPutStaticReference = put_static<HeapReference>;
inline constexpr Function kPutStaticByte = put_static<int8_t>;
inline constexpr Function kPutStaticChar = put_static<uint16_t>;
inline constexpr Function kPutStaticShort = put_static<int16_t>;
inline constexpr Function kArrayLength = array_length;

}  // namespace dewar::handlers
