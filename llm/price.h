/* What tokens cost. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    gint64 input; /* the whole prompt, of which the next two are parts */
    gint64 cache_read;
    gint64 cache_write;
    gint64 output;
    double billed_usd; /* the provider's own figure, if it gives one */
} LlmTokens;

/* Dollars for a million tokens. */
typedef struct {
    bool known;
    double input;
    double output;
    double cache_read;
    double cache_write;
    /* The factors by which prices grow for a prompt of more than `above` tokens (0: never). */
    struct {
        double above;
        double input;
        double output;
    } surcharge;
} LlmPrice;

double llm_price_cost(const LlmPrice *price, const LlmTokens *tokens);

/* The most that a request can cost, however the provider caches it. */
double llm_price_ceiling(const LlmPrice *price, gint64 input, gint64 output);
