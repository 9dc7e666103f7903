// A chart of one value a day. The pointer or the arrow keys read out a day's figure.
import { fill, h, svg } from "../lib/dom.js";
import { day } from "../lib/format.js";

const HEIGHT = 100;
const DAY_MS = 86_400_000;
const MIN_DAYS = 14;

/**
 * The top of the scale: a round number, with a whole half, that is no less than the value.
 * @param {number} value
 * @param {number} base 1000, or 1024 for bytes
 */
function ceiling(value, base) {
  const unit = base ** Math.floor(Math.log(Math.max(value, 1)) / Math.log(base));
  const tops = [1, 10, 100].flatMap((scale) => [2, 4, 6, 8, 10].map((step) => step * scale * unit));
  return tops.find((top) => top >= value) ?? base * unit;
}

/**
 * @param {object} options
 * @param {string} options.title
 * @param {{ day: string, value: number }[]} options.points oldest first; at least one
 * @param {(value: number) => string} options.format
 * @param {boolean} [options.asBars]
 * @param {number} [options.base]
 */
export function chart({ title, points, format, asBars, base = 1000 }) {
  const last = points.length - 1;
  const end = Date.parse(points[last].day);
  const start = Math.min(Date.parse(points[0].day), end - (MIN_DAYS - 1) * DAY_MS);
  const width = (end - start) / DAY_MS + 1;
  const top = ceiling(Math.max(...points.map((point) => point.value)), base);
  const spots = points.map((point) => ({
    x: (Date.parse(point.day) - start) / DAY_MS + 0.5,
    y: HEIGHT * (1 - point.value / top),
  }));

  const line = spots.map(({ x, y }) => `${x},${y}`).join(" ");
  const marks = asBars
    ? spots.map(({ x, y }) => svg("rect", { x: x - 0.35, y, width: 0.7, height: HEIGHT - y }))
    : [svg("polygon", { points: `${spots[0].x},${HEIGHT} ${line} ${spots[last].x},${HEIGHT}` }), svg("polyline", { points: line })];
  const marker = h("div", "marker");
  const readout = h("span", "note");
  const plot = h("div", { class: "plot", tabindex: 0, role: "slider", "aria-label": title, "aria-valuemin": 0, "aria-valuemax": last },
    svg("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, preserveAspectRatio: "none" }, marks), marker);

  let chosen = last;
  const choose = (/** @type {number} */ index) => {
    chosen = Math.max(0, Math.min(last, index));
    plot.ariaValueNow = String(chosen);
    plot.ariaValueText = readout.textContent = `${day(points[chosen].day)}: ${format(points[chosen].value)}`;
    marker.style.left = `${(spots[chosen].x / width) * 100}%`;
    marker.style.top = `${spots[chosen].y}%`;
  };
  plot.onpointermove = (event) => {
    const x = ((event.clientX - plot.getBoundingClientRect().left) / plot.clientWidth) * width;
    choose(spots.findLastIndex((spot) => spot.x - 0.5 <= x));
  };
  plot.onpointerleave = () => choose(last);
  plot.onkeydown = (event) => {
    const index = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: last }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    choose(index);
  };
  choose(last);

  const scale = (/** @type {string} */ name, /** @type {string[]} */ labels) =>
    h("div", { class: name, "aria-hidden": "true" }, labels.map((label) => h("span", {}, label)));
  return fill(h("figure", "card chart"), h("figcaption", {}, h("h2", {}, title), readout),
    scale("values", [top, top / 2, 0].map(format)), plot, scale("days", [start, end].map(day)));
}
