// Reads dates and durations as seconds, as `cells/dates.py` and `cells/durations.py` do.

/** @import { Grammar, OrderedRules } from "../view.js" */
import { partsOf, whole } from "./patterns.js";

/**
 * A function from lower-case text to its seconds, to the microsecond, if it is a duration.
 * @param {Grammar} grammar
 * @returns {(text: string) => number | undefined}
 */
export function durationReader(grammar) {
  const pattern = whole(grammar.duration);
  const negative = new RegExp(grammar.negativeDuration);
  const timeOfDay = whole(grammar.timeOfDay);
  return (text) => {
    const match = pattern.exec(text.replace(negative, "-p"));
    if (!match) return withAmOrPm(timeOfDay.exec(text));
    const [, start, ...groups] = match;
    const [sign, hours = 0, minutes = 0, seconds = 0] = groups.slice(grammar.units.length);
    const clock = 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds);
    const amounts = grammar.units.reduce(
      (sum, unit, at) => sum + unit * Number(groups[at] ?? 0),
      0,
    );
    const total = amounts + (sign === "-" ? -clock : clock);
    return Math.round((start === "-p" ? -total : total) * 1e6) / 1e6;
  };
}

/**
 * The seconds since midnight of a time such as `8:30 pm`, if it has a half of the day.
 * @param {RegExpExecArray | null} match
 */
function withAmOrPm(match) {
  const [, hour, minutes = 0, seconds = 0, half] = match ?? [];
  if (!half || Number(hour) > 12) return undefined;
  const hours = (Number(hour) % 12) + (half === "pm" ? 12 : 0);
  return Math.round((3600 * hours + 60 * Number(minutes) + Number(seconds)) * 1e6) / 1e6;
}

/**
 * A function from lower-case text to its seconds since 1970, if it is just one date.
 * @param {Grammar} grammar
 * @param {OrderedRules} rules
 * @returns {(text: string) => number | undefined}
 */
export function dateReader(grammar, rules) {
  const forms = grammar.dates.map(whole);
  return (typed) => {
    // ISO's short forms: without dashes, and an hour without minutes.
    const text = typed
      .replace(/^(\d{4})(\d\d)(\d\d)(?=$|t| \d\d(:\d\d)*$)/, "$1-$2-$3")
      .replace(/^\d{4}-\d\d-\d\d[t ]\d\d(?=$|[-+z])/, "$&:00");
    const parts = forms.map((form) => partsOf(form, text)).find(Boolean);
    if (!parts) return undefined;
    const day = dayOf(parts, grammar, rules);
    const time = secondsOfDay(parts);
    if (day === undefined || time === undefined) return undefined;
    const seconds = onClock(day + time, parts, rules);
    if (seconds === undefined) return undefined;
    const microseconds = Number((parts.fraction ?? "").padEnd(6, "0").slice(0, 6));
    return (seconds * 1e6 + microseconds) / 1e6;
  };
}

/**
 * The seconds from 1970 to the start of a date's day, unless there is no such day, or are two.
 * @param {Record<string, string>} parts
 * @param {Grammar} grammar
 * @param {OrderedRules} rules
 */
function dayOf(parts, { months }, { dayFirst, firstYear }) {
  let year = Number(parts.year);
  if (parts.year.length === 2) year = firstYear + ((year + 100 - (firstYear % 100)) % 100);
  if (!year) return undefined;
  if (!parts.first) {
    const month = parts.name ? months[parts.name] : Number(parts.month);
    return midnight(year, month, Number(parts.day ?? 1));
  }
  const [first, next] = [Number(parts.first), Number(parts.next)];
  const readings = [midnight(year, next, first), midnight(year, first, next)];
  const [preferred, other] = dayFirst === false ? readings.reverse() : readings;
  if (preferred === undefined || other === undefined) return preferred ?? other;
  return dayFirst === null && preferred !== other ? undefined : preferred;
}

/**
 * @param {number} year
 * @param {number} month
 * @param {number} day
 */
function midnight(year, month, day) {
  const time = new Date(0).setUTCFullYear(year, month - 1, day);
  // A Date rolls 30 February over into March.
  return new Date(time).getUTCMonth() === month - 1 ? time / 1000 : undefined;
}

/**
 * The whole seconds from midnight, if there is such a time of day.
 * @param {Record<string, string>} parts
 */
function secondsOfDay(parts) {
  const names = ["hour", "minute", "second"];
  const [hour, minute, second] = names.map((name) => Number(parts[name] ?? 0));
  if (hour > (parts.half ? 12 : 24) || minute > 59 || second > 60) return undefined;
  const hours = parts.half ? (hour % 12) + (parts.half === "pm" ? 12 : 0) : hour;
  return 3600 * hours + 60 * minute + second;
}

/**
 * A date's seconds on the column's clock, as in `cells/zones.py`, unless those are not known.
 * @param {number} written Its whole seconds since 1970, on its own clock.
 * @param {Record<string, string>} parts
 * @param {OrderedRules} rules
 */
function onClock(written, parts, { zone, takesUtc }) {
  if (!parts.side && !parts.utc) return written;
  const offset = offsetOf(parts.side, parts.zone_hour, parts.zone_minute);
  if (zone === "local") return offset || takesUtc ? written : undefined;
  const instant = written - offset;
  if (!zone) return instant;
  const format = new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longOffset" });
  const [, ...own] =
    /GMT(?:(.)(\d\d):(\d\d)(?::(\d\d))?)?/.exec(format.format(1000 * instant)) ?? [];
  return instant + offsetOf(...own);
}

/** How many seconds a clock is ahead of UTC. */
function offsetOf(side = "+", hours = "0", minutes = "0", seconds = "0") {
  return (side === "+" ? 1 : -1) * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds));
}
