# Writes OUTPUT, a source file whose FUNCTION gives the bytes of LIBRARY.
file(READ ${LIBRARY} bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE ${OUTPUT} "#include \"runtime/Images.h\"
std::string_view repair::${FUNCTION}() {
  static const char Bytes[] = \"${bytes}\";
  return {Bytes, sizeof(Bytes) - 1};
}
")
