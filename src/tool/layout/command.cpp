// `dewar layout`: shows how the VM lays out objects. See docs/layout.md.
#include "tool/command.h"

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/format.h"
#include "base/system.h"
#include "base/text.h"
#include "tool/layout/layouts.h"
#include "tool/page.h"

namespace dewar::tool {
namespace {

using layout::Layout;
using layout::Part;
using Json = nlohmann::ordered_json;

std::string describe(const Part& part) {
  if (part.kind == "padding") return "(padding)";
  if (part.kind == "header") return "(header) " + part.name;
  if (part.kind == "elements") return format("(elements) {}{}", part.type, part.name);
  const std::string_view holder = std::string_view(part.holder).substr(part.holder.rfind('.') + 1);
  return format("{}{} {}.{}", part.kind == "injected" ? "(added by the VM) " : "", part.type, holder, part.name);
}

std::string table_of(const std::vector<Part>& parts) {
  constexpr std::string_view kRow = "{:>6}  {:>6}  {}\n";
  std::string text = format(kRow, "OFFSET", "SIZE", "HOLDS");
  for (const Part& part : parts) text += format(kRow, part.offset, part.size, describe(part));
  return text;
}

std::string text_of(const Layout& layout) {
  const uint64_t header = layout.bytes_of("header"), padding = layout.bytes_of("padding");
  std::string text = layout.parts.empty()
                         ? format("{} is an interface, and has no instances of its own\n", layout.name)
                         : format("{}\n{}Size: {} bytes ({} of header, {} of data, {} of padding), aligned to {}\n",
                                  layout.name, table_of(layout.parts), layout.size, header,
                                  layout.size - header - padding, padding, layout.alignment);
  if (!layout.statics.empty()) text += "\nStatic fields, in its Class object\n" + table_of(layout.statics);
  return text;
}

Json json_of(const std::vector<Part>& parts) {
  Json all = Json::array();
  for (const Part& part : parts) {
    all.push_back({{"offset", part.offset},
                   {"size", part.size},
                   {"kind", part.kind},
                   {"holder", part.holder},
                   {"name", part.name},
                   {"type", part.type}});
  }
  return all;
}

std::string json_of(const std::vector<Layout>& layouts) {
  Json all = Json::array();
  for (const Layout& layout : layouts) {
    all.push_back({{"name", layout.name},
                   {"size", layout.size},
                   {"alignment", layout.alignment},
                   {"padding", layout.bytes_of("padding")},
                   {"parts", json_of(layout.parts)},
                   {"statics", json_of(layout.statics)}});
  }
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

int show(const Arguments& arguments) {
  const char* const variable = std::getenv("CLASSPATH");
  const std::string class_path = arguments.text("--class-path").value_or(variable != nullptr ? variable : ".");
  const auto vm_options = split_quoted_words(arguments.text("--vm-options").value_or(""));
  if (!vm_options) return complain("a quote in --vm-options is not closed", kWrongUsage);
  const auto output = arguments.text("--output");
  if (const int status = output ? check_page_path(*output) : 0) return status;
  const auto layouts = layout::find_layouts(arguments.operands(), class_path, *vm_options);
  if (!layouts) return complain(printable(layouts.error()));

  if (output) {
    const std::string title = "Layout of " + layouts->front().name;
    if (const int status = write_page(*output, {title, {"layout/page.css", "layout/page.js"}, json_of(*layouts)}))
      return status;
  }
  std::string text;
  for (const Layout& layout : *layouts) text += (text.empty() ? "" : "\n") + text_of(layout);
  write_output(arguments.has("--json") ? json_of(*layouts) : printable(text));
  return 0;
}

constexpr Option kOptions[] = {
    {"--class-path", "-cp", Option::Kind::File, "PATH",
     "where to find classes, as for java (default $CLASSPATH, or .)"},
    {"--vm-options", "", Option::Kind::Text, "TEXT", "options for the VM, such as '-Xmx40g -XX:-RestrictContended'"},
    {"--output", "-o", Option::Kind::File, "FILE", "also draw the layouts, as one HTML file"},
    {.name = "--json", .summary = "print them as JSON"},
};

}  // namespace

constexpr Command kLayoutCommand{
    .name = "layout",
    .operands = "CLASS...",
    .summary = "Show the header, field offsets, padding and size of objects.",
    .run = show,
    .options = kOptions,
    .details =
        "CLASS is a name such as java.util.HashMap.Node, or an array with its length, such as 'int[10]'. The VM loads\n"
        "the class and does not initialise it, so none of its code runs.\n"};

}  // namespace dewar::tool
