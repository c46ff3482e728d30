// The input is shapes, as a damaged file would give them, and a text.
#include "harness.h"

void fuzz(Text input) {
  Shapes shapes;
  if (!load_shapes(&shapes, take_part(&input))) return;
  for (uint32_t id = 0; id < 3; id++) {
    long fuel = 2000;
    anchor_may_match(shapes, id, input, input.length / 2, input.length, &fuel);
  }
  free(shapes.words);
}
