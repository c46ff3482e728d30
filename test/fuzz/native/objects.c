// The input is a loose object's file.
#include "harness.h"

void fuzz(Text input) {
  Bytes content = {0};
  write_file("object", input);
  int type = read_loose("object", &content);
  assert(!type || (type >= COMMIT && type <= TAG && content.length <= MAX_OBJECT_BYTES));
  free(content.data);
}
