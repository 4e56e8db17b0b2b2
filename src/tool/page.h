// Pages that are one HTML file and need no network.
//
// A user's text enters a page only as its title or inside its data. Scripts put it on the screen with `element()` of
// page.js, as text; the page's security policy makes `innerHTML` and its like throw, and forbids every request.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "tool/command.h"

namespace dewar::tool {

struct Page {
  std::string_view title;
  // Embedded .css, .html (for the body) and .js files. They follow page.css and page.js, in this order.
  std::initializer_list<std::string_view> files;
  std::string_view data;  // JSON, which `pageData()` gives to the scripts.
};

// For use before the work. Gives the exit status, having complained if a page cannot go there, or would destroy an
// input or a file of another kind. `role` says what an input is, as in "a log to be read".
int check_page_path(const std::string& path, Words inputs = {}, std::string_view role = {});

// Gives the exit status, having complained if the file cannot be written.
int write_page(const std::string& path, const Page& page);

}  // namespace dewar::tool
