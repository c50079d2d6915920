import { element } from "maifi/dom.js";

const SAID_MS = 1500;

// Gives a box with this element and a button that copies its text.
export function withCopyButton(source) {
  const button = element("button", { "aria-live": "polite" }, "Copy");
  button.onclick = () => {
    // The newer clipboard API is missing on a plain HTTP address, as on a classroom's network.
    getSelection().selectAllChildren(source);
    const isCopied = document.execCommand("copy");
    if (isCopied) getSelection().removeAllRanges();
    button.textContent = isCopied ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), SAID_MS);
  };
  const box = element("div", { class: "copyable" });
  source.replaceWith(box);
  box.append(source, button);
  return box;
}
