/* global element, shape, segment, caption, groupBy, textWidth, withoutSharedParts, tickLabels,
          changeScale */
/* exported keyOf, rowChart, changeChart, lineChart, palette */

const warningSign = "⚠\ufe0e";

// Marks along one axis, at the place `across` on the other. A value that lies past the axis is an arrowhead.
function marksAlong(scale, place, across, isVertical = false) {
  const point = (along, aside) => (isVertical ? `${across + aside} ${along}` : `${along} ${across + aside}`);
  const arrowhead = (className, value, ...children) => {
    const back = place(value) - 8 * scale.beyond(value) * (isVertical ? -1 : 1);
    const d = `M${point(place(value), 0)}L${point(back, -4)}L${point(back, 4)}Z`;
    return shape("path", {class: `cut of-${className}`, d}, children);
  };
  const cap = (end) => (scale.beyond(end) ? "" : `M${point(place(end), -3)}L${point(place(end), 3)}`);
  const interval = (className, ends) => {
    if (!ends) return [];
    const d = `M${point(place(ends[0]), 0)}L${point(place(ends[1]), 0)}${ends.map(cap).join("")}`;
    const arrowheads = ends.filter(scale.beyond).map((end) => arrowhead(className, end));
    return [shape("path", {class: className, d}), ...arrowheads];
  };
  return {arrowhead, interval};
}

// The lines under a chart that explain its marks. `warnings` has an id for each row that has that warning.
function keyOf(warnings, {shared = "", hasCut = false, warnedAs = "Hollow marks have warnings"}) {
  const counted = groupBy(warnings, (id) => id).map((same) => `${same[0]} (${same.length})`);
  return [
    shared && element("p", {class: "key"}, shared),
    hasCut && element("p", {class: "key"}, "An arrowhead: the value or interval goes past the axis."),
    counted.length > 0 &&
      element("p", {class: "key doubtful"}, `${warningSign} ${warnedAs}: ${counted.join(", ")}`),
  ].filter(Boolean);
}

const trackHeight = 22;

// The first id, so that a row names its warning even where there is no pointer to hover with.
function flagOf({warnings}) {
  if (warnings.length === 0) return "";
  return `${warningSign} ${warnings[0]}${warnings.length > 1 ? ` +${warnings.length - 1}` : ""}`;
}

function trackOf(row, scale, width) {
  const x = (value) => 5 + scale.at(value) * (width - 10);
  const middle = trackHeight / 2;
  const box = (className, ends, y, height) => {
    const [from, to] = ends.map(x);
    return shape("rect", {class: className, x: Math.min(from, to), y, width: Math.abs(to - from), height});
  };
  const parts = row.band ? [box("shade", row.band, 0, trackHeight)] : [];
  for (const tick of scale.ticks) {
    parts.push(segment(tick === 0 ? "zero" : "grid", x(tick), 0, x(tick), trackHeight));
  }
  if (Number.isFinite(row.bar)) parts.push(box("bar", [0, row.bar], 3, trackHeight - 6));
  parts.push(...marksAlong(scale, x, middle + 6).interval("fork-interval", row.forkInterval));
  parts.push(...marksAlong(scale, x, middle).interval("whisker", row.whisker));
  if (Number.isFinite(row.dot)) parts.push(shape("circle", {class: "dot", cx: x(row.dot), cy: middle, r: 4}));
  return shape("svg", {class: "track", width, height: trackHeight, "aria-hidden": "true"}, parts);
}

function axisOf(scale, width) {
  const labels = tickLabels(scale, (tick) => 5 + scale.at(tick) * (width - 10), width);
  const texts = labels.map(({at, text}) => caption(at, 13, "middle", text));
  return element("div", {class: "axis"}, shape("svg", {class: "track", width, height: 18}, texts));
}

// One labelled line for each row, all on one scale. A row is an item of the page's data with a label, and
// maybe a detail for its tooltip, a tone, a bar, a dot, a shaded band, a whisker and a fork interval; the
// last three are [low, high]. Returns the function that draws for a width.
function rowChart(rows, scale) {
  const {labels, shared} = withoutSharedParts(rows.map((row) => row.label));
  const hasCut = rows.flatMap((row) => [...row.whisker || [], ...row.forkInterval || []]).some(scale.beyond);
  const key = keyOf(rows.flatMap((row) => row.warnings), {shared, hasCut});
  let count = rows.length > 72 ? 60 : rows.length;

  return function draw(width) {
    const shown = rows.slice(0, count);
    const widest = (textOf) => shown.reduce((most, row, i) => Math.max(most, textWidth(textOf(row, i))), 0);
    const labelWidth = widest((row, i) => `${labels[i]} ${row.note || ""}`) + 4;
    const valueWidth = widest((row) => `${row.text} ${flagOf(row)}`) + 4;
    // Labels are never cut. Where they leave too little room, each stands above its track, and may wrap.
    const left = width - labelWidth - valueWidth - 16;
    const isStacked = left < Math.max(170, 0.35 * width);
    const trackWidth = isStacked ? width : left;

    const lines = shown.map((row, i) => {
      const kind = `row ${row.tone || ""} ${row.warnings.length > 0 ? "warned" : ""}`;
      const note = row.note ? [" ", element("small", {}, row.note)] : [];
      const flag = row.warnings.length > 0 ? [" ", element("small", {class: "doubtful"}, flagOf(row))] : [];
      const title = [row.label, row.detail || row.text, ...row.findings].join("\n");
      return element("div", {class: kind, title},
        element("div", {class: "label"}, element("span", {}, labels[i]), note),
        element("div", {class: "value"}, element("span", {}, row.text), flag),
        trackOf(row, scale, trackWidth));
    });
    const columns = isStacked ? "" : `--columns: ${labelWidth}px ${trackWidth}px ${valueWidth}px`;
    const chart = element("div", {class: isStacked ? "rows stacked" : "rows", style: columns},
      count > 12 ? [axisOf(scale, trackWidth)] : [], lines, axisOf(scale, trackWidth));
    const more = element("button", {class: "more-rows"}, `Show more rows (${rows.length - count} left)`);
    more.addEventListener("click", () => {
      count += 500;
      more.parentNode.replaceChildren(...draw(width).flat());
    });
    return [chart, count < rows.length ? [more] : [], key];
  };
}

