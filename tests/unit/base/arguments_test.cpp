// The command line, and the log that it configures.
#include "base/arguments.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/files.h"
#include "base/log.h"
#include "base/options.h"
#include "unit/base/scratch_directory.h"

namespace dewar {
namespace {

class CommandLine : public testing::Test {
 protected:
  void TearDown() override {
    unsetenv("JAVA_TOOL_OPTIONS");
    unsetenv("_JAVA_OPTIONS");
    EXPECT_EQ(parse({"-Xlog:disable"}), "");
  }

  // Returns the error, if any, and keeps what was printed on standard error.
  std::string parse(const std::vector<std::string>& words) {
    const std::vector<std::string_view> views(words.begin(), words.end());
    testing::internal::CaptureStderr();
    const auto result = parse_arguments(views, false);
    warnings = testing::internal::GetCapturedStderr();
    return result ? "" : result.error();
  }

  static std::string property(std::string_view key) {
    const auto found = std::ranges::find(vm_arguments.properties, key, &Property::key);
    return found != vm_arguments.properties.end() ? found->value : "(unset)";
  }

  std::string warnings;
  ScratchDirectory scratch;
};

TEST_F(CommandLine, SetsEveryType) {
  ASSERT_EQ(parse({"-XX:+StressGC", "-XX:-Inline", "-XX:StressSeed=-5", "-XX:MaxRAM=0x10k", "-XX:MaxRAMPercentage=12.5",
                   "-XX:PrintIR=a.B::c"}),
            "");
  EXPECT_TRUE(options.StressGC);
  EXPECT_FALSE(options.Inline);
  EXPECT_EQ(options.StressSeed, -5);
  EXPECT_EQ(options.MaxRAM, 16 * kKiB);
  EXPECT_EQ(options.MaxRAMPercentage, 12.5);
  EXPECT_EQ(options.PrintIR, "a.B::c");
}

TEST_F(CommandLine, TranslatesOtherNames) {
  ASSERT_EQ(parse({"-Xmx2G", "-Xms64m", "-Xmn8m", "-Xss200000", "-Xint", "-Xcomp", "-Xverify:none", "-XX:PermSize=1m",
                   "-XX:MaxPermSize=2m", "-XX:MaxRAMFraction=8", "-XX:AutoBoxCacheMax=999"}),
            "");
  EXPECT_EQ(options.MaxHeapSize, 2 * kGiB);
  EXPECT_EQ(options.InitialHeapSize, 64 * kMiB);
  EXPECT_EQ(options.NewSize, 8 * kMiB);
  EXPECT_EQ(options.MaxNewSize, 8 * kMiB);
  EXPECT_EQ(options.ThreadStackSize, 196);
  EXPECT_TRUE(options.UseCompiler);
  EXPECT_FALSE(options.UseInterpreter);
  EXPECT_FALSE(options.BytecodeVerificationRemote);
  EXPECT_EQ(options.MetaspaceSize, kMiB);
  EXPECT_EQ(options.MaxMetaspaceSize, 2 * kMiB);
  EXPECT_EQ(options.MaxRAMPercentage, 12.5);
  EXPECT_EQ(property("java.lang.Integer.IntegerCache.high"), "999");
}

TEST_F(CommandLine, NamesTheFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"-XX:+Foo", "Unrecognized VM option 'Foo'"},
      {"-XX:", "Unrecognized VM option ''"},
      {"-XX:+UseSerialGc", "Unrecognized VM option 'UseSerialGc'\nDid you mean '(+/-)UseSerialGC'?"},
      {"-XX:MaxInlineSiz=9", "Unrecognized VM option 'MaxInlineSiz=9'\nDid you mean 'MaxInlineSize=<value>'?"},
      {"-XX:UseSerialGC=1", "Missing +/- setting for VM option 'UseSerialGC=1'"},
      {"-XX:+MaxRAM", "Unexpected +/- setting in VM option 'MaxRAM'"},
      {"-XX:MaxRAM", "Improperly specified VM option 'MaxRAM'"},
      {"-XX:MaxRAM=-1", "Improperly specified VM option 'MaxRAM=-1'"},
      {"-XX:MaxInlineSize=x", "Improperly specified VM option 'MaxInlineSize=x'"},
      {"-XX:MaxRAMPercentage=nan", "Improperly specified VM option 'MaxRAMPercentage=nan'"},
      {"-XX:MaxTenuringThreshold=99",
       "intx MaxTenuringThreshold=99 is outside the allowed range [ 0 ... 16 ]\n"
       "Improperly specified VM option 'MaxTenuringThreshold=99'"},
      {"-Xmx1z", "Invalid maximum heap size: -Xmx1z"},
      {"-Xmx99999999999t", "Invalid maximum heap size: -Xmx99999999999t"},
      {"-Xmn0", "Invalid initial young generation size: -Xmn0"},
      {"-Xss1k", "The Java thread stack size specified is too small. Specify at least 136k"},
      {"-Xfoo", "Unrecognized option: -Xfoo"},
      {"-easy", "Unrecognized option: -easy"},
      {"--patch-module=m", "Missing '=' in --patch-module specification"},
      {"-agentlib:jdwp", "Dewar does not implement the option -agentlib:jdwp"},
      {"-XX:+HeapDumpAfterFullGC", "Dewar does not implement the option -XX:+HeapDumpAfterFullGC"},
      {"-XX:StartFlightRecording", "Dewar does not implement the option -XX:StartFlightRecording"},
      {"-XX:StartFlightRecording:delay=1s", "Dewar does not implement the option -XX:StartFlightRecording"},
      {"-Xlog:gx", "Invalid tag 'gx' in log selection.\nInvalid -Xlog option '-Xlog:gx'"},
      {"-XX:VMOptionsFile=/", "Could not open options file '/'"},
  };
  for (const auto& [argument, error] : cases) EXPECT_EQ(parse({argument}), error);
}

