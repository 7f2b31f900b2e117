/* global numberText, percentText, factorText, quantityText, textWidth */
/* exported extent, linearScale, wholeScale, logScale, quantityScale, changeScale, tickLabels */

function extent(values) {
  const finite = values.filter(Number.isFinite);
  if (finite.length === 0) return [0, 1];
  return [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
}

// A scale maps values to fractions of an axis from 0 to 1, and knows its round ticks and their text.
// `beyond` is -1 or 1 for a value that lies off the axis, and that `at` therefore puts at its end.
function scaleOver(low, high, ticks, transform = (value) => value) {
  const at = (value) => (transform(value) - transform(low)) / (transform(high) - transform(low));
  return {
    ticks: ticks.filter((tick) => Number.isFinite(tick) && tick >= low && tick <= high),
    text: (tick) => numberText(tick, 6),
    at: (value) => Math.min(1, Math.max(0, at(value) || 0)),
    beyond: (value) => Number(value > high) - Number(value < low),
  };
}

function roundTicks(least, most, smallestStep = 0) {
  const rough = Math.max((most - least) / 5, Math.abs(most) / 1e4, smallestStep) || 1;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 5].find((multiple) => multiple * decade >= rough) || 10);
  const first = Math.floor(least / step);
  const steps = Math.min(10, Math.ceil(most / step) - first) || 1;
  return Array.from({length: steps + 1}, (_, i) => (first + i) * step);
}

function linearScale(values) {
  const [least, most] = extent(values);
  const ticks = roundTicks(least, most);
  return scaleOver(Math.min(least, ticks[0]), Math.max(most, ticks[ticks.length - 1]), ticks);
}

// For things that are counted. With names, each place from 0 on has a tick.
function wholeScale(values, names) {
  const [least, most] = extent(values);
  const scale = scaleOver(least - 0.5, most + 0.5, names ? [...names.keys()] : roundTicks(least, most, 1));
  return names ? {...scale, text: (tick) => names[tick]} : scale;
}

function logScale(values) {
  const [least, most] = extent(values.map(Math.log10));
  const margin = Math.max(0.04 * (most - least), 0.5 - (most - least) / 2);
  const [low, high] = [least - margin, most + margin];
  const ticks = [];
  for (let decade = Math.floor(low); decade <= high; decade += Math.ceil((high - low) / 8)) {
    for (const multiple of high - low < 2.5 ? [1, 2, 5] : [1]) ticks.push(multiple * 10 ** decade);
  }
  return {...scaleOver(10 ** low, 10 ** high, ticks, Math.log10), isLog: true};
}

// On a linear axis all ticks have one unit; on a log axis each has its own.
function quantityScale(scale, unit) {
  const largest = Math.max(...scale.ticks.map(Math.abs));
  return {...scale, text: (tick) => quantityText(tick, unit, 6, scale.isLog ? tick : largest)};
}

// For changes as fractions, with the ends of their intervals. Where a change is large the axis is in factors,
// so that twice as fast is as far from the middle as twice as slow. Otherwise it is in percent.
function changeScale(changes, ends) {
  const [least, most] = extent([0, ...changes]);
  if (least <= -1 || (least > -0.5 && most < 1)) {
    // One wild interval must not squeeze every change against zero.
    const limit = Math.max(0.1, 3 * most, -3 * least);
    const reached = ends.map((end) => Math.max(-Math.min(1, limit), Math.min(limit, end)));
    return {...linearScale([least, most, ...reached]), text: (tick) => percentText(tick, 6)};
  }
  const reached = ends.map((end) => Math.max((1 + least) / 2, Math.min((1 + most) * 2, 1 + end)));
  const [low, high] = extent([1 + least, 1 + most, ...reached].map(Math.log10));
  const margin = 0.05 * (high - low);
  const factors = high - low < 1 ? [1.5, 2, 3, 5, 10]
    : high - low < 2.5 ? [2, 5, 10, 20, 50, 100, 200] : [10, 100, 1e3, 1e4, 1e5, 1e6];
  const ticks = [...factors.map((factor) => 1 / factor).reverse(), 1, ...factors].map((ratio) => ratio - 1);
  const scale = scaleOver(10 ** (low - margin) - 1, 10 ** (high + margin) - 1, ticks, Math.log1p);
  return {...scale, text: factorText, isLog: true};
}

// The {at, text} of each tick that has room along an axis of this length. Zero and the two ends choose first.
// `place` gives a tick's position, and `sizeOf` the room that a text takes.
function tickLabels(scale, place, length, sizeOf = textWidth) {
  const {ticks} = scale;
  const kept = [];
  for (const tick of new Set([...ticks.filter((each) => each === 0), ...ticks.slice(-1), ...ticks])) {
    const text = scale.text(tick);
    const half = sizeOf(text) / 2;
    const at = Math.max(half, Math.min(length - half, place(tick)));
    if (kept.every((other) => Math.abs(other.at - at) >= other.half + half + 5)) kept.push({at, half, text});
  }
  return kept.sort((a, b) => a.at - b.at);
}
