// The first page: the summary, the run, what was left out, and every launch.

/** @param {Overview["gaps"][number]} gap */
function gapOf({ text, names }) {
  return names.length > 0
    ? element("details.quiet.gap", element("summary", ...sentence(text)), element("p", names.join(", ")))
    : element("div.quiet.gap", ...sentence(text));
}

/**
 * @param {Overview["changes"]} changes
 * @param {number} gpu
 */
function changeTable(changes, gpu) {
  const rows = changes.map(({ launch, access, step, ...change }) => [
    change.saves,
    change.share,
    link(
      `a.change.${change.severity}`,
      launch === undefined ? routeToStep(gpu, step ?? -1) : { launch, access },
      element("strong", change.place),
      `${change.severity === "remark" ? " (a remark)" : ""}: ${change.problem}`,
      element("div", change.remedy),
      change.other_lines && element("div.quiet.other-lines", change.other_lines),
      doubtsOf(change.doubts),
    ),
  ]);
  return table("table.changes", ["saves", "share", "change"], rows);
}

/** @param {Overview["kernels"]} kernels */
function kernelTable(kernels) {
  return table(
    "table.kernels",
    ["time", "share", "runs", "bound by", "basis", "kernel"],
    kernels.map(({ figures, name, launch }) => [...figures, link("a", { launch }, name)]),
  );
}

/**
 * @param {WholeReport} report
 * @param {number} gpu
 */
function overviewOf(report, gpu) {
  const MostRows = 10;
  const { headline, open_count, advice, accounts, changes, kernels, calls, coverage, gaps } =
    report.overviews[gpu];
  return element(
    "section",
    element("h2", headline),
    open_count && element("p.waste", ...sentence(open_count)),
    element("div", coverage, ...gaps.map(gapOf)),
    kernels.length > 0 && element("h3", "Fix first"),
    advice && element("p", advice),
    ...firstFew(changes, MostRows, "change", (some) => changeTable(some, gpu)),
    ...accounts.map((account) => element("p", account)),
    timelineOf(report, gpu),
    kernels.length > 0 && element("h3", "Kernels"),
    ...firstFew(kernels, MostRows, "kernel", kernelTable),
    calls.length > 0 && element("h3", "Other calls"),
    calls.length > 0 &&
      table(
        "table.calls",
        ["time", "share", "runs", "basis", "call"],
        calls.map(({ figures: [time, share, runs, , basis], name }) => [time, share, runs, basis, name]),
      ),
  );
}

/** @param {WholeReport} report */
function showHome(report) {
  const leftOut = element(
    "details.note.warning.left-out",
    element("summary", `Left out: ${report.left_out.length}`),
    ...report.left_out.map((text) => element("p", ...sentence(text))),
  );
  leftOut.toggleAttribute("open", report.launches.length === 0);
  byId("home").append(
    element("h1", "warplint", element("span", " \u00b7 nothing here was measured, and ~ marks an estimate")),
    ...report.overviews.map((_, gpu) => overviewOf(report, gpu)),
    report.left_out.length > 0 ? leftOut : "",
    report.launches.length > 0 ? launchListOf(report.launches) : "",
  );
}
