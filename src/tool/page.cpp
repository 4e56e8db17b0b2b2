#include "tool/page.h"

#include <fcntl.h>

#include <cerrno>
#include <cstring>

#include "base/files.h"
#include "base/format.h"
#include "tool/command.h"
#include "tool/embedded.h"

namespace dewar::tool {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline';
  style-src 'unsafe-inline'; img-src data:; require-trusted-types-for 'script'">
<link rel="icon" href="data:,">
)";

std::string replaced(std::string_view text, char letter, std::string_view replacement) {
  std::string result;
  result.reserve(text.size());
  for (size_t end = 0; (end = text.find(letter)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    result.append(text.substr(0, end)).append(replacement);
  }
  return result.append(text);
}

}  // namespace

int write_page(const std::string& path, const Page& page) {
  std::string styles(embedded_file("page.css"));
  std::string body;
  std::string scripts = format("<script>\n{}</script>\n", embedded_file("page.js"));
  for (const std::string_view name : page.files) {
    if (name.ends_with(".js")) {
      scripts += format("<script>\n{}\n</script>\n", embedded_file(name));
    } else {
      (name.ends_with(".css") ? styles : body) += embedded_file(name);
    }
  }
  // Only a `<` can end a script element, and JSON has it only in strings, where it may be escaped.
  const std::string html = format(
      "{}<title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n{}"
      "<script id=\"page-data\" type=\"application/json\">{}</script>\n{}</body>\n</html>\n",
      kHead, replaced(replaced(page.title, '&', "&amp;"), '<', "&lt;"), styles, body,
      replaced(page.data, '<', "\\u003c"), scripts);
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file && write_fully(file.number(), html)) return 0;
  return complain(format("cannot write {}: {}", path, std::strerror(errno)));
}

}  // namespace dewar::tool
