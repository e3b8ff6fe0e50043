// Shell-style patterns with `*`, `?` and `[…]`, read as pconv's flags read them.

/** A run of stars, a class, or any one character. A `[` that is never closed stands for itself. */
const TOKEN = /\*+|\[[!^]?\]?[^\]]*\]|./gsu;

/** @param {string} text */
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/**
 * A pattern that matches only this text.
 * @param {string} text
 */
export function literalGlob(text) {
  return text.replace(/[*?[]/g, "[$&]");
}

/**
 * The regular expression for a token that matches one character.
 * @param {string} token
 */
function expressionOf(token) {
  if (token === "?") return ".";
  const [, negation, members] = /^\[([!^]?)(.+)\]$/su.exec(token) ?? [];
  if (members === undefined) return escaped(token);
  return `[${negation ? "^" : ""}${escaped(members)}]`;
}

/**
 * A test of whether a whole text matches. A text always matches itself, brackets and all.
 * @param {string} glob
 * @returns {(text: string) => boolean}
 */
export function globTest(glob) {
  const isItself = (/** @type {string} */ text) => text === glob;
  if (!/[*?[]/.test(glob)) return isItself;

  const pieces = [""];
  for (const token of glob.match(TOKEN) ?? []) {
    if (token.startsWith("*")) pieces.push("");
    else pieces[pieces.length - 1] += expressionOf(token);
  }
  // Each inner piece is taken where it first fits, and the lookahead forbids trying it further on.
  // Otherwise a link with many stars in its search could keep the page busy for hours.
  const inner = pieces.slice(1, -1).map((piece, at) => `(?=(.*?${piece}))\\${at + 1}`);
  const last = pieces.length > 1 ? `.*${pieces.at(-1)}` : "";
  try {
    const expression = new RegExp(`^${pieces[0]}${inner.join("")}${last}$`, "su");
    return (text) => isItself(text) || expression.test(text);
  } catch {
    // A whole name such as `hash::<[u8; z-a]>` need not be a valid pattern.
    return isItself;
  }
}
