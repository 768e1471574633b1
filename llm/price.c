#include "llm/price.h"

#define MILLION 1e6

double llm_price_cost(const LlmPrice *price, const LlmTokens *tokens)
{
    if (tokens->billed_usd > 0) {
        return tokens->billed_usd;
    }
    gint64 uncached = MAX(tokens->input - tokens->cache_read - tokens->cache_write, 0);
    double input = uncached * price->input + tokens->cache_read * price->cache_read +
                   tokens->cache_write * price->cache_write;
    double output = tokens->output * price->output;
    if (price->surcharge.above > 0 && tokens->input > price->surcharge.above) {
        input *= price->surcharge.input;
        output *= price->surcharge.output;
    }
    return (input + output) / MILLION;
}

double llm_price_ceiling(const LlmPrice *price, gint64 input, gint64 output)
{
    LlmTokens tokens = {.input = input, .output = output};
    tokens.cache_write = price->cache_write > price->input ? input : 0;
    return llm_price_cost(price, &tokens);
}
