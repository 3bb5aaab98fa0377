#include "runtime/redirect/Linkage.h"

#include <array>
#include <fcntl.h>
#include <link.h>
#include <string_view>
#include <sys/syscall.h>
#include <unistd.h>

namespace repair::redirect {
namespace {

class ElfFile {
public:
  explicit ElfFile(const char *Path)
      : File(syscall(SYS_openat, AT_FDCWD, Path,
                     O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    const auto Header = read<ElfW(Ehdr)>(0);
    Type = Header.e_type;
    if (std::string_view(reinterpret_cast<const char *>(Header.e_ident),
                         SELFMAG) == ELFMAG &&
        Header.e_phentsize == sizeof(ElfW(Phdr)))
      syscall(SYS_pread64, File, &Segments,
              std::min<size_t>(Header.e_phnum, Segments.size()) *
                  sizeof(ElfW(Phdr)),
              Header.e_phoff);
  }
  ElfFile(const ElfFile &) = delete;
  ~ElfFile() { syscall(SYS_close, File); }

  bool isStaticProgram() const {
    return segment(PT_LOAD) && !segment(PT_INTERP) &&
           (Type == ET_EXEC || anyDynamic(DT_FLAGS_1, [](size_t Flags) {
              return Flags & DF_1_PIE;
            }));
  }

  bool needsSanitizerStorage() const {
    size_t Names = 0;
    anyDynamic(DT_STRTAB, [&](size_t Address) {
      for (const auto &Segment : Segments)
        if (Segment.p_type == PT_LOAD &&
            Address - Segment.p_vaddr < Segment.p_filesz)
          Names = Address - Segment.p_vaddr + Segment.p_offset;
      return true;
    });
    return anyDynamic(DT_NEEDED, [&](size_t Offset) {
      const auto Start = read<std::array<char, 16>>(Names + Offset);
      const std::string_view Name(Start.data(), Start.size());
      return Name.starts_with("libtsan.") || Name.starts_with("liblsan.") ||
             Name.starts_with("libclang_rt.tsan");
    });
  }

private:
  /// Zeros where the file ends.
  template <class T> T read(size_t Offset) const {
    T Value{};
    syscall(SYS_pread64, File, &Value, sizeof(Value), Offset);
    return Value;
  }

  const ElfW(Phdr) * segment(uint32_t Kind) const {
    for (const auto &Segment : Segments)
      if (Segment.p_type == Kind)
        return &Segment;
    return nullptr;
  }

  template <class Test> bool anyDynamic(int64_t Tag, Test Passes) const {
    const auto *Dynamic = segment(PT_DYNAMIC);
    if (!Dynamic)
      return false;
    for (const auto &Entry :
         read<std::array<ElfW(Dyn), 128>>(Dynamic->p_offset)) {
      if (Entry.d_tag == DT_NULL)
        break;
      if (Entry.d_tag == Tag && Passes(Entry.d_un.d_val))
        return true;
    }
    return false;
  }

  const long File;
  unsigned Type = ET_NONE;
  std::array<ElfW(Phdr), 24> Segments{};
};

} // namespace

bool isStaticProgram(const char *Path) {
  return ElfFile(Path).isStaticProgram();
}

const char *threadStorageFor(const char *Path) {
  return ElfFile(Path).needsSanitizerStorage()
             ? "glibc.rtld.optional_static_tls=1048576"
             : "glibc.rtld.optional_static_tls=4096";
}

} // namespace repair::redirect
