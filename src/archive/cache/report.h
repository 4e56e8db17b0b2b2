// The entry that names a file's program and says why the run that saved it had anything to save.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "archive/cache/entry_file.h"

namespace dewar {

struct Report {
  std::string program;
  std::string explanation;  // Whole lines.
};

inline constexpr EntryKey kReportKey{EntryKind::Report, {}};

inline std::vector<uint8_t> encode(const Report& report) {
  const std::string text = report.program + '\0' + report.explanation;
  return {text.begin(), text.end()};
}

inline std::optional<Report> report_in(const EntryFile& file) {
  const EntrySlot* slot = file.find(kReportKey);
  const auto value = slot != nullptr ? file.read(*slot) : std::nullopt;
  if (!value) return {};
  const std::string text(value->begin(), value->end());
  const size_t end = text.find('\0');
  return Report{text.substr(0, end), text.substr(end + 1)};
}

}  // namespace dewar
