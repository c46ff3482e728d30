// Compiles expressions to a serialised Vectorscan database. Apart from the scanner because it is ten times its size.
#include <hs.h>
#include <node_api.h>
#include <stdlib.h>

static char *read_string(napi_env env, napi_value list, uint32_t index) {
  napi_value item;
  size_t length;
  if (napi_get_element(env, list, index, &item) != napi_ok ||
      napi_get_value_string_latin1(env, item, NULL, 0, &length) != napi_ok) {
    return NULL;
  }
  char *text = malloc(length + 1);
  if (text) napi_get_value_string_latin1(env, item, text, length + 1, NULL);
  return text;
}

static napi_value serialise(napi_env env, char **expressions, unsigned *ids, uint32_t count) {
  hs_database_t *database;
  hs_compile_error_t *error;
  napi_value result = NULL;
  if (hs_compile_multi((const char *const *)expressions, NULL, ids, count, HS_MODE_BLOCK, NULL, &database, &error)) {
    napi_throw_error(env, NULL, error->message);
    hs_free_compile_error(error);
    return NULL;
  }
  char *bytes;
  size_t length;
  if (hs_serialize_database(database, &bytes, &length) == HS_SUCCESS) {
    napi_create_buffer_copy(env, length, bytes, NULL, &result);
    free(bytes);
  } else {
    napi_throw_error(env, NULL, "the database could not be serialised");
  }
  hs_free_database(database);
  return result;
}

static napi_value compile(napi_env env, napi_callback_info info) {
  size_t argument_count = 1;
  napi_value list, result = NULL;
  uint32_t count = 0, read = 0;
  napi_get_cb_info(env, info, &argument_count, &list, NULL, NULL);
  napi_get_array_length(env, list, &count);

  char **expressions = calloc(count, sizeof(char *));
  unsigned *ids = calloc(count, sizeof(unsigned));
  for (; expressions && ids && read < count && (expressions[read] = read_string(env, list, read)); read++) {
    ids[read] = read;
  }
  if (count && read == count) result = serialise(env, expressions, ids, count);
  else napi_throw_error(env, NULL, "compile takes a list of strings");

  while (read) free(expressions[--read]);
  free(expressions);
  free(ids);
  return result;
}

NAPI_MODULE_INIT() {
  napi_property_descriptor function = {.utf8name = "compile", .method = compile};
  napi_define_properties(env, exports, 1, &function);
  return exports;
}
