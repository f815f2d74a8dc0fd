// Reads typed text as `predict` reads a cell of text: the twin of `cells/`. See `cell_rules.py`.

const BLANK = null;
const UNSEEN = -1;

/** A function from text to a number, a category's code, BLANK or UNSEEN; undefined if unreadable. */
const cellReader = (() => {
  const BLANKS = new Set(" na n/a n.a. #n/a <na> nan -nan nat null none \\n ? - -- — .".split(" "));
  const TRUTH = new Map([
    ["true", "1"],
    ["false", "0"],
  ]);
  const pattern = (source) => new RegExp(`^(?:${source})$`, "u");
  const { raw } = String;

  const CURRENCY = raw`[A-Z]{0,2}\$|\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD`;
  const NUMERAL = pattern(
    raw`([-+]?)(?:(${CURRENCY}) ?([-+]?))?([.,]?\d[\d.,' ]*?)([eE][-+]?\d{1,3})?(?: ?(%|${CURRENCY}))?`,
  );
  const digitsPattern = (mark, other) =>
    pattern(
      raw`(\d*|\d{1,3}([${other}' ])\d{3}(\2\d{3})*|\d{1,2}([${other}]\d\d)+[${other}]\d{3})([${mark}]\d*)?`,
    );
  const DIGITS = [digitsPattern(".", ","), digitsPattern(",", ".")];

  const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
  const NAME =
    "(?<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?" +
    raw`|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?`;
  const DAY = raw`(?<day>\d\d?)(?:st|nd|rd|th|\.)?`;
  const YEAR = raw`(?<year>\d{4}|\d\d)`;
  const WEEKDAY = "(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? +)?";
  const TIME =
    raw`(?:(?:t|,? +)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d{1,9}))?)?` +
    raw`(?: ?(?<half>am|pm))?(?: ?(?:z|utc|gmt))?(?: ?(?<side>[-+])(?<hours>\d\d)(?::?(?<minutes>\d\d))?)?)?`;
  const DATES = [
    raw`(?<year>\d{4})(?<gap>[-/.])(?<month>\d\d?)\k<gap>(?<day>\d\d?)`,
    raw`(?<year>\d{4})-(?<month>\d\d)`,
    raw`(?<year>\d{4})年(?<month>\d\d?)月(?:(?<day>\d\d?)日)?`,
    raw`(?<first>\d\d?)(?<gap>[-/.])(?<next>\d\d?)\k<gap>(?<year>\d{4})`,
    raw`(?<first>\d\d?)/(?<next>\d\d?)/(?<year>\d\d)`,
    raw`(?<first>\d\d)(?<gap>[-.])(?<next>\d\d)\k<gap>(?<year>\d\d)`,
    `${DAY}[-/ ]?${NAME},?[-/ ]?${YEAR}`,
    `${NAME}[-/ ]+${DAY}(?:, ?|[-/ ])${YEAR}`,
    raw`${NAME},?[-/ ](?<year>\d{4})`,
    raw`(?<year>\d{4})[-/ ]${NAME}[-/ ](?<day>\d\d?)`,
  ].map((date) => pattern(WEEKDAY + date + TIME));

  const UNITS = [86400, 3600, 60, 1];
  const DURATION = pattern(
    raw`(?=.*\d)(-?p)?` +
      ["d(?:ays?)?", "h(?:ours?|rs?)?", "m(?:in(?:ute)?s?)?", "s(?:ec(?:ond)?s?)?"]
        .map((unit) => raw`t?(?:([-+]?\d{1,12}(?:\.\d{1,9})?) ?${unit},? ?)?`)
        .join("") +
      raw`(?:([-+]?)(\d{1,9}):(\d\d)(?::(\d\d(?:\.\d{1,9})?))?)?`,
  );

  /** Without the differences that cannot be seen. */
  const trimmed = (text) =>
    text
      .replace(/[\u200b\u2060\ufeff]/g, "")
      .replace(/[\u00a0\u202f\u3000]/g, " ")
      .replace(/[’‘]/g, "'")
      .trim()
      .normalize("NFC")
      .replace(/ +/g, " ");

  /** Full-width forms, and the spaces and minus signs of typeset text, as their plain selves. */
  const plainly = (text) =>
    text
      .replace(/[\uff01-\uff5e]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - 0xfee0))
      .replace(/[\u00a0\u2009\u202f\u3000]/g, " ")
      .replace(/[\u2212\u2013]/g, "-")
      .replace(/’/g, "'")
      .trim();

  /** A numeral as a program writes it, under a decimal point and under a comma, where it reads. */
  function numerals(text) {
    const truth = TRUTH.get(text.toLowerCase());
    if (truth) return [truth, truth];
    if (/^[-+]?inf(inity)?$/i.test(text)) return Array(2).fill(text.replace(/i.*/i, "Infinity"));
    const bracketed = /^\(.*\)$/.test(text);
    const match = NUMERAL.exec(bracketed ? text.slice(1, -1) : text);
    if (!match) return [];
    const [, outer, before, inner = "", digits, exponent = "", after] = match;
    const sign = (bracketed ? "-" : "") + outer + inner;
    if (sign.length > 1 || (before && after) || (exponent && (before || after || bracketed)))
      return [];
    const found = DIGITS.map((each) => each.exec(digits));
    return found.map((parts, way) => {
      const grouped = parts && /\D/.test(parts[1]);
      if (!parts || (grouped && (exponent || (found[1 - way] && /^0+[.,]/.test(digits)))))
        return undefined;
      const fraction = parts[5]?.replace(",", ".") ?? "";
      return sign + parts[1].replace(/\D/g, "") + fraction + (after === "%" ? "e-2" : exponent);
    });
  }

  function number(text, rules) {
    const both = numerals(text).map((numeral) => numeral && Number(numeral));
    const { mark, least = -Infinity, most = Infinity, mostBare = Infinity } = rules;
    const usual = (value) =>
      Math.abs(value) >= least && Math.abs(value) <= most && !(rules.whole && value % 1);
    const way = Number(mark === ",");
    const [value = both[1 - way], other = value] = [both[way], both[1 - way]];
    if (value !== other && ((!mark && text.includes(",")) || (!usual(value) && usual(other))))
      return undefined;
    const odd = text.includes("%") ? !rules.takesPercent : Math.abs(value) > mostBare;
    return odd ? undefined : value;
  }

  function duration(text) {
    const match = DURATION.exec(text.replace(/^-(?=\d[^-+:]*$)/, "-p"));
    if (!match) return undefined;
    const [sign, hours = 0, minutes = 0, seconds = 0] = match.slice(6);
    const clock = 3600 * hours + 60 * minutes + Number(seconds);
    const amounts = UNITS.reduce((sum, unit, at) => sum + unit * (match[at + 2] ?? 0), 0);
    const total = amounts + (sign === "-" ? -clock : clock);
    return Math.round((match[1] === "-p" ? -total : total) * 1e6) / 1e6;
  }

  /** The seconds since 1970, to the microsecond. */
  function date(typed, dayFirst) {
    // ISO's short forms: without dashes, and an hour without minutes.
    const text = typed
      .replace(/^(\d{4})(\d\d)(\d\d)(?=$|t| \d\d(:\d\d)*$)/, "$1-$2-$3")
      .replace(/^\d{4}-\d\d-\d\d[t ]\d\d(?=$|[-+z])/, "$&:00");
    const parts = DATES.map((form) => form.exec(text)).find(Boolean)?.groups;
    if (!parts) return undefined;
    const { name, first, next, half, side, fraction = "" } = parts;
    const { hour = 0, minute = 0, second = 0, hours = 0, minutes = 0 } = parts;
    const year = parts.year.length === 2 ? 1969 + ((Number(parts.year) + 31) % 100) : +parts.year;
    if (!year || hour > (half ? 12 : 24) || minute > 59 || second > 60) return undefined;
    const midnight = (month, day) => {
      const time = new Date(0).setUTCFullYear(year, month - 1, day);
      // A Date rolls 30 February over into March.
      return new Date(time).getUTCMonth() === month - 1 ? time / 1000 : undefined;
    };
    const days = first
      ? [midnight(next, first), midnight(first, next)]
      : [midnight(name ? MONTHS.indexOf(name.slice(0, 3)) + 1 : parts.month, parts.day ?? 1)];
    const way = Number(dayFirst === false);
    const [day = days[1 - way], other = day] = [days[way], days[1 - way]];
    if (day === undefined || (day !== other && dayFirst === undefined)) return undefined;
    const clock = half ? (hour % 12) + 12 * (half === "pm") : Number(hour);
    const zone = (side === "-" ? -1 : 1) * (60 * hours + Number(minutes));
    const whole = day + 3600 * clock + 60 * (minute - zone) + Number(second);
    return (whole * 1e6 + Number(fraction.padEnd(6, "0").slice(0, 6))) / 1e6;
  }

  /** Whole numbers are BigInts, so that large ones stay apart. */
  function exactly(numeral) {
    if (/^[-+]?\d+(\.0*)?$/.test(numeral)) return BigInt(numeral.split(".")[0]);
    return Number.isInteger(Number(numeral)) ? BigInt(Number(numeral)) : Number(numeral);
  }

  function categoryReader(rules) {
    const [texts, labels] = [new Map(rules.texts), new Map(rules.labels)];
    const [keepsCase, keepsSpaces] = [new Set(rules.keepsCase), new Set(rules.keepsSpaces)];
    const numbers = new Map(rules.numbers.map(([text, code]) => [exactly(numerals(text)[0]), code]));
    const way = Number(rules.mark === ",");
    return (text) => {
      if (text === "") return BLANK;
      const trim = trimmed(text);
      const lower = trim.toLowerCase();
      const key = !keepsCase.has(lower) ? lower : keepsSpaces.has(trim) ? text : trim;
      if (labels.has(text) || texts.has(key)) return labels.get(text) ?? texts.get(key);
      if (texts.size ? key === "" && rules.emptyIsBlank : BLANKS.has(key)) return BLANK;
      const both = texts.size && /^0\d+$/.test(plainly(text)) ? [] : numerals(plainly(text));
      return numbers.get(exactly(both[way])) ?? numbers.get(exactly(both[1 - way])) ?? UNSEEN;
    };
  }

  return (rules) => {
    if (rules.kind === "category") return categoryReader(rules);
    const blanked = new Set(rules.blanks);
    return (typed) => {
      const text = plainly(typed);
      const lower = text.toLowerCase();
      if (BLANKS.has(lower) || blanked.has(trimmed(typed).toLowerCase())) return BLANK;
      if (rules.kind === "date") return date(lower, rules.dayFirst);
      return (rules.kind === "duration" ? duration(lower) : undefined) ?? number(text, rules);
    };
  };
})();
