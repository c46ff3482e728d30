// The input is a ref's name, and the content of HEAD, of a loose ref and of packed-refs.
#include "harness.h"

void fuzz(Text input) {
  static Store store = {.git_dir = "."};
  // Such a name would leave the scratch folder, and git-log.c lets none through.
  if (memmem(input.data, input.length, "..", 2)) return;
  Text ref = take_part(&input);
  mkdir("refs", 0700);
  write_file("HEAD", take_part(&input));
  write_file("refs/loose", take_part(&input));
  write_file("packed-refs", input);
  Id tip;
  tip_of(&store, ref, &tip);
}
