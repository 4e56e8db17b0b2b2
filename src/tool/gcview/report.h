// A log's figures for a program or the page, and for a terminal. docs/gcview.md describes the JSON.
#pragma once

#include "tool/gcview/reader.h"

namespace dewar::tool::gcview {

enum class JsonForm : uint8_t { Figures, FiguresAndTimeline };

std::string json_report(const Log& log, JsonForm form);
std::string text_report(const Log& log);

}  // namespace dewar::tool::gcview
