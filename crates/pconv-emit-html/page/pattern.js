// The functions that a pattern of the command's flags selects, and a pattern that selects a function.
//
// The rules are those of pconv-model/src/names. tests/printed_names.rs checks that the two agree.

import { globTest, literalGlob } from "./glob.js";

/** @import { Profile } from "./profile.js" */
/** @import { Identity } from "./types.js" */

const PACKAGE_PREFIX = "package:";
/** What reports put where they cut a name. */
const ELLIPSIS = "…";
const MOST_NAME_PARTS = 3;
const MOST_PATH_PARTS = 12;

/** @param {string} path */
export const baseName = (path) => path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);

/** @param {string} path */
const isWindowsPath = (path) => /^[a-z]:[/\\]|\\/i.test(path);

/** @param {string} path */
const foldedPath = (path) => path.replaceAll("\\", "/").toLowerCase();

/**
 * `db.models` of `db/models/__init__.py`, and `os` of `<frozen os>`.
 * @param {string} file
 */
export function moduleName(file) {
  if (file.startsWith("<")) return /^<frozen (.*)>$/.exec(file)?.[1] ?? file;
  const dot = baseName(file).indexOf(".");
  const stem = dot > 0 ? file.slice(0, dot - baseName(file).length) : file;
  return stem.replace(/^[/\\]+/, "").replace(/[/\\]/g, ".").replace(/\.__init__$/, "");
}

/**
 * The last `most` ends of a text that start after a separator, the shortest first.
 * @param {string} text
 * @param {RegExp} separator
 * @param {number} most
 */
function endsOf(text, separator, most) {
  const starts = [...text.matchAll(separator)].map((found) => found.index + found[0].length);
  return starts.slice(-most).reverse().map((start) => text.slice(start));
}

/** @param {Identity} identity */
const pathEndings = ({ file }) => (file ? [...endsOf(file, /[/\\]/g, MOST_PATH_PARTS), file] : []);

/**
 * The file as Python's profilers record it. The page has no file for a built-in, and they have `~`.
 * @param {Identity} identity
 */
const recordedFile = ({ file, name, line }) => file || (line === 0 && /^<.*>$/.test(name) ? "~" : "");

/**
 * `stem:line:name` for a Python function, and else its name.
 * @param {Profile} profile
 * @param {Identity} identity
 */
function recordedLabel(profile, identity) {
  const { name, line } = identity;
  const file = recordedFile(identity);
  if (!file || line === null || !(profile.data.functions.isPython || file.endsWith(".py"))) return name;
  const stem = /^<.*>$/.test(file) ? file : baseName(file).replace(/(?<=.)\.[^.]*$/, "");
  return `${stem}:${line}:${name}`;
}

/**
 * A test of a function's file or object together with its name. Only a pattern that has a lone colon
 * or a separator names a place.
 * @param {string} pattern
 * @returns {(path: string, name: string) => boolean}
 */
function placeTest(pattern) {
  if (!/[/\\:]/.test(pattern.replaceAll("::", ""))) return () => false;
  const testOf = (/** @type {string} */ glob) => {
    const matches = globTest(glob);
    return (/** @type {string} */ path, /** @type {string} */ name) =>
      matches(`${path}:${name}`) || matches(`${baseName(path)}:${name}`) || (glob.includes("/") && matches(path));
  };
  const asGiven = testOf(pattern);
  // On Windows, neither the separators nor the letter case of a path matter.
  const folded = testOf(pattern.replace(/^(?:[^:]|:(?=[/\\]))*/, foldedPath));
  return (path, name) => asGiven(path, name) || (isWindowsPath(path) && folded(foldedPath(path), name));
}

/**
 * A function's name, whole and shortened: `a::Map<int>::at(int)`, `a::Map::at`, `Map::at`, `at`.
 * @param {Identity} identity
 */
function printedNames(identity) {
  const { name, short } = identity;
  const names = [name, short];
  for (const separator of [/::/g, /->/g, /\./g]) names.push(...endsOf(short, separator, MOST_NAME_PARTS));
  if (recordedFile(identity) === "~") names.push(`{${name.slice(1, -1)}}`);
  if (name === "<module>") names.push(...pathEndings(identity));
  return names;
}

/**
 * One of a function's names, with each place that tells it from a namesake.
 * @param {string} name
 * @param {Identity} identity
 */
