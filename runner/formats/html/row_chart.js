/* global element, shape, segment, caption, textWidth, withoutSharedParts, tickLabels, intervalMark, isCut,
          warningSign, keyOf */
/* exported rowChart */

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
  if (row.forkInterval) parts.push(...intervalMark("fork-interval", row.forkInterval, scale, x, middle + 6));
  if (row.whisker) parts.push(...intervalMark("whisker", row.whisker, scale, x, middle));
  if (Number.isFinite(row.dot)) parts.push(shape("circle", {class: "dot", cx: x(row.dot), cy: middle, r: 4}));
  return shape("svg", {class: "track", width, height: trackHeight, "aria-hidden": "true"}, parts);
}

function axisOf(scale, width) {
  const labels = tickLabels(scale, (tick) => 5 + scale.at(tick) * (width - 10), width);
  const texts = labels.map(({x, text}) => caption("tick", x, 13, "middle", text));
  return element("div", {class: "axis"}, shape("svg", {class: "track", width, height: 18}, texts));
}

// One labelled line for each row, all on one scale. A row has a label, a text, a tip and the ids of its
// warnings, and maybe a note, a tone, a bar, a dot, a shaded band, a whisker and a fork interval; the last
// three are [low, high]. Returns the function that draws for a width.
function rowChart(rows, scale, warnedAs) {
  const {labels, shared} = withoutSharedParts(rows.map((row) => row.label));
  const key = {
    shared,
    hasCut: rows.some((row) => isCut(row.whisker, scale) || isCut(row.forkInterval, scale)),
    warnings: rows.flatMap((row) => row.warnings),
    warnedAs,
  };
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
      return element("div", {class: kind, title: row.tip},
        element("div", {class: "label"}, element("span", {}, labels[i]), note),
        element("div", {class: "value"}, element("span", {}, row.text), flag),
        trackOf(row, scale, trackWidth));
    });
    const columns = isStacked ? "" : `--columns: ${labelWidth}px ${trackWidth}px ${valueWidth}px`;
    const chart = element("div", {class: isStacked ? "rows stacked" : "rows", style: columns},
      count > 12 ? [axisOf(scale, trackWidth)] : [], lines, axisOf(scale, trackWidth));
    if (count >= rows.length) return [chart, keyOf(key)];

    const more = element("button", {class: "more-rows"}, `Show more rows (${rows.length - count} left)`);
    more.addEventListener("click", () => {
      const plot = more.parentNode;
      count += 500;
      plot.textContent = "";
      plot.append(...draw(width).flat());
    });
    return [chart, more, keyOf(key)];
  };
}
