// A directory of files that lasts as long as one test.
#pragma once

#include <ftw.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "base/check.h"

namespace dewar {

class ScratchDirectory {
 public:
  ScratchDirectory() { CHECK(mkdtemp(path_.data()) != nullptr); }
  ~ScratchDirectory() {
    const auto remove = [](const char* path, const struct stat*, int, FTW*) { return std::remove(path); };
    nftw(path_.c_str(), remove, 8, FTW_DEPTH | FTW_PHYS);
  }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

  // Makes the directories in `name` too, and returns the file's path.
  std::string write(const std::string& name, std::string_view text) {
    std::string file = path_ + "/" + name;
    for (size_t slash = path_.size(); slash != std::string::npos; slash = file.find('/', slash + 1)) {
      mkdir(file.substr(0, slash).c_str(), S_IRWXU);
    }
    FILE* stream = std::fopen(file.c_str(), "w");
    CHECK(stream != nullptr && std::fwrite(text.data(), 1, text.size(), stream) == text.size());
    CHECK(std::fclose(stream) == 0);
    return file;
  }

 private:
  std::string path_ = "/tmp/dewar-test-XXXXXX";
};

}  // namespace dewar
