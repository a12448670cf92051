/* An epoch of small steps. */
#include "solve/batches.h"
#include "solve/thinning.h"

#include <math.h>
#include <string.h>

static const double WARM_UP = 0.05;      /* of a schedule */
static const double ADAM_MEMORY = 0.999; /* as published */
static const double SCHEDULED_MEMORY = 0.98;
enum {
    MOST_WARM_UP_STEPS = 2000,
    PRODUCTS_BETWEEN_POLLS = 1 << 24,
    AVERAGES_PER_EPOCH = 8,
    THIN_EVERY = 8
};

/* The biases of neighbouring layers share a block. Returns the next block to fill. */
static Block *list_biases(Block *block, const Net *net) {
    size_t end = SIZE_MAX;
    for (const Layer *layer = net->layers; layer < net->layers + net->layer_count; layer++) {
        if (!layer_computes(layer) || layer->frozen)
            continue;
        if (layer->bias != end)
            *block++ = (Block){.span = {layer->bias, 0}, .fan_in = (float)net->widest};
        block[-1].span.count += layer->size;
        end = layer->bias + layer->size;
    }
    return block;
}

static void list_blocks(Batches *batches, const Net *net) {
    Block *block = list_biases(batches->blocks, net);
    for (size_t index = 0; index < net->connection_count; index++) {
        const Connection *connection = &net->connections[index];
        if (!connection->frozen)
            *block++ = (Block){.span = {connection->offset, connection_size(net, connection)},
                               .fan_in = (float)net_fan_in(net, connection->to),
                               .decays = true};
    }
    for (size_t index = 0; index < net->lookup_count; index++) {
        const Lookup *lookup = &net->lookups[index];
        *block++ =
            (Block){.span = {lookup->offset, lookup->entries * net->layers[net->lookup_layer].size},
                    .fan_in = (float)net_fan_in(net, net->lookup_layer),
                    .decays = true,
                    .curve_entries = lookup->ordered ? lookup->entries : 0};
    }
    batches->block_count = (size_t)(block - batches->blocks);
}

Batches *batches_start(Trainer *trainer, Move *move, netling_error *error) {
    const Net *net = trainer->objective.net;
    const Plan *plan = &trainer->plan;
    Batches *batches = trainer->state = ARENA_NEW(&trainer->arena, Batches, 1);
    Block *blocks = ARENA_NEW(&trainer->arena, Block,
                              net->order_count + net->connection_count + net->lookup_count);
    float *group_sizes = ARENA_NEW(&trainer->arena, float, net->input_count + net->lookup_count);
    float *velocity = trainer_keep(trainer, "velocity", trainer->weight_count, false);
    uint32_t *order = ARENA_NEW(&trainer->arena, uint32_t, trainer->rows.count);
    if (!arena_ok(&trainer->arena, error))
        return NULL;
    /* Where an epoch need not show each row once, the short last batch of a pass is skipped. */
    size_t pass_batches = plan->epoch_batches ? trainer->rows.count / plan->batch
                                              : divide_up(trainer->rows.count, plan->batch);
    *batches = (Batches){.trainer = trainer,
                         .move = move,
                         .velocity = velocity,
                         .blocks = blocks,
                         .group_sizes = group_sizes,
                         .order = {order, trainer->rows.count},
                         .pass_batches = pass_batches,
                         .epoch_batches = plan->epoch_batches ? plan->epoch_batches : pass_batches};
    list_blocks(batches, net);
    return batches;
}

/* Each pass's order follows from the seed alone, so a snapshot need not hold it. */
static void order_rows(Batches *batches, size_t pass) {
    const Trainer *trainer = batches->trainer;
    Random random = random_stream(trainer->plan.seed, pass);
    uint32_t *order = batches->order.items;
    size_t length =
        trainer->objective.net->recurrent ? trainer->objective.samples->sequence_length : 1;
    memcpy(order, trainer->rows.items, batches->order.count * sizeof *order);
    batches->ordered_pass = pass;
    if (trainer->plan.in_order || length == 0)
        return;
    if (length == 1) {
        random_shuffle(&random, order, batches->order.count);
        return;
    }
    /* Whole sequences change places: shuffle their first rows, then spread those out again. */
    size_t sequences = batches->order.count / length;
    for (size_t sequence = 0; sequence < sequences; sequence++)
        order[sequence] = order[sequence * length];
    random_shuffle(&random, order, sequences);
    for (size_t at = sequences * length; at-- > 0;)
        order[at] = order[at / length] + (uint32_t)(at % length);
}

