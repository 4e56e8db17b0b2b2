#include "tool/layout/layouts.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "base/format.h"
#include "base/text.h"
#include "jdk/entries/layout_query.h"
#include "tool/programs.h"

namespace dewar::tool::layout {
namespace {

constexpr std::string_view kKindNames[] = {"header", "field", "injected", "elements", "static"};
constexpr std::pair<std::string_view, char> kPrimitives[] = {{"boolean", 'Z'}, {"byte", 'B'},  {"char", 'C'},
                                                             {"short", 'S'},   {"int", 'I'},   {"long", 'J'},
                                                             {"float", 'F'},   {"double", 'D'}};

// As the launcher does, since the VM does not.
std::string expand_wildcards(std::string_view class_path) {
  std::string expanded;
  while (!class_path.empty()) {
    const std::filesystem::path entry = take_until(class_path, ':');
    expanded += entry.string() + ':';
    if (entry.filename() != "*") continue;
    std::error_code unreadable;
    for (const auto& file : std::filesystem::directory_iterator(entry.parent_path() / ".", unreadable)) {
      if (file.path().extension() == ".jar" || file.path().extension() == ".JAR")
        expanded += file.path().string() + ':';
    }
  }
  return expanded.substr(0, expanded.size() - 1);
}

void receive(void* context, const LayoutPart* part) {
  Layout& layout = *static_cast<Layout*>(context);
  if (part->kind == LayoutPart::Kind::End) {
    layout.size = part->offset;
    layout.alignment = part->size;
    return;
  }
  (part->kind == LayoutPart::Kind::Static ? layout.statics : layout.parts)
      .push_back({kKindNames[static_cast<size_t>(part->kind)], part->offset, part->size, part->holder, part->name,
                  part->type});
}

void add_padding(Layout& layout) {
  std::ranges::sort(layout.parts, {}, &Part::offset);
  std::vector<Part> parts;
  const auto pad_to = [&](uint64_t offset) {
    const uint64_t end = parts.empty() ? 0 : parts.back().offset + parts.back().size;
    if (end < offset) parts.push_back({"padding", end, offset - end});
  };
  for (Part& part : layout.parts) {
    pad_to(part.offset);
    parts.push_back(std::move(part));
  }
  pad_to(layout.size);
  layout.parts = std::move(parts);
}

class Loader {
 public:
  Loader(JNIEnv& env, DescribeLayout& describe) : env_(env), describe_(describe) {}

  std::expected<Layout, std::string> find(std::string_view name) {
    Layout layout{std::string(name)};
    const size_t dimensions = std::ranges::count(name, '[');
    std::string element(take_until(name, '['));
    const std::string_view digits = take_until(name, ']');
    const auto length = digits.empty() ? 0 : parse_size(digits);
    if (!length || *length > INT32_MAX || (dimensions != 0 && !layout.name.ends_with(']'))) {
      return std::unexpected(
          format("{} is not an array such as int[10], of at most {} elements", layout.name, INT32_MAX));
    }
    std::ranges::replace(element, '/', '.');
    const auto mirror = load(std::move(element), dimensions);
    if (!mirror) return std::unexpected(format("cannot load {}: {}", layout.name, mirror.error()));
    describe_(&env_, *mirror, static_cast<jint>(*length), receive, &layout);
    add_padding(layout);
    std::ranges::sort(layout.statics, {}, &Part::offset);
    return layout;
  }

 private:
  // Each dot in turn, from the last, is tried as the mark of a nested class.
  std::expected<jclass, std::string> load(std::string element, size_t dimensions) {
    jclass classes = env_.FindClass("java/lang/Class"), loaders = env_.FindClass("java/lang/ClassLoader");
    jobject loader = env_.CallStaticObjectMethod(
        loaders, env_.GetStaticMethodID(loaders, "getSystemClassLoader", "()Ljava/lang/ClassLoader;"));
    jmethodID for_name =
        env_.GetStaticMethodID(classes, "forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
    const auto* const primitive = std::ranges::find(kPrimitives, element, &std::pair<std::string_view, char>::first);
    if (primitive != std::end(kPrimitives) && dimensions == 0)
      return std::unexpected(format("a primitive is no object; try {}[1]", element));
    std::string first_problem;
    for (size_t dot = 0; dot != std::string::npos;) {
      const std::string descriptor =
          primitive != std::end(kPrimitives) ? std::string(1, primitive->second) : 'L' + element + ';';
      const std::string name = dimensions == 0 ? element : std::string(dimensions, '[') + descriptor;
      jobject mirror =
          env_.CallStaticObjectMethod(classes, for_name, env_.NewStringUTF(name.c_str()), JNI_FALSE, loader);
      if (mirror != nullptr) return static_cast<jclass>(mirror);
      const std::string problem = take_exception();
      if (first_problem.empty() || !problem.contains("ClassNotFound")) first_problem = problem;
      if ((dot = element.rfind('.')) != std::string::npos) element[dot] = '$';
    }
    return std::unexpected(first_problem);
  }

  std::string take_exception() {
    jthrowable thrown = env_.ExceptionOccurred();
    env_.ExceptionClear();
    jmethodID to_string = env_.GetMethodID(env_.GetObjectClass(thrown), "toString", "()Ljava/lang/String;");
    auto* const text = static_cast<jstring>(env_.CallObjectMethod(thrown, to_string));
    std::string bytes(env_.GetStringUTFLength(text), '\0');
    env_.GetStringUTFRegion(text, 0, env_.GetStringLength(text), bytes.data());
    return bytes;
  }

  JNIEnv& env_;
  DescribeLayout& describe_;
};

}  // namespace

uint64_t Layout::bytes_of(std::string_view kind) const {
  uint64_t bytes = 0;
  for (const Part& part : parts) bytes += part.kind == kind ? part.size : 0;
  return bytes;
}

std::expected<std::vector<Layout>, std::string> find_layouts(Words names, std::string_view class_path,
                                                             std::vector<std::string> vm_options) {
  void* const library = dlopen((own_home() + "/lib/server/libjvm.so").c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) return std::unexpected(dlerror());
  auto* const create = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(dlsym(library, "JNI_CreateJavaVM"));
  auto* const describe = reinterpret_cast<DescribeLayout*>(dlsym(library, "JVM_DescribeLayout"));
  if (create == nullptr || describe == nullptr) return std::unexpected(own_home() + " does not hold Dewar");

  // This is no run of the user's program, so it stays out of the cache and of `jps`.
  vm_options.insert(vm_options.begin(),
                    {"-Xshare:off", "-Xint", "-XX:-UsePerfData", "-Djava.class.path=" + expand_wildcards(class_path)});
  std::vector<JavaVMOption> options(vm_options.size());
  for (size_t index = 0; index < options.size(); ++index) options[index].optionString = vm_options[index].data();
  JavaVMInitArgs arguments{JNI_VERSION_10, static_cast<jint>(options.size()), options.data(), JNI_FALSE};
  JavaVM* vm = nullptr;
  void* env = nullptr;
  if (create(&vm, &env, &arguments) != JNI_OK) return std::unexpected("the VM did not start");

  Loader loader(*static_cast<JNIEnv*>(env), *describe);
  std::expected<std::vector<Layout>, std::string> layouts;
  for (const char* name : names) {
    auto layout = loader.find(name);
    if (!layout) {
      layouts = std::unexpected(layout.error());
      break;
    }
    layouts->push_back(std::move(*layout));
  }
  vm->DestroyJavaVM();
  return layouts;
}

}  // namespace dewar::tool::layout
