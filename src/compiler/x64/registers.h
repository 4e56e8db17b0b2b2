// The registers of x86-64, as the allocator numbers them: the general ones by their encoding, then xmm0 to xmm15.
//
// r15 holds the Thread. r10, r11 and xmm15 are scratch, and hold nothing from one node to the next. A Java call passes
// the Method in rax and destroys every register. An Int that serves as an address or index has a zero upper half.
#pragma once

#include <cstdint>

namespace dewar::compiler {

using Location = uint8_t;
using RegisterSet = uint32_t;

enum : Location { kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi, kR8, kR9, kR10, kR11, kR12, kR13, kR14, kR15, kXmm0 };
inline constexpr Location kRegisterCount = 32;

constexpr RegisterSet set_of(auto... registers) { return ((RegisterSet{1} << registers) | ...); }

inline constexpr RegisterSet kGeneralRegisters = 0xffff & ~set_of(kRsp, kR10, kR11, kR15);
inline constexpr RegisterSet kFloatRegisters = 0x7fff'0000;
inline constexpr RegisterSet kKeptByLeafCalls = set_of(kRbx, kRbp, kR12, kR13, kR14);

inline constexpr Location kFloatScratch = kXmm0 + 15;

// The sizes with CpuFeature::Vectors and LongVectors.
inline constexpr int kVectorBytes = 32, kLongVectorBytes = 64;

// Further arguments lie at the bottom of the caller's frame. The first six are those of C, so a routine's arguments,
// which follow the Thread, start at the second.
inline constexpr Location kArgumentRegisters[] = {kRdi, kRsi, kRdx, kRcx, kR8, kR9, kRbx, kRbp};
inline constexpr Location kResultRegister = kRax;
inline constexpr Location kMethodRegister = kRax;

inline constexpr uint32_t kReturnTrapBytes = 5;
// An instruction that may fault has its exit filed under its second byte, which is no call's return address.
constexpr uintptr_t fault_exit_of(uintptr_t instruction) { return instruction + 1; }

}  // namespace dewar::compiler
