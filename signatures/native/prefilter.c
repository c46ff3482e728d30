// Looks where signatures/matcher.ts looks, for anything that has the shape of a rule's pattern.
#include "prefilter.h"

// Far more steps than ordinary text takes. Crafted text is left to the scanner, which a deadline can interrupt.
#define FUEL 200000

typedef struct {
  Prefilter *prefilter;
  Shapes shapes;
  Text text;
  long offset, *longest;
  bool found;
} Search;

// The decodings that may still be applied.
typedef struct {
  int base64, escapes;
  bool utf16;
} Allowance;

bool load_database(Scanner *scanner, Text database) {
  return hs_deserialize_database((const char *)database.data, database.length, &scanner->database) == HS_SUCCESS &&
         hs_alloc_scratch(scanner->database, &scanner->scratch) == HS_SUCCESS;
}

static Allowance fresh(int base64) { return (Allowance){base64, 2, true}; }

static int on_anchor(unsigned id, UNUSED unsigned long long start, unsigned long long end, UNUSED unsigned flags,
                     void *context) {
  Search *search = context;
  const Anchor *anchor = anchor_of(search->shapes, id);
  *search->longest = greater(*search->longest, anchor ? anchor->max_length : MAX_OBJECT_BYTES);
  if (search->found) return 0;
  long last = search->offset + end;
  search->found = anchor_may_match(search->shapes, id, search->text, last, last, &search->prefilter->fuel);
  return 0;
}

bool may_hold_match(Prefilter *prefilter, Text text, Span part, long *longest) {
  Search search = {.prefilter = prefilter, .text = text, .offset = part.start, .longest = longest};
  for (Scanner *scanner = prefilter->scanners; scanner < prefilter->scanners + prefilter->count; scanner++) {
    search.shapes = scanner->shapes;
    const char *start = (const char *)text.data + part.start;
    if (hs_scan(scanner->database, start, part.end - part.start, 0, scanner->scratch, on_anchor, &search)) {
      *longest = MAX_OBJECT_BYTES;
      return true;
    }
  }
  return search.found;
}

static bool views_may_match(Prefilter *prefilter, Text text, Allowance allowance);

// Leaves the view empty.
static bool view_may_match(Prefilter *prefilter, Bytes *view, Allowance allowance) {
  Text text = text_of(view);
  long longest = 0;
  view->length = 0;
  return text.length &&
         (may_hold_match(prefilter, text, (Span){0, text.length}, &longest) || views_may_match(prefilter, text, allowance));
}

static bool views_may_match(Prefilter *prefilter, Text text, Allowance allowance) {
  Bytes view = {0};
  bool perhaps = false, more = false, archive = false;
  if (allowance.utf16) {
    perhaps = !narrow_utf16(text, &view) ||
              view_may_match(prefilter, &view, (Allowance){allowance.base64, allowance.escapes, false});
  }
  if (!perhaps && allowance.escapes) {
    perhaps = !unescape_text(text, &view, &more) ||
              view_may_match(prefilter, &view, (Allowance){allowance.base64, more ? allowance.escapes - 1 : 0, false});
  }
  if (!perhaps) {
    perhaps = !decode_base64(text, &view, &archive) || archive || (view.length && !allowance.base64) ||
              view_may_match(prefilter, &view, fresh(allowance.base64 - 1));
  }
  free(view.data);
  return perhaps;
}

bool may_hide_match(Prefilter *prefilter, Text text) {
  prefilter->fuel = FUEL + text.length;
  return is_archive(text) || views_may_match(prefilter, text, fresh(BASE64_DEPTH));
}

bool passes_prefilter(Prefilter *prefilter, Text text) {
  long longest = 0;
  return text.length <= MAX_OBJECT_BYTES && !may_hide_match(prefilter, text) &&
         !may_hold_match(prefilter, text, (Span){0, text.length}, &longest);
}
