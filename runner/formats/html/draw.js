/* exported element, groupBy, chunks, labelOf, numberText, percentText, card, rowChart, lineChart, palette */
"use strict";

// Names reach the page only as text nodes, through these two functions.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}

function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function shape(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

function chunks(items, size) {
  const count = Math.ceil(items.length / size);
  return Array.from({length: count}, (_, i) => items.slice(i * size, (i + 1) * size));
}

function labelOf({name, params, threads}) {
  const parts = [name, ...params.map((param) => param.join("="))];
  return (threads === 1 ? parts : [...parts, `(${threads} threads)`]).join(" ");
}

function numberText(value, digits = 4) {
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

function extent(values) {
  const finite = values.filter(Number.isFinite);
  if (finite.length === 0) return [0, 1];
  return [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
}

// A scale maps values to fractions of an axis from 0 to 1, and knows its round ticks.
function scaleOver(low, high, ticks, transform = (value) => value) {
  const at = (value) => (transform(value) - transform(low)) / (transform(high) - transform(low));
  return {ticks: ticks.filter(Number.isFinite), at: (value) => Math.min(1, Math.max(0, at(value) || 0))};
}

function linearScale(values, smallestStep = 0) {
  const [least, most] = extent(values);
  const rough = Math.max((most - least) / 5, Math.abs(most) / 1e4, smallestStep) || 1;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 5].find((multiple) => multiple * decade >= rough) || 10);
  const first = Math.floor(least / step);
  const steps = Math.min(10, Math.ceil(most / step) - first) || 1;
  const ticks = Array.from({length: steps + 1}, (_, i) => (first + i) * step);
  return scaleOver(ticks[0], ticks[steps], ticks);
}

function logScale(values) {
  const [least, most] = extent(values.map(Math.log10));
  const margin = Math.max(0.04 * (most - least), 0.5 - (most - least) / 2);
  const [low, high] = [least - margin, most + margin];
  const ticks = [];
  for (let decade = Math.floor(low); decade <= high; decade += Math.ceil((high - low) / 8)) {
    for (const multiple of high - low < 2.5 ? [1, 2, 5] : [1]) ticks.push(multiple * 10 ** decade);
  }
  const inside = ticks.filter((tick) => tick >= 10 ** low && tick <= 10 ** high);
  return scaleOver(10 ** low, 10 ** high, inside, Math.log10);
}

function segment(className, x1, y1, x2, y2) {
  return shape("line", {class: className, x1, y1, x2, y2});
}

function caption(className, x, y, anchor, text) {
  return shape("text", {class: className, x, y, "text-anchor": anchor}, text);
}

function shortened(text, most) {
  const characters = [...text];
  if (characters.length <= most) return text;
  const half = Math.floor(most / 2);
  return `${characters.slice(0, half - 1).join("")}…${characters.slice(-half).join("")}`;
}

function card(kind, title, subtitle, ...content) {
  const heading = element("figcaption", {}, title, element("small", {}, subtitle));
  return element("figure", {class: kind}, heading, ...content);
}

// One labelled line for each row, over a shared horizontal axis. A row has a label, a text and maybe a
// tone, a bar, a dot, a shaded band, a whisker and a fork interval; the last three are [low, high].
function rowChart(rows, domain, tickText, width = 560) {
  const [pitch, letter] = [20, 6.4];
  const widest = (key) => Math.max(...rows.map((row) => [...row[key]].length));
  const letters = Math.min(widest("label"), Math.floor(0.42 * width / letter));
  const [left, right] = [letters * letter + 14, width - widest("text") * letter - 14];
  const bottom = rows.length * pitch + 4;
  const scale = linearScale(domain);
  const x = (value) => left + scale.at(value) * (right - left);
  const box = (className, [from, to], y, height) => shape("rect", {
    class: className, x: Math.min(x(from), x(to)), y, width: Math.abs(x(to) - x(from)), height,
  });

  const bands = rows.flatMap((row, i) => (row.band ? [box("shade", row.band, i * pitch + 4, pitch)] : []));
  const axis = scale.ticks.flatMap((tick) => [
    segment(tick === 0 ? "zero" : "grid", x(tick), 4, x(tick), bottom),
    caption("tick", x(tick), bottom + 14, "middle", tickText(tick)),
  ]);
  const lines = rows.map((row, i) => {
    const y = (i + 0.5) * pitch + 4;
    const parts = [shape("title", {}, `${row.label}: ${row.text}`)];
    if (Number.isFinite(row.bar)) parts.push(box("bar", [0, row.bar], y - 7, 14));
    if (row.forkInterval) {
      parts.push(segment("fork-interval", x(row.forkInterval[0]), y + 5, x(row.forkInterval[1]), y + 5));
    }
    if (row.whisker) {
      // An end that lies off the axis gets no cap.
      const [first, last] = [scale.ticks[0], scale.ticks[scale.ticks.length - 1]];
      const caps = row.whisker.filter((end) => end >= first && end <= last)
        .map((end) => `M${x(end)} ${y - 3}v6`);
      const d = `M${x(row.whisker[0])} ${y}H${x(row.whisker[1])}${caps.join("")}`;
      parts.push(shape("path", {class: "whisker", d}));
    }
    if (Number.isFinite(row.dot)) parts.push(shape("circle", {class: "dot", cx: x(row.dot), cy: y, r: 3.5}));
    parts.push(caption("label", left - 8, y + 4, "end", shortened(row.label, letters)));
    parts.push(caption("value", width, y + 4, "end", row.text));
    return shape("g", {class: `row ${row.tone || ""}`}, parts);
  });
  return shape("svg", {viewBox: `0 0 ${width} ${bottom + 20}`, role: "img"}, bands, axis, lines);
}

const palette = ["#3b78c9", "#d9730d", "#2a9d6a", "#c9466a", "#8a63c9", "#1a9cb0", "#9a7b2e", "#7d8794"];

// A series is a name and points of {x, y} and maybe an error. An axis may have: log, whole, text (for its
// ticks), title, and shaded (a [low, high] range, with the name shadedAs).
function lineChart(series, xAxis, yAxis, joined = true) {
  const [left, right, top, bottom] = [58, 545, 10, 200];
  const shown = (point) => Number.isFinite(point.y) && (!yAxis.log || point.y > 0);
  const points = series.flatMap((line) => line.points.filter(shown));
  const [xScale, yScale] = [[xAxis, "x"], [yAxis, "y"]].map(([axis, key]) => {
    const values = points.map((point) => point[key]).concat(axis.shaded || []);
    if (axis.log) return logScale(values);
    if (!axis.whole) return linearScale(values);
    const [low, high] = extent(values);
    const ticks = linearScale(values, 1).ticks.filter((tick) => tick >= low && tick <= high);
    return scaleOver(Math.ceil(low) - 0.5, high + 0.5, axis.ticks || ticks);
  });
  const x = (value) => left + xScale.at(value) * (right - left);
  const y = (value) => bottom - yScale.at(value) * (bottom - top);
  const tickText = (axis, tick) => (axis.text || numberText)(tick, 6);

  const frame = [];
  for (const axis of [xAxis, yAxis].filter(({shaded}) => shaded)) {
    const [x1, x2] = axis === xAxis ? axis.shaded.map(x) : [left, right];
    const [y2, y1] = axis === yAxis ? axis.shaded.map(y) : [bottom, top];
    frame.push(shape("rect", {class: "shade", x: x1, y: y1, width: x2 - x1, height: y2 - y1}));
    if (axis.shadedAs) frame.push(caption("tick", x1 + 4, y1 + 12, "start", axis.shadedAs));
  }
  for (const tick of yScale.ticks) {
    frame.push(segment(tick === 0 ? "zero" : "grid", left, y(tick), right, y(tick)));
    frame.push(caption("tick", left - 6, y(tick) + 4, "end", tickText(yAxis, tick)));
  }
  for (const tick of xScale.ticks) {
    frame.push(segment("grid", x(tick), bottom, x(tick), bottom + 4));
    frame.push(caption("tick", x(tick), bottom + 16, "middle", tickText(xAxis, tick)));
  }
  frame.push(segment("grid", left, bottom, right, bottom));
  frame.push(caption("tick", (left + right) / 2, bottom + 31, "middle", xAxis.title));

  const colour = (i) => `color: ${palette[i % palette.length]}`;
  const mark = (line, point) => {
    const [cx, cy] = [x(point.x), y(point.y)];
    const tip = shape("title", {}, `${line.name}: ${(yAxis.text || numberText)(point.y)}`);
    const dot = shape("circle", {class: "dot", cx, cy, r: 2.4}, tip);
    if (!point.error) return [dot];
    return [segment("whisker", cx, y(point.y - point.error), cx, y(point.y + point.error)), dot];
  };
  const lines = series.map((line, i) => {
    const own = line.points.filter(shown);
    const corners = own.map((p) => `${x(p.x)},${y(p.y)}`);
    const path = shape("polyline", {class: "series", points: corners.join(" ")});
    const marks = joined && points.length > 500 && own.length > 1 ? [] : own.flatMap((p) => mark(line, p));
    return shape("g", {style: colour(i)}, joined ? [path] : [], marks);
  });
  const keys = series.length > palette.length ? [] : series.map((line, i) =>
    element("span", {}, element("i", {style: colour(i)}, "●"), line.name));
  return [
    shape("svg", {viewBox: `0 0 560 ${bottom + 36}`, role: "img"}, frame, lines),
    element("div", {class: "legend"}, keys),
  ];
}
