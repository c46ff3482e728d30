#include "git-objects.h"
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define ID_BYTES 20
#define PACK_HEADER_BYTES 12
#define MAX_ENTRY_HEADER_BYTES 48
#define MAX_LOOSE_HEADER_BYTES 32
#define FAN_OUT_AT 8
#define IDS_AT (FAN_OUT_AT + 256 * 4)
#define IN_LONG_TABLE 0x80000000
#define MAX_CHAIN 128
#define MAX_CHAIN_BYTES (32 * 1024 * 1024)

static const char *const TYPE_NAMES[] = {[COMMIT] = "commit", "tree", "blob", "tag"};

// zlib's. It gives 0 for a whole stream, and sets both lengths to what it used.
extern int uncompress2(uint8_t *output, unsigned long *room, const uint8_t *input, unsigned long *length) FROM_NODE;

// No deflater makes anything longer than this.
static long deflated_bound(long size) { return size + size / 8 + 128; }

// Gives the length of the stream, or 0 unless it inflates to exactly `size` bytes.
static long inflate_exactly(Text stream, long size, Bytes *output) {
  unsigned long room = size + 1, length = stream.length;
  output->length = 0;
  if (!uncompress2 || !reserve(output, room) || uncompress2(output->data, &room, stream.data, &length)) return 0;
  output->length = room;
  return output->length == size ? length : 0;
}

static int open_file(const char *path, const char *ending, long *size) {
  char name[PATH_MAX];
  struct stat status;
  if (snprintf(name, sizeof name, "%s%s", path, ending) >= (int)sizeof name) return -1;
  int file = open(name, O_RDONLY | O_CLOEXEC);
  *size = file >= 0 && fstat(file, &status) == 0 ? status.st_size : 0;
  return file;
}

static bool read_at(int file, long offset, long length, Bytes *bytes) {
  bytes->length = 0;
  if (!reserve(bytes, length) || pread(file, bytes->data, length, offset) != length) return false;
  bytes->length = length;
  return true;
}

// A path that is cut short fills the buffer, and so is too long for `open_file`.
static bool get_path(napi_env env, napi_value value, char path[PATH_MAX + 8]) {
  return napi_get_value_string_utf8(env, value, path, PATH_MAX + 8, NULL) == napi_ok;
}

static napi_value object_value(napi_env env, int type, Text content) {
  napi_value result, name;
  bool made = napi_create_array(env, &result) == napi_ok &&
              napi_create_string_latin1(env, TYPE_NAMES[type], NAPI_AUTO_LENGTH, &name) == napi_ok &&
              napi_set_element(env, result, 0, name) == napi_ok && set_buffer(env, result, 1, content);
  return made ? result : NULL;
}

// Loose objects

// Gives the type, or 0.
static int inflate_loose(Text stream, Bytes *whole, Text *content) {
  char head[MAX_LOOSE_HEADER_BYTES + 1] = {0}, expected[MAX_LOOSE_HEADER_BYTES + 1];
  unsigned long room = MAX_LOOSE_HEADER_BYTES, length = stream.length;
  if (uncompress2) uncompress2((uint8_t *)head, &room, stream.data, &length);
  const char *space = strchr(head, ' ');
  long size = space ? strtol(space, NULL, 10) : -1, header = strlen(head) + 1;
  if (size < 0 || size > MAX_OBJECT_BYTES) return 0;
  for (int type = COMMIT; type <= TAG; type++) {
    snprintf(expected, sizeof expected, "%s %ld", TYPE_NAMES[type], size);
    if (strcmp(head, expected) != 0 || inflate_exactly(stream, header + size, whole) != stream.length) continue;
    *content = (Text){whole->data + header, size};
    return type;
  }
  return 0;
}

napi_value read_loose(napi_env env, napi_callback_info info) {
  napi_value argument, result = NULL;
  char path[PATH_MAX + 8];
  if (!get_arguments(env, info, 1, &argument) || !get_path(env, argument, path)) {
    return fail(env, "readLoose takes a path");
  }
  long size;
  int file = open_file(path, "", &size);
  if (file < 0) return NULL;
  Bytes stream = {0}, whole = {0};
  Text content;
  if (size <= deflated_bound(MAX_OBJECT_BYTES) && read_at(file, 0, size, &stream)) {
    int type = inflate_loose(text_of(&stream), &whole, &content);
    if (type) result = object_value(env, type, content);
  }
  close(file);
  free(stream.data);
  free(whole.data);
  return result;
}

// A pack's index: counts by first byte, then ids in order, checksums, offsets, long offsets, and two ids as a trailer.

