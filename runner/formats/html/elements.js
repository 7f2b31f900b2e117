/* exported element, shape, segment, caption, groupBy, chunks, textWidth, card, drawCards */
"use strict";

// Names reach the page only as text nodes, through these two functions.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}

function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function shape(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function segment(className, x1, y1, x2, y2) {
  return shape("line", {class: className, x1, y1, x2, y2});
}

function caption(x, y, anchor, text) {
  return shape("text", {class: "tick", x, y, "text-anchor": anchor}, text);
}

// Groups keep the order of their first items.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

// As few parts as `most` allows, of about one size.
function chunks(items, most) {
  const count = Math.ceil(items.length / most);
  const size = Math.ceil(items.length / count);
  return Array.from({length: count}, (_, i) => items.slice(i * size, (i + 1) * size));
}

const textMeasurer = document.createElement("canvas").getContext("2d");
textMeasurer.font = "12px system-ui, sans-serif";  // that of .plot

function textWidth(text) {
  return Math.ceil(textMeasurer.measureText(text).width);
}

// `draw` gives the card's content for a width in pixels, once the card has its place on the page.
function card(kind, title, subtitle, draw) {
  const plot = Object.assign(element("div", {class: "plot"}), {draw, drawnWidth: 0});
  const heading = element("figcaption", {}, element("span", {}, title), element("small", {}, subtitle));
  return element("figure", {class: kind}, heading, plot);
}

// Draws the cards that are new, or whose width has changed. All widths are read first, in one layout.
function drawCards() {
  const plots = [...document.querySelectorAll(".plot")].map((plot) => [plot, plot.clientWidth]);
  for (const [plot, width] of plots) {
    if (width === 0 || width === plot.drawnWidth) continue;
    plot.drawnWidth = width;
    plot.replaceChildren(...plot.draw(width).flat());
  }
}
