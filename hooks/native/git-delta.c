#include "git-objects.h"

// Closer changes are noted as one, which bounds their number.
#define LEAST_GAP 64

// Past the end it gives 0 and leaves a negative length.
static long take_byte(Text *delta) { return delta->length-- > 0 ? *delta->data++ : 0; }

static long take_size(Text *delta) {
  long size = 0;
  for (int shift = 0; shift < 28; shift += 7) {
    long byte = take_byte(delta);
    size |= (byte & 127) << shift;
    if (byte < 128) return size;
  }
  return -1;
}

// A number of which only the bytes named in `present` are written.
static uint32_t take_sparse(Text *delta, int present) {
  uint32_t number = 0;
  for (int place = 0; place < 4; place++) {
    if (present >> place & 1) number |= (uint32_t)take_byte(delta) << 8 * place;
  }
  return number;
}

static bool note_change(Bytes *changes, long start, long end) {
  if (!changes) return true;
  Span *last = changes->length ? (Span *)(changes->data + changes->length) - 1 : NULL;
  if (!last || start - last->end >= LEAST_GAP) return append(changes, &(Span){start, end}, sizeof(Span));
  last->end = end;
  return true;
}

bool apply_delta(Text base, Text delta, Bytes *content, Bytes *changes) {
  // Git takes no shorter delta.
  if (delta.length < 4 || take_size(&delta) != base.length) return false;
  long size = take_size(&delta), copied_up_to = 0;
  content->length = 0;
  if (changes) changes->length = 0;
  if (size < 0 || size > MAX_OBJECT_BYTES || !reserve(content, size)) return false;

  while (delta.length > 0) {
    long command = take_byte(&delta), written = content->length;
    Text piece;
    if (command & 128) {
      uint32_t from = take_sparse(&delta, command & 15), length = take_sparse(&delta, command >> 4 & 7);
      if (length == 0) length = 0x10000;
      if ((int64_t)from + length > base.length) return false;
      if (from != copied_up_to && !note_change(changes, written, written)) return false;
      piece = (Text){base.data + from, length};
      copied_up_to = from + length;
    } else {
      if (command == 0 || command > delta.length || !note_change(changes, written, written + command)) return false;
      piece = (Text){delta.data, command};
      delta = (Text){delta.data + command, delta.length - command};
    }
    if (written + piece.length > size || !append(content, piece.data, piece.length)) return false;
  }
  return delta.length == 0 && content->length == size &&
         (copied_up_to == base.length || note_change(changes, size, size));
}
