/* exported pageData, labelOf, warningIds, warningLines, withoutSharedParts, numberText, percentText,
            factorText, quantityText */

function labelOf({name, params, threads, when}) {
  const parts = [name, ...params.map((param) => param.join("="))];
  if (threads !== 1 && !name.includes("/threads:")) parts.push(`(${threads} threads)`);
  return (when ? [...parts, when] : parts).join(" ");
}

function warningIds({warnings}) {
  return [...new Set(warnings.map(([id]) => id))];
}

function warningLines({warnings}) {
  return warnings.map((warning) => warning.join(": "));
}

// Long labels lose only words that they all start or end with. `shared` shows those, around a gap.
function withoutSharedParts(labels) {
  const leastWorthHiding = 20;
  const words = labels.map((label) => label.match(/[\p{L}\p{N}_]+|[^]/gu) || []);
  const fewest = words.reduce((least, each) => Math.min(least, each.length), Infinity);
  const sharedCount = (wordAt, most) => {
    let count = 0;
    while (count < most && words.every((each) => wordAt(each, count) === wordAt(words[0], count))) count++;
    return count;
  };
  if (labels.every((label) => label === labels[0])) return {labels, shared: ""};
  // A word is kept on each side, so that what differs has some context.
  const first = Math.max(0, sharedCount((each, i) => each[i], fewest) - 2);
  const last = Math.max(0, sharedCount((each, i) => each[each.length - 1 - i], fewest - first - 2) - 2);
  const [start, end] = [words[0].slice(0, first), words[0].slice(words[0].length - last)]
    .map((part) => part.join("")).map((text) => (text.length < leastWorthHiding ? "" : text));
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

const pageData = JSON.parse(document.getElementById("data").textContent);
const shownUnits = new Map(pageData.units);

// In the unit that the table would choose for the number `like`.
function quantityText(value, unit, digits = 3, like = value) {
  const steps = shownUnits.get(unit);
  const [, divisor, name] = steps.filter(([from]) => from <= Math.abs(like) * (1 + 1e-9)).pop() || steps[0];
  return value === 0 ? "0" : `${numberText(value / divisor, digits)} ${name}`.trim();
}
