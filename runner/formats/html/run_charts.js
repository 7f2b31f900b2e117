/* global element, groupBy, chunks, card, labelOf, numberText, quantityText, extent, linearScale, wholeScale,
          logScale, quantityScale, changeChart, rowChart, lineChart, palette, pageData */
/* exported runGalleries */

// Runs that share a card: those of one suite, or all that are held against one baseline.
function familyOf(runs) {
  const suites = [...new Set(runs.map((run) => run.suite))];
  const parts = suites[0].split(".");
  const isShared = (start) => suites.every((suite) => `${suite}.`.startsWith(`${start}.`));
  const own = parts.map((_, i) => parts.slice(0, i + 1).join(".")).filter(isShared).pop() || "";
  const named = own ? [own] : suites.filter(Boolean);
  const {mode, unit, better} = runs[0];
  return {
    runs,
    unit,
    title: named.length > 4 ? `${named[0]} and ${named.length - 1} more` : named.join(", ") || "Benchmarks",
    subtitle: `${mode}; ${better} is better`,
    label: (run) => labelOf(run).slice(own.length).replace(own ? /^[./ ]/ : /^/, "") || own,
  };
}

function around(score, error) {
  return score === null || error === null ? null : [score - error, score + error];
}

// One wild interval must not flatten everything else.
function reachOf({score, error, forkError}) {
  return around(score, Math.min(Math.max(error, forkError), score / 2)) || [];
}

function barCard({runs, unit, title, subtitle, label}) {
  const scores = runs.map((run) => run.score).filter((score) => score !== null);
  const [least, most] = extent(scores);
  const values = [...scores, ...runs.flatMap(reachOf)];
  // Beside a bar a hundred times as long, a bar would not show. On a log axis a bar's length means nothing.
  const isLog = least > 0 && most > 100 * least;
  const scale = quantityScale(isLog ? logScale(values) : linearScale([0, ...values]), unit);
  const errorText = (error, over) =>
    (error === null ? "" : `, ± ${quantityText(error, unit, 2)} over ${over}`);
  const rows = runs.map((run) => ({
    ...run,
    label: label(run),
    text: [run.text, run.status].join(" ").trim(),
    detail: run.text + errorText(run.error, "iterations") + errorText(run.forkError, "forks"),
    tone: run.status,
    [isLog ? "dot" : "bar"]: run.score,
    whisker: around(run.score, run.error),
    forkInterval: around(run.score, run.forkError),
  }));
  return card("bars", title, subtitle + (isLog ? "; log axis" : ""), rowChart(rows, scale));
}

// A ratio is no better than its baseline's score, even while the filter hides that row.
const warningsBySubject = new Map(pageData.items.map((item) => [item.subject, item.warnings]));

function ratioCard({runs, title, label}) {
  const rows = runs.filter((run) => run.ratio).map((run) => {
    const {text, change, interval, note, baseline} = run.ratio;
    const isSure = interval !== null && (interval[0] > 0 || interval[1] < 0);
    const inherited = (warningsBySubject.get(baseline) || []).filter((id) => !run.warnings.includes(id));
    return {
      label: label(run),
      text,
      detail: [text, note].filter(Boolean).join("; "),
      findings: run.findings,
      tone: !isSure ? "" : change > 0 ? "slower" : "faster",
      warnings: [...run.warnings, ...inherited.map((id) => `baseline: ${id}`)],
      dot: change,
      whisker: interval,
    };
  });
  return card("ratios", `${title} against the baseline`, "left is faster, right is slower; 99% intervals",
    changeChart(rows));
}

// Each way to read a run as a point on a curve: the variable, its value, and the run without it.
function positionsOf(run) {
  const inFamily = {...run, name: run.family, params: run.variables};
  const positions = run.variables.map(([variable, value], i) => ({
    variable,
    x: value.trim() === "" ? NaN : Number(value),
    rest: {...inFamily, params: run.variables.filter((_, j) => j !== i)},
  }));
  positions.push({variable: "threads", x: run.threads, rest: {...inFamily, threads: 1}});
  return positions.filter(({x}) => Number.isFinite(x));
}

// The axis for these values of a variable, and the function that gives a value's place on it.
function axisOver(variable, allValues) {
  const values = [...new Set(allValues)].sort((a, b) => a - b);
  const [least, most] = extent(values.filter((value) => value > 0));
  const text = (value) =>
    (Number.isInteger(value) && Math.abs(value) < 1e8 ? String(value) : numberText(value));
  const ticks = values.length <= 16 ? {ticks: values, text} : {};
  const same = (value) => value;
  if (values.every((value) => value === values[0] + values.indexOf(value)) || most < 8 * least) {
    const scale = values.every(Number.isInteger) ? wholeScale(values) : linearScale(values);
    return [{...scale, ...ticks, title: variable}, same];
  }
  if (values[0] > 0) return [{...logScale(values), ...ticks, title: `${variable} (log axis)`}, same];
  // A log axis has no place for zero.
  const scale = wholeScale([...values.keys()], values.map(text));
  return [{...scale, title: `${variable} (evenly spaced)`}, (value) => values.indexOf(value)];
}

