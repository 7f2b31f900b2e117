/* global element, labelOf, numberText, pageData */
/* exported searchedTexts, filterFor, sortedRows, followersOfRows */

// What the filter reads of a row: its name, its identity, and all else that is said about it in words.
function searchedTexts(item, words) {
  const sides = item.base ? [item, item.base] : [item];
  const identity = sides.flatMap((side) => [
    labelOf(side), ...side.variables.map((pair) => pair.join("=")),
    `threads=${side.threads}`, `mode=${side.mode}`,
  ]);
  // The percentile that the table calls p0.99 is p99 to most people.
  const textOf = (parts) => parts.join(" ").toLowerCase()
    .replace(/\bp([01]\.\d+)/g, (label, rank) => `${label} p${numberText(100 * rank, 6)}`);
  const all = [...identity, ...words, ...item.findings];
  return {name: textOf(sides.map((side) => side.name)), identity: textOf(identity), all: textOf(all)};
}

function testFor(word, everyRow) {
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  // size=10 is neither size=1000 nor maxsize=10. As with -p, size=10,20 is either.
  const [, name, values] = /^([^=]+)=(.+)$/.exec(word) || [];
  if (name) {
    const choices = [values, ...values.split(",")].filter(Boolean).map(literal).join("|");
    const pattern = new RegExp(`(?:^|\\W)${literal(name)}=(?:${choices})(?![\\w.])`);
    return ({identity}) => pattern.test(identity);
  }
  // Nor is BM_Copy/8 BM_Copy/8192.
  if (/[/:]\d+$/.test(word)) {
    const pattern = new RegExp(`${literal(word)}(?!\\d)`);
    return ({identity}) => pattern.test(identity);
  }
  // A word that is in a name means that name, even if a commit's subject or a warning has it too.
  const field = ["name", "identity"].find((key) => everyRow.some((texts) => texts[key].includes(word)));
  return (texts) => texts[field || "all"].includes(word);
}

// A test of searchedTexts(), which pass if they match every word of the text.
function filterFor(text, everyRow) {
  const tests = text.toLowerCase().split(/\s+/).filter(Boolean).map((word) => testFor(word, everyRow));
  return (texts) => tests.every((test) => test(texts));
}

const naturally = new Intl.Collator("en", {numeric: true}).compare;

// A cell with a result has the number behind it, whatever unit it shows. Times and rates are not mixed.
function sortKeyOf({body, item}, column, heading) {
  const cell = body.rows[0].cells[column];
  const text = cell.textContent;
  const isPlainNumber = /^[-+]?\d+(\.\d*)?(e[-+]?\d+)?$/.test(text);
  const number = Number(cell.dataset.value || (isPlainNumber ? text : NaN));
  const isScore = ["Score", "Error", "Base", "New"].includes(heading);
  const unit = isScore ? item.unit.replace(/^(ns|us|ms|s|min|hr|day)\/op$/, "").split("/")[0] : "";
  return {text, number, unit};
}

// Cells without a number come last in either direction, and empty ones after those.
function sortedRows(rows, column, heading, isDescending) {
  const rank = ({text, number}) => (!Number.isNaN(number) ? 0 : text === "" || text === "N/A" ? 2 : 1);
  return rows.map((row) => ({row, ...sortKeyOf(row, column, heading)})).sort((a, b) => {
    if (rank(a) !== rank(b)) return rank(a) - rank(b);
    if (rank(a) > 0) return naturally(a.text, b.text) * (isDescending ? -1 : 1);
    return naturally(a.unit, b.unit) || Math.sign(a.number - b.number || 0) * (isDescending ? -1 : 1);
  }).map(({row}) => row);
}

const subjects = new Set([...pageData.items, ...pageData.added, ...pageData.removed].map((i) => i.subject));

// Marks a node with the first run that a text names. Such a name starts at a word, and ends with the mode.
function markSubject(node, text) {
  for (const mode of text.matchAll(/ \((thrpt|avgt|sample|ss)(, \d+ threads)?\)/g)) {
    const words = text.slice(0, mode.index + mode[0].length).split(" ");
    const first = words.findIndex((_, i) => subjects.has(words.slice(i).join(" ")));
    if (first >= 0) return node.setAttribute("data-subject", words.slice(first).join(" "));
  }
}

// For a list or a section. What is about one run follows its row; all else stays, and keeps its place.
function followerOf(parent) {
  const children = [...parent.children];
  const hasSubject = ({dataset}) => "subject" in dataset;
  return (places, isSorted) => {
    const shown = children.filter((node) => !hasSubject(node) || places.has(node.dataset.subject));
    const moving = shown.filter(hasSubject);
    if (isSorted) moving.sort((a, b) => places.get(a.dataset.subject) - places.get(b.dataset.subject));
    parent.replaceChildren();
    for (const node of shown) parent.append(hasSubject(node) ? moving.shift() : node);
    parent.closest(".note, section").hidden = !parent.querySelector("li, .note, figure");
  };
}

// A button opens a long list. Where scripts are blocked it is open.
function listFollowerOf(list) {
  const unfoldedItems = 8;  // as in page.css
  const follow = followerOf(list);
  const more = element("button", {class: "more-items"});
  more.addEventListener("click", () => list.classList.remove("folded"));
  list.after(more);
  return (places, isSorted) => {
    follow(places, isSorted);
    list.classList.toggle("folded", list.children.length > unfoldedItems + 1);
    more.textContent = `and ${list.children.length - unfoldedItems} more`;
  };
}

// Returns the function that makes all that is said about rows follow the table. It takes the place of each
// subject that passes the filter.
function followersOfRows() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  for (const item of all("body > :not(header) li")) markSubject(item, item.textContent);
  for (const block of all(".note, figure")) markSubject(block, block.firstChild.textContent);
  const followers = [...all("ul").map(listFollowerOf), ...all("section:not(#table)").map(followerOf)];
  // Links name the trouble at the top, whatever the length of the page.
  const troubles = all("body > :not(header) .note:not(.plain, [data-subject])");
  const links = troubles.map((note, i) => {
    note.id = `note-${i}`;
    return element("a", {href: `#${note.id}`, class: note.classList[1]}, note.firstChild.textContent);
  });
  const nav = element("nav", {}, element("a", {href: "#table", class: "quiet"}, "Table"), links);
  document.querySelector("header").append(nav);
  return (places, isSorted) => {
    for (const follow of followers) follow(places, isSorted);
    troubles.forEach((note, i) => links[i].toggleAttribute("hidden", note.hidden));
  };
}