TEST_F(CommandLine, AcceptsWhatOnlyTunesHotSpot) {
  EXPECT_EQ(parse({"-XX:MaxInlineSize=9", "-XX:-TieredCompilation", "-XX:-HeapDumpAfterFullGC", "-Xshare:off"}), "");
  EXPECT_EQ(warnings, "");
  EXPECT_EQ(parse({"-XX:+UseZGC"}), "");
  EXPECT_EQ(warnings, "Dewar warning: -XX:+UseZGC is not implemented; the default collector is used instead\n");
  EXPECT_EQ(parse({"-XX:+Foo", "-Xfoo", "-XX:+IgnoreUnrecognizedVMOptions"}), "");
}

TEST_F(CommandLine, CollectsPropertiesAndModuleOptions) {
  ASSERT_EQ(parse({"-Da=1", "-Da=b=c", "-Dempty", "-Djava.class.path=x", "--add-opens=m/p=n", "--add-opens=m/q=n",
                   "--module-path=mods", "--patch-module=m=d", "-Djdk.module.path=no", "-Djdk.module.main=m"}),
            "");
  EXPECT_EQ(property("a"), "b=c");
  EXPECT_EQ(property("empty"), "");
  EXPECT_EQ(property("jdk.module.addopens.1"), "m/q=n");
  EXPECT_EQ(property("jdk.module.path"), "mods");
  EXPECT_EQ(property("jdk.module.patch.0"), "m=d");
  EXPECT_EQ(property("jdk.module.main"), "m");
  ASSERT_EQ(vm_arguments.patched_modules.size(), 1U);
  EXPECT_EQ(vm_arguments.patched_modules[0].path, "d");
  EXPECT_EQ(std::ranges::count(vm_arguments.given, "-Djava.class.path=x"), 0);
}

TEST_F(CommandLine, KeepsAssertionRulesInOrder) {
  ASSERT_EQ(parse({"-enableassertions", "-da:a.b...", "-ea:a.b.C", "-ea:...", "-enablesystemassertions"}), "");
  EXPECT_TRUE(vm_arguments.user_assertions && vm_arguments.system_assertions);
  std::string rules;
  for (const AssertionRule& rule : vm_arguments.assertion_rules) {
    rules += format("{}{}{} ", rule.enabled ? '+' : '-', rule.name, rule.is_package ? "*" : "");
  }
  EXPECT_EQ(rules, "-a.b* +a.b.C +* ");
}

