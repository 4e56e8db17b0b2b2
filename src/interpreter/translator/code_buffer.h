// Collects a method's units, sites, positions and handlers, and packs them.
#pragma once

#include <initializer_list>
#include <vector>

#include "interpreter/site.h"
#include "interpreter/units.h"

namespace dewar {

// Held while a method is given its code and sites.
inline Mutex publishers_lock;

class CodeBuffer {
 public:
  explicit CodeBuffer(size_t bytecode_length);

  [[nodiscard]] uint32_t pc() const { return static_cast<uint32_t>(units_.size()); }
  [[nodiscard]] uint32_t instruction_pc() const { return instruction_pc_; }  // Of the last one begun.
  Unit& operator[](uint32_t pc) { return units_[pc]; }
  // Subroutines are copied for each caller, which hostile code can make exponential.
  [[nodiscard]] bool is_too_large() const { return units_.size() > kUnitLimit || sites_.size() > UINT16_MAX; }

  void set_bytecode_index(uint32_t index) { bytecode_index_ = index; }
  void emit(Op op, std::initializer_list<Unit> operands = {});
  void append(Unit unit) { units_.push_back(unit); }
  void append_word(uint32_t word);
  void set_word(uint32_t pc, uint32_t word);
  // The caller appends the result register.
  void emit_call(Op op, Unit site, std::span<const Register> arguments);

  Unit add_site(uint16_t constant_index);
  Site& last_site() { return sites_.back(); }
  // Joins the previous entry if it only extends it.
  void add_handler(const Handler& handler);
  void add_loop_head(Position position) { loop_heads_.push_back(position); }

  // Gives the method its code and sites, unless another thread was first. Null if the limits are exceeded.
  const RegisterCode* publish(Method& method, uint32_t local_count, uint32_t register_count);

 private:
  static constexpr size_t kUnitLimit = 1 << 22;

  std::vector<Unit> units_;
  std::vector<Site> sites_;
  std::vector<Position> positions_;
  std::vector<Position> loop_heads_;
  std::vector<Handler> handlers_;
  std::vector<uint32_t> calls_;
  uint32_t bytecode_index_ = 0;
  uint32_t instruction_pc_ = 0;
};

}  // namespace dewar
