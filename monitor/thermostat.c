#include "monitor/thermostat.h"

#include <math.h>

#include "monitor/sensors.h"
#include "monitor/ticker.h"
#include "util/memory.h"

static const double COOLING_DEGREES = 5; /* when --resume-temp is not given */

struct card {
    struct device_info info;
    struct sensors sensors;
    bool paused, unreadable;
};

struct thermostat {
    struct watched miner;
    double max_celsius, resume_celsius;
    struct sensor_library *library;
    struct ticker *ticker;
    size_t card_count;
    struct card cards[DEVICES_MAX];
};

bool thermostat_config_check(const struct monitor_config *config, struct error *error)
{
    if (config->resume_celsius > 0 && config->max_celsius == 0)
        return fail(error, "--resume-temp needs --max-temp, the temperature at which to pause");
    if (config->resume_celsius > config->max_celsius)
        return fail(error, "--resume-temp %g is above --max-temp %g; give a lower one",
                    config->resume_celsius, config->max_celsius);
    return true;
}

static void read_cards(void *context)
{
    struct thermostat *thermostat = context;
    for (size_t i = 0; i < thermostat->card_count; i++)
        thermostat->cards[i].sensors =
            sensors_read(thermostat->library, &thermostat->cards[i].info);
}

/* With no reading a card stays as it is: one that was too hot is not known to have cooled. */
static void enforce_limit(struct thermostat *thermostat, size_t position)
{
    const struct watched *miner = &thermostat->miner;
    struct card *card = &thermostat->cards[position];
    double celsius = card->sensors.celsius;

    if (isnan(celsius) && !card->unreadable)
        log_warning(miner->log, "GPU #%u: its temperature cannot be read, so it stays %s",
                    card->info.number, card->paused ? "paused" : "at work despite --max-temp");
    card->unreadable = isnan(celsius);

    if (!card->paused && celsius > thermostat->max_celsius)
        log_warning(miner->log,
                    "GPU #%u: %g C is above --max-temp; paused until it is down to %g C",
                    card->info.number, celsius, thermostat->resume_celsius);
    else if (card->paused && celsius <= thermostat->resume_celsius)
        log_result(miner->log, "GPU #%u: down to %g C; resuming", card->info.number, celsius);
    else
        return;
    card->paused = !card->paused;
    miner->controls->pause_device(miner->controls->miner, position, card->paused);
}

static void publish(void *context)
{
    struct thermostat *thermostat = context;
    for (size_t i = 0; i < thermostat->card_count; i++) {
        stats_set_sensors(thermostat->miner.stats, i, &thermostat->cards[i].sensors);
        if (thermostat->max_celsius > 0 && thermostat->cards[i].info.is_gpu)
            enforce_limit(thermostat, i);
    }
}

/* False if none of the devices is a GPU. */
static bool list_cards(struct thermostat *thermostat)
{
    struct snapshot *snapshot = stats_snapshot(thermostat->miner.stats);
    bool any_gpu = false;
    thermostat->card_count = snapshot->device_count;
    for (size_t i = 0; i < snapshot->device_count; i++) {
        thermostat->cards[i].info = snapshot->devices[i].info;
        any_gpu |= snapshot->devices[i].info.is_gpu;
    }
    snapshot_free(snapshot);
    return any_gpu;
}

static bool check_sensors(const struct thermostat *thermostat, struct error *error)
{
    if (!thermostat->library)
        return fail(error, "--max-temp needs a temperature sensor, and there is none: only NVIDIA "
                           "cards have one, through the driver's libnvidia-ml.so.1");
    for (size_t i = 0; i < thermostat->card_count; i++) {
        const struct device_info *info = &thermostat->cards[i].info;
        if (info->is_gpu && isnan(sensors_read(thermostat->library, info).celsius))
            return fail(error,
                        "--max-temp needs a temperature sensor, and GPU #%u (%s) has none; "
                        "drop the limit, or leave the card out with -d",
                        info->number, info->name);
    }
    return true;
}

static void free_thermostat(struct thermostat *thermostat)
{
    sensors_close(thermostat->library);
    free(thermostat);
}

struct thermostat *thermostat_start(const struct monitor_config *config, struct watched miner,
                                    struct error *error)
{
    struct thermostat *thermostat = NEW(struct thermostat, 1);
    thermostat->miner = miner;
    thermostat->max_celsius = config->max_celsius;
    thermostat->resume_celsius =
        config->resume_celsius > 0 ? config->resume_celsius : config->max_celsius - COOLING_DEGREES;
    if (list_cards(thermostat))
        thermostat->library = sensors_open();
    if (thermostat->max_celsius > 0 && !check_sensors(thermostat, error)) {
        free_thermostat(thermostat);
        return NULL;
    }
    if (thermostat->library)
        thermostat->ticker = ticker_start((struct chore){thermostat, read_cards, publish});
    return thermostat;
}

void thermostat_stop(struct thermostat *thermostat)
{
    if (thermostat && (!thermostat->ticker || ticker_stop(thermostat->ticker)))
        free_thermostat(thermostat);
}
