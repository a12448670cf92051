/* netling serve, as help and the parser see it. The work is done in app/server. */
#include "command.h"

const Command SERVE = {
    .name = "serve",
    .operands = "[MODEL]",
    .most = 1,
    .purpose = "answer over HTTP, and learn from labelled rows meanwhile",
    .examples = "  netling serve yield.netling --port 8080\n"
                "  netling serve yield.netling --learn yield-live --data plots.csv\n"
                "  netling serve --new 2,2,1\n",
    .run = run_in_server,
};
