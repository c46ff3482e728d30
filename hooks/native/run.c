// Runs a brief command without node:child_process, which takes longer to load and to call than git takes to answer.
#define _GNU_SOURCE
#include "exports.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_ARGUMENTS 64
#define PIECE_BYTES (16 * 1024)

// Each string in the text ends in a zero.
static bool split(Text text, char *strings[MOST_ARGUMENTS + 1]) {
  if (!text.length || text.data[text.length - 1]) return false;
  int count = 0;
  for (long at = 0; at < text.length; at += strlen(strings[count++]) + 1) {
    if (count == MOST_ARGUMENTS) return false;
    strings[count] = (char *)text.data + at;
  }
  strings[count] = NULL;
  return true;
}

// Gives the process's id, or 0. The files in `outputs` are the caller's to close.
static pid_t start(char **command, Text input, struct pollfd outputs[2]) {
  int pipes[3][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
  posix_spawn_file_actions_t actions;
  if (posix_spawn_file_actions_init(&actions)) return 0;
  // An empty pipe takes this much without a reader.
  bool ready = input.length <= PIPE_BUF;
  for (int stream = 0; stream < 3; stream++) {
    ready = ready && !pipe2(pipes[stream], O_CLOEXEC) &&
            !posix_spawn_file_actions_adddup2(&actions, pipes[stream][stream > 0], stream);
  }
  pid_t child;
  ready = ready && write(pipes[0][1], input.data, input.length) == input.length &&
          !posix_spawnp(&child, command[0], &actions, NULL, command, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(pipes[0][0]);
  for (int stream = 0; stream < 3; stream++) close(pipes[stream][1]);
  for (int stream = 1; stream < 3; stream++) outputs[stream - 1].fd = pipes[stream][0];
  return ready ? child : 0;
}

static bool read_to_end(struct pollfd outputs[2], Bytes texts[2], double deadline_ms, long most_bytes) {
  while (outputs[0].fd >= 0 || outputs[1].fd >= 0) {
    int ready = poll(outputs, 2, greater(0, deadline_ms - now_ms()));
    if (ready < 0 && errno == EINTR) continue;
    if (ready <= 0) return false;
    for (int stream = 0; stream < 2; stream++) {
      Bytes *text = &texts[stream];
      if (!outputs[stream].revents) continue;
      long length = reserve(text, PIECE_BYTES) ? read(outputs[stream].fd, text->data + text->length, PIECE_BYTES) : -1;
      if (length < 0 || (text->length += length) > most_bytes) return false;
      if (length > 0) continue;
      close(outputs[stream].fd);
      outputs[stream].fd = -1;
    }
  }
  return true;
}

// A process may close its outputs and go on, so waiting for its end has the deadline too.
static bool has_exited(pid_t child, int *status, double deadline_ms) {
  pid_t ended;
  while ((ended = waitpid(child, status, WNOHANG)) == 0 && now_ms() < deadline_ms) usleep(50);
  if (ended == 0 && kill(child, SIGKILL) == 0) waitpid(child, status, 0);
  return ended == child && WIFEXITED(*status);
}

napi_value run(napi_env env, napi_callback_info info) {
  napi_value arguments[4], result, code;
  Text words, input;
  char *command[MOST_ARGUMENTS + 1];
  double milliseconds;
  int32_t most_bytes;
  if (!get_arguments(env, info, 4, arguments) || !get_text(env, arguments[0], &words) || !split(words, command) ||
      !get_text(env, arguments[1], &input) || napi_get_value_double(env, arguments[2], &milliseconds) != napi_ok ||
      napi_get_value_int32(env, arguments[3], &most_bytes) != napi_ok) {
    return fail(env, "run takes a command, its input, a time and a size");
  }
  double deadline_ms = now_ms() + milliseconds;
  struct pollfd outputs[2] = {{.fd = -1, .events = POLLIN}, {.fd = -1, .events = POLLIN}};
  Bytes texts[2] = {0};
  int status;
  pid_t child = start(command, input, outputs);
  bool is_read = child && read_to_end(outputs, texts, deadline_ms, most_bytes);
  bool done = child && has_exited(child, &status, is_read ? deadline_ms : 0) && is_read &&
              napi_create_array(env, &result) == napi_ok &&
              napi_create_int32(env, WEXITSTATUS(status), &code) == napi_ok &&
              napi_set_element(env, result, 0, code) == napi_ok;
  for (int stream = 0; stream < 2; stream++) {
    done = done && set_buffer(env, result, stream + 1, text_of(&texts[stream]));
    close(outputs[stream].fd);
    free(texts[stream].data);
  }
  return done ? result : NULL;
}
