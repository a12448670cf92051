/* Under NETLING_EVENTS=json, notes, progress and a failure go to standard error as JSON, one object
 * to a line, for a program such as the workbench to read. */
#pragma once

#include "netling.h"

bool events_wanted(void);
void event_progress(const netling_progress *state, double seconds);
/* The errors of a finished fit at up to a thousand of its epochs, of which progress shows few. */
void event_history(const netling_model *model);
void event_failure(const netling_error *error);
