// Builds the page from nodes. Strings become text nodes, so nothing in the report is read as markup.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @param {string} tag with its classes, as in `div.note.warning`
 * @param {Child[]} children
 */
function element(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.className = classes.join(" ");
  node.append(...children.flatMap((child) => child || []));
  return node;
}

/**
 * @param {string} label
 * @param {string[]} options
 * @param {number} chosen
 * @param {(index: number) => void} act
 */
function menu(label, options, chosen, act) {
  const node = document.createElement("select");
  node.name = label;
  node.append(...options.map((text) => new Option(text)));
  node.selectedIndex = chosen;
  node.addEventListener("change", () => act(node.selectedIndex));
  node.disabled = options.length < 2;
  return element("label", `${label} `, node);
}

/**
 * @param {string} tag
 * @param {string[]} titles
 * @param {Child[][]} rows
 */
function table(tag, titles, rows) {
  return element(
    tag,
    element("thead", element("tr", ...titles.map((title) => element("th", title)))),
    element("tbody", ...rows.map((cells) => element("tr", ...cells.map((cell) => element("td", cell))))),
  );
}

/**
 * One of warplint's own, in which a command stands between backticks.
 * @param {string} text
 */
function sentence(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", part) : part));
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} several
 */
function counted(count, one, several) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : several}`;
}

/**
 * The first few, and the rest behind a line that opens.
 * @template Item
 * @param {Item[]} items
 * @param {number} most
 * @param {string} noun
 * @param {(some: Item[]) => HTMLElement} show
 */
function firstFew(items, most, noun, show) {
  const rest = items.slice(most);
  return [
    items.length > 0 && show(items.slice(0, most)),
    rest.length > 0 &&
      element(
        "details.more",
        element("summary", counted(rest.length, `more ${noun}`, `more ${noun}s`)),
        show(rest),
      ),
  ];
}

/** @param {Doubt[]} doubts */
function doubtsOf(doubts) {
  const parts = doubts.flatMap(({ mark, cause }) => [
    element("span.mark", mark),
    " ",
    ...sentence(cause),
    " ",
  ]);
  return doubts.length > 0 && element("div.doubts.quiet", ...parts);
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
