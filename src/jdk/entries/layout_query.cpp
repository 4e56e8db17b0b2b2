#include "jdk/entries/layout_query.h"

#include <bit>

#include "base/format.h"
#include "classfile/descriptor.h"
#include "jdk/entry.h"
#include "runtime/classes/known_classes.h"

namespace dewar {
namespace {

using Kind = LayoutPart::Kind;

struct LayoutWriter {
  LayoutSink* sink;
  void* context;

  void add(Kind kind, uint64_t offset, uint64_t size, const std::string& name = {}, const std::string& type = {},
           const std::string& holder = {}) const {
    const LayoutPart part{kind, offset, size, holder.c_str(), name.c_str(), type.c_str()};
    sink(context, &part);
  }

  void add_header() const {
    add(Kind::Header, offsetof(Object, status), sizeof(Object::status),
        format("class id ({} bits), collector ({}), age ({}), lock ({})", 32 - Object::kClassShift,
               std::popcount(Object::kCollectorMask), std::popcount(Object::kAgeMask),
               std::popcount(Object::kLockMask)));
    add(Kind::Header, offsetof(Object, hash), sizeof(Object::hash), "identity hash, or the owner of a bias");
  }

  void add_array(const Class& klass, size_t length) const {
    add(Kind::Header, Array::kLengthOffset, sizeof(Array::length), "length");
    if (length != 0) {
      add(Kind::Elements, Array::kDataOffset, length << klass.element_shift, format("[{}]", length),
          source_type_name(klass.name().substr(1)));
    }
    add(Kind::End, Array::size_for(length, klass.element_shift), object_alignment);
  }

  void add_fields(const Class& holder, bool with_statics) const {
    const std::string holder_name = external_name(holder);
    for (const Field& field : holder.fields) {
      if (field.is(kStatic) && !with_statics) continue;
      add(field.is(kStatic) ? Kind::Static : Kind::Field, field.offset, 1U << size_shift(field.type),
          std::string(field.name()), source_type_name(field.descriptor()), holder_name);
    }
    const auto rows = known_field_rows();
    for (size_t index = 0; index < rows.size(); ++index) {
      const BasicType type = rows[index].injected_type;
      if (type == BasicType::Void || known(rows[index].holder) != &holder) continue;
      const std::string descriptor =
          type == BasicType::Reference ? "Ljava/lang/Object;" : std::string(1, descriptor_letter(type));
      add(Kind::Injected, known_library.field_offsets[index], 1U << size_shift(type), std::string(rows[index].name),
          source_type_name(descriptor), holder_name);
    }
  }
};

}  // namespace

JVM_EXPORT void JVM_DescribeLayout(JNIEnv* env, jclass mirror, jint length, LayoutSink* sink, void* context) {
  in_vm(env, [&](Thread& /*thread*/) {
    const Class& klass = *class_of(mirror);
    const LayoutWriter writer{sink, context};
    if (!klass.is_array() && klass.is(kInterface)) return writer.add_fields(klass, true);
    writer.add_header();
    if (klass.is_array()) return writer.add_array(klass, length);
    for (const Class* holder = &klass; holder != nullptr; holder = holder->super)
      writer.add_fields(*holder, holder == &klass);
    writer.add(Kind::End, klass.instance_size, object_alignment);
  });
}
static_assert(std::is_same_v<decltype(JVM_DescribeLayout), DescribeLayout>);

}  // namespace dewar
