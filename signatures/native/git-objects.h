// Reads git's objects from its files, for SHA-1 repositories. Whatever is damaged, large or unusual gives false, and is
// left to git.
#pragma once
#include "addon.h"

enum { COMMIT = 1, TREE, BLOB, TAG, OFFSET_DELTA = 6, ID_DELTA };

// An object's place is its number in the pack's index.
typedef struct {
  int file;
  long size, count;
  Text index;
} Pack;

// For one thread at a time.
typedef struct {
  const Pack *pack;
  long read_ahead, window_start;
  Bytes window, delta;
} PackReader;

// An object as a pack holds it: whole, or as a delta against the entry at `base_offset`, which is otherwise 0.
typedef struct {
  int type;
  long size, base_offset, data_offset;
} Entry;

// -1 if the index is damaged there.
long offset_at(const Pack *pack, long place);
bool read_entry(PackReader *reader, long offset, Entry *entry);
bool read_whole(PackReader *reader, const Entry *entry, Bytes *content);
// `changes`, if given, gets Spans in order: what was inserted, and each seam between pieces that were not neighbours
// in the base. A stretch that touches none of them stands in the base as it does here.
bool read_delta(PackReader *reader, const Entry *entry, Text base, Bytes *content, Bytes *changes);
void close_reader(PackReader *reader);

// git-delta.c
bool apply_delta(Text base, Text delta, Bytes *content, Bytes *changes);
