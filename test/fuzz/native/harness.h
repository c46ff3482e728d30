// What the libFuzzer targets share. Each runs in a scratch folder of its own: see targets.ts.
#pragma once
#define _GNU_SOURCE
#include "../../../hooks/native/git-push.h"
#include "../../../hooks/native/pack-prefilter.h"
#include <assert.h>
#include <errno.h>

void fuzz(Text input);

// Takes a length of two bytes, and then up to that many, off the input. A copy, so that ASan guards both of its ends.
Text take_part(Text *input);
void write_file(const char *path, Text content);
// With the pinned pack.
Prefilter *pinned_prefilter(void);
