/* exported pageData, labelOf, withoutSharedParts, numberText, percentText, factorText, quantityText */

function labelOf({name, params, threads, when}) {
  const parts = [name, ...params.map((param) => param.join("="))];
  if (threads !== 1 && !name.includes("/threads:")) parts.push(`(${threads} threads)`);
  return (when ? [...parts, when] : parts).join(" ");
}

// Long labels lose only words that they all start or end with. `shared` shows those, around a gap.
function withoutSharedParts(labels) {
  if (new Set(labels).size < 2) return {labels, shared: ""};
  const leastWorthHiding = 20;
  const wordsOf = (label) => label.match(/[\p{L}\p{N}_]+|[^]/gu) || [];
  const firstWords = (lists) => {
    const count = [...lists[0], null].findIndex((word, i) => lists.some((each) => each[i] !== word));
    // A word is kept, so that what differs has some context.
    const words = lists[0].slice(0, Math.max(0, count - 2));
    return words.join("").length < leastWorthHiding ? [] : words;
  };
  const start = firstWords(labels.map(wordsOf)).join("");
  const backwards = labels.map((label) => wordsOf(label.slice(start.length)).reverse());
  const end = firstWords(backwards).reverse().join("");
  const middleOf = (label) => label.slice(start.length, label.length - end.length);
  return {
    labels: labels.map((label) => `${start && "…"}${middleOf(label)}${end && "…"}`),
    shared: start || end ? `All are named ${start}…${end}` : "",
  };
}

function numberText(value, digits = 3) {
  const size = Math.abs(value);
  const rounded = Number(value.toPrecision(digits));
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return rounded.toExponential();
  for (const [suffix, factor] of [["T", 1e12], ["G", 1e9], ["M", 1e6], ["k", 1e3]]) {
    if (size >= Math.max(factor, 1e4)) return Number((rounded / factor).toPrecision(digits)) + suffix;
  }
  return String(rounded);
}

function percentText(fraction, digits = 3) {
  return `${fraction > 0 ? "+" : ""}${numberText(100 * fraction, digits)}%`;
}

function factorText(fraction) {
  if (fraction === 0) return "same";
  return `${numberText(fraction > 0 ? 1 + fraction : 1 / (1 + fraction))}×`;
}

// Each line of the data adds to one of these lists, or sets the kind of page or the facts of its history.
const pageData = {items: [], added: [], removed: [], units: [], points: [], series: []};
for (const line of document.getElementById("data").textContent.trim().split("\n")) {
  const [[key, value]] = Object.entries(JSON.parse(line));
  if (key in pageData) pageData[key].push(value);
  else pageData[key] = value;
}
const shownUnits = new Map(pageData.units);

// In the unit that the table would choose for the number `like`.
function quantityText(value, unit, digits = 3, like = value) {
  const steps = shownUnits.get(unit);
  const [, divisor, name] = steps.filter(([from]) => from <= Math.abs(like) * (1 + 1e-9)).pop() || steps[0];
  return value === 0 ? "0" : `${numberText(value / divisor, digits)} ${name}`.trim();
}
