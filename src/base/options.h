/* Reading the options that a caller has set. `options` may always be NULL. */
#pragma once

#include "netling.h"

typedef enum {
    OPTION_TARGET,
    OPTION_INPUTS,
    OPTION_IGNORE,
    OPTION_CATEGORICAL,
    OPTION_WEIGHT,
    OPTION_TREND,

    OPTION_TASK,
    OPTION_TRANSFORM,
    OPTION_BOUNDS,

    OPTION_RASTERS,
    OPTION_XY,
    OPTION_CRS,
    OPTION_BLOCKS,
    OPTION_BACKGROUND,
    OPTION_CELLS,

    OPTION_TIME_COLUMN,
    OPTION_LAGS,
    OPTION_HORIZON,
    OPTION_KNOWN_AHEAD,
    OPTION_RECURRENT,

    OPTION_EFFORT,
    OPTION_TIME,
    OPTION_FOLDS,
    OPTION_GROUP,
    OPTION_LEVEL,
    OPTION_HELD_OUT,

    OPTION_HIDDEN,
    OPTION_RULE_FACTOR,
    OPTION_ACTIVATION,
    OPTION_OUTPUT,
    OPTION_SOLVER,
    OPTION_EPOCHS,
    OPTION_BATCH,
    OPTION_RATE,
    OPTION_MOMENTUM,
    OPTION_DECAY,
    OPTION_FLAT_SPOT,
    OPTION_NO_SHUFFLE,
    OPTION_RESTARTS,
    OPTION_GOAL,
    OPTION_CONTROL,
    OPTION_SCALE,

    OPTION_REPORT_EVERY,
    OPTION_VALIDATE_EVERY,
    OPTION_SNAPSHOT_EVERY,
    OPTION_SNAPSHOTS,
    OPTION_RESUME,
    OPTION_HISTORY,

    OPTION_BARE,
    OPTION_EXPLAIN,
    OPTION_AT,
    OPTION_POINTS,
    OPTION_STEPS,

    OPTION_MAP,
    OPTION_HELD_OUT_FROM,
    OPTION_REPORT,
    OPTION_NO_BROWSER,

    OPTION_DRAWS,
    OPTION_BASE,
    OPTION_NO_MODEL_ERROR,

    OPTION_CASES,
    OPTION_POOL,
    OPTION_GENERATOR,
    OPTION_SORT,
    OPTION_TOWARD,
    OPTION_WITHIN,

    OPTION_INTO,
    OPTION_SHAPE,

    OPTION_COMPARE,
    OPTION_START,
    OPTION_LABELS,
    OPTION_REPEATS,
    OPTION_TEST,
    OPTION_TRAINING,
    OPTION_FIXED_ERROR,
    OPTION_ORACLE,

    OPTION_LIKE,
    OPTION_MASK,
    OPTION_CELL,
    OPTION_VALUES,
    OPTION_METHOD,
    OPTION_POWER,
    OPTION_RADIUS,
    OPTION_SIZE,
    OPTION_STATISTIC,
    OPTION_AS,
    OPTION_RULES,
    OPTION_WEIGHTS,

    OPTION_BANDS,
    OPTION_WINDOW,
    OPTION_EXTENT,
    OPTION_CO,

    OPTION_LEARN,
    OPTION_DATA,
    OPTION_NEW,
    OPTION_KEEP,
    OPTION_MAX_JOURNAL,

    OPTION_PORT,
    OPTION_HOST,
    OPTION_ALLOW_HOST,
    OPTION_MAX_BODY,
    OPTION_MAX_CONNECTIONS,
    OPTION_TIMEOUT,

    OPTION_SEP,
    OPTION_DECIMAL,
    OPTION_SKIP,
    OPTION_HEADER,
    OPTION_NA,
    OPTION_DATE_ORDER,
    OPTION_ENCODING,
    OPTION_SHEET,
    OPTION_SQL,

    OPTION_THREADS,
    OPTION_SEED,
    OPTION_COUNT
} OptionId;

struct netling_options {
    char *given[OPTION_COUNT]; /* each checked against the table when it was set */
    netling_watcher *watcher;
    void *watcher_context;
};

void option_unset(netling_options *options, OptionId id);
bool option_given(const netling_options *options, OptionId id);
/* The given text, else the default, else NULL. */
const char *option_text(const netling_options *options, OptionId id);
/* For a choice or a flag; false when there is neither a value nor a default. */
bool option_is(const netling_options *options, OptionId id, const char *word);
bool option_flag(const netling_options *options, OptionId id);
/* The given value, else the table's default, else `otherwise`. */
double option_number_or(const netling_options *options, OptionId id, double otherwise);
double option_number(const netling_options *options, OptionId id);
size_t option_size(const netling_options *options, OptionId id);
