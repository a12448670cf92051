/* From the words of a command line to a Call, by the library's table of options. */
#pragma once

#include "command.h"

/* The program's own flags, which the library has no use for. */
extern const netling_option JSON_FLAG, QUIET_FLAG, HELP_FLAG;

/* The library's options and then those flags; NULL past the end. */
const netling_option *any_option_at(size_t index);
/* The command's option of that name, or NULL. */
const netling_option *option_named(const Command *command, const char *name);

/* `words` follow the program's name, end with NULL, and must outlive the call. If help is asked
 * for, the call may have no command. Release the call whether or not this succeeds. */
bool call_parse(Call *call, char *const *words, size_t count);
void call_release(Call *call);
