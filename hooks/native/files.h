// Reading files. A path that is too long becomes an empty one, which names nothing.
#pragma once
#include "../../signatures/native/bytes.h"
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef char Path[PATH_MAX];

__attribute__((format(printf, 2, 3))) static inline const char *path_of(Path path, const char *format, ...) {
  va_list parts;
  va_start(parts, format);
  int length = vsnprintf(path, PATH_MAX, format, parts);
  va_end(parts);
  if (length < 0 || length >= PATH_MAX) path[0] = 0;
  return path;
}

static inline bool exists(const char *path) { return access(path, F_OK) == 0; }

static inline int open_file(const char *path, long *size) {
  struct stat status;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  *size = file >= 0 && fstat(file, &status) == 0 ? status.st_size : 0;
  return file;
}

static inline bool read_at(int file, long offset, long length, Bytes *bytes) {
  bytes->length = 0;
  if (!reserve(bytes, length) || pread(file, bytes->data, length, offset) != length) return false;
  bytes->length = length;
  return true;
}

static inline bool read_file(const char *path, long most_bytes, Bytes *bytes) {
  long size;
  int file = open_file(path, &size);
  if (file < 0) return false;
  bool is_read = size <= most_bytes && read_at(file, 0, size, bytes);
  close(file);
  return is_read;
}
