/* Every option, once: this table drives parsing, help, forms and the reference page. */
#include "base/options.h"

#define COLUMNS "columns", "fit"
#define TASK "task", "fit"
#define DEFAULT_FIT "the default fit", "fit"
#define BY_HAND "one network, by hand", "fit"
#define RUNNING "while one network trains", "fit"
#define READING "reading", "inspect fit predict score"

#define NO_RANGE 0, 0
#define ANY_COUNT 1, 1e9

static const netling_option TABLE[OPTION_COUNT] = {
    [OPTION_TARGET] = {"target", NETLING_LIST, "COL,...", NULL, "columns", "fit inspect",
                       "what to predict, by name or number from 1; else the last column", NO_RANGE},
    [OPTION_INPUTS] = {"inputs", NETLING_LIST, "COL,...", NULL, COLUMNS,
                       "what to predict from; else every other useful column", NO_RANGE},
    [OPTION_IGNORE] = {"ignore", NETLING_LIST, "COL,...", NULL, COLUMNS, "columns to leave out",
                       NO_RANGE},
    [OPTION_CATEGORICAL] = {"categorical", NETLING_LIST, "COL,...", NULL, "columns", "fit inspect",
                            "columns whose values are names, even if they look like numbers",
                            NO_RANGE},
    [OPTION_WEIGHT] = {"weight", NETLING_TEXT, "COL", NULL, COLUMNS,
                       "a column that says how much each row counts", NO_RANGE},
    [OPTION_TREND] = {"trend", NETLING_FLAG, NULL, "no", COLUMNS,
                      "let dates give a long-term trend, besides season, weekday and time of day",
                      NO_RANGE},

    [OPTION_TASK] = {"task", NETLING_CHOICE, "regression|classification", NULL, TASK,
                     "else classification for a text target or one with two values", NO_RANGE},
    [OPTION_TRANSFORM] = {"transform", NETLING_CHOICE, "log|none", "none", TASK,
                          "fit the target's logarithm, so that relative errors count", NO_RANGE},
    [OPTION_BOUNDS] = {"bounds", NETLING_TEXT, "LO,HI", NULL, TASK,
                       "limits for predictions and intervals; either may be empty", NO_RANGE},

    [OPTION_EFFORT] = {"effort", NETLING_CHOICE, "quick|standard|best", "standard", DEFAULT_FIT,
                       "how much work to trade for accuracy", NO_RANGE},
    [OPTION_TIME] = {"time", NETLING_NUMBER, "SECONDS", NULL, DEFAULT_FIT,
                     "finish training within this time", 1e-3, 1e9},
    [OPTION_FOLDS] = {"folds", NETLING_INTEGER, "K", NULL, DEFAULT_FIT,
                      "how many parts of the rows to hold out in turn", 2, 100},
    [OPTION_GROUP] = {"group", NETLING_TEXT, "COL", NULL, DEFAULT_FIT,
                      "hold out rows that share this column's value together", NO_RANGE},
    [OPTION_LEVEL] = {"level", NETLING_NUMBER, "P", "0.9", DEFAULT_FIT,
                      "the share of cases that an interval should hold", 0.01, 0.999},
    [OPTION_HELD_OUT] = {"held-out", NETLING_OUTPUT, "FILE.csv", NULL, DEFAULT_FIT,
                         "write each row's prediction by networks that never trained on it",
                         NO_RANGE},

    [OPTION_HIDDEN] = {"hidden", NETLING_TEXT, "N[,N...]|0|rule", NULL, BY_HAND,
                       "units in each hidden layer; 0 for none, rule for the rule of thumb",
                       NO_RANGE},
    [OPTION_RULE_FACTOR] = {"rule-factor", NETLING_NUMBER, "F", "5", BY_HAND,
                            "for --hidden rule: 2 for exact data, up to 50 for very noisy data", 1,
                            1000},
    [OPTION_ACTIVATION] = {"activation", NETLING_CHOICE, "tanh|sigmoid|relu|silu", "tanh", BY_HAND,
                           "of the hidden units", NO_RANGE},
    [OPTION_OUTPUT] = {"output", NETLING_CHOICE, "linear|sigmoid", "linear", BY_HAND,
                       "of the output units; sigmoid ones learn by squared error", NO_RANGE},
    [OPTION_SOLVER] = {"solver", NETLING_CHOICE, "adam|sgd|rprop|lbfgs|lm|bayes", NULL, BY_HAND,
                       "else chosen from the size of the network and table", NO_RANGE},
    [OPTION_EPOCHS] = {"epochs", NETLING_INTEGER, "N", NULL, BY_HAND,
                       "the most passes over the training rows", ANY_COUNT},
    [OPTION_BATCH] = {"batch", NETLING_INTEGER, "N", NULL, BY_HAND,
                      "rows for each step of adam or sgd", ANY_COUNT},
    [OPTION_RATE] = {"rate", NETLING_NUMBER, "R", NULL, BY_HAND, "the learning rate of adam or sgd",
                     1e-12, 1e12},
    [OPTION_MOMENTUM] = {"momentum", NETLING_NUMBER, "M", "0.9", BY_HAND,
                         "the share of the last step that adam or sgd repeats", 0, 0.9999},
    [OPTION_DECAY] = {"decay", NETLING_NUMBER, "D", "0", BY_HAND,
                      "how strongly weights are drawn to zero", 0, 1e6},
    [OPTION_FLAT_SPOT] = {"flat-spot", NETLING_NUMBER, "S", "0", BY_HAND,
                          "added to the slope of sigmoid units, so that none gets stuck", 0, 1},
    [OPTION_NO_SHUFFLE] = {"no-shuffle", NETLING_FLAG, NULL, "no", BY_HAND,
                           "present the rows in the table's order", NO_RANGE},
    [OPTION_RESTARTS] = {"restarts", NETLING_INTEGER, "N", "1", BY_HAND,
                         "train from this many random starts and keep the best", 1, 10000},
    [OPTION_GOAL] = {"goal", NETLING_NUMBER, "RMSE", NULL, BY_HAND,
                     "stop at this error on the training rows, in the target's units", 0, 1e300},
    [OPTION_CONTROL] = {"control", NETLING_INPUT, "FRACTION|FILE", NULL, BY_HAND,
                        "rows that stop training and give the error; else 0.2, or 0 under 20 rows",
                        NO_RANGE},
    [OPTION_SCALE] = {"scale", NETLING_CHOICE, "standard|none", "standard", BY_HAND,
                      "whether inputs and targets are standardised", NO_RANGE},

    [OPTION_REPORT_EVERY] = {"report-every", NETLING_INTEGER, "N", NULL, RUNNING,
                             "print the errors every N epochs", ANY_COUNT},
    [OPTION_VALIDATE_EVERY] = {"validate-every", NETLING_INTEGER, "N", "1", RUNNING,
                               "measure the control error every N epochs", ANY_COUNT},
    [OPTION_SNAPSHOT_EVERY] = {"snapshot-every", NETLING_INTEGER, "N", NULL, RUNNING,
                               "save a snapshot every N epochs", ANY_COUNT},
    [OPTION_SNAPSHOTS] = {"snapshots", NETLING_OUTPUT, "DIR", "snapshots", RUNNING,
                          "the folder for snapshots", NO_RANGE},
    [OPTION_RESUME] = {"resume", NETLING_INPUT, "SNAPSHOT", NULL, RUNNING,
                       "carry on from a snapshot, with the options that made it", NO_RANGE},
    [OPTION_HISTORY] = {"history", NETLING_OUTPUT, "FILE.csv", NULL, RUNNING,
                        "write the errors of each epoch", NO_RANGE},

    [OPTION_BARE] = {"bare", NETLING_FLAG, NULL, "no", "predicting", "predict",
                     "leave out the interval and the outside flag, and their cost", NO_RANGE},
    [OPTION_AT] = {"at", NETLING_LIST, "COL=VALUE", NULL, "curves", "curve",
                   "hold an input at this value; else at its median or commonest", NO_RANGE},
    [OPTION_POINTS] = {"points", NETLING_INTEGER, "N", NULL, "curves", "curve",
                       "steps along each numeric input; else 101, or 41 for a surface", 2, 2000},

    [OPTION_SEP] = {"sep", NETLING_TEXT, "CHAR|tab|space", NULL, READING, "what separates cells",
                    NO_RANGE},
    [OPTION_DECIMAL] = {"decimal", NETLING_CHOICE, ".|,", NULL, READING, "the decimal mark",
                        NO_RANGE},
    [OPTION_SKIP] = {"skip", NETLING_INTEGER, "N", NULL, READING, "lines to skip above the table",
                     0, 1e9},
    [OPTION_HEADER] = {"header", NETLING_CHOICE, "yes|no", NULL, READING,
                       "whether the first row holds the names", NO_RANGE},
    [OPTION_NA] = {"na", NETLING_LIST, "VALUE,...|none", NULL, READING,
                   "what stands for a missing value", NO_RANGE},
    [OPTION_DATE_ORDER] = {"date-order", NETLING_CHOICE, "dmy|mdy", NULL, READING,
                           "whether 03/04/2020 starts with the day or the month", NO_RANGE},
    [OPTION_ENCODING] = {"encoding", NETLING_TEXT, "NAME", NULL, READING,
                         "of a text file that is not UTF-8, such as windows-1252", NO_RANGE},
    [OPTION_SHEET] = {"sheet", NETLING_TEXT, "NAME", NULL, READING,
                      "the sheet, layer or database table to read", NO_RANGE},
    [OPTION_SQL] = {"sql", NETLING_TEXT, "QUERY", NULL, READING,
                    "a read-only query whose result is the table", NO_RANGE},

    [OPTION_THREADS] = {"threads", NETLING_INTEGER, "N", NULL, "general", "*",
                        "else one for each CPU; results do not depend on it", 1, 1024},
    [OPTION_SEED] = {"seed", NETLING_INTEGER, "N", "1", "general", "*",
                     "the same seed gives the same result", 0, 0x1p53},
};

const netling_option *netling_option_at(size_t index) {
    return index < OPTION_COUNT ? &TABLE[index] : NULL;
}