// More curves than there are colours take several cards, on the same axes.
function curveCards({runs, unit, title, subtitle, label}) {
  const inFirstOrder = [...runs].sort((a, b) => a.position - b.position);
  return groupBy(inFirstOrder.flatMap(positionsOf), ({variable}) => variable).flatMap((along) => {
    const curves = groupBy(along, ({rest}) => labelOf(rest))
      .filter((curve) => new Set(curve.filter(({rest}) => rest.score > 0).map(({x}) => x)).size > 1);
    const {variable} = along[0];
    const [xAxis, place] = axisOver(variable, curves.flat().map(({x}) => x));
    const reached = curves.flat().flatMap(({rest}) => [rest.score, ...reachOf(rest)]);
    const yAxis = quantityScale(logScale(reached), unit);
    const seriesOf = (curve) => ({
      name: label(curve[0].rest),
      points: curve.sort((a, b) => a.x - b.x).map(({x, rest}) => ({
        x: place(x),
        y: rest.score > 0 ? rest.score : null,
        text: `${rest.text} at ${variable}=${x}`,
        interval: around(rest.score, Math.max(rest.error, rest.forkError) || null),
        warnings: rest.warnings,
      })),
    });
    const parts = chunks(curves, palette.length);
    const partText = (i) => (parts.length > 1 ? `; ${i + 1} of ${parts.length} on the same axes` : "");
    return parts.map((part, i) => () => card("scaling", `${title} by ${variable}`,
      `${subtitle}; log axis${partText(i)}`, lineChart(part.map(seriesOf), xAxis, yAxis)));
  });
}

function latencyCards({runs, unit, title, label}) {
  const sampled = runs.filter((run) => run.percentiles && run.score > 0);
  if (sampled.length === 0) return [];
  const {ranks} = sampled[0];
  // A percentile with no sample beyond it says little more than the maximum does.
  const isRare = ({samples}, rank) => rank < 100 && samples > 0 && samples * (100 - rank) < 100;
  const series = sampled.map((run) => ({
    name: [label(run), ...run.warnings.map((id) => `(${id})`)].join(" "),
    points: run.percentiles.map((y, x) => (y > 0 ?
      {x, y, text: quantityText(y, unit), warnings: isRare(run, ranks[x]) ? ["few samples"] : []} : {x})),
  }));
  const names = ranks.map((rank) => ({0: "min", 100: "max"}[rank] || String(rank)));
  const xAxis = {...wholeScale([...ranks.keys()], names), title: "percentile"};
  const yAxis = quantityScale(logScale(series.flatMap((line) => line.points.map(({y}) => y))), unit);
  return chunks(series, palette.length).map((part) => () =>
    card("latency", `${title} latency`, "log axis", lineChart(part, xAxis, yAxis)));
}

// A family's bars, with its other charts beside them.
function familyCards(family) {
  const others = [...curveCards(family), ...latencyCards(family)];
  if (family.runs.some((run) => run.ratio)) others.unshift(() => ratioCard(family));
  const beside = others.splice(0, 4);
  if (beside.length === 0) return [() => barCard(family)];
  const column = () => element("div", {class: "beside"}, beside.map((make) => make()));
  return [() => element("div", {class: "cards wide"}, barCard(family), column()), ...others];
}

function traceCard(run) {
  const warmups = run.warmups.reduce((most, fork) => Math.max(most, fork.length), 0);
  const series = run.forks.map((scores, fork) => {
    const warmup = run.warmups[fork] || [];
    const points = [...warmup, ...scores].map((y, i) => (
      {x: warmups - warmup.length + i + 1, y, text: y === null ? "" : quantityText(y, run.unit, 4)}));
    return {name: `fork ${fork + 1}`, points};
  });
  const points = series.flatMap((line) => line.points);
  const shaded = warmups > 0 && [0.5, warmups + 0.5];
  const iterations = [1, ...points.map(({x}) => x)];
  const xAxis = {...wholeScale(iterations), title: "iteration", shaded, shadedAs: "warmup"};
  // A spike must not flatten the scores. In the warmup it goes past the axis; later it makes it a log axis.
  const [least, most] = extent(run.forks.flat());
  const near = points.map(({y}) => y).filter((y) => y >= least / 1.5 && y <= most * 1.5);
  const isLog = least > 0 && most > 20 * least;
  const yAxis = quantityScale((isLog ? logScale : linearScale)([least, most, ...near]), run.unit);
  const subtitle = [run.mode + (isLog ? "; log axis" : ""), ...run.warnings].join("; ");
  return card("trace", labelOf(run), subtitle, lineChart(series, xAxis, yAxis));
}

// A gallery turns the rows that pass the filter, in their order, into functions that each make a card.
const runGalleries = [{
  title: "Scores",
  hint: "Whiskers: 99.9% interval over iterations. Orange: 99% interval over forks. Curves show the wider.",
  cards: (runs) => groupBy(runs, (run) => [run.ratio ? run.ratio.suite : run.suite, run.mode, run.unit])
    .map(familyOf).flatMap(familyCards),
}, {
  title: "Forks",
  isLast: true,
  hint: "One line for each process. Lines should be flat after the warmup, and close together.",
  cards: (runs) => runs.filter((run) => run.forks.flat().length > 0).map((run) => () => traceCard(run)),
}];
