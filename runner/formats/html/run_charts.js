/* global groupBy, chunks, labelOf, numberText, card, rowChart, lineChart, palette */
/* exported runGalleries */

// "Vector.sum" belongs to Vector, and Google Benchmark's "BM_copy/64" to BM_copy.
function suiteOf({name}) {
  const stem = name.split(/[/<]/)[0];
  const dot = stem.lastIndexOf(".");
  if (dot > 0) return stem.slice(0, dot);
  return stem === name ? "" : stem;
}

function labelInSuite(run) {
  const suite = suiteOf(run);
  const inside = suite !== "" && run.name[suite.length] === ".";
  return labelOf({...run, name: inside ? run.name.slice(suite.length + 1) : run.name});
}

function suites(runs) {
  return groupBy(runs, (run) => [suiteOf(run), run.mode, run.unit]);
}

function titleOf(run) {
  return suiteOf(run) || "Benchmarks";
}

function unitsOf({mode, unit}) {
  return `${mode}, ${unit}; ${mode === "thrpt" ? "higher" : "lower"} is better`;
}

function around(score, error) {
  return score === null || error === null ? null : [score - error, score + error];
}

function barCard(runs) {
  const rows = runs.map((run) => ({
    label: labelInSuite(run),
    text: [run.score === null ? "" : numberText(run.score), run.status].join(" ").trim(),
    tone: run.status,
    bar: run.score,
    whisker: around(run.score, run.error),
    forkInterval: around(run.score, run.forkError),
  }));
  // One wild interval must not flatten every bar.
  const reach = (run) => run.score + Math.min(Math.max(run.error, run.forkError), run.score / 2);
  const domain = [0, ...runs.map((run) => run.score), ...runs.map(reach)];
  return card("bars", titleOf(runs[0]), unitsOf(runs[0]), rowChart(rows, domain, numberText));
}

// Each way to read a run as a point on a curve: the variable, its value, and the run without it.
function positionsOf(run) {
  const positions = run.params.map(([variable, value], i) => (
    {variable, x: Number(value), rest: {...run, params: run.params.filter((_, j) => j !== i)}}));
  const parts = run.name.split("/");
  parts.forEach((part, i) => {
    const argument = i > 0 && /^(?:(.*):)?(\d+)$/.exec(part);
    if (!argument || argument[1] === "threads") return;
    const name = parts.map((other, j) => (j === i ? "*" : other)).join("/");
    positions.push({variable: argument[1] || `argument ${i}`, x: Number(argument[2]), rest: {...run, name}});
  });
  const name = run.name.replace(/\/threads:\d+$/, "");
  positions.push({variable: "threads", x: run.threads, rest: {...run, name, threads: 1}});
  return positions.filter(({x}) => x > 0 && Number.isFinite(x));
}

function scalingCards(suite) {
  const positions = suite.filter((run) => run.score > 0).flatMap(positionsOf);
  return groupBy(positions, ({variable}) => variable).flatMap((along) => {
    const series = groupBy(along, ({rest}) => labelOf(rest))
      .filter((curve) => curve.some(({x}) => x !== curve[0].x))
      .map((curve) => ({
        name: labelInSuite(curve[0].rest),
        points: curve.map(({x, rest}) => ({x, y: rest.score, error: rest.error})).sort((a, b) => a.x - b.x),
      }));
    const {variable} = along[0];
    return chunks(series, palette.length).map((lines) => () =>
      card("scaling", `${titleOf(suite[0])} by ${variable}`, unitsOf(suite[0]),
        lineChart(lines, {log: true, title: variable}, {log: true})));
  });
}

function latencyCard(runs) {
  const ranks = runs[0].percentiles.map(([rank]) => rank);
  // A percentile with no sample beyond it would only repeat the maximum.
  const known = (run, rank) => rank === 100 || run.samples === 0 || run.samples * (100 - rank) >= 100;
  const series = runs.map((run) => ({
    name: labelInSuite(run),
    points: run.percentiles.map(([, y], x) => ({x, y})).filter(({x}) => known(run, ranks[x])),
  }));
  const text = (i) => ({0: "min", 100: "max"}[ranks[i]] || String(ranks[i]));
  const xAxis = {whole: true, ticks: [...ranks.keys()], text, title: "percentile"};
  return card("latency", `${titleOf(runs[0])} latency`, runs[0].unit, lineChart(series, xAxis, {log: true}));
}

function traceCard(run) {
  const warmups = run.warmups.reduce((most, fork) => Math.max(most, fork.length), 0);
  const series = run.forks.map((scores, fork) => {
    const warmup = run.warmups[fork] || [];
    const points = [...warmup, ...scores].map((y, i) => ({x: warmups - warmup.length + i + 1, y}));
    return {name: `fork ${fork + 1}`, points};
  });
  const shaded = warmups > 0 && [0.5, warmups + 0.5];
  const xAxis = {whole: true, title: "iteration", shaded, shadedAs: "warmup"};
  return card("trace", labelOf(run), `${run.mode}, ${run.unit}`, lineChart(series, xAxis, {}));
}

// A gallery turns the rows that pass the filter into functions that each draw one card.
const runGalleries = {
  above: {
    title: "Scores",
    hint: "Whiskers: 99.9% interval over iterations. Orange: 99% interval over forks. Curves use log axes.",
    cards: (runs) => suites(runs).flatMap((suite) => [
      ...chunks(suite, 30).map((part) => () => barCard(part)),
      ...scalingCards(suite),
      ...chunks(suite.filter((run) => run.percentiles && run.score > 0), palette.length)
        .map((part) => () => latencyCard(part)),
    ]),
  },
  below: {
    title: "Forks",
    hint: "One line for each process. Lines should be flat after the warmup, and close together.",
    cards: (runs) => runs.filter((run) => run.forks.some((fork) => fork.length > 0))
      .map((run) => () => traceCard(run)),
  },
};
