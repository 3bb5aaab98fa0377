// Looks for a word in what a test prints.
#pragma once

#include <cstring>
#include <unistd.h>

namespace repair::control {

/// Standard output and error have to be files that can be read.
class OutputScanner {
public:
  /// Reads on from where it last did.
  bool finds(const char *Word) {
    const size_t Size = strlen(Word);
    for (int Stream = 0; Stream < 2 && Size > 0; ++Stream)
      while (lseek(Stream + 1, 0, SEEK_CUR) >=
             Scanned[Stream] + static_cast<off_t>(Size)) {
        char Text[4096];
        const ssize_t Got =
            pread(Stream + 1, Text, sizeof Text, Scanned[Stream]);
        if (Got < static_cast<ssize_t>(Size))
          break;
        if (memmem(Text, Got, Word, Size))
          return true;
        // The word may straddle the end.
        Scanned[Stream] += Got - Size + 1;
      }
    return false;
  }

private:
  off_t Scanned[2] = {};
};

} // namespace repair::control
