// One request's lanes on sectors or banks.

/**
 * @param {string} mark
 * @param {string} lanes that share the cell, if it is a *
 * @param {boolean} startsGroup
 */
function cellOf(mark, lanes, startsGroup) {
  const kind = mark === "." ? "unused" : mark === "-" ? "idle" : "used";
  const lane = mark === "*" ? mark : String(parseInt(mark, 32));
  const node = element(`span.cell.${kind}${startsGroup ? ".first" : ""}`, kind === "used" && lane);
  if (lanes) node.title = `lanes ${lanes}`;
  return node;
}

/**
 * Many requests share a drawing, whose rows are labelled from its own start. This labels them from
 * the start of the array instead.
 * @param {string[][]} rows
 * @param {number} cellBytes
 * @param {number} lowestOffset
 */
function rowsFrom(rows, cellBytes, lowestOffset) {
  const isLane = /[^.-]/;
  const [label, marks] = rows.find(([, marks]) => isLane.test(marks)) ?? rows[0];
  const origin = (Math.floor(lowestOffset / cellBytes) - marks.search(isLane)) * cellBytes - Number(label);
  return rows.map(([label, marks]) => [String(origin + Number(label)), marks]);
}

/**
 * @param {Drawing} drawing
 * @param {number} [lowestOffset] of the request's lanes, if it is a particular one
 */
function drawingOf(drawing, lowestOffset) {
  const SectorBytes = 32;
  const sharing = [...drawing.sharing];
  const relative = drawing.rows.map((row) => row.split(":"));
  const split =
    lowestOffset === undefined || drawing.banks
      ? relative
      : rowsFrom(relative, SectorBytes / drawing.group, lowestOffset);
  const rows = split.map(([label, marks]) =>
    element(
      "div.row",
      element("span.label", label),
      ...[...marks].map((mark, at) =>
        cellOf(mark, (mark === "*" && sharing.shift()) || "", at % drawing.group === 0),
      ),
    ),
  );
  const numbers = [...split[0][1]].map((_, bank) =>
    element(`span.cell.bank${bank % drawing.group === 0 ? ".first" : ""}`, String(bank)),
  );
  const picture = element(
    "div.lanes",
    drawing.banks && element("div.row.banks", element("span.label", "bank"), ...numbers),
    ...rows,
  );
  picture.style.setProperty("--label", `${Math.max(7, ...split.map(([label]) => label.length)) + 1}ch`);
  picture.role = "img";
  picture.ariaLabel = drawing.caption;
  const legend = element("p.legend.quiet", `Here ${drawing.cells}.`, element("span.cell.used"), "a lane");
  if (split.some(([, marks]) => marks.includes(".")))
    legend.append(element("span.cell.unused"), "moved but unused");
  const several = [...new Set(drawing.sharing)];
  return [
    element(
      "p.caption",
      drawing.caption,
      lowestOffset !== undefined &&
        element("span.offset", ` It starts at byte ${lowestOffset.toLocaleString("en")}.`),
    ),
    picture,
    legend,
    several.length > 0 && element("p.quiet.sharing", `Each * in turn is lanes ${several.join("; ")}.`),
  ];
}
