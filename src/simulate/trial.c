/* From the numbers of draws to a scenario's outputs. */
#include "simulate/trial.h"

#include "base/random.h"
#include "model/noise.h"

bool factor_varies(const Study *study, const Scenario *scenario, size_t factor) {
    if (factor < study_inputs(study))
        return drawn_part(&scenario->settings[factor]) < PART_COUNT;
    if (factor == noise_factor(study))
        return study->noise_unit > 0;
    const size_t source = factor - study_inputs(study);
    bool taken = false;
    for (size_t input = 0; input < study_inputs(study); input++)
        taken |=
            takes_rows(&scenario->settings[input]) && scenario->settings[input].source == source;
    return taken && study_source(study, source)->rows > 1;
}

const char *factor_name(const Study *study, size_t factor) {
    if (factor < study_inputs(study))
        return study->model->schema.columns[factor].name;
    return factor == noise_factor(study) ? "model_error"
                                         : study_source(study, factor - study_inputs(study))->name;
}

Trial *trials_make(const Study *study, size_t workers, Arena *arena) {
    const size_t block = study->block;
    size_t correlated = 0;
    for (size_t index = 0; index < study->scenario_count; index++)
        correlated = size_max(correlated, study->scenarios[index].correlation.count);
    Predictor *predictors = predictors_make(study->model, false, workers, arena);
    Trial *trials = ARENA_NEW(arena, Trial, workers);
    for (size_t worker = 0; !arena->failed && worker < workers; worker++)
        trials[worker] = (Trial){
            .study = study,
            .predictor = &predictors[worker],
            .origins = study->held.values,
            .columns = ARENA_NEW(arena, Values, study_inputs(study)),
            .inputs = ARENA_NEW(arena, double, block *study_inputs(study)),
            .normals = {ARENA_NEW(arena, double, block *correlated),
                        ARENA_NEW(arena, double, block *correlated)},
            .spare = ARENA_NEW(arena, double, block),
            .predictions = ARENA_NEW(arena, double, block *model_width(study->model, false)),
            .rows = ARENA_NEW(arena, size_t, block)};
    return arena->failed ? NULL : trials;
}

typedef struct {
    Trial *trial;
    const Scenario *scenario;
    Mix mix;
    Span draws;
} Run;

static bool is_second(const Run *run, size_t factor) {
    return run->mix.second != (factor == run->mix.swapped);
}

/* Uniform on (0, 1). A factor may have several streams. */
static void draw_uniforms(const Run *run, size_t factor, size_t stream, bool second,
                          double *cells) {
    Random random =
        random_stream(run->trial->study->seed, (uint64_t)factor << 32 | stream << 1 | second);
    random_skip(&random, run->draws.first);
    for (size_t index = 0; index < run->draws.count; index++)
        cells[index] = ((double)(int64_t)(random_bits(&random) >> 12) + 0.5) * 0x1p-52;
}

static void draw_normals(const Run *run, size_t factor, size_t stream, bool second, double *cells) {
    draw_uniforms(run, factor, stream, second, cells);
    normal_quantiles(cells, run->draws.count);
}

static void add_scaled(double *into, double share, const double *from, size_t count) {
    for (size_t index = 0; index < count; index++)
        into[index] += share * from[index];
}

static void draw_correlated(const Run *run, bool second, double *normals) {
    const Correlation *correlation = &run->scenario->correlation;
    const size_t count = run->draws.count;
    memset(normals, 0, correlation->count * count * sizeof *normals);
    for (size_t place = 0; place < correlation->count; place++) {
        const size_t input = correlation->inputs[place];
        draw_normals(run, input, drawn_part(&run->scenario->settings[input]) % PART_COUNT, second,
                     run->trial->spare);
        for (size_t row = place; row < correlation->count; row++)
            add_scaled(normals + row * count, correlation->factor[row * correlation->count + place],
                       run->trial->spare, count);
    }
}

static size_t place_of(const Correlation *correlation, size_t input) {
    size_t place = 0;
    while (place < correlation->count && correlation->inputs[place] != input)
        place++;
    return place;
}

/* Swapping a correlated input must keep the joint distribution (Kucherenko et al. 2012). In the
 * second set the others follow it. In the first it is drawn again, given the others. */
static void correlate(const Run *run) {
    const Correlation *correlation = &run->scenario->correlation;
    const size_t count = run->draws.count;
    const size_t place = place_of(correlation, run->mix.swapped);
    double *own = run->trial->normals[0];
    double *gaps = run->trial->normals[1];
    draw_correlated(run, run->mix.second, own);
    if (place == correlation->count)
        return;
    draw_correlated(run, !run->mix.second, gaps);
    add_scaled(gaps, -1, own, correlation->count * count);
    const double *together = correlation->matrix + place * correlation->count;
    const double *apart = correlation->precision + place * correlation->count;
    for (size_t other = 0; other < correlation->count; other++) {
        if (run->mix.second)
            add_scaled(own + other * count, together[other], gaps + place * count, count);
        else
            add_scaled(own + place * count, apart[other] / apart[place], gaps + other * count,
                       count);
    }
}

