// Jumps, conditions, and what the processor can do.
#include "compiler/x64/assembler.h"

#include <cpuid.h>

#include <cstring>

#include "base/options.h"

namespace dewar::compiler {

bool processor_has(CpuFeature feature) {
  static const bool has_leading_zeros = [] {
    unsigned words[4] = {};
    return __get_cpuid(0x8000'0001, &words[0], &words[1], &words[2], &words[3]) != 0 && (words[2] & bit_LZCNT) != 0;
  }();
  switch (feature) {
    case CpuFeature::Rounding: return __builtin_cpu_supports("sse4.1");
    case CpuFeature::CountBits: return __builtin_cpu_supports("popcnt");
    case CpuFeature::LeadingZeros: return has_leading_zeros;
    case CpuFeature::TrailingZeros: return __builtin_cpu_supports("bmi");
    case CpuFeature::Shifts: return __builtin_cpu_supports("bmi2");
    case CpuFeature::Vectors: return options.UseAVX >= 2 && __builtin_cpu_supports("avx2");
    // Processors with AVX-512 but not this extension slow their clock for it.
    case CpuFeature::LongVectors: return options.UseAVX >= 3 && __builtin_cpu_supports("avx512vbmi2");
    case CpuFeature::FusedMultiplyAdd: return __builtin_cpu_supports("fma");
  }
  return false;
}

void Assembler::bind(Target& target) {
  target.offset = offset();
  if (Xbyak::GetError() != 0) return;
  const size_t width = target.is_near ? 1 : 4;
  for (uint32_t end = target.last_reference; end != 0;) {
    uint32_t gap = 0;
    std::memcpy(&gap, getCode() + end - width, width);
    CHECK(!target.is_near || target.offset - end <= INT8_MAX);
    rewrite(end - width, target.offset - end, width);
    end = gap == 0 ? 0 : end - gap;
  }
}

void Assembler::refer_to(Target& target) {
  const size_t width = target.is_near ? 1 : 4;
  uint32_t field = target.offset - offset();
  if (target.offset == Target::kUnbound) {
    field = target.last_reference == 0 ? 0 : offset() - target.last_reference;
    target.last_reference = offset();
  }
  rewrite(offset() - width, field, width);
}

void Assembler::start_far_jump(Flags when) {
  if (when != Flags::Always) db(0x0f);
  db(when == Flags::Always ? 0xe9 : 0x80 + static_cast<int>(when));
}

void Assembler::jump(Target& target, Flags when) {
  const bool is_close_behind = target.offset != Target::kUnbound && offset() + 2 - target.offset <= 128;
  if (!target.is_near && !is_close_behind) {
    start_far_jump(when);
    dd(0);
    return refer_to(target);
  }
  db(when == Flags::Always ? 0xeb : 0x70 + static_cast<int>(when));
  db(is_close_behind ? static_cast<uint8_t>(target.offset - offset() - 1) : 0);
  if (!is_close_behind) refer_to(target);
}

// Both write the form for Overflow, then add the condition to its opcode.
void Assembler::set_if(Flags when, const Xbyak::Reg32& result) {
  seto(result.cvt8());
  rewrite(offset() - 2, 0x90 + static_cast<int>(when), 1);
  movzx(result, result.cvt8());
}

void Assembler::move_if(Flags when, const Xbyak::Reg& to, const Xbyak::Reg& from) {
  cmovo(to, from);
  rewrite(offset() - 2, 0x40 + static_cast<int>(when), 1);
}

void Assembler::load_class_id(const Xbyak::Reg64& to, const Xbyak::Reg64& object) {
  mov(to.cvt32(), dword[object]);
  shr(to.cvt32(), Object::kClassShift);
}

void Assembler::start_probe(const Xbyak::Reg64& cache, const Xbyak::Reg64& position) {
  constexpr uint32_t kHashMultiplier = 0x9e37'79b1;
  constexpr int kHashShift = 16;
  static_assert(AnswerCache::hash(0x5812'3458) == (0x5812'3458 * kHashMultiplier) >> kHashShift);
  mov(cache.cvt32(), dword[r10 + offsetof(Class, answers)]);
  imul(position.cvt32(), r11d, static_cast<int32_t>(kHashMultiplier));
  shr(position.cvt32(), kHashShift);
}

void Assembler::read_probe(const Xbyak::Reg64& cache, const Xbyak::Reg64& position, const Xbyak::Reg64& entry) {
  and_(position.cvt32(), dword[cache + offsetof(AnswerCache, mask)]);
  mov(entry, qword[cache + position * 8 + sizeof(AnswerCache)]);
  cmp(entry.cvt32(), r11d);
}

void Assembler::load_class(const Xbyak::Reg64& to, const Xbyak::Reg64& object) {
  load_class_id(to, object);
  mov(to.cvt32(), dword[to * 4 + kClassTableRegion.start]);
}

}  // namespace dewar::compiler
