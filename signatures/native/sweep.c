// Screens the blobs and commits of a pack on several threads. Each base comes before its deltas, so every entry is
// inflated once, and a delta's plain text is searched only around its changes.
#include "git-objects.h"
#include "screen.h"
#include <pthread.h>
#include <stdatomic.h>

// The verdicts. Any other is the place of a witness: the object is clean if a scan finds that one clean.
#define UNPROVEN (-1)
#define CLEAN (-2)

#define NONE (-1)
#define MOST_THREADS 4
#define READ_AHEAD (16 * 1024)
// What one thread may hold of bases that have deltas still to come. Each level also counts for this much.
#define MOST_HELD_BYTES (16 * 1024 * 1024)
#define LEVEL_BYTES (32 * 1024)

// Members are numbered in the order in which the pack holds them.
typedef struct {
  long offset;
  int32_t place, first_delta, next;
} Member;

typedef struct Sweep Sweep;

typedef struct {
  Sweep *sweep;
  Screen screen;
  PackReader reader;
  Bytes changes;
} Worker;

struct Sweep {
  const Pack *pack;
  Member *members;
  // Roots are chained by `next`, as are the deltas of one base.
  _Atomic int32_t next_root;
  int32_t *verdicts;
  long longest_anchor;
  double deadline_ms;
  uint32_t thread_count;
  Worker workers[MOST_THREADS];
  napi_ref arguments;
  napi_deferred promise;
  napi_async_work work;
};

typedef struct {
  Bytes content;
  // CLEAN, or the object whose scan tells whether this one's plain text holds a match.
  int32_t witness;
  // No rule that has an anchor in the plain text matches more than this.
  long longest;
} Version;

// A match is judged by itself and its context. If those touch no change, the base has the same match. If they do, its
// anchor either touches the change, or lies in the base too and so counts in `longest`.
static bool changes_may_hold_match(Worker *worker, const Version *base, Version *version) {
  Text text = text_of(&version->content);
  long context = 1 + greater(worker->sweep->longest_anchor, base->longest ? base->longest + CONTEXT_LENGTH : 0);
  const Span *changes = (const Span *)worker->changes.data;
  bool perhaps = false;
  for (long index = 0, count = worker->changes.length / sizeof(Span); index < count; index++) {
    long start = greater(0, changes[index].start - context);
    while (index + 1 < count && changes[index + 1].start - changes[index].end <= 2 * context) index++;
    Span part = {start, lesser(text.length, changes[index].end + context)};
    perhaps |= may_hold_match(&worker->screen, text, part, &version->longest);
  }
  return perhaps;
}

static void judge(Worker *worker, int32_t place, const Version *base, Version *version) {
  Text text = text_of(&version->content);
  // Of the whole: decoded parts become neighbours however far apart they lie.
  bool may_hide = may_hide_match(&worker->screen, text);
  version->longest = base ? base->longest : 0;
  bool may_hold = base ? changes_may_hold_match(worker, base, version)
                       : may_hold_match(&worker->screen, text, (Span){0, text.length}, &version->longest);
  version->witness = may_hold ? place : base ? base->witness : CLEAN;
  worker->sweep->verdicts[place] = may_hide || may_hold ? UNPROVEN : version->witness;
}

static bool read_version(Worker *worker, long offset, const Version *base, Version *version) {
  Entry entry;
  if (now_ms() > worker->sweep->deadline_ms || !read_entry(&worker->reader, offset, &entry)) return false;
  if (!base) return read_whole(&worker->reader, &entry, &version->content);
  return read_delta(&worker->reader, &entry, text_of(&base->content), &version->content, &worker->changes);
}

// Goes on to a member's last delta in a loop, so that a long chain holds only two versions.
static void visit(Worker *worker, int32_t number, const Version *base, long room) {
  const Member *members = worker->sweep->members;
  Version versions[2] = {0};
  for (int turn = 0; number != NONE; turn = !turn) {
    if (!read_version(worker, members[number].offset, base, &versions[turn])) break;
    judge(worker, members[number].place, base, &versions[turn]);
    base = &versions[turn];
    long left = room - LEVEL_BYTES - versions[0].content.capacity - versions[1].content.capacity;
    for (number = members[number].first_delta; number != NONE && members[number].next != NONE;) {
      if (left > 0) visit(worker, number, base, left);
      number = members[number].next;
    }
  }
  free(versions[0].content.data);
  free(versions[1].content.data);
}

static void *visit_roots(void *data) {
  Worker *worker = data;
  Sweep *sweep = worker->sweep;
  for (int32_t root = sweep->next_root; root != NONE;) {
    if (!atomic_compare_exchange_weak(&sweep->next_root, &root, sweep->members[root].next)) continue;
    visit(worker, root, NULL, MOST_HELD_BYTES);
    root = sweep->next_root;
  }
  return NULL;
}

static int by_offset(const void *a, const void *b) {
  long first = ((const Member *)a)->offset, second = ((const Member *)b)->offset;
  return (first > second) - (first < second);
}

