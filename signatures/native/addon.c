#include "addon.h"

// OpenSSL's, without node:crypto, which is slow to load. Unlike SHA256(), these need no set-up of its providers.
extern int SHA256_Init(void *state) FROM_NODE;
extern int SHA256_Update(void *state, const void *bytes, size_t length) FROM_NODE;
extern int SHA256_Final(unsigned char *digest, void *state) FROM_NODE;

napi_value sha256(napi_env env, napi_callback_info info) {
  napi_value argument, result;
  Text text;
  void *digest;
  // More than twice the size of a SHA256_CTX.
  uint64_t state[32];
  if (!SHA256_Init || !SHA256_Update || !SHA256_Final || !get_arguments(env, info, 1, &argument) ||
      !get_text(env, argument, &text) || napi_create_buffer(env, 32, &digest, &result) != napi_ok ||
      !SHA256_Init(state) || !SHA256_Update(state, text.data, text.length) || !SHA256_Final(digest, state)) {
    return fail(env, "could not compute a SHA-256");
  }
  return result;
}

NAPI_MODULE_INIT() {
  napi_property_descriptor functions[] = {
      {.utf8name = "open", .method = open_scanner},
      {.utf8name = "scan", .method = scan},
      {.utf8name = "sha256", .method = sha256},
      {.utf8name = "setShapes", .method = set_shapes},
      {.utf8name = "isClean", .method = is_clean},
      {.utf8name = "viewsOf", .method = views_of},
      {.utf8name = "openPack", .method = open_pack},
      {.utf8name = "findInPack", .method = find_in_pack},
      {.utf8name = "readPacked", .method = read_packed},
      {.utf8name = "openStore", .method = open_store},
      {.utf8name = "readStored", .method = read_stored},
      {.utf8name = "logOfPush", .method = log_of_push},
      {.utf8name = "tipOfRef", .method = tip_of_ref},
      {.utf8name = "sweep", .method = sweep},
      {.utf8name = "run", .method = run},
  };
  napi_define_properties(env, exports, sizeof functions / sizeof *functions, functions);
  return exports;
}
