/* What the parts of the reader of scenario files share. */
#pragma once

#include "simulate/plan.h"

typedef struct {
    Study *study;
    netling_error *error;
    const char *scenario, *input; /* that are being read; or NULL */
} PlanReader;

/* Fails, with the scenario and input in front of the message. */
bool plan_refuse(const PlanReader *reader, const char *format, ...) PRINTF_LIKE(2);
/* Fails unless each of the object's keys is in the list. */
bool plan_check_keys(const PlanReader *reader, json_t *object, const char *list);
bool plan_find_input(const PlanReader *reader, const char *name, size_t *input);
/* A file that the scenarios name, as seen from where they are; NULL on failure. */
const char *plan_path(const PlanReader *reader, const char *name);

/* setting.c: changes a setting as the JSON says. */
bool read_setting(const PlanReader *reader, size_t input, json_t *json, Setting *setting);

/* correlation.c */
bool read_correlation(const PlanReader *reader, json_t *json, Correlation *correlation);
/* Sets each scenario's precision, once all are read. */
bool finish_correlations(PlanReader *reader);