TEST_F(CommandLine, ReadsTheEnvironmentAndFilesInOrder) {
  setenv("JAVA_TOOL_OPTIONS", "-Da='x  y'z -Db=tool -XX:StressSeed=3", 1);
  setenv("_JAVA_OPTIONS", "-Dc=last", 1);
  ASSERT_EQ(parse({"-XX:VMOptionsFile=" + scratch.write("options", "-Db=file\n-Dc=file"),
                   "-XX:Flags=" + scratch.write("flags", "# it's a comment\n+StressGC\nStressSeed=2\n")}),
            "");
  EXPECT_EQ(warnings,
            "Picked up JAVA_TOOL_OPTIONS: -Da='x  y'z -Db=tool -XX:StressSeed=3\nPicked up _JAVA_OPTIONS: -Dc=last\n");
  EXPECT_EQ(property("a"), "x  yz");
  EXPECT_EQ(property("b"), "file");
  EXPECT_EQ(property("c"), "last");
  EXPECT_TRUE(options.StressGC);
  EXPECT_EQ(options.StressSeed, 3);

  setenv("JAVA_TOOL_OPTIONS", "-Da=\"b", 1);
  EXPECT_EQ(parse({}), "Unmatched quote in JAVA_TOOL_OPTIONS");
}

TEST_F(CommandLine, ReadsFilesAsOtherSystemsSaveThem) {
  ASSERT_EQ(parse({"-XX:VMOptionsFile=" + scratch.write("options", "\xef\xbb\xbf-Da=1\r\n-Db=2\r\n"),
                   "-XX:Flags=" + scratch.write("flags", "\xef\xbb\xbf# comment\rStressSeed=2\r")}),
            "");
  EXPECT_EQ(property("a"), "1");
  EXPECT_EQ(property("b"), "2");
  EXPECT_EQ(options.StressSeed, 2);
}

TEST_F(CommandLine, RefusesAnOptionsFileThatNamesItself) {
  const std::string option = "-XX:VMOptionsFile=" + scratch.path() + "/loop";
  scratch.write("loop", option);
  EXPECT_TRUE(parse({option}).contains("may not name another"));
}

TEST_F(CommandLine, ReportsWhereAValueCameFrom) {
  ASSERT_EQ(parse({"-Xmx64m", "-XX:+PrintFlagsFinal"}), "");
  options.StressRate = 7;
  testing::internal::CaptureStdout();
  print_requested_flags();
  const std::string table = testing::internal::GetCapturedStdout();
  EXPECT_TRUE(table.contains(
      "   size_t MaxHeapSize                              = 67108864                                  {product} "
      "{command line}\n"));
  EXPECT_EQ(std::ranges::find(option_rows(), "StressRate", &OptionRow::name)->origin, OptionOrigin::Ergonomic);
}

TEST_F(CommandLine, SelectsLogTagsAndDecorations) {
  const std::string path = scratch.path() + "/log";
  ASSERT_EQ(parse({"-Xlog:class*=debug,init+class=off,jit,gc+heap:file=" + path + ":tags,l"}), "");
  LOG(Debug, ClassUnload, "first {}", 1);
  LOG(Info, ClassLoad, "second");
  LOG(Trace, ClassLoad, "too fine");
  LOG(Info, ClassInit, "switched off");
  LOG(Info, Compilation, "needs both its tags");
  LOG(Info, Gc, "is not gc+heap");
  EXPECT_EQ(read_text_file(path), "[debug][class,unload] first 1\n[info ][class,load  ] second\n");
}

TEST_F(CommandLine, RotatesLogFiles) {
  const std::string path = scratch.write("gc.log", "earlier run\n");
  ASSERT_EQ(parse({"-Xlog:gc:" + path + ":none:filecount=2,filesize=10"}), "");
  LOG(Info, Gc, "fills the file");
  LOG(Info, Gc, "next");
  EXPECT_EQ(read_text_file(path + ".0"), "earlier run\n");
  EXPECT_EQ(read_text_file(path + ".1"), "fills the file\n");
  EXPECT_EQ(read_text_file(path), "next\n");
}

TEST(MethodPattern, MatchesWildcardsAndLists) {
  EXPECT_TRUE(matches_method_pattern("java.lang.String::index*", "java/lang/String", "indexOf"));
  EXPECT_TRUE(matches_method_pattern("A::b,*.S*g::*Of", "java/lang/String", "indexOf"));
  EXPECT_TRUE(matches_method_pattern("*", "A", "b"));
  EXPECT_FALSE(matches_method_pattern("A::b*b", "A", "b"));
  EXPECT_FALSE(matches_method_pattern("A::b", "A", "bc"));
  EXPECT_FALSE(matches_method_pattern("", "A", "b"));
}

}  // namespace
}  // namespace dewar
