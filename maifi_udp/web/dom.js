// Elements are built here and never from HTML strings, so that a bot's name stays text.

export const byId = (id) => document.getElementById(id);

export const element = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svgElement = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const paragraphs = (lines, name = "") => lines.map((line) => element("p", { class: name }, line));

// A variant's name, as in bot[depth=2,bonus=0.05], wraps between its settings and not inside a value.
export const named = (name) =>
  name.includes("=") ? name.split(/(?<=[[,])/).map((part) => element("span", { class: "unbroken" }, part)) : [name];

export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

export const percent = (rate) => `${(100 * rate).toFixed(1)}%`;

export const count = (number) => Math.round(number).toLocaleString("en-US");

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
