/* global element, card, labelOf, percentText, wholeScale, changeScale, changeChart, lineChart, keyOf,
          pageData */
/* exported comparisonGalleries, historyGallery */

function bandOf({threshold}) {
  return threshold > 0 ? [-threshold, threshold] : null;
}

function comparedLabel(row) {
  const label = row.base ? `${labelOf(row.base)} → ${labelOf(row)}` : labelOf(row);
  return row.mode === "avgt" ? label : `${label} (${row.mode})`;
}

function changeCard(comparisons) {
  const rows = comparisons.map((row) => ({
    ...row,
    label: comparedLabel(row),
    tone: row.verdict,
    dot: row.change,
    band: bandOf(row),
    whisker: row.interval,
  }));
  return card("changes wide", "Against the base", "left is faster, right is slower", changeChart(rows));
}

function pairsCard(row) {
  const pointOf = (y, i) => ({x: i + 1, y, text: percentText(y)});
  const series = ["median slices", "totals"].map((name, which) => (
    {name, points: row.pairs.map((pair, i) => pointOf(pair[which], i))}));
  const changes = series.flatMap((line) => line.points.map(({y}) => y));
  const xAxis = {...wholeScale([1, row.pairs.length]), title: "pair"};
  const yAxis = {...changeScale([...changes, ...(bandOf(row) || [])], []), shaded: bandOf(row)};
  return card("pairs", comparedLabel(row), `${row.verdict}; up is slower`,
    lineChart(series, xAxis, yAxis, false));
}

const comparisonGalleries = [{
  title: "Changes",
  hint: "Whiskers: 99% intervals that hold for the whole table. The shaded band is the threshold.",
  cards: (rows) => (rows.length > 0 ? [() => changeCard(rows)] : []),
}, {
  title: "Pairs",
  isLast: true,
  hint: "The change that each pair of processes saw.",
  cards: (rows) => rows.filter((row) => row.pairs.length > 0).map((row) => () => pairsCard(row)),
}];

function historyCard(series) {
  const {points, items, history} = pageData;
  // A commit without a value leaves a gap in the line. A stored run may just be one of other benchmarks.
  const places = points.map((_, x) => history.paired && {x});
  for (const {point: x, change, text, interval, step} of series.values) {
    places[x] = {x, y: change, text: `${points[x].label}\n${text}`, interval, tone: step && step.tone};
  }
  const line = {name: "", points: places.filter(Boolean)};
  const band = bandOf(history);
  const names = points.map((point) => point.short);
  const xAxis = {...wholeScale([...points.keys()], names), title: "oldest to newest"};
  const scale = changeScale([...band, ...line.points.map(({y}) => y)],
    line.points.flatMap(({interval}) => interval || []));
  const drawLine = lineChart([line], xAxis, {...scale, shaded: band});
  // Steps are named under the chart, where any number of them has room.
  const steps = series.values.filter(({step}) => step).map(({step, point}) =>
    element("p", {class: `key step ${step.tone}`}, `● ${step.text} ${points[point].place}`));
  const warnings = items.filter(({subject}) => subject === series.subject).flatMap((item) => item.warnings);
  const key = keyOf(warnings, {warnedAs: "Warnings"});
  return card("history", comparedLabel(series), series.total, (width) => [...drawLine(width), steps, key]);
}

function historyGallery(history) {
  const sizeOf = ({values}) => Math.abs(Math.log1p(values[values.length - 1].change));
  return {
    title: "History",
    hint: "The change against the first point, with its 99% interval; up is slower. Each chart has an " +
      `axis of its own, on which the shaded band is ±${100 * history.threshold}%. Until you sort, the ` +
      `largest changes come first.${history.paired ? "" : " These runs were not paired."}`,
    cards: (rows, places, isSorted) => pageData.series.filter(({subject}) => places.has(subject))
      .sort((a, b) => (isSorted ? places.get(a.subject) - places.get(b.subject) : sizeOf(b) - sizeOf(a)))
      .map((series) => () => historyCard(series)),
  };
}
