/* Notes and progress on standard error: one live line in a terminal, plain lines elsewhere. */
#include "progress.h"

#include "clock.h"
#include "events.h"
#include "phrase.h"
#include "signals.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* In seconds. Work that ends sooner shows no progress at all. */
static const double LIVE_PAUSE = 0.1, SHORTEST_PLAIN_PAUSE = 2, LONGEST_PLAIN_PAUSE = 60;
static const char ERASE_TO_END[] = "\033[K";

static void curve_add(ErrorCurve *curve, double error) {
    if (!(error > 0) || curve->seen++ % ((size_t)1 << curve->halvings) != 0)
        return;
    if (curve->count == CURVE_POINTS) {
        curve->count /= 2;
        curve->halvings++;
        for (size_t i = 0; i < curve->count; i++)
            curve->errors[i] = curve->errors[2 * i];
    }
    curve->errors[curve->count++] = error;
}

/* On a logarithmic scale, where late gains still show. */
static Phrase curve_bars(const ErrorCurve *curve) {
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < curve->count; i++) {
        least = fmin(least, curve->errors[i]);
        most = fmax(most, curve->errors[i]);
    }
    Phrase bars = {""};
    for (size_t i = 0; i < curve->count; i++)
        bars = phrase("%s%s", bars.text,
                      bar_of_height(log(curve->errors[i] / least) / log(most / least)));
    return bars;
}

/* The control error if there is one, since that is the one to trust. */
static double telling_error(const netling_progress *state) {
    return isnan(state->control_error) ? state->train_error : state->control_error;
}

static Phrase describe_errors(const netling_progress *state) {
    Phrase text = phrase("epoch %zu", state->epoch);
    if (!isnan(state->train_error))
        text = phrase("%s  training error %s", text.text, figure(state->train_error).text);
    if (!isnan(state->control_error))
        text = phrase("%s  control error %s", text.text, figure(state->control_error).text);
    return text;
}

static Phrase progress_bar(double done) {
    enum { WIDTH = 20 };
    Phrase bar = {""};
    for (int step = 0; step < WIDTH; step++)
        bar = phrase("%s%s", bar.text, step + 1 <= done * WIDTH ? "█" : "░");
    return bar;
}

static Phrase describe(const Progress *progress, const netling_progress *state, double now) {
    Phrase text = phrase("%s", state->stage);
    double done = state->fraction, spent = now - progress->stage_started;
    /* While training, the curve of errors takes that room. */
    if (progress->live && !isnan(done) && strcmp(state->stage, "training") != 0)
        text = phrase("%s %s", text.text, progress_bar(done).text);
    if (!isnan(done))
        text = phrase("%s %.0f%%", text.text, floor(100 * done));
    if (state->epoch)
        text = phrase("%s  epoch %zu", text.text, state->epoch);
    if (!isnan(telling_error(state)))
        text = phrase("%s  error %s", text.text, figure(telling_error(state)).text);
    if (progress->live && progress->curve.count > 1)
        text = phrase("%s %s", text.text, curve_bars(&progress->curve).text);
    if (done > 0 && done < 1 && spent > 0.5)
        text = phrase("%s  %s left", text.text, duration(ceil(spent * (1 - done) / done)).text);
    return text;
}

static void draw_live(Progress *progress, const char *line) {
    /* A line that wrapped could not be drawn over. */
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fputc('\r', stderr);
    print_clipped(stderr, line, window.ws_col ? window.ws_col - 1U : SIZE_MAX);
    fputs(ERASE_TO_END, stderr);
    fflush(stderr);
    progress->drawn = true;
}

void progress_clear(Progress *progress) {
    if (progress->drawn) {
        fprintf(stderr, "\r%s", ERASE_TO_END);
        fflush(stderr);
    }
    progress->drawn = false;
}

/* Plain lines grow rarer, so that a long job leaves a short log. */
static void schedule(Progress *progress, double now) {
    double plain =
        fmin(fmax((now - progress->started) / 4, SHORTEST_PLAIN_PAUSE), LONGEST_PLAIN_PAUSE);
    progress->due = now + (progress->live ? LIVE_PAUSE : plain);
}

static void show_state(Progress *progress, const netling_progress *state) {
    double now = clock_now();
    if (strcmp(state->stage, progress->stage) != 0) {
        progress->stage = state->stage;
        progress->stage_started = now;
        progress->curve = (ErrorCurve){0};
    }
    curve_add(&progress->curve, telling_error(state));
    if (state->requested) {
        progress_clear(progress);
        print_line(stderr, "%s", describe_errors(state).text);
    } else if (now >= progress->due) {
        if (progress->live)
            draw_live(progress, describe(progress, state, now).text);
        else
            print_line(stderr, "%s", describe(progress, state, now).text);
        schedule(progress, now);
    }
}

static bool watch(const netling_progress *state, void *context) {
    Progress *progress = context;
    if (!progress->quiet && events_wanted()) {
        event_progress(state, clock_now() - progress->started);
    } else if (!progress->quiet && state->note) {
        progress_clear(progress);
        print_line(stderr, "%s", state->note);
    } else if (!progress->quiet) {
        show_state(progress, state);
    }
    return !stop_status();
}

void progress_start(Progress *progress, netling_options *options, bool quiet) {
    const char *terminal = getenv("TERM");
    *progress = (Progress){
        .quiet = quiet,
        .live = isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0,
        .stage = "",
        .started = clock_now(),
    };
    schedule(progress, progress->started);
    netling_options_watch(options, watch, progress);
}
