#include "tool/page.h"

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
  return write_file(path, html);
}

}  // namespace dewar::tool
