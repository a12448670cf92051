/* Making a model of another tool's file, which is known by its content. */
#include "exchange/import.h"

#include "base/file.h"
#include "base/options.h"
#include "model/ruled.h"
#include "rules/token.h"

#include <stdlib.h>

enum { LARGEST_FILE = 1 << 30 };

static bool import_text(Model *model, char *text, size_t size, const char *path,
                        const netling_options *options, netling_error *error) {
    Text start = {text, size};
    text_skip(&start, BYTE_ORDER_MARK);
    if (text_skip(&start, "FANN_"))
        return import_fann(model, text, size, path, options, error);
    if (!has_suffix(path, ".fcl") &&
        !text_equal_any_case(next_token(&(Lexer){.rest = start}).text, text_of("FUNCTION_BLOCK")))
        return fail_at(error, NETLING_BAD_DATA, (Place){.file = path},
                       "this is not a network saved by FANN, which would start with FANN_FLO_2.1, "
                       "nor fuzzy rules, which would start with FUNCTION_BLOCK");
    if (option_given(options, OPTION_INPUTS) || option_given(options, OPTION_TARGET))
        return fail(error, NETLING_BAD_OPTION,
                    "fuzzy rules name their own columns; leave out --inputs and --target");
    return model_of_rules(model, start, path, error);
}

netling_model *netling_import(const char *path, const netling_options *options,
                              netling_error *error) {
    size_t size = 0;
    char *text = file_read(path, LARGEST_FILE, &size, error);
    Model *model = text ? model_new(error) : NULL;
    bool ok = model && import_text(model, text, size, path, options, error);
    free(text);
    if (ok)
        return model;
    netling_model_free(model);
    return NULL;
}