// A rowChart of changes, on a scale that suits them.
function changeChart(rows) {
  const changes = rows.flatMap((row) => [row.dot, ...(row.band || [])]);
  return rowChart(rows, changeScale(changes, rows.flatMap((row) => row.whisker || [])));
}

const palette = ["#3b78c9", "#d9730d", "#2a9d6a", "#c9466a", "#8a63c9", "#1a9cb0", "#9a7b2e", "#7d8794"];

function frameOf(xAxis, yAxis, x, y, {left, right, top, bottom}) {
  const parts = [];
  for (const axis of [xAxis, yAxis].filter(({shaded}) => shaded)) {
    const [x1, x2] = axis === xAxis ? axis.shaded.map(x) : [left, right];
    const [y2, y1] = axis === yAxis ? axis.shaded.map(y) : [bottom, top];
    parts.push(shape("rect", {class: "shade", x: x1, y: y1, width: x2 - x1, height: y2 - y1}));
    if (axis.shadedAs) parts.push(caption(x1 + 4, y2 - 5, "start", axis.shadedAs));
  }
  for (const tick of yAxis.ticks) parts.push(segment(tick ? "grid" : "zero", left, y(tick), right, y(tick)));
  for (const label of tickLabels(yAxis, y, Infinity, () => 10)) {
    parts.push(caption(left - 6, label.at + 4, "end", label.text));
  }
  for (const tick of xAxis.ticks) parts.push(segment("grid", x(tick), bottom, x(tick), bottom + 4));
  for (const label of tickLabels(xAxis, x, right + 4)) {
    parts.push(caption(label.at, bottom + 17, "middle", label.text));
  }
  parts.push(segment("grid", left, bottom, right, bottom));
  parts.push(caption((left + right) / 2, bottom + 33, "middle", xAxis.title));
  return parts;
}

// A series is a name and its points. A point has x, y and a text, and maybe an interval, a tone and the ids
// of its warnings. The line breaks at a point whose y is no number, so that it shows no value that was not
// measured. An axis is a scale that may also have a title, and shaded: a [low, high] range, with the name
// shadedAs. Returns the function that draws for a width.
function lineChart(series, xAxis, yAxis, joined = true) {
  const isDrawn = ({y}) => Number.isFinite(y);
  const points = series.flatMap((line) => line.points).filter(isDrawn);
  const {labels, shared} = withoutSharedParts(series.map((line) => line.name));
  const hasCut = points.flatMap((point) => [point.y, ...point.interval || []]).some(yAxis.beyond);
  const colour = (i) => `color: ${palette[i % palette.length]}`;

  return (width) => {
    const widestTick = Math.max(20, ...yAxis.ticks.map((tick) => textWidth(yAxis.text(tick))));
    const left = Math.min(width / 2, widestTick + 8);
    const area = {left, right: width - 4, top: 10, bottom: 200};
    const x = (value) => left + xAxis.at(value) * (area.right - left);
    const y = (value) => area.bottom - yAxis.at(value) * (area.bottom - area.top);
    const mark = (line, {tone = "", warnings = [], ...point}) => {
      const text = line.name ? `${line.name}: ${point.text}` : point.text;
      const tip = shape("title", {}, [text, ...warnings].join("\n"));
      const kind = `dot ${tone} ${warnings.length > 0 ? "warned" : ""}`;
      const r = tone ? 4.5 : warnings.length > 0 ? 3.5 : 2.5;
      const {arrowhead, interval} = marksAlong(yAxis, y, x(point.x), true);
      if (yAxis.beyond(point.y)) return [arrowhead("dot", point.y, tip)];
      const dot = shape("circle", {class: kind, cx: x(point.x), cy: y(point.y), r}, tip);
      return [...interval("whisker", point.interval), dot];
    };
    const lines = series.map((line, i) => {
      const corners = line.points.map((point) => (isDrawn(point) ? `${x(point.x)},${y(point.y)}` : "|"));
      const pieces = joined ? corners.join(" ").split("|").filter((piece) => piece.trim()) : [];
      // In a crowd the line says all that plain dots would.
      const isCrowded = joined && points.length > 500 && pieces.length === 1 && line.points.length > 1;
      const isPlain = (point) => !point.tone && !(point.warnings || []).length && !yAxis.beyond(point.y);
      const marked = line.points.filter((point) => isDrawn(point) && !(isCrowded && isPlain(point)));
      const paths = pieces.map((piece) => shape("polyline", {class: "series", points: piece}));
      return shape("g", {style: colour(i)}, paths, marked.flatMap((point) => mark(line, point)));
    });
    const names = series.length > palette.length ? [] : labels.flatMap((label, i) =>
      (label ? [element("span", {}, element("i", {style: colour(i)}, "●"), label)] : []));
    return [
      shape("svg", {width, height: area.bottom + 38, role: "img"}, frameOf(xAxis, yAxis, x, y, area), lines),
      element("div", {class: "legend"}, names),
      keyOf(points.flatMap((point) => point.warnings || []), {shared, hasCut}),
    ];
  };
}