// Each member joins at most one chain. Deltas that form a circle have no root, and so are never visited.
static void link_members(Sweep *sweep, PackReader *reader) {
  Member *members = sweep->members;
  long count = sweep->pack->count;
  for (long place = 0; place < count; place++) {
    members[place] = (Member){offset_at(sweep->pack, place), place, NONE, NONE};
  }
  qsort(members, count, sizeof(Member), by_offset);

  for (int32_t number = 0, last_root = NONE; number < count; number++) {
    Entry entry;
    if (!read_entry(reader, members[number].offset, &entry)) continue;
    if (entry.type == BLOB || entry.type == COMMIT) {
      if (last_root == NONE) sweep->next_root = number;
      else members[last_root].next = number;
      last_root = number;
    } else if (entry.base_offset) {
      Member *base = number > 0 && members[number - 1].offset == entry.base_offset
                         ? &members[number - 1]
                         : bsearch(&(Member){.offset = entry.base_offset}, members, count, sizeof(Member), by_offset);
      if (!base) continue;
      members[number].next = base->first_delta;
      base->first_delta = number;
    }
  }
}

static void run_sweep(napi_env env, void *data) {
  Sweep *sweep = data;
  if (!sweep->thread_count || !(sweep->members = calloc(sweep->pack->count, sizeof(Member)))) return;
  link_members(sweep, &sweep->workers[0].reader);
  pthread_t threads[MOST_THREADS];
  uint32_t started = 1;
  for (; started < sweep->thread_count; started++) {
    if (pthread_create(&threads[started], NULL, visit_roots, &sweep->workers[started])) break;
  }
  visit_roots(&sweep->workers[0]);
  while (--started) pthread_join(threads[started], NULL);
  free(sweep->members);
}

static void end_sweep(napi_env env, napi_status status, void *data) {
  Sweep *sweep = data;
  napi_value arguments, verdicts;
  napi_get_reference_value(env, sweep->arguments, &arguments);
  napi_get_element(env, arguments, 0, &verdicts);
  napi_resolve_deferred(env, sweep->promise, verdicts);
  for (Worker *worker = sweep->workers; worker < sweep->workers + MOST_THREADS; worker++) {
    for (int index = 0; index < MOST_SCANNERS; index++) hs_free_scratch(worker->screen.scanners[index].scratch);
    close_reader(&worker->reader);
    free(worker->changes.data);
  }
  napi_delete_reference(env, sweep->arguments);
  napi_delete_async_work(env, sweep->work);
  free(sweep);
}

static bool add_worker(Sweep *sweep, const Screen *screen) {
  Worker *worker = &sweep->workers[sweep->thread_count];
  *worker = (Worker){sweep, {.count = screen->count}, {.pack = sweep->pack, .read_ahead = READ_AHEAD}};
  for (uint32_t index = 0; index < screen->count; index++) {
    const Scanner *scanner = &screen->scanners[index];
    worker->screen.scanners[index] = (Scanner){scanner->database, NULL, scanner->shapes};
    if (hs_clone_scratch(scanner->scratch, &worker->screen.scanners[index].scratch)) return false;
    sweep->longest_anchor = greater(sweep->longest_anchor, scanner->shapes->longest_anchor);
  }
  sweep->thread_count++;
  return true;
}

// Keeps the verdicts, the scanners and the pack from being collected while the threads use them.
static bool hold(napi_env env, napi_value values[3], napi_ref *reference) {
  napi_value array;
  bool held = napi_create_array(env, &array) == napi_ok;
  for (int index = 0; index < 3; index++) held = held && napi_set_element(env, array, index, values[index]) == napi_ok;
  return held && napi_create_reference(env, array, 1, reference) == napi_ok;
}

napi_value sweep(napi_env env, napi_callback_info info) {
  napi_value arguments[4], buffer, verdicts, name, promise;
  Screen screen;
  Pack *pack;
  uint32_t threads;
  double milliseconds;
  Sweep *sweep;
  if (!get_arguments(env, info, 4, arguments) || !get_screen(env, arguments[0], &screen) ||
      !get_external(env, arguments[1], &pack) || napi_get_value_uint32(env, arguments[2], &threads) != napi_ok ||
      napi_get_value_double(env, arguments[3], &milliseconds) != napi_ok || !(sweep = calloc(1, sizeof *sweep))) {
    return fail(env, "sweep takes scanners with shapes, a pack, a number of threads and a time");
  }
  *sweep = (Sweep){.pack = pack, .next_root = NONE, .deadline_ms = now_ms() + milliseconds};
  if (napi_create_arraybuffer(env, pack->count * sizeof(int32_t), (void **)&sweep->verdicts, &buffer) != napi_ok ||
      napi_create_typedarray(env, napi_int32_array, pack->count, buffer, 0, &verdicts) != napi_ok ||
      !hold(env, (napi_value[]){verdicts, arguments[0], arguments[1]}, &sweep->arguments) ||
      napi_create_string_latin1(env, "sweep", NAPI_AUTO_LENGTH, &name) != napi_ok ||
      napi_create_async_work(env, NULL, name, run_sweep, end_sweep, sweep, &sweep->work) != napi_ok ||
      napi_create_promise(env, &sweep->promise, &promise) != napi_ok) {
    free(sweep);
    return fail(env, "out of memory");
  }
  for (long place = 0; place < pack->count; place++) sweep->verdicts[place] = UNPROVEN;
  while (sweep->thread_count < lesser(threads, MOST_THREADS) && add_worker(sweep, &screen)) continue;
  return napi_queue_async_work(env, sweep->work) == napi_ok ? promise : fail(env, "the sweep could not be started");
}
