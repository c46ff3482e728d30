// Reports what differs between two trees, as `git diff-tree -r` does and in its order.
#include "git-push.h"

#define FOLDER 040000

typedef struct {
  Side side;
  Text name;
} TreeEntry;

static int take_mode(Text *tree) {
  if (take(tree, "100644 ")) return 0100644;
  if (take(tree, "40000 ")) return FOLDER;
  if (take(tree, "100755 ")) return 0100755;
  if (take(tree, "120000 ")) return 0120000;
  return take(tree, "160000 ") ? SUBMODULE : 0;
}

// The mode is 0 at the tree's end.
static bool take_entry(Text *tree, TreeEntry *entry) {
  *entry = (TreeEntry){0};
  if (!tree->length) return true;
  if (!(entry->side.mode = take_mode(tree)) || !take_until(tree, 0, &entry->name) || !entry->name.length ||
      memchr(entry->name.data, '/', entry->name.length) || tree->length < ID_BYTES) {
    return false;
  }
  memcpy(entry->side.id.bytes, tree->data, ID_BYTES);
  *tree = past(*tree, ID_BYTES);
  return !is_same(entry->side.id, ABSENT);
}

// Git sorts a folder as if its name ended in a slash.
static int byte_of_name(const TreeEntry *entry, long at) {
  return at < entry->name.length ? entry->name.data[at] : entry->side.mode == FOLDER ? '/' : 0;
}

static int compare(const TreeEntry *a, const TreeEntry *b) {
  if (!a->side.mode || !b->side.mode) return !a->side.mode - !b->side.mode;
  long shared = lesser(a->name.length, b->name.length);
  int order = memcmp(a->name.data, b->name.data, shared);
  return order ? order : byte_of_name(a, shared) - byte_of_name(b, shared);
}

static bool diff_folders(Walk *walk, Bytes *path, Id before, Id after);

static bool report(Walk *walk, Bytes *path, Text name, Side before, Side after) {
  if (before.mode == after.mode && is_same(before.id, after.id)) return true;
  long folder_length = path->length;
  bool is_reported = append(path, name.data, name.length);
  if (before.mode == FOLDER || after.mode == FOLDER) {
    is_reported = is_reported && append(path, "/", 1) && diff_folders(walk, path, before.id, after.id);
  } else {
    is_reported = is_reported && path->length <= PATH_MAX && walk->changes_left-- > 0 &&
                  walk->visitor.change(walk->visitor.context, text_of(path), before, after);
  }
  path->length = folder_length;
  return is_reported;
}

static bool diff_entries(Walk *walk, Bytes *path, Text old_tree, Text new_tree) {
  TreeEntry old, new;
  if (!take_entry(&old_tree, &old) || !take_entry(&new_tree, &new)) return false;
  while (old.side.mode || new.side.mode) {
    int order = compare(&old, &new);
    Side before = order <= 0 ? old.side : (Side){0}, after = order >= 0 ? new.side : (Side){0};
    if (!report(walk, path, order <= 0 ? old.name : new.name, before, after) ||
        (order <= 0 && !take_entry(&old_tree, &old)) || (order >= 0 && !take_entry(&new_tree, &new))) {
      return false;
    }
  }
  return true;
}

// The bound on reads also bounds how deep this goes.
static bool diff_folders(Walk *walk, Bytes *path, Id before, Id after) {
  Bytes old = {0}, new = {0};
  bool is_done = (is_same(before, ABSENT) || read_typed(walk, before, TREE, &old)) &&
                 (is_same(after, ABSENT) || read_typed(walk, after, TREE, &new)) &&
                 diff_entries(walk, path, text_of(&old), text_of(&new));
  free(old.data);
  free(new.data);
  return is_done;
}

bool diff_trees(Walk *walk, Id before, Id after) {
  Bytes path = {0};
  bool is_done = !is_same(before, ABSENT) && !is_same(after, ABSENT) && diff_folders(walk, &path, before, after);
  free(path.data);
  return is_done;
}
