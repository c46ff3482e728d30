// What JavaScript sees of git's files.
#include "exports.h"
#include "git-push.h"
#include "pack-prefilter.h"

static bool get_path(napi_env env, napi_value value, Path path) {
  size_t length;
  if (napi_get_value_string_utf8(env, value, NULL, 0, &length) != napi_ok) return false;
  path[0] = 0;
  return length >= PATH_MAX || napi_get_value_string_utf8(env, value, path, PATH_MAX, NULL) == napi_ok;
}

static bool get_id(napi_env env, napi_value value, Id *id) {
  char digits[ID_DIGITS + 2];
  size_t length;
  return napi_get_value_string_latin1(env, value, digits, sizeof digits, &length) == napi_ok && length == ID_DIGITS &&
         take_id(&(Text){(const uint8_t *)digits, length}, id);
}

static napi_value string_value(napi_env env, const void *characters, size_t length) {
  napi_value result;
  return napi_create_string_latin1(env, length ? characters : "", length, &result) == napi_ok ? result : NULL;
}

// Frees the content. Undefined for a type of 0.
static napi_value object_value(napi_env env, int type, Bytes *content) {
  napi_value result, name = type ? string_value(env, TYPE_NAMES[type], NAPI_AUTO_LENGTH) : NULL;
  bool made = name && napi_create_array(env, &result) == napi_ok && napi_set_element(env, result, 0, name) == napi_ok &&
              set_buffer(env, result, 1, text_of(content));
  free(content->data);
  return made ? result : NULL;
}

static void free_pack(UNUSED napi_env env, void *pack, UNUSED void *hint) {
  close_pack(pack);
  free(pack);
}

napi_value open_pack(napi_env env, napi_callback_info info) {
  napi_value argument, result;
  Path path;
  Pack *pack;
  if (!get_arguments(env, info, 1, &argument) || !get_path(env, argument, path) || !(pack = calloc(1, sizeof *pack))) {
    return fail(env, "openPack takes a path");
  }
  if (!open_pack_at(path, pack)) free(pack);
  else if (napi_create_external(env, pack, free_pack, NULL, &result) == napi_ok) return result;
  else free_pack(env, pack, NULL);
  return NULL;
}

napi_value find_in_pack(napi_env env, napi_callback_info info) {
  napi_value arguments[2], result;
  Pack *pack;
  Id id;
  if (!get_arguments(env, info, 2, arguments) || !get_external(env, arguments[0], &pack)) {
    return fail(env, "findInPack takes a pack and an id");
  }
  long place = get_id(env, arguments[1], &id) ? place_of(pack, id.bytes) : -1;
  return napi_create_int32(env, place, &result) == napi_ok ? result : NULL;
}

napi_value read_packed(napi_env env, napi_callback_info info) {
  napi_value arguments[2];
  Pack *pack;
  int32_t place;
  if (!get_arguments(env, info, 2, arguments) || !get_external(env, arguments[0], &pack) ||
      napi_get_value_int32(env, arguments[1], &place) != napi_ok) {
    return fail(env, "readPacked takes a pack and a place");
  }
  Bytes content = {0};
  return object_value(env, read_at_place(pack, place, &content), &content);
}

static void free_store(UNUSED napi_env env, void *store, UNUSED void *hint) {
  close_store(store);
  free(store);
}

napi_value open_store(napi_env env, napi_callback_info info) {
  napi_value arguments[2], result;
  Path git_dir, quarantine;
  Store *store;
  if (!get_arguments(env, info, 2, arguments) || !get_path(env, arguments[0], git_dir) ||
      !get_path(env, arguments[1], quarantine) || !(store = calloc(1, sizeof *store))) {
    return fail(env, "openStore takes two paths");
  }
  if (place_store(store, git_dir, quarantine) && napi_create_external(env, store, free_store, NULL, &result) == napi_ok) {
    return result;
  }
  free(store);
  return NULL;
}

napi_value read_stored(napi_env env, napi_callback_info info) {
  napi_value arguments[2];
  Store *store;
  Id id;
  if (!get_arguments(env, info, 2, arguments) || !get_external(env, arguments[0], &store)) {
    return fail(env, "readStored takes a store and an id");
  }
  Bytes content = {0};
  return object_value(env, get_id(env, arguments[1], &id) ? read_from_store(store, id, &content) : 0, &content);
}

