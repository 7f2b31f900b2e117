/* global card, labelOf, warningIds, warningLines, percentText, wholeScale, changeScale, rowChart,
          lineChart */
/* exported comparisonGalleries */

function bandOf({threshold}) {
  return threshold > 0 ? [-threshold, threshold] : null;
}

function comparedLabel(row) {
  const label = row.base ? `${labelOf(row.base)} → ${labelOf(row)}` : labelOf(row);
  return row.mode === "avgt" ? label : `${label} (${row.mode})`;
}

function changeCard(comparisons) {
  const rows = comparisons.map((row) => ({
    label: comparedLabel(row),
    text: row.text.endsWith(row.verdict) ? row.text : `${row.text} ${row.verdict}`.trim(),
    tip: [comparedLabel(row), `${row.text} ${row.intervalText}`, ...warningLines(row)].join("\n"),
    tone: row.verdict,
    warnings: warningIds(row),
    dot: row.change,
    band: bandOf(row),
    whisker: row.interval,
  }));
  const scale = changeScale(rows.flatMap((row) => [row.dot, ...(row.band || [])]),
    rows.flatMap((row) => row.whisker || []));
  const title = `Change in ${comparisons.some((row) => row.isMetric) ? "cost" : "time"} per operation`;
  return card("changes wide", title, `left is faster, right is slower${scale.isLog ? "; log axis" : ""}`,
    rowChart(rows, scale, "Hollow points have warnings"));
}

function pairsCard(row) {
  const pointOf = (logRatio, i) => (
    {x: i + 1, y: logRatio === null ? null : Math.expm1(logRatio), text: percentText(Math.expm1(logRatio))});
  const series = ["median slices", "totals"].map((name, which) => (
    {name, points: row.pairs.map((pair, i) => pointOf(pair[which], i))}));
  const changes = series.flatMap((line) => line.points.map(({y}) => y));
  const xAxis = {...wholeScale([1, row.pairs.length]), title: "pair"};
  const yAxis = {...changeScale([...changes, ...(bandOf(row) || [])], []), shaded: bandOf(row)};
  return card("pairs", comparedLabel(row), `${row.verdict}; up is slower`,
    lineChart(series, xAxis, yAxis, false));
}

const comparisonGalleries = {
  above: {
    title: "Changes",
    hint: "Whiskers: 99% intervals that hold for the whole table. The shaded band is the threshold.",
    cards: (rows) => (rows.length > 0 ? [() => changeCard(rows)] : []),
  },
  below: {
    title: "Pairs",
    hint: "The change that each pair of processes saw.",
    cards: (rows) => rows.filter((row) => row.pairs.length > 0).map((row) => () => pairsCard(row)),
  },
};
