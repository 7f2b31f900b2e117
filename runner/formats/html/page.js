/* global element, groupBy, drawCards, pageData, runGalleries, comparisonGalleries, historyGallery,
          searchedTexts, filterFor, sortedRows, followersOfRows */

// Puts a gallery before the table or after the notes, and returns the function that fills it. Cards are made
// a few at a time, so that thousands of rows stay quick.
function addGallery({title, hint, cards, isLast}) {
  const cardsAtOnce = 12;
  const grid = element("div", {class: "cards"});
  const more = element("button", {class: "more"});
  const section = element("section", {id: title.toLowerCase()},
    element("h2", {}, title), element("p", {class: "hint"}, hint), grid, more);
  document.getElementById(isLast ? "notes" : "table")[isLast ? "after" : "before"](section);
  let waiting = [];
  const addMore = () => {
    for (const make of waiting.splice(0, cardsAtOnce)) grid.append(make());
    more.textContent = `Show more charts (${waiting.length} left)`;
    more.hidden = waiting.length === 0;
  };
  more.addEventListener("click", () => {
    addMore();
    drawCards();
  });
  return (items, places, isSorted) => {
    waiting = cards(items, places, isSorted);
    section.hidden = waiting.length === 0;
    grid.textContent = "";
    addMore();
  };
}

function rowsOf(table) {
  // So that a failure's message, a culprit's hash or a function's name finds its row.
  const nodes = [...document.querySelectorAll("body > section [data-subject]")];
  const findings = new Map(groupBy(nodes, ({dataset}) => dataset.subject)
    .map((same) => [same[0].dataset.subject, same.map((node) => node.textContent)]));
  return [...table.tBodies].map((body, position) => {
    const item = {...pageData.items[position], position};
    const words = [...body.querySelectorAll("td:not([data-value])")].map((cell) => cell.textContent);
    body.title = item.findings.join("\n");
    body.classList.toggle("warned", item.warnings.length > 0);
    return {body, item, texts: searchedTexts(item, [...words, ...findings.get(item.subject) || []])};
  });
}

// The filter and the order. A value of `order` is a column's number, with "-" in front for descending.
function addControls(headings) {
  const input = element("input", {
    type: "search", autocomplete: "off", "aria-label": "Filter", placeholder: "Filter: words, size=10",
  });
  const choices = headings.flatMap(({textContent}, i) => [
    element("option", {value: `${i}`}, `${textContent} ▲`),
    element("option", {value: `-${i}`}, `${textContent} ▼`),
  ]);
  const order = element("select", {autocomplete: "off", "aria-label": "Sort by"},
    element("option", {value: ""}, "Sort by…"), choices);
  const count = element("output");
  document.querySelector("header").after(element("div", {id: "filter"}, input, order, count));
  headings.forEach((heading, i) => {
    heading.append(element("button", {}, ...heading.childNodes));
    heading.addEventListener("click", () => {
      order.value = order.value === `${i}` ? `-${i}` : `${i}`;
      order.dispatchEvent(new Event("change"));
    });
  });
  return {input, order, count};
}

// A finger cannot hover, so a tap shows the tooltip of what it meets.
function showTipsOnTap() {
  const tip = document.body.appendChild(element("p", {id: "tip", role: "status"}));
  addEventListener("pointerup", ({target}) => {
    const owner = target.closest("[title], .flames svg, g > .dot, .of-dot");
    tip.textContent = owner && (owner instanceof SVGElement ? owner.firstChild.textContent : owner.title);
  });
}

function buildPage() {
  const follow = followersOfRows();  // first, since it marks the subjects that rowsOf reads
  const rest = document.getElementById("rest");
  const table = document.querySelector("#table table");
  const headings = [...table.tHead.rows[0].cells];
  const rows = rowsOf(table);
  const others = ["added", "removed"]
    .flatMap((kind) => pageData[kind].map((item) => ({item, texts: searchedTexts(item, [kind])})));
  const {input, order, count} = addControls(headings);
  const own = {run: runGalleries, comparison: comparisonGalleries, history: []}[pageData.kind];
  const galleries = (pageData.history ? [historyGallery(pageData.history), ...own] : own).map(addGallery);

  let [ordered, shownOrder] = [rows, ""];
  const sort = () => {
    const [column, isDescending] = [Math.abs(Number(order.value)), order.value.startsWith("-")];
    for (const heading of headings) heading.removeAttribute("aria-sort");
    if (order.value) headings[column].setAttribute("aria-sort", isDescending ? "descending" : "ascending");
    ordered = order.value ? sortedRows(rows, column, headings[column].textContent, isDescending) : rows;
    // Rows are far quicker to move while they are off the page.
    const scroller = table.parentNode;
    const {scrollLeft} = scroller;
    const focused = document.activeElement;
    table.remove();
    for (const {body} of ordered) table.append(body);
    scroller.append(table);
    scroller.scrollLeft = scrollLeft;
    focused.focus({preventScroll: true});
    shownOrder = order.value;
  };
  // The history keeps the choices, so that Back and a reload bring back both the controls and the rows.
  const remember = () => history.replaceState({filter: input.value, order: order.value}, "");
  const update = () => {
    if (order.value !== shownOrder) sort();
    const passes = filterFor(input.value, [...rows, ...others].map(({texts}) => texts));
    for (const row of rows) row.body.hidden = !passes(row.texts);
    const shown = ordered.filter((row) => !row.body.hidden).map((row) => row.item);
    count.textContent = `${shown.length} of ${rows.length} rows`;
    const places = new Map();
    for (const {subject} of [...shown, ...others.filter(({texts}) => passes(texts)).map(({item}) => item)]) {
      if (!places.has(subject)) places.set(subject, places.size);
    }
    for (const show of galleries) show(shown, places, order.value !== "");
    follow(places, order.value !== "");
    if (input.value || order.value) rest.open = true;
    drawCards();
    remember();
  };
  // Charts above the table change their height, and the heading that was clicked must stay under the pointer.
  const updateInPlace = () => {
    const top = () => table.parentNode.getBoundingClientRect().top;
    const before = rest.open ? top() : Infinity;
    update();
    if (before < innerHeight && scrollY > 0) scrollBy(0, top() - before);
  };

  if (history.state) [input.value, order.value] = [history.state.filter, history.state.order];
  input.addEventListener("input", updateInPlace);
  order.addEventListener("change", updateInPlace);
  addEventListener("hashchange", remember);
  addEventListener("resize", drawCards);
  addEventListener("beforeprint", () => rest.toggleAttribute("open", true));
  rest.addEventListener("toggle", drawCards);
  matchMedia("print").addEventListener("change", drawCards);
  update();
}

buildPage();
showTipsOnTap();
