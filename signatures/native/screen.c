// Looks where signatures/matcher.ts looks, for anything that has the shape of a rule's pattern.
#include "screen.h"

// Far more steps than ordinary text takes. Crafted text is left to the scanner, which a deadline can interrupt.
#define FUEL 200000

typedef struct {
  Screen *screen;
  const Shapes *shapes;
  Text text;
  long offset, *longest;
  bool found;
} Search;

// The decodings that may still be applied.
typedef struct {
  int base64, escapes;
  bool utf16;
} Allowance;

static Allowance fresh(int base64) { return (Allowance){base64, 2, true}; }

static int on_anchor(unsigned id, unsigned long long unused, unsigned long long end, unsigned flags, void *context) {
  Search *search = context;
  *search->longest = greater(*search->longest, search->shapes->anchors[id].max_length);
  if (search->found) return 0;
  long last = search->offset + end;
  search->found = anchor_may_match(search->shapes, id, search->text, last, last, &search->screen->fuel);
  return 0;
}

bool may_hold_match(Screen *screen, Text text, Span part, long *longest) {
  Search search = {screen, NULL, text, part.start, longest, false};
  for (Scanner *scanner = screen->scanners; scanner < screen->scanners + screen->count; scanner++) {
    search.shapes = scanner->shapes;
    const char *start = (const char *)text.data + part.start;
    if (hs_scan(scanner->database, start, part.end - part.start, 0, scanner->scratch, on_anchor, &search)) {
      *longest = MAX_OBJECT_BYTES;
      return true;
    }
  }
  return search.found;
}

static bool views_may_match(Screen *screen, Text text, Allowance allowance);

// Leaves the view empty.
static bool view_may_match(Screen *screen, Bytes *view, Allowance allowance) {
  Text text = text_of(view);
  long longest = 0;
  view->length = 0;
  return text.length &&
         (may_hold_match(screen, text, (Span){0, text.length}, &longest) || views_may_match(screen, text, allowance));
}

static bool views_may_match(Screen *screen, Text text, Allowance allowance) {
  Bytes view = {0};
  bool perhaps = false, more = false, archive = false;
  if (allowance.utf16) {
    perhaps = !narrow_utf16(text, &view) ||
              view_may_match(screen, &view, (Allowance){allowance.base64, allowance.escapes, false});
  }
  if (!perhaps && allowance.escapes) {
    perhaps = !unescape_text(text, &view, &more) ||
              view_may_match(screen, &view, (Allowance){allowance.base64, more ? allowance.escapes - 1 : 0, false});
  }
  if (!perhaps) {
    perhaps = !decode_base64(text, &view, &archive) || archive || (view.length && !allowance.base64) ||
              view_may_match(screen, &view, fresh(allowance.base64 - 1));
  }
  free(view.data);
  return perhaps;
}

bool may_hide_match(Screen *screen, Text text) {
  screen->fuel = FUEL + text.length;
  return is_archive(text) || views_may_match(screen, text, fresh(BASE64_DEPTH));
}

bool screens_clean(Screen *screen, Text text) {
  long longest = 0;
  return text.length <= MAX_OBJECT_BYTES && !may_hide_match(screen, text) &&
         !may_hold_match(screen, text, (Span){0, text.length}, &longest);
}

bool get_screen(napi_env env, napi_value scanners, Screen *screen) {
  if (napi_get_array_length(env, scanners, &screen->count) != napi_ok || screen->count > MOST_SCANNERS) return false;
  for (uint32_t index = 0; index < screen->count; index++) {
    napi_value element;
    Scanner *scanner;
    if (napi_get_element(env, scanners, index, &element) != napi_ok || !get_external(env, element, &scanner) ||
        !scanner->shapes) {
      return false;
    }
    screen->scanners[index] = *scanner;
  }
  return screen->count > 0;
}

napi_value set_shapes(napi_env env, napi_callback_info info) {
  napi_value arguments[2];
  Scanner *scanner;
  Text shapes;
  if (!get_arguments(env, info, 2, arguments) || !get_external(env, arguments[0], &scanner) ||
      !get_text(env, arguments[1], &shapes) || scanner->shapes || !(scanner->shapes = malloc(shapes.length))) {
    return fail(env, "setShapes takes a scanner that has none, and a Buffer");
  }
  memcpy(scanner->shapes, shapes.data, shapes.length);
  return NULL;
}

napi_value is_clean(napi_env env, napi_callback_info info) {
  napi_value arguments[2], result;
  Screen screen;
  Text text;
  if (!get_arguments(env, info, 2, arguments) || !get_screen(env, arguments[0], &screen) ||
      !get_text(env, arguments[1], &text)) {
    return fail(env, "isClean takes scanners with shapes, and a Buffer");
  }
  return napi_get_boolean(env, screens_clean(&screen, text), &result) == napi_ok ? result : NULL;
}
