// JVMS 4.7.16 to 4.7.22.
#include "jdk/annotations.h"

#include <algorithm>

#include "runtime/classes/versions.h"

namespace dewar {
namespace {

class Renumbering {
 public:
  Renumbering(Class& version, std::span<uint8_t> body) : version_(version), rest_(body) {}

  void annotations() { repeat(take(2), &Renumbering::annotation); }
  void parameter_annotations() { repeat(take(1), &Renumbering::annotations); }
  void type_annotations() { repeat(take(2), &Renumbering::type_annotation); }

  void value() {
    constexpr int kDeepest = 256;
    if (++depth_ > kDeepest) rest_ = {};
    switch (take(1)) {
      case '@': annotation(); break;
      case '[': repeat(take(2), &Renumbering::value); break;
      case 'e': repeat(2, &Renumbering::constant); break;
      default: constant();
    }
    --depth_;
  }

 private:
  void annotation() {
    constant();
    repeat(take(2), &Renumbering::named_value);
  }

  void named_value() {
    constant();
    value();
  }

  // Only the targets that lie outside code.
  void type_annotation() {
    constexpr size_t kFirstOtherTarget = 0x10;
    constexpr size_t kOtherTargetBytes[] = {2, 2, 2, 0, 0, 0, 1, 2};
    const size_t target = take(1);
    const size_t other = target - kFirstOtherTarget;
    skip(other < std::size(kOtherTargetBytes) ? kOtherTargetBytes[other] : target <= 1 ? 1 : SIZE_MAX);
    skip(2 * take(1));  // The path.
    annotation();
  }

  void constant() {
    if (rest_.size() >= 2) {
      const uint16_t index = lasting_index_of(version_, read_u16(rest_.data()));
      rest_[0] = index >> 8;
      rest_[1] = index & 0xff;
    }
    skip(2);
  }

  void repeat(size_t count, void (Renumbering::*item)()) {
    for (; count > 0 && !rest_.empty(); --count) (this->*item)();
  }

  // 0 past the end.
  size_t take(size_t size) {
    const size_t number = rest_.size() < size ? 0 : size == 1 ? rest_[0] : read_u16(rest_.data());
    skip(size);
    return number;
  }

  void skip(size_t size) { rest_ = rest_.subspan(std::min(size, rest_.size())); }

  Class& version_;
  std::span<uint8_t> rest_;
  int depth_ = 0;
};

}  // namespace

void renumber_annotations(Class& version, std::string_view attribute, std::span<uint8_t> body) {
  Renumbering renumbering(version, body);
  if (attribute == kAnnotationsAttribute) renumbering.annotations();
  if (attribute == kParameterAnnotationsAttribute) renumbering.parameter_annotations();
  if (attribute == kTypeAnnotationsAttribute) renumbering.type_annotations();
  if (attribute == kAnnotationDefaultAttribute) renumbering.value();
}

}  // namespace dewar
