// The input is an index and its pack.
#include "harness.h"

void fuzz(Text input) {
  Pack pack;
  write_file("input.idx", take_part(&input));
  write_file("input.pack", input);
  if (!open_pack_at("input", &pack)) return;
  Bytes content = {0};
  int32_t *verdicts = malloc(pack.count * sizeof *verdicts);
  prefilter_pack(pinned_prefilter(), &pack, 1, now_ms() + 1000, verdicts);
  for (long place = 0; place < pack.count; place++) {
    assert(verdicts[place] >= CLEAN && verdicts[place] < pack.count);
    read_at_place(&pack, place, &content);
  }
  if (input.length >= ID_BYTES) assert(place_of(&pack, input.data + input.length - ID_BYTES) < pack.count);
  free(verdicts);
  free(content.data);
  close_pack(&pack);
}
