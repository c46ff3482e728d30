// hooks/git/addon.ts describes these from the outside.
#pragma once
#include "../../signatures/native/exports.h"

Export open_pack, find_in_pack, read_packed, open_store, read_stored, log_of_push, tip_of_ref, pass_pack, run;
