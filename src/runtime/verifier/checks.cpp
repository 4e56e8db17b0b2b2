// A check is its kind, its answer, and the texts that its kind needs.
#include "runtime/verifier/checks.h"

#include <cstring>
#include <memory>

#include "base/sizes.h"

namespace dewar {
namespace {

// In place of an offset in the class file. A literal is a name that the verifier itself supplies; it follows.
constexpr uint32_t kOwnName = UINT32_MAX, kLiteral = UINT32_MAX - 1;

bool has_ancestor(Question::Kind kind) { return kind == Question::Kind::IsSubclass; }
bool has_member(Question::Kind kind) { return kind > Question::Kind::IsSubclass; }

std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

template <typename T>
void put(std::vector<uint8_t>& checks, T value) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(&value);
  checks.insert(checks.end(), bytes, bytes + sizeof value);
}

template <typename T>
T take(Bytes& checks) {
  T value;
  std::memcpy(&value, checks.data(), sizeof value);
  checks = checks.subspan(sizeof value);
  return value;
}

void put_text(std::vector<uint8_t>& checks, std::string_view file, Question::ClassName text) {
  if (!text) return put(checks, kOwnName);
  size_t offset = address_of(std::to_address(text->begin())) - address_of(&file.front());
  if (offset >= file.size()) offset = file.find(*text);
  const bool is_literal = offset == std::string_view::npos;
  put<uint32_t>(checks, is_literal ? kLiteral : offset);
  put<uint16_t>(checks, text->size());
  if (is_literal) checks.insert(checks.end(), text->begin(), text->end());
}

Question::ClassName take_text(Bytes& checks, std::string_view file) {
  const auto offset = take<uint32_t>(checks);
  if (offset == kOwnName) return {};
  const auto length = take<uint16_t>(checks);
  if (offset != kLiteral) return file.substr(offset, length);
  const std::string_view literal = as_text(checks.first(length));
  checks = checks.subspan(length);
  return literal;
}

}  // namespace

void append_check(std::vector<uint8_t>& checks, const ClassImage& image, const Question& question, bool is_yes) {
  const std::string_view file = as_text(image.file());
  put(checks, question.kind);
  put(checks, is_yes ? Answer::Yes : Answer::No);
  put_text(checks, file, question.subject);
  if (has_ancestor(question.kind)) put_text(checks, file, question.ancestor);
  if (has_member(question.kind)) {
    put_text(checks, file, question.name);
    put_text(checks, file, question.descriptor);
  }
}

Answer repeat_checks(Bytes checks, const ClassImage& image, Oracle oracle) {
  const std::string_view file = as_text(image.file());
  while (!checks.empty()) {
    Question question{take<Question::Kind>(checks)};
    const auto expected = take<Answer>(checks);
    question.subject = take_text(checks, file);
    if (has_ancestor(question.kind)) question.ancestor = take_text(checks, file);
    if (has_member(question.kind)) {
      question.name = *take_text(checks, file);
      question.descriptor = *take_text(checks, file);
    }
    if (const Answer found = oracle(question); found != expected) {
      return found == Answer::Unavailable ? found : Answer::No;
    }
  }
  return Answer::Yes;
}

}  // namespace dewar
