// Reads a push without git, only to save time. Whatever is damaged, large or unusual gives false, and is left to git.
#pragma once
#include "files.h"
#include "git-objects.h"

// Each keeps a file open.
#define MOST_PACKS 64

// The loose objects of a push, and the repository's own, loose or packed. Alternates are left to git.
typedef struct {
  Path git_dir, quarantine, objects;
  bool are_packs_open;
  int pack_count;
  Pack packs[MOST_PACKS];
} Store;

// git-store.c: `store` starts as zeros.
bool place_store(Store *store, const char *git_dir, const char *quarantine);
void close_store(Store *store);
bool is_loose_in_push(const Store *store, Id id);
// Gives the type, or 0.
int read_from_store(Store *store, Id id, Bytes *content);

// git-refs.c: what a ref points at now.
bool tip_of(const Store *store, Text ref, Id *tip);

// A line of what git tells a pre-receive hook.
typedef struct {
  Id old, new;
  Text ref;
} Update;

static const Id ABSENT = {{0}};

// A file or submodule on one side of a change. All zeros where that side has none.
typedef struct {
  int mode;
  Id id;
} Side;

#define SUBMODULE 0160000

// Each commit is followed by its changes, in the order of `git log --raw`. Either function ends the walk by giving false.
typedef struct {
  bool (*commit)(void *context, Id id, Id parent);
  bool (*change)(void *context, Text path, Side before, Side after);
  void *context;
} Visitor;

// git-log.c
bool take_update(Text *input, Update *update);
// Lists the usual push: loose commits in a line, on top of what HEAD or an updated ref reaches. Every commit that is new
// is among them. False for any other push, such as one with a merge, a root commit or a tag object.
bool walk_push(Store *store, Text input, Visitor visitor);

// Past any of its bounds git is quicker, and has a deadline: a few trees can describe billions of files.
typedef struct {
  Store *store;
  Visitor visitor;
  long reads_left, bytes_left, changes_left;
} Walk;

bool read_typed(Walk *walk, Id id, int type, Bytes *content);

// git-trees.c
bool diff_trees(Walk *walk, Id before, Id after);
