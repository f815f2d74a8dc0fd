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
  return (text) => {
    const match = pattern.exec(text.replace(negative, "-p"));
    if (!match) return undefined;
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
 * A function from lower-case text to its seconds since 1970, if it is just one date.
 * @param {Grammar} grammar
 * @param {OrderedRules} rules
 * @returns {(text: string) => number | undefined}
 */
export function dateReader(grammar, { dayFirst, doubtfulFrom }) {
  const forms = grammar.dates.map(whole);
  return (typed) => {
    // ISO's short forms: without dashes, and an hour without minutes.
    const text = typed
      .replace(/^(\d{4})(\d\d)(\d\d)(?=$|t| \d\d(:\d\d)*$)/, "$1-$2-$3")
      .replace(/^\d{4}-\d\d-\d\d[t ]\d\d(?=$|[-+z])/, "$&:00");
    const parts = forms.map((form) => partsOf(form, text)).find(Boolean);
    if (!parts) return undefined;
    const day = dayOf(parts, grammar, dayFirst);
    const time = timeOfDay(parts);
    if (day === undefined || time === undefined) return undefined;
    if (parts.year.length === 2 && day + time >= (doubtfulFrom ?? Infinity)) return undefined;
    const microseconds = Number((parts.fraction ?? "").padEnd(6, "0").slice(0, 6));
    return ((day + time) * 1e6 + microseconds) / 1e6;
  };
}

/**
 * The seconds from 1970 to the start of a date's day, unless there is no such day, or are two.
 * @param {Record<string, string>} parts
 * @param {Grammar} grammar
 * @param {boolean | null} dayFirst
 */
function dayOf(parts, { firstShortYear, months }, dayFirst) {
  let year = Number(parts.year);
  if (parts.year.length === 2)
    year = firstShortYear + ((year + 100 - (firstShortYear % 100)) % 100);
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
 * The whole seconds from midnight in UTC, if there is such a time of day.
 * @param {Record<string, string>} parts
 */
function timeOfDay(parts) {
  const names = ["hour", "minute", "second", "zone_hour", "zone_minute"];
  const [hour, minute, second, zoneHour, zoneMinute] = names.map((name) =>
    Number(parts[name] ?? 0),
  );
  if (hour > (parts.half ? 12 : 24) || minute > 59 || second > 60) return undefined;
  const hours = parts.half ? (hour % 12) + (parts.half === "pm" ? 12 : 0) : hour;
  const zone = (parts.side === "-" ? -1 : 1) * (60 * zoneHour + zoneMinute);
  return 3600 * hours + 60 * (minute - zone) + second;
}
