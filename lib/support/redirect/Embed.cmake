# Writes OUTPUT, a source file that holds the bytes of LIBRARY.
file(READ ${LIBRARY} bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE ${OUTPUT} "#include \"support/redirect/Redirect.h\"
std::string_view repair::redirect::libraryImage() {
  static const char Bytes[] = \"${bytes}\";
  return {Bytes, sizeof(Bytes) - 1};
}
")
