// Building the page. Strings only ever become text nodes, so nobody's text is read as markup.

/** An element from "tag.class.class", optional attributes and handlers, and children. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (value != null) element.setAttribute(name, value);
    }
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  const nodes = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) nodes.append(child);
  element.replaceChildren(nodes);
  return element;
}

/** A button that shows its shortcut. A click leaves the focus alone, so Enter still saves. */
export function button(label, key, action, classes = "") {
  const handlers = {
    onmousedown: (event) => event.preventDefault(),
    // A double click's second half would land on the next item.
    onclick: (event) => (event.detail < 2 || classes.includes("repeats")) && action(),
  };
  const hint = key && h("kbd", { "aria-hidden": "true" }, key);
  return h(`button${classes}`, { type: "button", ...handlers }, h("span", label), hint);
}

export function table(head, rows) {
  const header = h(
    "thead",
    h(
      "tr",
      head.map((name) => h("th", name)),
    ),
  );
  const body = h(
    "tbody",
    rows.map((row) =>
      h(
        "tr",
        row.map((cell) => h("td", cell)),
      ),
    ),
  );
  return h(".scrolls", h("table.figures", header, body));
}

let hiding;

export function toast(message) {
  const box = fill(document.getElementById("toast"), message);
  box.hidden = false;
  box.onclick = () => (box.hidden = true);
  clearTimeout(hiding);
  hiding = setTimeout(() => (box.hidden = true), 4000);
}
