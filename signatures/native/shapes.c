// Follows a pattern's shape through a text from many starts at once, as a set of the offsets reached so far.
#include "screen.h"

enum { END, BYTE, BYTES, REPEAT, CHOICE };

#define WORDS 12
#define OFFSETS (64 * WORDS)
#define STARTS_AT_ONCE 256

typedef struct {
  uint64_t bits[WORDS];
} Offsets;

typedef struct {
  const uint32_t *words;
  Text text;
  long *fuel;
  bool gave_up;
} Run;

static bool is_empty(const Offsets *offsets) {
  uint64_t any = 0;
  for (int word = 0; word < WORDS; word++) any |= offsets->bits[word];
  return !any;
}

static void add_all(Offsets *offsets, const Offsets *more) {
  for (int word = 0; word < WORDS; word++) offsets->bits[word] |= more->bits[word];
}

static void add_span(Offsets *offsets, long start, long end) {
  for (long at = start; at < end; at = (at | 63) + 1) {
    offsets->bits[at / 64] |= ~0ull >> (64 - lesser(64, end - at)) << at % 64;
  }
}

static bool is_in(const uint32_t *class, Text text, long at) {
  return at < text.length && class[text.data[at] / 32] >> text.data[at] % 32 & 1;
}

static void follow(Run *run, uint32_t shape, Offsets *offsets);

static void follow_byte(Run *run, const uint32_t *class, Offsets *offsets) {
  uint64_t carry = 0;
  for (int word = 0; word < WORDS; word++) {
    uint64_t kept = 0;
    for (uint64_t bits = offsets->bits[word]; bits; bits &= bits - 1) {
      int bit = __builtin_ctzll(bits);
      kept |= (uint64_t)is_in(class, run->text, 64 * word + bit) << bit;
    }
    offsets->bits[word] = kept << 1 | carry;
    carry = kept >> 63;
  }
  run->gave_up |= carry;
}

static void follow_bytes(Run *run, int64_t min, int64_t max, const uint32_t *class, Offsets *offsets) {
  Offsets reached = {0};
  long end = 0;
  for (int word = 0; word < WORDS; word++) {
    for (uint64_t bits = offsets->bits[word]; bits; bits &= bits - 1) {
      long start = 64 * word + __builtin_ctzll(bits);
      end = greater(end, start);
      while (end - start < max && end < OFFSETS && is_in(class, run->text, end)) end++;
      if (end == OFFSETS) run->gave_up = true;
      else if (end - start >= min) add_span(&reached, start + min, end + 1);
    }
  }
  *offsets = reached;
}

static void follow_repeat(Run *run, uint32_t min, uint32_t max, uint32_t body, Offsets *offsets) {
  Offsets reached = {0};
  for (uint32_t count = 0; !run->gave_up; count++) {
    if (count >= min) {
      // An offset that fewer turns reached can do all that it could do now.
      for (int word = 0; word < WORDS; word++) offsets->bits[word] &= ~reached.bits[word];
      add_all(&reached, offsets);
    }
    if (count == max || is_empty(offsets)) break;
    follow(run, body, offsets);
  }
  *offsets = reached;
}

static void follow_choice(Run *run, uint32_t count, const uint32_t *options, Offsets *offsets) {
  Offsets reached = {0};
  for (uint32_t option = 0; option < count; option++) {
    Offsets these = *offsets;
    follow(run, options[option], &these);
    add_all(&reached, &these);
  }
  *offsets = reached;
}

static void follow(Run *run, uint32_t shape, Offsets *offsets) {
  for (const uint32_t *part = run->words + shape;;) {
    run->gave_up |= --*run->fuel < 0;
    if (*part == END || run->gave_up || is_empty(offsets)) return;
    if (*part == BYTE) {
      follow_byte(run, run->words + part[1], offsets);
      part += 2;
    } else if (*part == BYTES) {
      follow_bytes(run, part[1], part[2], run->words + part[3], offsets);
      part += 4;
    } else if (*part == REPEAT) {
      follow_repeat(run, part[1], part[2], part[3], offsets);
      part += 4;
    } else {
      follow_choice(run, part[1], part + 2, offsets);
      part += 2 + part[1];
    }
  }
}

static bool may_match(const Shapes *shapes, uint32_t shape, Text text, Span starts, long *fuel) {
  if (!shape) return true;
  long end = lesser(starts.end, text.length + 1);
  for (long first = greater(0, starts.start); first < end; first += STARTS_AT_ONCE) {
    Run run = {(const uint32_t *)shapes, {text.data + first, text.length - first}, fuel, false};
    Offsets offsets = {0};
    add_span(&offsets, 0, lesser(end - first, STARTS_AT_ONCE));
    follow(&run, shape, &offsets);
    if (run.gave_up || !is_empty(&offsets)) return true;
  }
  return false;
}

// Looks backwards from where a run would have to reach, and so skips most of ordinary text.
static bool has_run(const uint32_t *class, long length, Text text, Span starts) {
  for (long start = greater(0, starts.start), at; start < starts.end; start = at + 1) {
    for (at = start + length - 1; at >= start && is_in(class, text, at);) at--;
    if (at < start) return true;
  }
  return false;
}

bool anchor_may_match(const Shapes *shapes, uint32_t id, Text text, long first_end, long last_end, long *fuel) {
  const struct Anchor *anchor = &shapes->anchors[id];
  Span starts = {first_end - anchor->reach, last_end + 1};
  Span around = {starts.start - CONTEXT_LENGTH, starts.end + anchor->max_length + CONTEXT_LENGTH};
  Span values = {starts.start, starts.end + anchor->value_lead};
  const uint32_t *value_class = (const uint32_t *)shapes + anchor->value_class;
  if (--*fuel < 0) return true;
  // Only a short cut, which settles most leads.
  if (anchor->value_length && !has_run(value_class, anchor->value_length, text, values)) return false;
  return may_match(shapes, anchor->shape, text, starts, fuel) &&
         may_match(shapes, anchor->near_shape, text, around, fuel);
}
