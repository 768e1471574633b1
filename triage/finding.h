/* A claim that triage has looked at. Only finding_new() makes one, so no unchecked citation can
 * reach a report. */
#pragma once

#include "triage/citation.h"
#include "triage/claim.h"
#include "triage/proof/proof.h"

/* Greater is surer. */
typedef enum {
    VERDICT_REJECTED,
    VERDICT_UNVERIFIED,
    VERDICT_CONFIRMED,
    VERDICT_PROVEN,
} Verdict;

typedef enum {
    ORIGIN_HUNTER,
    ORIGIN_STATIC,
    ORIGIN_IMPORT,
} Origin;

/* Indexed by Verdict and by Origin, and NULL-terminated. */
extern const char *const VERDICT_NAMES[];
extern const char *const ORIGIN_NAMES[];

/* Where a record cuts the line of a site. */
#define SITE_CODE_CHARACTERS 400

/* A line that exists, with something said of it. */
typedef struct {
    const TokenizedFile *tokenized;
    uint32_t line;
    char *note; /* or NULL */
} FindingSite;

typedef struct {
    Claim *claim; /* corrected, once anchored */
    Origin origin;
    unsigned rank;   /* of the target that it came from; findings are verified in this order */
    unsigned author; /* the answer that it came in; 0 if not known */

    Verdict verdict;
    char *reason;
    const char *rejection; /* the kind of reason, for counting: "quote absent" */
    char *failure;         /* why it could not be verified, if that was tried */

    /* The rest is set unless the citation was rejected. */
    TokenizedFiles *tokenized_files;
    Anchor anchor;
    char *fingerprint; /* of the anchor's statement */
    char *id;
    const BugClass *bug_class; /* NULL if we do not know it */
    bool upstream;
    bool wants_verdict; /* a static lead that goes to the verifier, as a gate's do */

    GPtrArray *repairs;   /* of char * */
    GPtrArray *questions; /* of char *: our doubts, for the verifier */
    GArray *trace;        /* of FindingSite: the claimed steps that exist */
    GArray *flow;         /* of FindingSite: our own path from input */
    GArray *guards;       /* of FindingSite, the most relevant first */
    GArray *also_at;      /* of FindingSite: from claims that were merged into this one */
    GArray *citations;    /* of FindingSite: the verifier's */
    bool introduced;      /* the verifier blames the change under review */
    bool predates;        /* the verifier has seen all of the file's change, and clears it */
    char *out_of_scope;   /* why the threat model excludes it, real as it is; or NULL */
    Proof *proof;
    char *earlier_code; /* in a recheck: what the claim was made of, for the verifier; else NULL */
} Finding;

/* Takes `claim` and checks it against the code: the result is rejected or unverified.
 * `tokenized_files` must outlive it. */
Finding *finding_new(TokenizedFiles *tokenized_files, Claim *claim, Origin origin);

/* Like finding_new(), at a place that we found ourselves. */
Finding *finding_new_at(TokenizedFiles *tokenized_files, Claim *claim, Origin origin,
                        const Anchor *anchor);

/* Takes `claim`, for a caller that already knows its place to be wrong. `rejection` is static. */
Finding *finding_new_rejected(Claim *claim, Origin origin, const char *rejection,
                              const char *reason);

void finding_free(Finding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finding, finding_free)

/* Takes `reason`. */
void finding_judge(Finding *finding, Verdict verdict, char *reason);

/* Notes that verification was tried and failed, which makes the audit incomplete. */
void finding_fail(Finding *finding, const char *cause);

/* The family of its class, or "". */
const char *finding_family(const Finding *finding);

/* Whether two claims at one statement can be the same bug. An unknown class, or a vague one such
 * as "missing validation", fits any other. */
bool families_agree(const char *a, const char *b);

/* The order of reports: by verdict, scope, severity and place. Takes pointers to Finding pointers.
 */
int finding_compare(const void *a, const void *b);

/* As in the record. All code in it is read from the tree. */
cJSON *finding_to_json(const Finding *finding);

GArray *sites_new(void);
void sites_add(GArray *sites, const TokenizedFile *tokenized, uint32_t line, const char *note);
bool sites_have(const GArray *sites, const TokenizedFile *tokenized, uint32_t line);
