// Collects classes and code, explains the misses, and writes.
#include "archive/cache/saving.h"

#include <algorithm>
#include <bit>

#include "archive/cache/cache.h"
#include "archive/cache/classes.h"
#include "archive/cache/folder.h"
#include "archive/cache/report.h"
#include "archive/cache/store.h"
#include "base/format.h"
#include "base/options.h"
#include "compiler/stored_code.h"

namespace dewar {
namespace {

constexpr size_t kMostNamesShown = 8;

bool was_saved_by_other_build(const std::string& program, const std::string& folder) {
  return std::ranges::any_of(list_cache_files(folder), [&](const CacheFile& listed) {
    if (listed.kind != CacheFile::Kind::Program) return false;
    const EntryFile file(open_trusted_file(listed.path), std::nullopt);
    const auto report = report_in(file);
    return report && report->program == program && file.header().build != this_build();
  });
}

std::string explain_file(const std::string& program, const std::string& folder) {
  switch (the_store->own_file().state()) {
    case FileState::Usable:
      if (the_store->damaged_count() == 0) return {};
      return format("Damaged entries, now replaced: {}\n", the_store->damaged_count());
    case FileState::Untrusted: return "Its file was not used, because another user could have written it.\n";
    case FileState::Unreadable: return "Its file could not be read.\n";
    case FileState::Damaged: return "Its file was damaged, and has been replaced.\n";
    case FileState::Missing:
      if (!was_saved_by_other_build(program, folder))
        return "It had no file: this was its first run, or the first since an eviction.\n";
      [[fallthrough]];
    case FileState::OtherBuild: break;
  }
  return "Its file was made with another JDK or another build of Dewar.\n";
}

std::string explain_classes(const ClassNews& news) {
  std::string text = format("Classes from the cache: {}\n", news.cached_count);
  const auto count = [&](std::string_view label, size_t number) {
    if (number != 0) text += format("{}: {}\n", label, number);
  };
  count("Classes that had changed", news.changed_names.size());
  for (size_t index = 0; index < std::min(news.changed_names.size(), kMostNamesShown); ++index) {
    text += format("  {}\n", news.changed_names[index]);
  }
  count("Classes that were new", news.new_count);
  count("Classes not stored, because the file that their loader named does not hold them", news.generated_count);
  count("Classes verified", news.verified_count);
  count("Methods translated", news.translated_count);
  count("Compilations", unsaved_code_weight());
  return text;
}

}  // namespace

bool save_cache(Thread& thread, const std::string& program, const std::string& folder) {
  const std::string explanation = explain_file(program, folder) + explain_classes(save_classes());
  the_store->add(kReportKey, encode({program, explanation}));
  save_code(thread, [](const Class& klass, Bytes code) {
    the_store->add({EntryKind::Code, std::bit_cast<Digest>(fingerprint_of(klass))}, {code.begin(), code.end()});
  });
  if (folder.empty()) return the_store->save(SIZE_MAX, 0644);
  // Room is made first, in case the disk is full. One program may not crowd out all the others.
  evict(folder, options.MaxCacheSize, the_store->own_path());
  const bool is_saved = the_store->save(options.MaxCacheSize / 2, 0600);
  evict(folder, options.MaxCacheSize, the_store->own_path());
  return is_saved;
}

}  // namespace dewar
