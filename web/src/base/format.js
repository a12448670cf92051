// Numbers, dates and lists in words.

export const NONE = "–";

/**
 * To about four significant digits.
 * @param {Cell | undefined} value
 */
export function figure(value, digits = 4) {
  if (typeof value !== "number") return value ?? NONE;
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e12)) return value.toExponential(digits - 2);
  const isLong = size >= 10 ** digits;
  return value.toLocaleString("en", {
    ...(isLong ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits }),
    useGrouping: size >= 1e4,
  });
}

/** @param {number | null | undefined} share */
export const percent = (share) => (share == null ? NONE : `${Number((100 * share).toFixed(1))}%`);

/** @param {number | null | undefined} count */
export const whole = (count) => count?.toLocaleString("en") ?? NONE;

/** @type {(count: number, noun: string, plural?: string) => string} */
export const counted = (count, noun, plural = `${noun}s`) =>
  `${whole(count)} ${count === 1 ? noun : plural}`;

/** @param {number} seconds since 1970 */
export const dateText = (seconds) =>
  new Date(Math.round(seconds) * 1000)
    .toISOString()
    .replace("T", " ")
    .replace(/( 00:00:00)?\.000Z/, "");

/** @type {(text: string, most: number) => string} */
export function clipped(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/** @param {string[]} names */
export const listed = (names, most = 8) =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
