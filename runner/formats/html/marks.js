/* global element, shape, groupBy */
/* exported intervalMark, isCut, warningSign, keyOf */

const warningSign = "⚠\ufe0e";

// An interval along one axis, at the place `across` on the other. An end has a cap, or, where the interval
// goes on past the axis, an arrowhead.
function intervalMark(className, ends, scale, place, across, isVertical = false) {
  const point = (along, aside) => (isVertical ? `${across + aside} ${along}` : `${along} ${across + aside}`);
  const line = `M${point(place(ends[0]), 0)}L${point(place(ends[1]), 0)}`;
  const caps = ends.filter((end) => scale.beyond(end) === 0)
    .map((end) => `M${point(place(end), -3)}L${point(place(end), 3)}`);
  const arrowheads = ends.filter((end) => scale.beyond(end) !== 0).map((end) => {
    const back = place(end) - 8 * scale.beyond(end) * (isVertical ? -1 : 1);
    const d = `M${point(place(end), 0)}L${point(back, -4)}L${point(back, 4)}Z`;
    return shape("path", {class: `cut of-${className}`, d});
  });
  return [shape("path", {class: className, d: line + caps.join("")}), ...arrowheads];
}

function isCut(ends, scale) {
  return Boolean(ends) && ends.some((end) => scale.beyond(end) !== 0);
}

// The lines under a chart that explain its marks. `warnings` has an id for each row that has that warning.
function keyOf({shared = "", hasCut = false, warnings = [], warnedAs}) {
  const counted = groupBy(warnings, (id) => id).map((same) => `${same[0]} (${same.length})`);
  return [
    shared && element("p", {class: "key"}, shared),
    hasCut && element("p", {class: "key"}, "An arrowhead: the interval goes on past the axis."),
    counted.length > 0 &&
      element("p", {class: "key doubtful"}, `${warningSign} ${warnedAs}: ${counted.join(", ")}`),
  ].filter(Boolean);
}
