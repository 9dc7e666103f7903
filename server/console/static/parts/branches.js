// The lines beside a timeline, which show what each version was based on.
import { svg } from "../lib/dom.js";

const LANE_WIDTH = 18;
const MAX_LANES = 6;
const DOT_Y = 40;
const JOIN_Y = 72;

/**
 * A line on its way down to an older version.
 * @typedef {{ target: number, hasGap: boolean }} Line
 */

/** @param {string} rev */
export const numberOf = (rev) => parseInt(rev, 10);

/**
 * The line to a version's parent or, if that isn't listed, to the nearest version before it.
 * @param {Version} version
 * @param {Version[]} versions
 * @returns {Line | null}
 */
function lineFrom({ parent, ancestor }, versions) {
  if (!parent) return null;
  const named = (/** @type {string | null} */ rev) => versions.find((each) => each.rev === rev);
  const target = named(parent) ?? named(ancestor)
    ?? versions.find((each) => each.version < numberOf(parent) && !each.conflict);
  return target ? { target: target.version, hasGap: target.rev !== parent } : null;
}

/** @param {number} lane */
const x = (lane) => (Math.min(lane, MAX_LANES - 1) + 0.5) * LANE_WIDTH;

/**
 * @param {Line} line
 * @param {number} lane
 */
const classOf = (line, lane) => `${lane > 0 ? "side" : ""} ${line.hasGap ? "gap" : ""}`;

/**
 * A drawing for each version's row. The head's line is lane 0, and branches take lanes beside it.
 * @param {Version[]} versions newest first
 * @param {string | null} headRev
 */
export function branches(versions, headRev) {
  /** @type {(Line | null)[]} */
  const lanes = [null];
  const rows = versions.map((version) => {
    const arrives = (/** @type {Line | null} */ line) => line?.target === version.version;
    const free = [...lanes, null].indexOf(null, 1);
    const own = version.rev === headRev ? 0 : lanes.some(arrives) ? lanes.findIndex(arrives) : free;
    const curve = (/** @type {number} */ from, /** @type {number} */ top, /** @type {number} */ to, /** @type {number} */ bottom) =>
      `M${x(from)} ${top}C${x(from)} ${(top + bottom) / 2} ${x(to)} ${(top + bottom) / 2} ${x(to)} ${bottom}`;
    const down = (/** @type {Line} */ line, /** @type {number} */ lane, /** @type {number} */ y1) =>
      svg("line", { class: classOf(line, lane), x1: x(lane), x2: x(lane), y1, y2: "100%" });

    const shapes = lanes.map((line, lane) => {
      if (!line || !arrives(line)) return line && down(line, lane, 0);
      lanes[lane] = null;
      return svg("path", { class: classOf(line, lane), d: curve(lane, 0, own, DOT_Y) });
    });
    const line = lineFrom(version, versions);
    // Branches from one parent share a lane, so a hundred conflicts need only two.
    const shared = lanes.findIndex((other, lane) => lane < own && other && other.target === line?.target);
    if (line && shared >= 0) {
      shapes.push(svg("path", { class: classOf(line, own), d: curve(own, DOT_Y, shared, JOIN_Y) }));
    } else {
      lanes[own] = line;
      shapes.push(line && down(line, own, DOT_Y));
    }
    const kind = version.rev === headRev ? "head" : version.conflict ? "side open" : own > 0 ? "side" : "";
    return [shapes, svg("circle", { class: kind, cx: x(own), cy: DOT_Y, r: 5 })];
  });
  const width = Math.min(lanes.length + 1, MAX_LANES) * LANE_WIDTH;
  return rows.map((shapes) => svg("svg", { class: "branches", width, "aria-hidden": "true" }, shapes));
}
