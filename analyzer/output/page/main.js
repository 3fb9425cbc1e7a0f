// Shows what the address asks for.

/** @type {WholeReport} */
const report = JSON.parse(byId("report").textContent ?? "");
/** @type {Launch | undefined} */
let shownLaunch;
/** @type {Access | undefined} */
let shownAccess;
/** Where the reader was in the summary. */
let leftAt = { focus: byId("home"), scrollTop: 0 };

/**
 * What an address asks for that is not here, as one from another report may.
 * @param {Route} route
 */
function whatIsMissing({ launch, access, gpu, step }) {
  if (launch !== undefined && !report.launches[launch])
    return "This report has no such launch, so here is its summary.";
  if (launch !== undefined && access !== undefined && !report.launches[launch].accesses[access])
    return "This launch has no such access.";
  return step !== undefined && !stepOpeners[gpu ?? 0]?.[step] ? "This report has no such step." : "";
}

/**
 * @param {Route} route
 * @param {boolean} comesBack
 */
function showHomeRoute(route, comesBack) {
  const isAsLeft = comesBack && route.step === homeRoute.step;
  homeRoute = { filter: route.filter, gpu: route.gpu, step: route.step };
  if (comesBack) {
    leftAt.focus.focus({ preventScroll: true });
    byId("home").scrollTop = leftAt.scrollTop;
  }
  applyFilter(route.filter ?? "");
  if (!isAsLeft) stepOpeners[route.gpu ?? 0]?.[route.step ?? -1]?.();
}

/**
 * @param {Launch} launch
 * @param {Route} route
 * @param {boolean} isNew
 */
function showLaunchRoute(launch, route, isNew) {
  if (isNew) {
    showLaunch(report, route.launch ?? 0);
    byId("launch").scrollTop = 0;
    byId("launch").querySelector("a")?.focus({ preventScroll: true });
  }
  if (launch.accesses.length === 0) return;
  const asked = launch.accesses[route.access ?? -1];
  const warned = launch.findings.find(({ severity, access }) => severity !== "remark" && access >= 0)?.access;
  const chosen = asked
    ? launch.accesses.indexOf(asked)
    : (warned ?? costliestOf(launch, [...launch.accesses.keys()]));
  const staysInPanel = byId("access").contains(document.activeElement);
  showAccess(launch, route, chosen);
  if (launch.accesses[chosen] !== shownAccess) byId("access").scrollTop = 0;
  shownAccess = launch.accesses[chosen];
  const line = markLineOf(shownAccess);
  if (!asked) return;
  line?.scrollIntoView({ block: "nearest" });
  if (!staysInPanel) line?.focus({ preventScroll: true });
}

function showRoute() {
  const route = currentRoute();
  const launch = report.launches[route.launch ?? -1];
  const before = shownLaunch;
  shownLaunch = launch;
  if (launch && !before) {
    const focus = /** @type {HTMLElement} */ (document.activeElement);
    leftAt = {
      focus: byId("home").contains(focus) ? focus : byId("home"),
      scrollTop: byId("home").scrollTop,
    };
  }
  byId("home").hidden = Boolean(launch);
  byId("launch").hidden = !launch;
  byId("access").hidden = !launch?.accesses.length;
  byId("notice").textContent = whatIsMissing(route);
  byId("notice").hidden = !byId("notice").textContent;
  document.title = launch ? `${launch.name} - warplint` : "warplint report";
  if (launch) showLaunchRoute(launch, route, launch !== before);
  else showHomeRoute(route, Boolean(before));
}

// The arrow keys move along the lines that have accesses.
document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !document.activeElement?.matches("a.line")) return;
  const nodes = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("a.line")]);
  const next = nodes[nodes.findIndex((node) => node === document.activeElement) + step];
  // Past the first and the last, they scroll.
  if (!next) return;
  next.focus();
  next.click();
  event.preventDefault();
});

// A link to the place that is chosen already changes no address, but should still show that place.
document.addEventListener("click", (event) => {
  if (/** @type {Element} */ (event.target).closest("a")?.hash === location.hash) showRoute();
});
window.addEventListener("hashchange", showRoute);
showHome(report);
// The page itself does not scroll, so the keys need a pane that does.
byId("home").focus();
showRoute();
