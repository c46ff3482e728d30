// The input is a base and a delta.
#include "harness.h"

void fuzz(Text input) {
  Text base = take_part(&input);
  Bytes content = {0}, changes = {0};
  if (apply_delta(base, input, &content, &changes)) {
    // The pack prefilter relies on this: what lies between two changes is in the base.
    const Span *spans = (const Span *)changes.data;
    long count = changes.length / sizeof(Span), start = 0;
    for (long index = 0; index <= count; index++) {
      long end = index < count ? spans[index].start : content.length;
      assert(start <= end && end <= content.length);
      assert(start == end || memmem(base.data, base.length, content.data + start, end - start));
      if (index < count) start = spans[index].end;
    }
  }
  free(content.data);
  free(changes.data);
}
