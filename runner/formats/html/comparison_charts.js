/* global chunks, labelOf, percentText, card, rowChart, lineChart */
/* exported comparisonGalleries */

function bandOf({threshold}) {
  return threshold > 0 ? [-threshold, threshold] : null;
}

function changeCard(comparisons) {
  const endOf = (end) => ({"+INF": Infinity, "-INF": -Infinity}[end] || Number(end));
  const rows = comparisons.map((row) => {
    const interval = row.interval.map(endOf);
    return {
      label: row.mode === "avgt" ? labelOf(row) : `${labelOf(row)} (${row.mode})`,
      text: row.change === null ? row.verdict : `${percentText(row.change)} ${row.verdict}`,
      tone: row.verdict,
      dot: row.change,
      band: bandOf(row),
      whisker: interval.some(Number.isNaN) ? null : interval,
    };
  });
  // One wild interval must not squeeze every change against zero.
  const marks = [0, ...rows.flatMap((row) => [row.dot || 0, ...(row.band || [])])];
  const limit = Math.max(0.1, 3 * Math.max(...marks.map(Math.abs)));
  const ends = rows.flatMap((row) => row.whisker || []).map((end) => Math.max(-limit, Math.min(limit, end)));
  const chart = rowChart(rows, [...marks, ...ends], percentText, 1100);
  return card("changes wide", "Change in time per operation", "right of zero is slower", chart);
}

function pairsCard(row) {
  const changeOf = (logRatio) => (logRatio === null ? null : Math.expm1(logRatio));
  const series = ["median slices", "totals"].map((name, which) => ({
    name,
    points: row.pairs.map((pair, i) => ({x: i + 1, y: changeOf(pair[which])})),
  }));
  const yAxis = {text: percentText, shaded: bandOf(row)};
  const chart = lineChart(series, {whole: true, title: "pair"}, yAxis, false);
  return card("pairs", labelOf(row), `${row.mode}, ${row.verdict}`, chart);
}

const comparisonGalleries = {
  above: {
    title: "Changes",
    hint: "Whiskers: 99% intervals that hold for the whole table. The shaded band is the threshold.",
    cards: (rows) => chunks(rows, 30).map((part) => () => changeCard(part)),
  },
  below: {
    title: "Pairs",
    hint: "The change that each pair of processes saw.",
    cards: (rows) => rows.filter((row) => row.pairs.length > 0).map((row) => () => pairsCard(row)),
  },
};
