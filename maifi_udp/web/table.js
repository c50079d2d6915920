import { element } from "maifi/dom.js";

// Each row is its key and its cells. On a phone, a cell shows its column's name itself.
export function table(columns, rows) {
  const cells = (tag, texts) => texts.map((text, i) => element(tag, { "data-column": columns[i] }, text));
  return [
    element("thead", {}, element("tr", {}, ...cells("th", columns))),
    element("tbody", {}, ...rows.map(([key, texts]) => element("tr", { "data-key": key }, ...cells("td", texts)))),
  ];
}
