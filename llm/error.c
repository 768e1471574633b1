#include "llm/error.h"

G_DEFINE_QUARK(bugs_llm_error, llm_error)
