// Writes figures as `tree/formatting.py` does.

const GROUPED_FROM = 10000;

/** By `toFixed` or `toExponential`, but an exact half goes to the even digit, as in Python. */
function rounded(number, method, digits) {
  const [text, exact] = [number[method](digits), number[method](digits + 30)];
  const down = exact.replace(/(?<=[02468])50{29}(?=e|$)/, "");
  return down === exact ? text : down;
}

const withCommas = (text) => text.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));

const withExponent = (number) => number.toExponential().replace(/(?<=e[+-])\d$/, "0$&");

function formatNumber(number) {
  const size = Math.abs(number);
  if (size && (size < 1e-4 || size >= 1e16)) return withExponent(number);
  return size < GROUPED_FROM ? String(number) : withCommas(String(number));
}

function formatWeight(weight) {
  if (Number.isInteger(weight)) return withCommas(String(weight));
  const [method, digits] = weight < 0.1 ? ["toExponential", 1] : ["toFixed", 2];
  return withCommas(String(Number(rounded(weight, method, digits))));
}

function formatShare(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1 - 1e-12) return ">99.9%";
  return `${Number(rounded(share * 100, "toFixed", 1))}%`;
}

function formatEstimate(number, spread = 0) {
  if (number === null) return "inf";
  let digits = 4;
  if (number) {
    const magnitude = Math.floor(Math.log10(Math.abs(number)));
    if (magnitude < 15) digits = Math.max(digits, magnitude + 1);
    if (spread > 0) digits = Math.max(digits, magnitude - Math.floor(Math.log10(spread)) + 2);
  }
  return formatNumber(Number(rounded(number, "toExponential", Math.min(digits, 17) - 1)));
}

function formatDuration(seconds) {
  const size = Math.abs(seconds);
  if (size < 1e-6 || size >= 2 ** 53) return `${formatNumber(seconds).replaceAll(",", "")} s`;
  const [whole, fraction] = String(size).split(".");
  const parts = [
    `${withCommas(String(Math.floor(whole / 86400)))} d`,
    `${Math.floor(whole / 3600) % 24} h`,
    `${Math.floor(whole / 60) % 60} min`,
    `${whole % 60}${fraction ? `.${fraction}` : ""} s`,
  ];
  return (seconds < 0 ? "-" : "") + parts.filter((part) => !part.startsWith("0 ")).join(" ");
}

/** Of a score that has no more digits than are shown. */
function formatScore(score, regression) {
  if (score === null) return "inf";
  return regression ? formatNumber(score) : score.toFixed(6);
}

const counted = (count, one, many) => {
  const text = formatWeight(count);
  return `${text} ${text === "1" ? one : many}`;
};
