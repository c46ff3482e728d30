#include "git-push.h"
#include <dirent.h>

bool place_store(Store *store, const char *git_dir, const char *quarantine) {
  const char *last_slash = strrchr(quarantine, '/');
  return last_slash && *path_of(store->git_dir, "%s", git_dir) && *path_of(store->quarantine, "%s", quarantine) &&
         *path_of(store->objects, "%.*s", (int)(last_slash - quarantine), quarantine);
}

void close_store(Store *store) {
  while (store->pack_count) close_pack(&store->packs[--store->pack_count]);
}

static const char *loose_path(Path path, const char *objects, Id id) {
  Hex hex = hex_of(id);
  return path_of(path, "%s/%.2s/%s", objects, hex.digits, hex.digits + 2);
}

bool is_loose_in_push(const Store *store, Id id) {
  Path path;
  return exists(loose_path(path, store->quarantine, id));
}

static void open_packs(Store *store) {
  Path path;
  store->are_packs_open = true;
  DIR *folder = opendir(path_of(path, "%s/pack", store->objects));
  if (!folder) return;
  for (struct dirent *file; store->pack_count < MOST_PACKS && (file = readdir(folder));) {
    const char *extension = strrchr(file->d_name, '.');
    if (!extension || strcmp(extension, ".idx") != 0) continue;
    path_of(path, "%s/pack/%.*s", store->objects, (int)(extension - file->d_name), file->d_name);
    store->pack_count += open_pack_at(path, &store->packs[store->pack_count]);
  }
  closedir(folder);
}

int read_from_store(Store *store, Id id, Bytes *content) {
  Path path;
  int type = read_loose(loose_path(path, store->quarantine, id), content);
  if (type || (type = read_loose(loose_path(path, store->objects, id), content))) return type;
  if (!store->are_packs_open) open_packs(store);
  for (const Pack *pack = store->packs; pack < store->packs + store->pack_count; pack++) {
    long place = place_of(pack, id.bytes);
    if (place != -1) return read_at_place(pack, place, content);
  }
  return 0;
}
