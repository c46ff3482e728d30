#include "git-push.h"

#define MOST_SYMBOLIC_STEPS 5
// Holds a ref's whole line wherever in a line it starts, unless a name is absurdly long.
#define PROBE_BYTES 2048

// Takes lines off the text until one names a ref. The first is skipped, as it may be the end of one.
static bool take_packed_ref(Text *text, Id *id, Text *name) {
  Text skipped;
  while (take_until(text, '\n', &skipped)) {
    Text line = *text;
    if (take_id(&line, id) && take(&line, " ")) return take_until(&line, '\n', name);
  }
  return false;
}

static int compare(Text a, Text b) {
  int order = memcmp(a.data, b.data, lesser(a.length, b.length));
  return order ? order : (a.length > b.length) - (a.length < b.length);
}

// Bisects the file, which git keeps sorted. Were it not, a ref would only go unfound.
static bool find_packed(int file, long size, Text ref, Bytes *lines, Id *tip) {
  Text text, name;
  // The line feed before the ref's line, if it has one, lies from `low` up to `high`.
  long low = 0;
  for (long high = size; high - low > PROBE_BYTES;) {
    long middle = low + (high - low) / 2;
    if (!read_at(file, middle, lesser(2 * PROBE_BYTES, size - middle), lines)) return false;
    text = text_of(lines);
    if (take_packed_ref(&text, tip, &name) && compare(name, ref) <= 0) low = middle;
    else high = middle;
  }
  if (!read_at(file, low, lesser(2 * PROBE_BYTES, size - low), lines)) return false;
  for (text = text_of(lines); take_packed_ref(&text, tip, &name);) {
    if (compare(name, ref) == 0) return true;
  }
  return false;
}

static bool packed_tip(const Store *store, Text ref, Id *tip) {
  Path path;
  long size;
  int file = open_file(path_of(path, "%s/packed-refs", store->git_dir), &size);
  if (file < 0) return false;
  Bytes lines = {0};
  bool found = find_packed(file, size, ref, &lines, tip);
  free(lines.data);
  close(file);
  return found;
}

static bool follow_ref(const Store *store, Text ref, int steps_left, Id *tip) {
  Path path;
  if (ref.length > PATH_MAX || memchr(ref.data, 0, ref.length)) return false;
  if (!*path_of(path, "%s/%.*s", store->git_dir, (int)ref.length, ref.data)) return false;
  if (!exists(path)) return packed_tip(store, ref, tip);

  Bytes content = {0};
  Text line, rest;
  bool found = read_file(path, PATH_MAX, &content);
  rest = text_of(&content);
  found = found && take_until(&rest, '\n', &line) && !rest.length;
  if (found && take(&line, "ref: ")) {
    Text target = line;
    found = steps_left && take(&line, "refs/") && follow_ref(store, target, steps_left - 1, tip);
  } else {
    found = found && take_id(&line, tip) && !line.length;
  }
  free(content.data);
  return found;
}

bool tip_of(const Store *store, Text ref, Id *tip) { return follow_ref(store, ref, MOST_SYMBOLIC_STEPS - 1, tip); }