static uint32_t word_at(const uint8_t *at) { return (uint32_t)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3]; }

static uint32_t count_up_to(const Pack *pack, int first_byte) {
  return first_byte < 0 ? 0 : word_at(pack->index.data + FAN_OUT_AT + 4 * first_byte);
}

static long place_of(const Pack *pack, const uint8_t *id) {
  for (long low = count_up_to(pack, id[0] - 1), high = count_up_to(pack, id[0]); low < high;) {
    long middle = low + (high - low) / 2;
    int order = memcmp(pack->index.data + IDS_AT + middle * ID_BYTES, id, ID_BYTES);
    if (order == 0) return middle;
    if (order < 0) low = middle + 1;
    else high = middle;
  }
  return -1;
}

long offset_at(const Pack *pack, long place) {
  if (place < 0 || place >= pack->count) return -1;
  long table = IDS_AT + pack->count * (ID_BYTES + 4);
  uint64_t offset = word_at(pack->index.data + table + 4 * place);
  if (offset >= IN_LONG_TABLE) {
    uint64_t at = table + 4 * pack->count + 8 * (offset - IN_LONG_TABLE);
    if (at + 8 > (uint64_t)pack->index.length - 2 * ID_BYTES) return -1;
    offset = (uint64_t)word_at(pack->index.data + at) << 32 | word_at(pack->index.data + at + 4);
  }
  return offset < (uint64_t)pack->size ? (long)offset : -1;
}

// The checks that git makes before it uses a pack.
static bool check_pack(Pack *pack) {
  Text index = pack->index;
  if (index.length < IDS_AT + 2 * ID_BYTES || memcmp(index.data, "\377tOc\0\0\0\2", FAN_OUT_AT) != 0) return false;
  for (int byte = 0; byte < 256; byte++) {
    if (count_up_to(pack, byte) < count_up_to(pack, byte - 1)) return false;
  }
  int64_t count = count_up_to(pack, 255), spare = index.length - IDS_AT - count * (ID_BYTES + 8) - 2 * ID_BYTES;
  if (count == 0 || count > INT32_MAX || spare < 0 || spare > 8 * (count - 1)) return false;
  pack->count = count;

  uint8_t header[PACK_HEADER_BYTES], trailer[ID_BYTES];
  return pread(pack->file, header, sizeof header, 0) == sizeof header && memcmp(header, "PACK\0\0\0\2", 8) == 0 &&
         word_at(header + 8) == count && pread(pack->file, trailer, ID_BYTES, pack->size - ID_BYTES) == ID_BYTES &&
         memcmp(trailer, index.data + index.length - 2 * ID_BYTES, ID_BYTES) == 0;
}

static void free_pack(napi_env env, void *data, void *hint) {
  Pack *pack = data;
  if (pack->index.data != MAP_FAILED) munmap((void *)pack->index.data, pack->index.length);
  if (pack->file >= 0) close(pack->file);
  free(pack);
}

napi_value open_pack(napi_env env, napi_callback_info info) {
  napi_value argument, result;
  char path[PATH_MAX + 8];
  Pack *pack;
  if (!get_arguments(env, info, 1, &argument) || !get_path(env, argument, path) || !(pack = calloc(1, sizeof *pack))) {
    return fail(env, "openPack takes a path");
  }
  // Only the index is mapped: every page that is touched counts as the process's memory.
  int index = open_file(path, ".idx", &pack->index.length);
  pack->index.data = mmap(NULL, pack->index.length, PROT_READ, MAP_PRIVATE, index, 0);
  if (index >= 0) close(index);
  pack->file = open_file(path, ".pack", &pack->size);
  if (pack->index.data != MAP_FAILED && check_pack(pack) &&
      napi_create_external(env, pack, free_pack, NULL, &result) == napi_ok) {
    return result;
  }
  free_pack(env, pack, NULL);
  return NULL;
}