static bool log_commit(void *log, Id id, Id parent) {
  char line[2 * ID_DIGITS + 2];
  return append(log, line, 1 + sprintf(line, "%s %s", hex_of(id).digits, hex_of(parent).digits));
}

static bool log_change(void *log, Text path, Side before, Side after) {
  char line[2 * ID_DIGITS + 32];
  int length =
      sprintf(line, ":%06o %06o %s %s", before.mode, after.mode, hex_of(before.id).digits, hex_of(after.id).digits);
  return append(log, line, length + 1) && append(log, path.data, path.length) && append(log, "", 1);
}

napi_value log_of_push(napi_env env, napi_callback_info info) {
  napi_value arguments[2];
  Store *store;
  Text input;
  if (!get_arguments(env, info, 2, arguments) || !get_external(env, arguments[0], &store) ||
      !get_text(env, arguments[1], &input)) {
    return fail(env, "logOfPush takes a store and a Buffer");
  }
  Bytes log = {0};
  bool is_usual = walk_push(store, input, (Visitor){log_commit, log_change, &log});
  napi_value result = is_usual ? string_value(env, log.data, log.length) : NULL;
  free(log.data);
  return result;
}

napi_value tip_of_ref(napi_env env, napi_callback_info info) {
  napi_value arguments[2];
  Store *store;
  Text ref;
  Id tip;
  if (!get_arguments(env, info, 2, arguments) || !get_external(env, arguments[0], &store) ||
      !get_text(env, arguments[1], &ref)) {
    return fail(env, "tipOfRef takes a store and a Buffer");
  }
  return tip_of(store, ref, &tip) ? string_value(env, hex_of(tip).digits, ID_DIGITS) : NULL;
}

typedef struct {
  Prefilter prefilter;
  Pack *pack;
  uint32_t threads;
  double deadline_ms;
  int32_t *verdicts;
  // The verdicts, the scanners and the pack, which must not be collected while the threads use them.
  napi_ref held;
  napi_deferred promise;
  napi_async_work work;
} PackTask;

static void run_task(UNUSED napi_env env, void *data) {
  PackTask *task = data;
  prefilter_pack(&task->prefilter, task->pack, task->threads, task->deadline_ms, task->verdicts);
}

static void end_task(napi_env env, UNUSED napi_status status, void *data) {
  PackTask *task = data;
  napi_value held, verdicts;
  napi_get_reference_value(env, task->held, &held);
  napi_get_element(env, held, 0, &verdicts);
  napi_resolve_deferred(env, task->promise, verdicts);
  napi_delete_reference(env, task->held);
  napi_delete_async_work(env, task->work);
  free(task);
}

static bool hold(napi_env env, napi_value values[3], napi_ref *reference) {
  napi_value array;
  bool held = napi_create_array(env, &array) == napi_ok;
  for (int index = 0; index < 3; index++) held = held && napi_set_element(env, array, index, values[index]) == napi_ok;
  return held && napi_create_reference(env, array, 1, reference) == napi_ok;
}

napi_value pass_pack(napi_env env, napi_callback_info info) {
  napi_value arguments[4], buffer, verdicts, promise;
  PackTask *task = calloc(1, sizeof *task);
  if (task && get_arguments(env, info, 4, arguments) && get_prefilter(env, arguments[0], &task->prefilter) &&
      get_external(env, arguments[1], &task->pack) &&
      napi_get_value_uint32(env, arguments[2], &task->threads) == napi_ok &&
      napi_get_value_double(env, arguments[3], &task->deadline_ms) == napi_ok &&
      napi_create_arraybuffer(env, task->pack->count * sizeof(int32_t), (void **)&task->verdicts, &buffer) == napi_ok &&
      napi_create_typedarray(env, napi_int32_array, task->pack->count, buffer, 0, &verdicts) == napi_ok &&
      hold(env, (napi_value[]){verdicts, arguments[0], arguments[1]}, &task->held) &&
      napi_create_async_work(env, NULL, string_value(env, "passPack", 8), run_task, end_task, task, &task->work) ==
          napi_ok &&
      napi_create_promise(env, &task->promise, &promise) == napi_ok) {
    task->deadline_ms += now_ms();
    if (napi_queue_async_work(env, task->work) == napi_ok) return promise;
  }
  free(task);
  return fail(env, "passPack takes scanners with shapes, a pack, a number of threads and a time");
}
