// The panel of one access: a request of the reader's choice, drawn, and its figures.

/**
 * A menu for each loop and for the unrolled copies. Each offers what those before it leave.
 * @param {Access} access
 * @param {SampledRequest[]} requests
 * @param {number} chosen
 * @param {(request: number) => void} choose
 */
function loopMenus(access, requests, chosen, choose) {
  const names = (access.loop_names ?? []).map((name) => `iteration of ${name}`);
  if (requests.some(([, copy]) => copy > 0)) names.unshift("unrolled copy");
  const keys = requests.map(([iterations, copy]) => [copy, ...iterations].slice(-names.length));
  return names.map((name, depth) => {
    /** @type {(key: number[], from: number, to: number) => boolean} */
    const agrees = (key, from, to) => String(key.slice(from, to)) === String(keys[chosen].slice(from, to));
    const offered = [...new Set(keys.filter((key) => agrees(key, 0, depth)).map((key) => key[depth]))];
    return menu(name, offered.map(String), offered.indexOf(keys[chosen][depth]), (index) => {
      const fitting = keys.filter((key) => agrees(key, 0, depth) && key[depth] === offered[index]);
      choose(keys.indexOf(fitting.find((key) => agrees(key, depth + 1, names.length)) ?? fitting[0]));
    });
  });
}

/**
 * The same iteration in another warp or, if that warp does not run it, the one that agrees longest.
 * @param {SampledRequest[]} requests
 * @param {SampledRequest | undefined} shown
 */
function likeliestOf(requests, shown) {
  if (!shown) return 0;
  const wanted = [shown[1], ...shown[0]];
  const agreements = requests.map(([iterations, copy]) =>
    [copy, ...iterations, NaN].findIndex((value, depth) => value !== wanted[depth]),
  );
  return agreements.indexOf(Math.max(...agreements));
}

/**
 * @param {Access} access
 * @param {Route} route
 */
function requestOf(access, route) {
  if (!access.drawings?.length) return [];
  const warps = (access.warps ?? []).filter((warp) => warp.requests.length > 0);
  const warp = warps[route.warp ?? -1];
  const request = warp?.requests[route.request ?? 0] ? (route.request ?? 0) : 0;
  const names = warps.map((each) => `block (${each.block.join(", ")}), warp ${each.warp}`);
  /** @type {(warp: number, request: number) => void} */
  const go = (warp, request) => location.replace(addressOf({ ...route, warp, request }));
  const shown = warp?.requests[request];
  /** @param {number} index */
  const chooseWarp = (index) => go(index - 1, index > 0 ? likeliestOf(warps[index - 1].requests, shown) : -1);
  return [
    warps.length > 0 &&
      element(
        "div.choices",
        menu("request", ["the typical one", ...names], warps.indexOf(warp) + 1, chooseWarp),
        ...(warp ? loopMenus(access, warp.requests, request, (next) => go(warps.indexOf(warp), next)) : []),
      ),
    ...drawingOf(access.drawings[shown?.[2] ?? 0], access.is_interleaved ? undefined : shown?.[3]),
  ];
}

/**
 * @param {Launch} launch
 * @param {Route} route
 * @param {number} chosen
 */
function showAccess(launch, route, chosen) {
  const access = launch.accesses[chosen];
  const panel = byId("access");
  // By its place, as two menus may have one name.
  const focused = [...panel.querySelectorAll("select")].findIndex((node) => node === document.activeElement);
  const neighbours = accessesAt(launch, access.place);
  /** @param {boolean} ofCode */
  const termsOf = (ofCode) =>
    access.figures
      .filter(([, , isCode]) => isCode === ofCode)
      .map(([term, value]) =>
        element("div", element("dt", term), element("dd", ofCode ? element("code", value) : value)),
      );
  /** @param {number} index */
  const chooseNeighbour = (index) =>
    location.assign(addressOf({ launch: route.launch, access: neighbours[index] }));
  const titles = neighbours.map((index) => `${launch.accesses[index].title}, ${launch.accesses[index].cost}`);
  panel.replaceChildren(
    element(
      "div",
      element("h3", menu(`Line ${access.place.line}`, titles, neighbours.indexOf(chosen), chooseNeighbour)),
      element("dl.figures", ...termsOf(false)),
      ...requestOf(access, { ...route, access: chosen }),
      element("p", (access.explanation ?? []).join(" ")),
      element("dl.code", ...termsOf(true)),
    ),
  );
  panel.querySelectorAll("select")[focused]?.focus();
}
