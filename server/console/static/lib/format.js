// Numbers, sizes and times, as people read them.
import { h } from "./dom.js";

const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 20 });
const rounded = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat("en", { numeric: "always" });
const moments = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });
const days = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const SECONDS_IN = [["year", 31_557_600], ["month", 2_629_800], ["day", 86_400], ["hour", 3600], ["minute", 60]];

/** @param {Exact} value */
export const digits = (value) => JSON.stringify(value);

/** @param {Exact} value */
export const approximate = (value) => Number(digits(value));

/**
 * Every digit. Intl keeps them all when it is given a string.
 * @param {Exact} value
 */
export const number = (value) => exact.format(/** @type {`${number}`} */ (digits(value)));

/**
 * @param {number} amount
 * @param {string} noun
 */
export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** @param {number} size */
export function bytes(size) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = units.findLastIndex((_, each) => each === 0 || size >= 1024 ** each);
  return `${rounded.format(size / 1024 ** power)} ${units[power]}`;
}

/** @param {Exact} seconds */
export function duration(seconds) {
  const minutes = Math.floor(approximate(seconds) / 60);
  return minutes < 60 ? `${minutes} min` : `${number(Math.floor(minutes / 60))} h ${minutes % 60} min`;
}

/**
 * The date and time in the operator's own zone.
 * @param {string} time
 */
export const moment = (time) => moments.format(new Date(time));

/**
 * The day in UTC, which is how the server counts days.
 * @param {string | number} time
 */
export const day = (time) => days.format(new Date(time));

/**
 * "3 hours ago", with the exact moment as its tooltip. A tap swaps the two.
 * @param {string | null} time
 */
export function ago(time) {
  if (!time) return "never";
  // A device with a wrong clock can give a time in the future.
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const [unit, length] = SECONDS_IN.find(([, each]) => Math.abs(seconds) >= each) ?? [];
  const text = unit && length ? relative.format(Math.trunc(seconds / length), unit) : "just now";
  const element = h("time", { datetime: time, title: moment(time) }, text);
  element.onclick = () => ([element.textContent, element.title] = [element.title, element.textContent ?? ""]);
  return element;
}

/** @param {{ id: string, display_name: string | null, username?: string | null, external_id?: string | null }} player */
export function playerName(player) {
  return player.display_name || player.username || player.external_id || `Player ${player.id.slice(0, 8)}`;
}
