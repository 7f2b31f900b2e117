/* global labelOf */
/* exported searchedTexts, filterFor */

// What the filter reads of a row: its identity, and all else that is said about it in words.
function searchedTexts(item, words = []) {
  const sides = item.base ? [item, item.base] : [item];
  const identity = sides.flatMap((side) => [
    labelOf(side), ...side.variables.map((pair) => pair.join("=")),
    `threads=${side.threads}`, `mode=${side.mode}`,
  ]).join(" ").toLowerCase();
  return {identity, all: [identity, ...words, ...item.warnings.flat()].join(" ").toLowerCase()};
}

function testFor(word) {
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  // size=10 is neither size=1000 nor maxsize=10. As with -p, size=10,20 is either.
  const [, name, values] = /^([^=]+)=(.+)$/.exec(word) || [];
  if (name) {
    const choices = [values, ...values.split(",")].filter(Boolean).map(literal).join("|");
    const pattern = new RegExp(`(?:^|\\W)${literal(name)}=(?:${choices})(?![\\w.])`);
    return ({identity}) => pattern.test(identity);
  }
  // Nor is BM_Copy/8 BM_Copy/8192.
  if (/[/:]\d+$/.test(word)) {
    const pattern = new RegExp(`${literal(word)}(?!\\d)`);
    return ({identity}) => pattern.test(identity);
  }
  return ({all}) => all.includes(word);
}

// A test of searchedTexts(), which pass if they match every word of the text.
function filterFor(text) {
  const tests = text.toLowerCase().split(/\s+/).filter(Boolean).map(testFor);
  return (texts) => tests.every((test) => test(texts));
}
