/* The matrix product behind every layer, forward and backward, fused with what follows it. */
#include "kernel/activation.h"
#include "kernel/set.h"

enum { BLOCK_LINES = 6 };

/* The part of c whose sums stay in registers. Sizes are constants once inlined. */
typedef struct {
    size_t i, j, lines, vectors;
    size_t last_lanes; /* how many of the last vector's lanes lie inside c */
} Block;

#define EACH_SUM(block, line, vector)                                                              \
    UNROLLED for (size_t line = 0; (line) < (block).lines; (line)++)                               \
        UNROLLED for (size_t vector = 0; (vector) < (block).vectors; (vector)++)

typedef Vector Sums[BLOCK_LINES][BLOCK_VECTORS];

INLINE size_t lanes_inside(Block block, size_t vector) {
    return vector + 1 < block.vectors ? LANES : block.last_lanes;
}

INLINE size_t place_in_c(const Product *product, Block block, size_t line, size_t vector) {
    return (block.i + line) * product->c_i + block.j + vector * LANES;
}

INLINE void start_sums(const Product *product, Block block, Sums sums) {
    static const float NO_BIAS[BLOCK_LINES];
    const float *bias = product->bias ? product->bias + block.i : NO_BIAS;
    EACH_SUM(block, line, vector) {
        sums[line][vector] = splat(bias[line]);
    }
    if (product->add) {
        EACH_SUM(block, line, vector) {
            sums[line][vector] += load_some(product->c + place_in_c(product, block, line, vector),
                                            lanes_inside(block, vector));
        }
    }
}

INLINE void finish_sums(const Product *product, Block block, Sums sums) {
    const Vector zero = {0};
    if (product->finish == FINISH_RELU) {
        EACH_SUM(block, line, vector) {
            sums[line][vector] = larger(zero, sums[line][vector]);
        }
    } else if (product->finish == FINISH_GATE) {
        EACH_SUM(block, line, vector) {
            Vector factor = load(product->factor + place_in_c(product, block, line, vector));
            sums[line][vector] = choose(factor > zero, sums[line][vector], zero);
        }
    } else if (product->finish == FINISH_TIMES) {
        EACH_SUM(block, line, vector) {
            sums[line][vector] *= load(product->factor + place_in_c(product, block, line, vector));
        }
    }
    float *c = product->c + place_in_c(product, block, 0, 0);
    size_t c_i = product->c_i;
    EACH_SUM(block, line, vector) {
        store_some(c + line * c_i + vector * LANES, sums[line][vector],
                   lanes_inside(block, vector));
    }
}

INLINE void sum_block(const Product *product, Block block, Sums sums) {
    start_sums(product, block, sums);
    const float *a = product->a + block.i * product->a_i;
    const float *b = product->b + block.j;
    for (size_t left = product->k; left > 0; left--, a += product->a_p, b += product->b_p) {
        EACH_SUM(block, line, vector) {
            sums[line][vector] = multiply_add(splat(a[line * product->a_i]),
                                              load(b + vector * LANES), sums[line][vector]);
        }
    }
}

INLINE void multiply_block(const Product *product, Block block) {
    Sums sums;
    sum_block(product, block, sums);
    finish_sums(product, block, sums);
}

INLINE void multiply_columns(const Product *product, size_t j, size_t vectors, size_t last_lanes) {
    size_t i = 0;
    /* Eight lines left are better done as two blocks of four than as six and two. */
    for (; i + BLOCK_LINES <= product->m && i + 8 != product->m; i += BLOCK_LINES)
        multiply_block(product, (Block){i, j, BLOCK_LINES, vectors, last_lanes});
    for (; i + 4 <= product->m; i += 4)
        multiply_block(product, (Block){i, j, 4, vectors, last_lanes});
    for (; i < product->m; i++)
        multiply_block(product, (Block){i, j, 1, vectors, last_lanes});
}

/* A function for each width keeps its sums in registers; whole vectors get code of their own. */
#define COLUMNS_OF_WIDTH(vectors)                                                                  \
    static void multiply_##vectors(const Product *product, size_t j, size_t last_lanes) {          \
        if (last_lanes == LANES)                                                                   \
            multiply_columns(product, j, vectors, LANES);                                          \
        else                                                                                       \
            multiply_columns(product, j, vectors, last_lanes);                                     \
    }
COLUMNS_OF_WIDTH(1)
COLUMNS_OF_WIDTH(2)
#if BLOCK_VECTORS > 2
COLUMNS_OF_WIDTH(3)
COLUMNS_OF_WIDTH(4)
#endif

void KERNEL(product)(const Product *product) {
    static void (*const BY_WIDTH[])(const Product *, size_t, size_t) = {
        multiply_1,
        multiply_2,
#if BLOCK_VECTORS > 2
        multiply_3,
        multiply_4,
#endif
    };
    const size_t block_width = (size_t)BLOCK_VECTORS * LANES;
    for (size_t j = 0; j < product->n; j += block_width) {
        size_t last = size_min(product->n - j, block_width) - 1;
        BY_WIDTH[last / LANES](product, j, last % LANES + 1);
    }
}

/* Fewer lines than in a product, which leaves registers for the totals and the activation. */
enum { FUNNEL_LINES = 4 };

INLINE void funnel_block(Activation activation, const Product *product, const float *weights,
                         Block block, Vector totals[BLOCK_VECTORS]) {
    Sums sums;
    Vector slope;
    sum_block(product, block, sums);
    EACH_SUM(block, line, vector) {
        totals[vector] =
            multiply_add(splat(weights[block.i + line]),
                         activated(activation, sums[line][vector], &slope), totals[vector]);
    }
}

INLINE void funnel_tile(Activation activation, const Product *product, const Funnel *funnel) {
    for (size_t j = 0; j < TILE_ROWS; j += (size_t)BLOCK_VECTORS * LANES) {
        Vector totals[BLOCK_VECTORS];
        UNROLLED for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
            totals[vector] = splat(funnel->bias);
        }
        size_t i = 0;
        for (; i + FUNNEL_LINES <= product->m; i += FUNNEL_LINES)
            funnel_block(activation, product, funnel->weights,
                         (Block){i, j, FUNNEL_LINES, BLOCK_VECTORS, LANES}, totals);
        for (; i < product->m; i++)
            funnel_block(activation, product, funnel->weights,
                         (Block){i, j, 1, BLOCK_VECTORS, LANES}, totals);
        UNROLLED for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
            store(funnel->out + j + vector * LANES, totals[vector]);
        }
    }
}

void KERNEL(funnel)(const Product *product, const Funnel *funnel) {
    FOR_ACTIVATION(funnel->activation, funnel_tile, product, funnel);
}
