// Reads one expression per line and writes a serialised Vectorscan database, in which a line's number from 0 is its id.
// A program and no addon, because Debian's static compiler library cannot be linked into a shared object.
#include <hs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  return 1;
}

int main(void) {
  const char **expressions = NULL;
  unsigned *ids = NULL, count = 0;
  size_t capacity = 0;
  for (char *line = NULL; getline(&line, &capacity, stdin) > 0; line = NULL, capacity = 0, count++) {
    expressions = realloc(expressions, (count + 1) * sizeof *expressions);
    ids = realloc(ids, (count + 1) * sizeof *ids);
    if (!expressions || !ids) return fail("out of memory");
    line[strcspn(line, "\n")] = '\0';
    expressions[count] = line;
    ids[count] = count;
  }

  hs_database_t *database;
  hs_compile_error_t *error;
  if (hs_compile_multi(expressions, NULL, ids, count, HS_MODE_BLOCK, NULL, &database, &error) != HS_SUCCESS) {
    return fail(error->message);
  }
  char *bytes;
  size_t length;
  if (hs_serialize_database(database, &bytes, &length) != HS_SUCCESS || fwrite(bytes, 1, length, stdout) != length ||
      fflush(stdout) != 0) {
    return fail("the database could not be written");
  }
  return 0;
}
