#include "project/LayeredFileSystem.h"

#include "project/database/PathCache.h"

namespace repair {
namespace {

namespace vfs = llvm::vfs;

/// A file that is known by another name than the one it was opened with.
class RenamedFile final : public vfs::File {
public:
  RenamedFile(std::unique_ptr<vfs::File> Inner, std::string Name)
      : Inner(std::move(Inner)), Name(std::move(Name)) {}

  llvm::ErrorOr<vfs::Status> status() override {
    auto Found = Inner->status();
    return Found ? vfs::Status::copyWithNewName(*Found, Name) : Found;
  }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  getBuffer(const llvm::Twine &As, int64_t Size, bool Terminated,
            bool Volatile) override {
    return Inner->getBuffer(As, Size, Terminated, Volatile);
  }
  std::error_code close() override { return Inner->close(); }

private:
  std::unique_ptr<vfs::File> Inner;
  std::string Name;
};

class LayeredFileSystem final : public vfs::ProxyFileSystem {
public:
  explicit LayeredFileSystem(Layers Files)
      : ProxyFileSystem(vfs::createPhysicalFileSystem()),
        Files(std::move(Files)) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine &Path) override {
    auto Found = ProxyFileSystem::status(Files.entry(real(Path)));
    return Found ? vfs::Status::copyWithNewName(*Found, Path) : Found;
  }
  bool exists(const llvm::Twine &Path) override { return bool(status(Path)); }

  llvm::ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const llvm::Twine &Path) override {
    auto Opened = ProxyFileSystem::openFileForRead(Files.entry(real(Path)));
    if (!Opened)
      return Opened;
    return std::make_unique<RenamedFile>(std::move(*Opened), Path.str());
  }

  vfs::directory_iterator dir_begin(const llvm::Twine &Path,
                                    std::error_code &Code) override {
    return ProxyFileSystem::dir_begin(absolute(Path), Code);
  }

  std::error_code getRealPath(const llvm::Twine &Path,
                              llvm::SmallVectorImpl<char> &Out) override {
    const std::string Real = real(Path);
    Out.assign(Real.begin(), Real.end());
    return status(Path).getError();
  }

  // The folder may exist only in a layer.
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override {
    return Directory;
  }
  std::error_code setCurrentWorkingDirectory(const llvm::Twine &Path) override {
    Directory = real(Path);
    return {};
  }

private:
  std::string absolute(const llvm::Twine &Path) const {
    const std::string Text = Path.str();
    return Text.starts_with('/') ? Text : Directory + "/" + Text;
  }
  std::string real(const llvm::Twine &Path) {
    return Paths.real(Files, Directory, Path.str());
  }

  const Layers Files;
  PathCache Paths;
  std::string Directory = "/";
};

} // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> layeredFileSystem(Layers Files) {
  return llvm::makeIntrusiveRefCnt<LayeredFileSystem>(std::move(Files));
}

} // namespace repair
