// The input is a file.
#include "harness.h"

void fuzz(Text input) {
  Bytes views[3] = {0};
  bool unused = false;
  assert(narrow_utf16(input, &views[0]) && unescape_text(input, &views[1], &unused) &&
         decode_base64(input, &views[2], &unused));
  for (int index = 0; index < 3; index++) free(views[index].data);
  passes_prefilter(pinned_prefilter(), input);
}
