// The address holds all that is chosen, so that a link, a reload and Back lead to the same place.

/** @returns {Route} */
function currentRoute() {
  const entries = [...new URLSearchParams(location.hash.slice(1))];
  return Object.fromEntries(
    entries.map(([name, value]) => [name, name === "filter" ? value : Number(value)]),
  );
}

/** @param {Route} route */
function addressOf(route) {
  const chosen = Object.entries(route).filter(([, value]) =>
    typeof value === "string" ? value : value >= 0,
  );
  return `#${new URLSearchParams(chosen)}`;
}

/**
 * What was last chosen in the summary, for the way back to it.
 * @type {Route}
 */
let homeRoute = {};

/**
 * For a choice that the summary has shown already, and that Back should not have to undo.
 * @param {Route} change
 */
function noteInAddress(change) {
  homeRoute = { filter: homeRoute.filter, gpu: homeRoute.gpu, step: homeRoute.step, ...change };
  history.replaceState(null, "", addressOf(homeRoute));
}

/**
 * @param {string} tag
 * @param {Route} route
 * @param {Child[]} children
 */
function link(tag, route, ...children) {
  const node = element(tag, ...children);
  node.setAttribute("href", addressOf(route));
  return node;
}
