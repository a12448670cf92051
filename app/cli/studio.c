/* netling studio, as help and the parser see it. The work is done in app/server/studio. */
#include "command.h"

const Command STUDIO = {
    .name = "studio",
    .operands = "[DATA]",
    .most = 1,
    .purpose = "open the workbench in a browser, on this folder's files",
    .examples = "  netling studio plots.csv\n",
    .run = run_in_server,
};
