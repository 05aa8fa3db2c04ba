#include "stratum/ledger.h"

#include <inttypes.h>
#include <string.h>

#include "util/clock.h"
#include "util/text.h"

enum { TOO_EASY_BEFORE_HINT = 3 };

/* Pools agree on no code for this, so go by their words. */
static bool sounds_too_easy(const char *reason)
{
    static const char *const phrases[] = {"diff", "target", "high-hash", "high hash"};
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (strcasestr(reason, phrases[i]))
            return true;
    return false;
}

static void follow_rejects(struct ledger *ledger, const struct outcome *outcome)
{
    if (outcome->verdict == VERDICT_ACCEPTED)
        ledger->rejects_in_a_row = ledger->too_easy_in_a_row = 0;
    if (outcome->verdict != VERDICT_REJECTED)
        return;
    ledger->rejects_in_a_row++;
    if (sounds_too_easy(outcome->reason) && ++ledger->too_easy_in_a_row == TOO_EASY_BEFORE_HINT)
        log_warning(ledger->log, "The pool finds our shares too easy. Check that it mines the "
                                 "algorithm given with -a, and that the difficulty multiplier "
                                 "(-m or -f) matches its scale; for Decred, check --network too");
}

static const char *cheer(const struct outcome *outcome, bool color)
{
    if (outcome->verdict != VERDICT_ACCEPTED)
        return color ? "booooo" : "(booooo)";
    if (outcome->is_block)
        return color ? "yay!!!" : "(yay!!!)";
    return color ? "yes!" : "(yes!)";
}

/* Scripts know this line from ccminer, where rejects too begin with "accepted:". */
static void log_answer(const struct ledger *ledger, const struct outcome *outcome,
                       const struct score *score)
{
    bool is_accepted = outcome->verdict == VERDICT_ACCEPTED;
    uint64_t accepted = score->pool.ended[VERDICT_ACCEPTED];
    uint64_t answered = accepted + score->pool.ended[VERDICT_REJECTED];

    char worth[128], solved[32] = "";
    if (ledger->hide_difficulty)
        snprintf(worth, sizeof worth, "%.2f%%", 100.0 * accepted / answered);
    else
        snprintf(worth, sizeof worth, "diff %s", difficulty_text(outcome->difficulty).text);
    if (is_accepted && outcome->is_block)
        snprintf(solved, sizeof solved, " solved: %" PRIu64, score->pool.blocks);

    log_line(ledger->log, is_accepted ? LEVEL_RESULT : LEVEL_WARNING,
             "accepted: %" PRIu64 "/%" PRIu64 " (%s), %s %s%s in %.0f ms", accepted, answered,
             worth, rate_text(score->rate).text, cheer(outcome, ledger->log->color), solved,
             1000 * (clock_now() - outcome->sent_at));
    if (!is_accepted)
        log_warning(ledger->log, "reject reason: %s", outcome->reason);
}

void ledger_settle(struct ledger *ledger, const struct outcome *outcome)
{
    char reason[1024];
    TEXT_COPY(reason, outcome->reason && *outcome->reason ? outcome->reason : "none given");
    text_hide(reason, ledger->password ? ledger->password : "");
    struct outcome shown = *outcome;
    shown.reason = reason;

    ledger->ended[outcome->verdict]++;
    struct score score = stats_end_share(ledger->stats, ledger->pool, &shown);
    if (outcome->verdict == VERDICT_ACCEPTED || outcome->verdict == VERDICT_REJECTED)
        log_answer(ledger, &shown, &score);
    else /* an easy target leaves hundreds unsent at each new job */
        log_line(ledger->log, outcome->sent_at > 0 ? LEVEL_INFO : LEVEL_DEBUG, "Share %s: %s",
                 verdict_name(outcome->verdict), reason);
    follow_rejects(ledger, &shown);
}

void ledger_set_job(struct ledger *ledger, const struct pool_job *job)
{
    stats_set_pool_job(ledger->stats, ledger->pool, job);
}
