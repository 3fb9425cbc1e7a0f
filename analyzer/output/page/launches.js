// The table of every launch, and its filter.

/**
 * Its kernel, and each place of it: the launch, the source that it shows, and the findings.
 * @param {Launch} launch
 */
function searchTextOf({ kernel, place, site, source, findings }) {
  const lines = source.flatMap(({ file, lines }) => lines.map((line) => `${file}:${line}`));
  const all = [
    kernel,
    place,
    site && `${site.file}:${site.line}`,
    ...lines,
    ...findings.map(({ place }) => place),
  ];
  return all.join("\n").toLowerCase();
}

/** @param {Launch[]} launches */
function launchListOf(launches) {
  const order = [...launches.keys()].toSorted((a, b) => launches[b].weight - launches[a].weight);
  const list = table(
    "table.launches",
    ["in the run\u00a0\u25be", "runs", "one alone", "kernel", "launched at", "shape", "GPU", "could save"],
    order.map((index) => {
      const { time_in_run, runs, time, name, place, shape, gpu, saves, doubts } = launches[index];
      return [
        time_in_run || element("span.mark", doubts[0].mark),
        runs,
        time,
        link("a", { launch: index }, name),
        place,
        shape,
        gpu,
        saves && element("span.waste", saves),
      ];
    }),
  );
  list.querySelector("th")?.setAttribute("aria-sort", "descending");
  const filter = document.createElement("input");
  filter.id = "filter";
  filter.type = "search";
  filter.placeholder = filter.ariaLabel = "Filter by kernel, file or file:line";
  const nothing = element("p.nothing");
  nothing.role = "status";
  /** @type {string[]} */
  const searchTexts = [];
  filter.addEventListener("input", (event) => {
    const wanted = filter.value.trim().toLowerCase();
    const shown = [...list.querySelectorAll("tbody tr")].filter((row, at) => {
      const fits = !wanted || (searchTexts[at] ??= searchTextOf(launches[order[at]])).includes(wanted);
      return !row.toggleAttribute("hidden", !fits);
    });
    nothing.textContent = shown.length === 0 ? `No launch matches "${filter.value}".` : "";
    if (event.isTrusted) noteInAddress({ filter: filter.value });
  });
  return element(
    "section",
    element("h3", "Launches"),
    element(
      "p.quiet",
      "In the run, a launch finds in L2 what earlier ones have left. Its own page is for one launch alone.",
    ),
    filter,
    element("div.wide", list),
    nothing,
  );
}

/** @param {string} text */
function applyFilter(text) {
  const filter = /** @type {HTMLInputElement | null} */ (document.getElementById("filter"));
  if (!filter || filter.value === text) return;
  filter.value = text;
  filter.dispatchEvent(new Event("input"));
  if (text) filter.focus();
}
