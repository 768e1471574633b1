/* A list of tokens. Each pass copies every token, so this is inline where a GArray is not. */
#pragma once

#include "analyzers/frontend/preprocess/lexer.h"

typedef struct {
    PpToken *at;
    guint len; /* may be lowered */
    guint room;
} PpTokens;

static inline PpTokens *pp_tokens_new(guint room)
{
    return g_memdup2(&(PpTokens){g_new(PpToken, room + 1), 0, room + 1}, sizeof(PpTokens));
}

static inline void pp_tokens_free(PpTokens *tokens)
{
    g_free(tokens->at);
    g_free(tokens);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PpTokens, pp_tokens_free)

/* `token` must not be one of `tokens`. */
static inline void pp_append(PpTokens *tokens, const PpToken *token)
{
    if (tokens->len == tokens->room) {
        tokens->room += tokens->room / 2 + 8;
        tokens->at = g_renew(PpToken, tokens->at, tokens->room);
    }
    tokens->at[tokens->len++] = *token;
}

/* The token at `index`, or a PP_END past the last. */
static inline const PpToken *pp_token(const PpTokens *tokens, size_t index)
{
    static const PpToken END = {""};
    return index < tokens->len ? &tokens->at[index] : &END;
}

static inline const PpToken *pp_last(const PpTokens *tokens)
{
    return pp_token(tokens, (size_t)tokens->len - 1);
}
