/* Caps on cost, tokens and time, shared by every model of a run. Safe on any thread.
 *
 * The most that a request can cost is reserved before it is sent, and again before each retry.
 * A conversation that does not fit waits for the others to settle, and fails only when nothing is
 * left to wait for. Verification is served first, then the lowest rank. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Zero means no cap. */
typedef struct {
    double cost_usd;
    gint64 tokens;  /* input and output together */
    double seconds; /* from llm_budget_new() */
    /* The part of each cap, from 0 to 1, that only verification may use. */
    double verification_share;
} LlmCaps;

typedef struct {
    gint64 requests;          /* sent, retries included */
    gint64 input_tokens;      /* the whole prompts */
    gint64 cache_read_tokens; /* the part of them that the provider had cached */
    gint64 output_tokens;
    double cost_usd;
    bool cost_unknown; /* some requests had no price, so `cost_usd` is too low */
    gint64 replayed;   /* exchanges read from our own cache, which count nowhere above */
} LlmUsage;

/* A conversation's place in the queue. */
typedef struct {
    bool verifies;
    unsigned rank; /* lower goes first */
} LlmPriority;

typedef struct LlmBudget LlmBudget;

LlmBudget *llm_budget_new(const LlmCaps *caps);
void llm_budget_free(LlmBudget *budget);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LlmBudget, llm_budget_free)

/* Keeps a place for a conversation that is about to start, so that a later one whose thread runs
 * sooner cannot take its money. Call it while handing out work in order. llm_converse() with the
 * same priority must follow. */
void llm_budget_announce(LlmBudget *budget, LlmPriority priority);

/* The totals so far. */
LlmUsage llm_budget_usage(LlmBudget *budget);

/* Ends every request and wait, now and from now on. Safe in a signal handler. */
void llm_budget_interrupt(LlmBudget *budget);
bool llm_budget_interrupted(const LlmBudget *budget);