static void draw_part(const Run *run, size_t input, Part part, double *cells) {
    const Setting *setting = &run->scenario->settings[input];
    const Law *law = &setting->laws[part];
    const size_t count = run->draws.count;
    const size_t place = place_of(&run->scenario->correlation, input);
    const bool correlated = part == drawn_part(setting) && place < run->scenario->correlation.count;
    if (!law_is_random(law)) {
        const double value =
            law->kind == LAW_FIXED ? law->parameters[0] : run->trial->origins[input];
        for (size_t index = 0; index < count; index++)
            cells[index] = value;
        return;
    }
    if (correlated)
        memcpy(cells, run->trial->normals[0] + place * count, count * sizeof *cells);
    else
        draw_uniforms(run, input, part, is_second(run, input), cells);
    law_apply(law, correlated, cells, count);
}

static void take_rows(const Run *run, size_t number) {
    Trial *trial = run->trial;
    const Study *study = trial->study;
    const RowSource *source = study_source(study, number);
    const size_t factor = study_inputs(study) + number;
    draw_uniforms(run, factor, 0, is_second(run, factor), trial->spare);
    for (size_t index = 0; index < run->draws.count; index++)
        trial->rows[index] =
            size_min((size_t)(trial->spare[index] * (double)source->rows), source->rows - 1);
    for (size_t input = 0; input < study_inputs(study); input++) {
        const Setting *setting = &run->scenario->settings[input];
        double *cells = trial->inputs + input * study->block;
        if (!takes_rows(setting) || setting->source != number)
            continue;
        for (size_t index = 0; index < run->draws.count; index++)
            cells[index] = value_at(&source->columns[input], trial->rows[index]);
    }
}

static void set_input(const Run *run, size_t input) {
    Trial *trial = run->trial;
    const Setting *setting = &run->scenario->settings[input];
    const Range within = setting->within;
    const size_t count = run->draws.count;
    double *cells = trial->inputs + input * trial->study->block;
    trial->columns[input] = (Values){.doubles = cells, .stride = 1};
    if (!takes_rows(setting) || !study_source(trial->study, setting->source)->rows)
        draw_part(run, input, PART_ORIGIN, cells);
    if (setting->laws[PART_SCALE].kind != LAW_NONE) {
        draw_part(run, input, PART_SCALE, trial->spare);
        for (size_t index = 0; index < count; index++)
            cells[index] *= trial->spare[index];
    }
    if (setting->laws[PART_SHIFT].kind != LAW_NONE) {
        draw_part(run, input, PART_SHIFT, trial->spare);
        const bool is_date = trial->study->model->schema.columns[input].type == COLUMN_DATE;
        add_scaled(cells, is_date ? SECONDS_PER_DAY : 1, trial->spare, count);
    }
    for (size_t index = 0; (isfinite(within.least) || isfinite(within.most)) && index < count;
         index++) {
        const double value = cells[index] < within.least ? within.least : cells[index];
        cells[index] = value > within.most ? within.most : value;
    }
}

static void gather_output(const Run *run, size_t output, double *line) {
    const Trial *trial = run->trial;
    const Study *study = trial->study;
    const Model *model = study->model;
    const size_t width = model_width(model, false);
    const size_t column = output == study->output_count ? width - 1
                          : model->targets              ? 3 * output
                                                        : output + model_names_classes(model);
    const double *predicted = trial->predictions + column;
    if (!model->targets || study->noise_unit == 0 || output == study->output_count) {
        for (size_t index = 0; index < run->draws.count; index++)
            line[index] = predicted[index * width];
        return;
    }
    const Target target = model->targets[output];
    const double unit = study->noise_unit;
    draw_normals(run, noise_factor(study), output, is_second(run, noise_factor(study)), line);
    for (size_t index = 0; index < run->draws.count; index++)
        line[index] = noise_added(&target, predicted + index * width, unit * line[index]);
}

void trial_run(Trial *trial, const Scenario *scenario, Mix mix, Span draws, double *lines,
               size_t stride) {
    const Study *study = trial->study;
    const Run run = {trial, scenario, mix, draws};
    if (scenario->correlation.count)
        correlate(&run);
    for (size_t source = 0; source < study_sources(study); source++) {
        if (study_source(study, source)->rows)
            take_rows(&run, source);
    }
    for (size_t input = 0; input < study_inputs(study); input++)
        set_input(&run, input);
    predictor_run(trial->predictor, (Cases){.columns = trial->columns, .count = draws.count},
                  trial->predictions);
    for (size_t line = 0; line < trial_lines(study); line++)
        gather_output(&run, line, lines + line * stride);
}

typedef struct {
    Crew crew;
    const Scenario *scenario;
    Mix mix;
    size_t count;
    double *lines;
} Stretch;

static void run_block(void *context, size_t index, size_t worker) {
    const Stretch *stretch = context;
    Trial *trial = &stretch->crew.trials[worker];
    const size_t first = index * trial->study->block;
    if (watch_poll(stretch->crew.watch))
        trial_run(trial, stretch->scenario, stretch->mix,
                  (Span){first, size_min(trial->study->block, stretch->count - first)},
                  stretch->lines + first, stretch->count);
}

void crew_run(Crew crew, const Scenario *scenario, Mix mix, size_t count, double *lines) {
    Stretch stretch = {.crew = crew, .scenario = scenario, .mix = mix, .count = count};
    stretch.lines = lines;
    pool_run(crew.pool, divide_up(count, crew.trials->study->block), run_block, &stretch);
}