function withPlaces(name, identity) {
  const { line, object } = identity;
  const forms = [];
  const inModules = [name];
  for (const ending of pathEndings(identity)) {
    const module = moduleName(ending);
    inModules.push(`${module}.${name}`, `${module.split(".").at(-1)}.${name}`);
    forms.push(`${name} (${ending})`);
    if (line === null) continue;
    forms.push(`${name} (${ending}:${line})`, `${ending}:${line}(${name})`, `${ending.replace(/\.py$/, "")}:${line}:${name}`);
  }
  for (const inModule of inModules) {
    forms.push(inModule);
    if (line !== null) forms.push(`${inModule}:${line}`);
    if (object) forms.push(`${inModule} (${baseName(object)})`);
  }
  return forms;
}

/**
 * The functions that are worth trying a pattern on. Every form of a name is put together from the
 * function's names and paths, so those must hold each word that the pattern spells out.
 * @param {Profile} profile
 * @param {string} pattern
 */
function candidatesFor(profile, pattern) {
  const words = pattern.replace(/\[.*\]/s, "*").toLowerCase().match(/[a-z_]+/g) ?? [];
  const texts = profile.searchTexts();
  return profile.all.filter((index) => words.every((word) => texts[index].includes(word)));
}

/**
 * The functions that a flag such as `--focus` selects with this pattern.
 * @param {Profile} profile
 * @param {string} pattern
 */
export function functionsMatching(profile, pattern) {
  const identities = profile.identities();
  const matches = globTest(pattern);
  const matchesPlace = placeTest(pattern);
  const candidates = candidatesFor(profile, pattern);
  const asRecorded = candidates.filter((index) => {
    const identity = identities[index];
    if (matches(identity.name) || matches(recordedLabel(profile, identity))) return true;
    return [recordedFile(identity), identity.object].some((path) => path && matchesPlace(path, identity.name));
  });
  if (asRecorded.length) return asRecorded;

  if (pattern.startsWith(PACKAGE_PREFIX)) {
    const matchesPackage = globTest(pattern.slice(PACKAGE_PREFIX.length).toLowerCase());
    return functionsOfPackages(profile, (name) => matchesPackage(name.toLowerCase()));
  }

  const isCut = pattern.includes(ELLIPSIS);
  const matchesPrinted = isCut ? globTest(pattern.split(ELLIPSIS).map(literalGlob).join("*")) : matches;
  const asPrinted = candidates.filter((index) =>
    printedNames(identities[index]).some(
      // The forms with places are many, so they are tried only for a name that was pasted.
      (name) => matchesPrinted(name) || ((isCut || pattern.includes(name)) && withPlaces(name, identities[index]).some(matchesPrinted)),
    ),
  );
  return asPrinted.length ? asPrinted : functionsOfPackages(profile, matches);
}

/**
 * @param {Profile} profile
 * @param {(name: string) => boolean} matchesPackage
 */
function functionsOfPackages(profile, matchesPackage) {
  const isNamed = profile.data.packageNames.map(([name]) => matchesPackage(name));
  return profile.all.filter((index) => isNamed[profile.data.functions.package[index]]);
}

/**
 * A short pattern that selects this function and no other, as far as any can.
 * @param {Profile} profile
 * @param {number} index
 * @param {boolean} mayLackNamesakes Whether the recording may have functions of the same name that the page does not.
 */
export function patternOfFunction(profile, index, mayLackNamesakes) {
  const identity = profile.identities()[index];
  const { name, short, line } = identity;
  const path = identity.file || identity.object;
  const bare = [short, profile.labels[index], name];
  const placed = path ? [recordedLabel(profile, identity), `${baseName(path)}:${name}`, `${path}:${name}`] : [];
  if (identity.file && line !== null) placed.push(`${name} (${identity.file}:${line})`);
  if (identity.object) placed.push(`${identity.object}:${name}`);
  const choices = mayLackNamesakes ? [...placed.filter((choice) => choice !== name), name] : [...bare, ...placed];

  let best = { pattern: literalGlob(name), count: Infinity };
  for (const pattern of new Set(choices.flatMap((choice) => [choice, literalGlob(choice)]))) {
    const matching = functionsMatching(profile, pattern);
    if (matching.includes(index) && matching.length < best.count) best = { pattern, count: matching.length };
    if (best.count === 1) break;
  }
  return best.pattern;
}

/**
 * The pattern for every function of a package.
 * @param {string} name
 */
export function patternOfPackage(name) {
  return PACKAGE_PREFIX + literalGlob(name);
}
