import { element } from "maifi/dom.js";

// Each row is its key and its cells, or its key and one thing that spans all the columns.
// On a phone, a cell shows its column's name itself.
export function table(columns, rows) {
  const cells = (tag, texts) => texts.map((text, i) => element(tag, { "data-column": columns[i] }, text));
  const row = ([key, content]) =>
    element(
      "tr",
      { "data-key": key },
      ...(Array.isArray(content) ? cells("td", content) : [element("td", { colspan: columns.length }, content)]),
    );
  return [element("thead", {}, element("tr", {}, ...cells("th", columns))), element("tbody", {}, ...rows.map(row))];
}
