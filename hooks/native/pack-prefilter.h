#pragma once
#include "../../signatures/native/prefilter.h"
#include "git-objects.h"

// The verdicts. Any other is the place of a witness: the object is clean if a scan finds that one clean.
#define UNPROVEN (-1)
#define CLEAN (-2)

// Gives a verdict for each place in the pack. Trees, tags and whatever the time does not allow are unproven.
void prefilter_pack(const Prefilter *prefilter, const Pack *pack, long threads, double deadline_ms, int32_t *verdicts);