static Rows next_batch(Batches *batches) {
    size_t pass = batches->step / batches->pass_batches + 1;
    size_t batch = batches->trainer->plan.batch;
    size_t first = batches->step % batches->pass_batches * batch;
    if (pass != batches->ordered_pass)
        order_rows(batches, pass);
    batches->step++;
    return rows_within(batches->order,
                       (Span){first, size_min(batch, batches->order.count - first)});
}

static void move_part(void *context, size_t part, size_t worker) {
    (void)worker;
    const Batches *batches = context;
    const Trainer *trainer = batches->trainer;
    for (size_t index = 0; index < batches->block_count; index++) {
        const Block *block = &batches->blocks[index];
        Span span = block->span;
        if (batches->shards > 1 && block->curve_entries) {
            span.count = index % batches->shards == part ? span.count : 0;
        } else if (batches->shards > 1) {
            span = span_part(block->span.count, batches->shards, part, MOST_LANES);
            span.first += block->span.first;
        }
        if (!span.count)
            continue;
        objective_merge(&trainer->objective, batches->shards, span);
        Moving moving = {trainer->weights + span.first,
                         trainer->objective.gradients[0] + span.first,
                         batches->velocity + span.first,
                         batches->variance ? batches->variance + span.first : NULL};
        Step step = batches->settings;
        if (block->decays)
            step.keep = 1 - step.rate * (float)trainer->plan.decay;
        batches->move(batches, block, moving, span.count, step);
    }
}

/* Under a time limit, the schedule follows the clock whenever that is further along. */
static double scheduled_rate(const Batches *batches, double time_spent) {
    const Plan *plan = &batches->trainer->plan;
    double steps = (double)batches->step - 0.5;
    double done = steps / (double)(plan->epochs * batches->epoch_batches);
    done = done > time_spent ? done : time_spent;
    if (done >= WARM_UP)
        return plan->rate * (1 - done) / (1 - WARM_UP);
    return plan->rate * fmin(fmax(done / WARM_UP, steps / MOST_WARM_UP_STEPS), 1);
}

static void average_weights(const Batches *batches, size_t batches_between) {
    const Trainer *trainer = batches->trainer;
    /* It spans about half an epoch, and starts as a plain mean. */
    double share = fmax(2.0 / AVERAGES_PER_EPOCH, (double)batches_between / (double)batches->step);
    trainer->objective.kernels->blend(trainer->judged, (float)(1 - share), trainer->weights,
                                      (float)share, trainer->weight_count);
}

Stop batches_epoch(Trainer *trainer) {
    Batches *batches = trainer->state;
    const Plan *plan = &trainer->plan;
    const Objective *objective = &trainer->objective;
    double memory = plan->scheduled ? SCHEDULED_MEMORY : ADAM_MEMORY;
    batches->step = (size_t)trainer->tally->epoch * batches->epoch_batches;
    batches->settings =
        (Step){(float)plan->rate, (float)plan->momentum, (float)memory, 1 / (float)plan->batch, 1};
    double velocity_left = pow(plan->momentum, (double)batches->step);
    double variance_left = pow(memory, (double)batches->step);
    size_t poll_every =
        1 + PRODUCTS_BETWEEN_POLLS / ((plan->batch + TILE_ROWS) * trainer->weight_count);
    size_t average_every = divide_up(batches->epoch_batches, AVERAGES_PER_EPOCH);
    double time_spent = 0;
    trainer->errors = (Errors){0};
    objective_forget(objective);

    for (size_t done = 0, until_poll = 1; done < batches->epoch_batches; done++) {
        if (--until_poll == 0) {
            Stop stop = trainer_poll(trainer, (double)done / (double)batches->epoch_batches);
            if (stop)
                return stop;
            time_spent = trainer_time_spent(trainer);
            until_poll = poll_every;
        }
        Rows rows = next_batch(batches);
        errors_add(&trainer->errors, objective_gradient(objective, trainer->weights, rows));

        velocity_left = velocity_left > 1e-9 ? velocity_left * plan->momentum : 0;
        variance_left = variance_left > 1e-9 ? variance_left * memory : 0;
        batches->correction = (float)(sqrt(1 - variance_left) / (1 - velocity_left));
        if (plan->scheduled)
            batches->settings.rate = (float)scheduled_rate(batches, time_spent);
        batches->shards = objective_shards(objective, rows.count);
        pool_run(objective->pool, batches->shards, move_part, batches);
        if (plan->thinning > 0 && batches->step % THIN_EVERY == 0)
            thin_inputs(trainer,
                        THIN_EVERY * batches->settings.rate /
                            sqrtf((float)objective->net->input_count),
                        batches->group_sizes);
        if (plan->averaged && (batches->epoch_batches - 1 - done) % average_every == 0)
            average_weights(batches, average_every);
    }
    return STOP_NOT_YET;
}
