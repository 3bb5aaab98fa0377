#include "validate/RuntimeImage.h"

asm(".pushsection .rodata\n"
    "RepairSwitchesBegin:\n"
    ".incbin \"" RUNTIME_FILE "\"\n"
    "RepairSwitchesEnd:\n"
    ".popsection\n");
extern "C" [[gnu::visibility("hidden")]] const char RepairSwitchesBegin[],
    RepairSwitchesEnd[];

std::string_view repair::switchRuntimeImage() {
  return {RepairSwitchesBegin, RepairSwitchesEnd};
}
