#include "tool/page.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/files.h"
#include "base/format.h"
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

// Whether the regular file is empty, or is HTML by its name or its first line.
bool is_replaceable(const std::string& path) {
  if (path.ends_with(".html")) return true;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  char start[kHead.find('\n')];
  const ssize_t count = read(file.number(), start, sizeof start);
  return count >= 0 && kHead.starts_with(std::string_view(start, count));
}

}  // namespace

int check_page_path(const std::string& path, Words inputs, std::string_view role) {
  namespace files = std::filesystem;
  std::error_code absent;
  const auto refuse = [&](std::string_view why) {
    return complain(format("{} {}; give the page another name", path, why), kWrongUsage);
  };
  const files::file_status status = files::status(path, absent);
  if (files::is_directory(status)) return refuse("is a folder");
  if (std::ranges::any_of(inputs, [&](const char* input) { return files::equivalent(input, path, absent); })) {
    return refuse(format("is {}", role));
  }
  if (files::is_regular_file(status) && !is_replaceable(path)) return refuse("exists and is not a page");
  const files::path needed = files::exists(status) ? files::path(path) : files::path(path).parent_path() / ".";
  return access(needed.c_str(), W_OK) == 0 ? 0 : complain(format("cannot write {}: {}", path, std::strerror(errno)));
}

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
