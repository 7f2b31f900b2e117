/* global element, groupBy, drawCards, pageData, runGalleries, comparisonGalleries, historyGallery,
          searchedTexts, filterFor, warningLines, sortedRows, followersOfRows */

// Cards are made a few at a time, so that thousands of rows stay quick.
function gallery({title, hint, cards}) {
  const cardsAtOnce = 12;
  const grid = element("div", {class: "cards"});
  const more = element("button", {class: "more"});
  const section = element("section", {id: title.toLowerCase()},
    element("h2", {}, title), element("p", {class: "hint"}, hint), grid, more);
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
  const show = (items, isSorted) => {
    waiting = cards(items, isSorted);
    section.hidden = waiting.length === 0;
    grid.textContent = "";
    addMore();
  };
  return {section, show};
}

function addGalleries() {
  const {kind, history} = pageData;
  const own = {run: runGalleries, comparison: comparisonGalleries}[kind] || {};
  const above = [history && historyGallery(history), own.above].filter(Boolean).map(gallery);
  const below = [own.below].filter(Boolean).map(gallery);
  document.getElementById("table").before(...above.map(({section}) => section));
  document.getElementById("notes").after(...below.map(({section}) => section));
  return [...above, ...below];
}

function rowsOf(table) {
  // So that a failure's message or a culprit's hash finds its row.
  const lists = groupBy([...document.querySelectorAll("#findings li")], ({dataset}) => dataset.subject);
  const findings = new Map(lists.map((list) => [list[0].dataset.subject, list.map((li) => li.textContent)]));
  return [...table.tBodies].map((body, position) => {
    const item = {...pageData.items[position], position};
    const words = [...body.querySelectorAll("td:not([data-value])")].map((cell) => cell.textContent);
    body.title = warningLines(item).join("\n");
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

function buildPage() {
  const table = document.querySelector("#table table");
  const headings = [...table.tHead.rows[0].cells];
  const rows = rowsOf(table);
  const others = pageData.others.map((item) => ({item, texts: searchedTexts(item, [item.kind])}));
  const {input, order, count} = addControls(headings);
  const galleries = addGalleries();
  const follow = followersOfRows();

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
    const passes = filterFor(input.value);
    for (const row of rows) row.body.hidden = !passes(row.texts);
    const shown = ordered.filter((row) => !row.body.hidden).map((row) => row.item);
    count.textContent = `${shown.length} of ${rows.length} rows`;
    for (const {show} of galleries) show(shown, order.value !== "");
    const places = new Map();
    for (const {subject} of [...shown, ...others.filter(({texts}) => passes(texts)).map(({item}) => item)]) {
      if (!places.has(subject)) places.set(subject, places.size);
    }
    follow(places, order.value !== "");
    drawCards();
    remember();
  };
  // Charts above the table change their height, and the heading that was clicked must stay under the pointer.
  const updateInPlace = () => {
    const top = () => table.parentNode.getBoundingClientRect().top;
    const before = top();
    update();
    if (before < innerHeight && scrollY > 0) scrollBy(0, top() - before);
  };

  if (history.state) [input.value, order.value] = [history.state.filter, history.state.order];
  input.addEventListener("input", updateInPlace);
  order.addEventListener("change", updateInPlace);
  addEventListener("hashchange", remember);
  addEventListener("resize", drawCards);
  matchMedia("print").addEventListener("change", drawCards);
  update();
}

buildPage();
