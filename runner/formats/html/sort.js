/* exported sortedRows */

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
