/* global element, labelOf, runGalleries, comparisonGalleries */

// Cards are drawn a few at a time, so that thousands of rows stay quick.
function gallery({title, hint, cards}) {
  const cardsAtOnce = 12;
  const grid = element("div", {class: "cards"});
  const more = element("button", {class: "more"});
  const section = element("section", {}, element("h2", {}, title), element("p", {class: "hint"}, hint));
  section.append(grid, more);
  let waiting = [];
  const drawMore = () => {
    for (const draw of waiting.splice(0, cardsAtOnce)) grid.append(draw());
    more.textContent = `Show more (${waiting.length} left)`;
    more.hidden = waiting.length === 0;
  };
  more.addEventListener("click", drawMore);
  const show = (items) => {
    waiting = cards(items);
    section.hidden = waiting.length === 0;
    grid.textContent = "";
    drawMore();
  };
  return {section, show};
}

// Scores in different units are ordered by what they mean: times first, then rates.
function measureOf(number, unit) {
  const nanoseconds = new Map(
    Object.entries({ns: 1, us: 1e3, ms: 1e6, s: 1e9, min: 6e10, hr: 3.6e12, day: 8.64e13}));
  const [above, below] = unit.split("/");
  if (below === "op" && nanoseconds.has(above)) return ["", number * nanoseconds.get(above)];
  if (nanoseconds.has(below)) return [above, number / nanoseconds.get(below)];
  return [unit, number];
}

function sortByColumn(table, rows, heading) {
  const descending = heading.getAttribute("aria-sort") === "ascending";
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const hasUnit = ["Score", "Error", "Base", "New"].includes(heading.textContent);
  const keyed = rows.map(({body, item}) => {
    const text = body.rows[0].cells[heading.cellIndex].textContent;
    const digits = /^[[±\s]*([-+]?[\d.]+(?:e[-+]?\d+)?)(?:%.*)?$/.exec(text);
    const [kind, number] = measureOf(digits ? Number(digits[1]) : NaN, hasUnit ? item.unit : "");
    return {body, text, kind, number};
  });
  const {compare} = new Intl.Collator("en", {numeric: true});
  keyed.sort((a, b) => {
    const numbersFirst = Number.isNaN(a.number) - Number.isNaN(b.number);
    const order = Number.isNaN(a.number)
      ? compare(a.text, b.text)
      : compare(a.kind, b.kind) || a.number - b.number;
    return numbersFirst || (descending ? -order : order);
  });
  for (const {body} of keyed) table.append(body);
}

function buildPage() {
  const {kind, items} = JSON.parse(document.getElementById("data").textContent);
  const table = document.querySelector("table");
  const rows = [...table.tBodies].map((body, i) => {
    const cells = [...body.querySelectorAll("td")].map((cell) => cell.textContent);
    const item = items[i];
    body.title = item.warnings.join("\n");
    return {body, item, words: [labelOf(item), ...cells, ...item.warnings].join(" ").toLowerCase()};
  });
  for (const heading of table.tHead.rows[0].cells) {
    heading.append(element("button", {}, ...heading.childNodes));
    heading.addEventListener("click", () => sortByColumn(table, rows, heading));
  }

  const galleries = kind === "run" ? runGalleries : comparisonGalleries;
  const [above, below] = [gallery(galleries.above), gallery(galleries.below)];
  const input = element("input", {type: "search", "aria-label": "Filter", placeholder: "Filter by words"});
  const count = element("output");
  document.getElementById("table").before(element("div", {id: "filter"}, input, count), above.section);
  document.getElementById("notes").after(below.section);

  const filter = () => {
    const wanted = input.value.toLowerCase().split(/\s+/);
    for (const row of rows) row.body.hidden = !wanted.every((word) => row.words.includes(word));
    const shown = rows.filter((row) => !row.body.hidden).map((row) => row.item);
    count.textContent = `${shown.length} of ${rows.length} rows`;
    above.show(shown);
    below.show(shown);
  };
  input.addEventListener("input", filter);
  filter();
}

buildPage();
