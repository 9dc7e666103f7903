// Guesses the paths that files from the operator's disk should have in a save. At a wrong path, the game won't find a file.

/** What a file manager or an archiver adds to a folder. */
const SYSTEM_FILE = /(^|\/)(\.DS_Store|\._[^/]*|__MACOSX|Thumbs\.db|desktop\.ini)(\/|$)/i;

/**
 * Finds a save's path from a name on disk. They differ where the path couldn't spell the name, and
 * macOS may encode its accents in another way.
 * @param {SaveFile[]} current
 */
function pathFinder(current) {
  const paths = new Map(current.flatMap(({ name, path }) => [name ?? path, path].map((each) => [each.normalize(), path])));
  const exact = new Set(current.map(({ path }) => path));
  return (/** @type {string} */ name) => (exact.has(name) ? name : paths.get(name.normalize()));
}

/**
 * A file that is chosen by itself takes the place of the one file of its name, in whichever folder.
 * @param {string} name which starts with "SLOT-v7-" if the console downloaded it
 * @param {SaveFile[]} current
 */
export function pathOfFile(name, current) {
  const names = [name, name.replace(/^.*?-v\d+-/, "")].map((each) => each.normalize());
  const namesakes = current.filter((file) => names.includes((file.name ?? file.path).replace(/.*\//, "").normalize()));
  return pathFinder(current)(name) ?? (namesakes.length === 1 ? namesakes[0].path : name);
}

/**
 * The files of a folder or a zip. Of the outer folders that they all share, it drops as many as makes
 * the most paths match the save's.
 * @param {import("./zip.js").Entry[]} entries
 * @param {SaveFile[]} current
 * @param {number} usualDepth how many to drop if the save gives no hint
 */
export function placeTree(entries, current, usualDepth) {
  const find = pathFinder(current);
  const isWanted = (/** @type {string} */ name) => !SYSTEM_FILE.test(name) || find(name) !== undefined;
  const names = entries.map(({ path }) => path).filter((name) => !SYSTEM_FILE.test(name));
  if (names.length === 0) throw new Error("There are no files in it.");

  const outers = names[0].split("/").map((_, depth, parts) => parts.slice(0, depth).map((part) => `${part}/`).join(""))
    .filter((outer) => names.every((name) => name.startsWith(outer)));
  const scores = outers.map((outer, depth) => names.filter((name) => find(name.slice(outer.length))).length + (depth === usualDepth ? 0.5 : 0));
  const outer = outers[scores.indexOf(Math.max(...scores))];
  return entries.filter(({ path }) => path.startsWith(outer) && isWanted(path.slice(outer.length)))
    .map(({ path, content }) => ({ path: find(path.slice(outer.length)) ?? path.slice(outer.length), content }));
}
