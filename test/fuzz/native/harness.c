#include "harness.h"
#include <zlib.h>

#define MOST_PARTS 256

static void *parts[MOST_PARTS];
static int part_count;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length) {
  fuzz((Text){data, length});
  while (part_count) free(parts[--part_count]);
  return 0;
}

Text take_part(Text *input) {
  if (input->length < 2 || part_count == MOST_PARTS) {
    *input = past(*input, input->length);
    return *input;
  }
  long length = lesser(input->data[0] << 8 | input->data[1], input->length - 2);
  uint8_t *copy = parts[part_count++] = memcpy(malloc(length), input->data + 2, length);
  *input = past(*input, 2 + length);
  return (Text){copy, length};
}

void write_file(const char *path, Text content) {
  int file = open(path, O_WRONLY | O_CREAT, 0600);
  assert(write(file, content.data, content.length) == content.length && !ftruncate(file, content.length));
  close(file);
}

Prefilter *pinned_prefilter(void) {
  static Prefilter prefilter;
  static Bytes database, shapes;
  if (prefilter.count) return &prefilter;
  // Both files begin with digests in hexadecimal.
  assert(read_file("pack/pack.db", LONG_MAX, &database) && read_file("pack/pack.shapes", LONG_MAX, &shapes));
  assert(load_database(prefilter.scanners, past(text_of(&database), 64)));
  assert(load_shapes(&prefilter.scanners[0].shapes, past(text_of(&shapes), 128)));
  prefilter.count = 1;
  return &prefilter;
}

// In place of zlib's, without the checksum: a pusher can compute one, and a mutation cannot.
int uncompress2(Bytef *output, uLongf *room, const Bytef *input, uLong *length) {
  z_stream stream = {.next_in = (Bytef *)input, .avail_in = *length, .next_out = output, .avail_out = *room};
  assert(inflateInit(&stream) == Z_OK && inflateValidate(&stream, 0) == Z_OK);
  int status = inflate(&stream, Z_FINISH);
  *room = stream.total_out;
  *length = stream.total_in;
  inflateEnd(&stream);
  return status == Z_STREAM_END ? Z_OK : Z_DATA_ERROR;
}
