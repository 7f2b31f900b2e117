/* global element, groupBy, card, labelOf, warningIds, wholeScale, changeScale, lineChart, keyOf, pageData */
/* exported historyGallery */

function historyCard({points, threshold}, series, warnings) {
  const line = {
    name: "",
    points: series.values.map((value) => ({
      x: value.point,
      y: value.change,
      text: `${points[value.point].label}\n${value.text}`,
      interval: value.interval,
      tone: value.step ? value.step.tone : "",
    })),
  };
  const band = [-threshold, threshold];
  const names = points.map((point) => point.short);
  const xAxis = {...wholeScale([...points.keys()], names), title: "oldest to newest"};
  const scale = changeScale([...band, ...line.points.map(({y}) => y)],
    line.points.flatMap(({interval}) => interval || []));
  const drawLine = lineChart([line], xAxis, {...scale, shaded: band});
  // Steps are named under the chart, where any number of them has room.
  const steps = () => series.values.filter(({step}) => step).map(({step, point}) =>
    element("p", {class: `key step ${step.tone}`}, `● ${step.text} ${points[point].place}`));
  const title = series.mode === "avgt" ? labelOf(series) : `${labelOf(series)} (${series.mode})`;
  const key = () => keyOf({warnings, warnedAs: "Warnings"});
  return card("history", title, series.total, (width) => [...drawLine(width), steps(), key()]);
}

function historyGallery(history) {
  const bySubject = new Map(
    groupBy(history.series, (each) => each.subject).map((all) => [all[0].subject, all]));
  const sizeOf = ({values}) => Math.abs(Math.log1p(values[values.length - 1].change));
  const warningsOf = ({subject}) =>
    pageData.items.filter((item) => item.subject === subject).flatMap(warningIds);
  return {
    title: "History",
    hint: "The change against the first point, with its 99% interval; up is slower. Each chart has an " +
      `axis of its own, on which the shaded band is ±${100 * history.threshold}%. Until you sort, the ` +
      `largest changes come first.${history.paired ? "" : " These runs were not paired."}`,
    cards: (rows, isSorted) => {
      const subjects = [...new Set(rows.map((row) => row.subject))];
      const shown = subjects.flatMap((subject) => bySubject.get(subject) || []);
      if (!isSorted) shown.sort((a, b) => sizeOf(b) - sizeOf(a));
      return shown.map((series) => () => historyCard(history, series, warningsOf(series)));
    },
  };
}