static int hex_digit(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

napi_value find_in_pack(napi_env env, napi_callback_info info) {
  napi_value arguments[2], result;
  Pack *pack;
  char hex[2 * ID_BYTES + 2];
  size_t length;
  if (!get_arguments(env, info, 2, arguments) || !get_external(env, arguments[0], &pack) ||
      napi_get_value_string_latin1(env, arguments[1], hex, sizeof hex, &length) != napi_ok) {
    return fail(env, "findInPack takes a pack and an id");
  }
  long place = -1;
  if (length == 2 * ID_BYTES && strspn(hex, "0123456789abcdef") == length) {
    uint8_t id[ID_BYTES];
    for (int at = 0; at < ID_BYTES; at++) id[at] = hex_digit(hex[2 * at]) << 4 | hex_digit(hex[2 * at + 1]);
    place = place_of(pack, id);
  }
  return napi_create_int32(env, place, &result) == napi_ok ? result : NULL;
}

// A pack's entries

// That part of the pack, as far as its entries reach. Empty if it cannot be read.
static Text load(PackReader *reader, long offset, long length) {
  long left = reader->pack->size - ID_BYTES - offset;
  if (offset < PACK_HEADER_BYTES || left <= 0) return (Text){0};
  length = lesser(length, left);
  if (offset < reader->window_start || offset + length > reader->window_start + reader->window.length) {
    reader->window_start = offset;
    long wanted = lesser(greater(length, reader->read_ahead), left);
    if (!read_at(reader->pack->file, offset, wanted, &reader->window)) return (Text){0};
  }
  return (Text){reader->window.data + (offset - reader->window_start), length};
}

bool read_entry(PackReader *reader, long offset, Entry *entry) {
  Text loaded = load(reader, offset, MAX_ENTRY_HEADER_BYTES);
  if (!loaded.length) return false;
  // The loops below are bounded, and end well within it.
  uint8_t header[MAX_ENTRY_HEADER_BYTES] = {0}, *at = header, byte;
  memcpy(header, loaded.data, loaded.length);

  byte = *at++;
  int type = byte >> 4 & 7;
  int64_t size = byte & 15, base_offset = 0;
  for (int shift = 4; byte & 128; shift += 7) {
    if (shift > 48) return false;
    size |= (int64_t)((byte = *at++) & 127) << shift;
  }
  if (type == OFFSET_DELTA) {
    int64_t distance = -1;
    do {
      distance = (distance + 1) * 128 + ((byte = *at++) & 127);
      if (distance > offset) return false;
    } while (byte & 128);
    base_offset = offset - distance;
  } else if (type == ID_DELTA) {
    base_offset = offset_at(reader->pack, place_of(reader->pack, at));
    at += ID_BYTES;
  }
  *entry = (Entry){type, size > MAX_OBJECT_BYTES ? MAX_OBJECT_BYTES + 1 : size, base_offset, offset + (at - header)};
  return (type >= COMMIT && type <= TAG) || base_offset >= PACK_HEADER_BYTES;
}

bool read_whole(PackReader *reader, const Entry *entry, Bytes *content) {
  if (entry->size > MAX_OBJECT_BYTES) return false;
  Text stream = load(reader, entry->data_offset, deflated_bound(entry->size));
  return stream.length && inflate_exactly(stream, entry->size, content);
}

bool read_delta(PackReader *reader, const Entry *entry, Text base, Bytes *content, Bytes *changes) {
  return read_whole(reader, entry, &reader->delta) && apply_delta(base, text_of(&reader->delta), content, changes);
}

void close_reader(PackReader *reader) {
  free(reader->window.data);
  free(reader->delta.data);
}

// Gives the type, or 0. The content ends up in the first of the two buffers.
static int read_object(PackReader *reader, long offset, Bytes buffers[2]) {
  Entry chain[MAX_CHAIN];
  int length = 0;
  for (; offset; offset = chain[length++].base_offset) {
    if (length == MAX_CHAIN || !read_entry(reader, offset, &chain[length])) return 0;
  }
  if (!length || !read_whole(reader, &chain[length - 1], &buffers[(length - 1) % 2])) return 0;
  long bytes = 0;
  for (int link = length - 2; link >= 0; link--) {
    if (!read_delta(reader, &chain[link], text_of(&buffers[(link + 1) % 2]), &buffers[link % 2], NULL)) return 0;
    if ((bytes += chain[link].size + buffers[link % 2].length) > MAX_CHAIN_BYTES) return 0;
  }
  return chain[length - 1].type;
}

napi_value read_packed(napi_env env, napi_callback_info info) {
  napi_value arguments[2];
  PackReader reader = {.read_ahead = 1024};
  int32_t place;
  if (!get_arguments(env, info, 2, arguments) || !get_external(env, arguments[0], &reader.pack) ||
      napi_get_value_int32(env, arguments[1], &place) != napi_ok) {
    return fail(env, "readPacked takes a pack and a place");
  }
  Bytes buffers[2] = {0};
  int type = read_object(&reader, offset_at(reader.pack, place), buffers);
  napi_value result = type ? object_value(env, type, text_of(&buffers[0])) : NULL;
  close_reader(&reader);
  free(buffers[0].data);
  free(buffers[1].data);
  return result;
}
