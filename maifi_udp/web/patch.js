// Updates a page in place, so that a refresh keeps the reader's selection, focus and open panels.
// Text that is selected stays as it is until the next update after it is let go.
import { byId } from "maifi/dom.js";

export const fill = (id, ...children) => patch(byId(id), ...children);

export function patch(parent, ...wanted) {
  const unused = new Map([...parent.childNodes].map((node, index) => [keyOf(node, index), node]));
  const nodes = wanted.map((child, index) => {
    const fresh = child instanceof Node ? child : new Text(child);
    const old = unused.get(keyOf(fresh, index));
    unused.delete(keyOf(fresh, index));
    return old ? update(old, fresh) : fresh;
  });
  for (const node of unused.values()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    // Moving a node would drop its selection, so the others move around it.
    if (node === next || isSelected(node)) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

const keyOf = (node, index) => `${node.nodeName} ${node.dataset?.key ?? `#${index}`}`;

const isSelected = (node) => !getSelection().isCollapsed && getSelection().containsNode(node, true);

function update(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data && !isSelected(old)) old.data = fresh.data;
    return old;
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patch(old, ...fresh.childNodes);
  return old;
}
