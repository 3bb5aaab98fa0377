#include "project/database/Flags.h"

#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

namespace repair {

bool isCompiler(StringRef Program) {
  if (Program.starts_with("-") || Program.contains('='))
    return false;
  const StringRef Name =
      llvm::sys::path::filename(Program).rtrim("0123456789.").rtrim('-');
  return llvm::is_contained({"cc", "c++", "gcc", "g++", "clang", "clang++"},
                            Name.substr(Name.rfind('-') + 1));
}

std::string findCompiler(StringRef Program, StringRef Directory,
                         const Environment &Env) {
  std::vector<std::string> Places;
  if (Program.contains('/'))
    Places.push_back(Program.str());
  const auto Path = Env.find("PATH");
  for (const StringRef Folder : llvm::split(
           Path == Env.end() ? "/usr/bin" : StringRef(Path->second), ':'))
    Places.push_back(joinPath(Folder, llvm::sys::path::filename(Program)));
  for (const std::string &Place : Places) {
    std::string Real = canonicalPath(Directory, Place);
    if (stampOf(Real).value_or(Stamp{}).isFile() &&
        !StringRef(Real).ends_with("ccache"))
      return Real;
  }
  return "";
}

static bool isLauncher(StringRef Word) {
  return (Word.contains('=') && !Word.starts_with("/")) ||
         llvm::is_contained({"ccache", "sccache", "distcc", "icecc",
                             "buildcache", "env", "time", "nice"},
                            llvm::sys::path::filename(Word));
}

Arguments withoutLaunchers(ArrayRef<std::string> Args) {
  while (Args.size() > 1 && isLauncher(Args[0]))
    Args = Args.drop_front();
  // Any other launcher is told by the compiler that follows it.
  if (Args.size() > 1 && !isCompiler(Args[0])) {
    const bool HasOptions =
        Args[0][0] == '-' || llvm::sys::path::filename(Args[0]) == "cmake";
    const ArrayRef<std::string> Head = HasOptions ? Args : Args.take_front(2);
    if (const auto *Found = llvm::find_if(Head, isCompiler);
        Found != Head.end())
      Args = Args.drop_front(Found - Head.begin());
  }
  return Args.vec();
}

bool runsCcache(ArrayRef<std::string> Args) {
  const size_t Launchers = Args.size() - withoutLaunchers(Args).size();
  // Another launcher would do its own work too, as distcc would.
  if (Launchers > 0)
    return Launchers == 1 && llvm::sys::path::filename(Args[0]) == "ccache";
  return StringRef(canonicalPath("/", Args[0])).ends_with("/ccache");
}

static Error expandInto(Arguments &Out, StringRef Arg, StringRef Directory,
                        const Layers &Files, unsigned &Budget) {
  if (!Arg.starts_with("@")) {
    Out.push_back(Arg.str());
    return Error::success();
  }
  const std::string Path = joinPath(Directory, Arg.drop_front());
  if (Budget-- == 0)
    return fail("the response file '{0}' includes itself", Path);
  Expected<std::string> Text = Files.read(Path);
  // The build writes CMake's module maps as it goes.
  if (!Text && Arg.ends_with(".modmap")) {
    consumeError(Text.takeError());
    Out.push_back(Arg.str());
    return Error::success();
  }
  if (!Text)
    return fail("a response file is missing: {0}; configure or build the "
                "project again",
                toString(Text.takeError()));
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  llvm::SmallVector<const char *> Words;
  llvm::cl::TokenizeGNUCommandLine(*Text, Saver, Words);
  for (const char *Word : Words)
    TRY(expandInto(Out, Word, Directory, Files, Budget));
  return Error::success();
}

Expected<Arguments> expandResponseFiles(ArrayRef<std::string> Args,
                                        StringRef Directory,
                                        const Layers &Files) {
  Arguments Out;
  unsigned Budget = 200;
  for (const std::string &Arg : Args)
    TRY(expandInto(Out, Arg, Directory, Files, Budget));
  return Out;
}

StringRef valueOfFlag(ArrayRef<std::string> Args, StringRef Flag) {
  for (size_t ArgIndex = Args.size(); ArgIndex-- > 1;)
    if (Args[ArgIndex - 1] == Flag)
      return Args[ArgIndex];
  return "";
}

Arguments withoutOutputs(ArrayRef<std::string> Args) {
  Arguments Kept;
  for (size_t ArgIndex = 0; ArgIndex < Args.size(); ++ArgIndex) {
    const StringRef Arg = Args[ArgIndex];
    auto StartsWith = [&](StringRef Prefix) { return Arg.starts_with(Prefix); };
    if (Arg == "-Xclang" && ArgIndex + 1 < Args.size())
      Kept.insert(Kept.end(), {Arg.str(), Args[++ArgIndex]});
    else if (llvm::is_contained({"-o", "-MF", "-MT", "-MQ", "-MJ"}, Arg))
      ++ArgIndex;
    else if (llvm::none_of(std::array{"-M", "-Wp,-M", "-fdiagnostics-color",
                                      "-fcolor-diagnostics",
                                      "-fdiagnostics-format"},
                           StartsWith) &&
             !(StartsWith("-o") && !StartsWith("-obj")))
      Kept.push_back(Arg.str());
  }
  return Kept;
}

Arguments withoutModuleScanning(Arguments Args) {
  if (!llvm::is_contained(Args, "-fdeps-format=p1689r5"))
    return Args;
  std::erase_if(Args, [](StringRef Arg) {
    return Arg == "-fmodules-ts" || Arg.starts_with("-fmodule-mapper=") ||
           Arg.starts_with("-fdeps-");
  });
  return Args;
}

Arguments withoutStripping(ArrayRef<std::string> Args) {
  const auto Strips = [](StringRef Flag) {
    return llvm::is_contained({"-s", "-S", "--strip-all", "--strip-debug",
                               "-strip-all", "-strip-debug"},
                              Flag);
  };
  Arguments Kept;
  for (size_t ArgIndex = 0; ArgIndex < Args.size(); ++ArgIndex) {
    StringRef Arg = Args[ArgIndex];
    if (Arg == "-Xlinker" && ArgIndex + 1 < Args.size()) {
      if (!Strips(Args[++ArgIndex]))
        Kept.insert(Kept.end(), {Arg.str(), Args[ArgIndex]});
    } else if (Arg.consume_front("-Wl,")) {
      auto Flags = llvm::to_vector(llvm::split(Arg, ','));
      llvm::erase_if(Flags, Strips);
      if (!Flags.empty())
        Kept.push_back("-Wl," + llvm::join(Flags, ","));
    } else if (Arg != "-s") {
      Kept.push_back(Arg.str());
    }
  }
  return Kept;
}

Language languageOf(StringRef File, ArrayRef<std::string> Args) {
  StringRef Named = valueOfFlag(Args, "-x");
  for (const StringRef Arg : Args)
    if (Arg.starts_with("-xc"))
      Named = Arg.substr(2);
  if (Named.ends_with("-header"))
    return Language::Header;
  if (Named == "c" || Named == "c++" || Named == "c++-module")
    return Named == "c" ? Language::C : Language::Cxx;
  const bool CxxDriver =
      !Args.empty() && llvm::sys::path::filename(Args[0]).contains("++");
  return llvm::StringSwitch<Language>(llvm::sys::path::extension(File))
      .Case(".c", CxxDriver ? Language::Cxx : Language::C)
      .Cases(".cc", ".cpp", ".cxx", ".c++", ".cp", ".C", ".CPP", Language::Cxx)
      .Cases(".cppm", ".ccm", ".cxxm", ".c++m", ".ixx", Language::Cxx)
      .Cases(".h", ".hh", ".hpp", ".hxx", ".H", ".h++", Language::Header)
      .Cases(".inl", ".ipp", ".tcc", ".tpp", Language::Header)
      .Default(Language::Other);
}

} // namespace repair
