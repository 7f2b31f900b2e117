/* global element, shape, segment, caption, textWidth, withoutSharedParts, tickLabels, intervalMark, isCut,
          keyOf */
/* exported lineChart, palette */

const palette = ["#3b78c9", "#d9730d", "#2a9d6a", "#c9466a", "#8a63c9", "#1a9cb0", "#9a7b2e", "#7d8794"];

function frameOf(xAxis, yAxis, x, y, {left, right, top, bottom}) {
  const parts = [];
  for (const axis of [xAxis, yAxis].filter(({shaded}) => shaded)) {
    const [x1, x2] = axis === xAxis ? axis.shaded.map(x) : [left, right];
    const [y2, y1] = axis === yAxis ? axis.shaded.map(y) : [bottom, top];
    parts.push(shape("rect", {class: "shade", x: x1, y: y1, width: x2 - x1, height: y2 - y1}));
    if (axis.shadedAs) parts.push(caption("tick", x1 + 4, y1 + 13, "start", axis.shadedAs));
  }
  let lastLabel = Infinity;
  for (const tick of yAxis.ticks) {
    parts.push(segment(tick === 0 ? "zero" : "grid", left, y(tick), right, y(tick)));
    if (lastLabel - y(tick) < 15) continue;
    lastLabel = y(tick);
    parts.push(caption("tick", left - 6, y(tick) + 4, "end", yAxis.text(tick)));
  }
  for (const tick of xAxis.ticks) parts.push(segment("grid", x(tick), bottom, x(tick), bottom + 4));
  for (const label of tickLabels(xAxis, x, right + 4)) {
    parts.push(caption("tick", label.x, bottom + 17, "middle", label.text));
  }
  parts.push(segment("grid", left, bottom, right, bottom));
  parts.push(caption("tick", (left + right) / 2, bottom + 33, "middle", xAxis.title));
  return parts;
}

// A series is a name and its points. A point has x, y and a text, and maybe an interval, a tone and the ids
// of its warnings. An axis is a scale that may also have a title, and shaded: a [low, high] range, with the
// name shadedAs. Returns the function that draws for a width.
function lineChart(allSeries, xAxis, yAxis, joined = true) {
  const isDrawn = ({y}) => Number.isFinite(y) && yAxis.beyond(y) === 0;
  const series = allSeries.map((line) => ({...line, points: line.points.filter(isDrawn)}));
  const points = series.flatMap((line) => line.points);
  const {labels, shared} = withoutSharedParts(series.map((line) => line.name));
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
      const dot = shape("circle", {class: kind, cx: x(point.x), cy: y(point.y), r}, tip);
      if (!point.interval) return [dot];
      return [...intervalMark("whisker", point.interval, yAxis, y, x(point.x), true), dot];
    };
    const lines = series.map((line, i) => {
      const corners = line.points.map((point) => `${x(point.x)},${y(point.y)}`);
      const path = shape("polyline", {class: "series", points: corners.join(" ")});
      // In a crowd the line says all that plain dots would.
      const isCrowded = joined && points.length > 500 && line.points.length > 1;
      const marked = line.points.filter((point) => !isCrowded || point.tone || (point.warnings || []).length);
      const marks = marked.flatMap((point) => mark(line, point));
      return shape("g", {style: colour(i)}, joined ? [path] : [], marks);
    });
    const names = series.length > palette.length ? [] : labels.flatMap((label, i) =>
      (label ? [element("span", {}, element("i", {style: colour(i)}, "●"), label)] : []));
    return [
      shape("svg", {width, height: area.bottom + 38, role: "img"}, frameOf(xAxis, yAxis, x, y, area), lines),
      element("div", {class: "legend"}, names),
      keyOf({
        shared,
        hasCut: points.some((point) => isCut(point.interval, yAxis)),
        warnings: points.flatMap((point) => point.warnings || []),
        warnedAs: "Hollow points have warnings",
      }),
    ];
  };
}
