// The sections across modules and samples.

const PANELS_AT_FIRST = 20;

// A small drawing of each module, and a button for those that are left out at first.
function smallMultiples(name, shown, least, draw, key, caption) {
  const host = html("div");
  const show = (count) => {
    const all = html(
      "button",
      { class: "plain", onclick: () => (show(shown.length), drawFigures()) },
      `Show all ${whole(shown.length)}`,
    );
    return replaced(
      host,
      figure(
        name,
        (width) => {
          const each = Math.floor(width / Math.max(1, Math.floor(width / least)));
          return stacked(
            key(width),
            flowed(
              shown.slice(0, count).map((module) => draw(module, each)),
              width,
            ),
          );
        },
        caption,
        count < shown.length && [` These are the first ${count}. `, all, " · "],
      ),
    );
  };
  return show(PANELS_AT_FIRST);
}

function showProfiles() {
  const trait = data.naturalTrait ?? "";
  replaced(
    byId("profile-figure"),
    mainModules.length > 0 &&
      arranged(trait, colouringOf.get(trait) ?? "", (trait, by) =>
        smallMultiples(
          fileName("profiles", trait?.name),
          mainModules,
          innerWidth < NARROW ? 170 : 260,
          (module, width) =>
            profile(module, trait, by, { width, height: 110, heading: moduleHeading(module, width), title: "" }),
          (width) => groupLegend(by, width),
          `Each module's eigengene. ${profileCaption(trait)}`,
        ),
      ),
  );
}

function showCells() {
  if (!data.cells) return;
  const { groups, places, count } = data.cells,
    host = html("div");
  const which = places[0].length < count ? `${whole(places[0].length)} of the ${whole(count)} cells` : "The cells";
  const show = (index) => {
    const group = groups[index],
      inks = [GREY, ...group.levels.map((_, level) => colour(level))];
    replaced(
      host,
      figure(
        fileName("cells", group.name),
        (width) =>
          stacked(
            embedding((cell) => group.values[cell] + 1, inks, Math.min(width, 420)),
            groupLegend(group, width),
          ),
        `${which} on ${data.cells.embedding}.`,
      ),
    );
    drawFigures();
    return host;
  };
  const scored = mainModules.filter(isOnEmbedding);
  replaced(
    byId("cell-figures"),
    groups.length > 0 && [
      html(
        "div",
        { class: "controls" },
        menu(
          "Colour by",
          groups.map(({ name }, index) => [index, name]),
          0,
          show,
        ),
      ),
      show(0),
    ],
    scored.length > 0 &&
      smallMultiples(
        "scores_in_cells",
        scored,
        innerWidth < NARROW ? 170 : 260,
        scoresOnEmbedding,
        () => null,
        `Each module's score on ${data.cells.embedding}; darker is higher.`,
      ),
  );
}

function showSamples() {
  const host = html("div"),
    [across, up] = data.components,
    outliers = new Set(data.outliers);
  const show = (name) => {
    const trait = traitNamed.get(name),
      colours = trait && traitColours(trait);
    const points = data.samples.map((sample, index) => ({
      x: across[index],
      y: up[index],
      fill: colours?.[index],
      title: sample,
      text: (outliers.has(sample) || sampleCount <= 12) && sample,
    }));
    const axes = data.shares.map((share, index) => `PC${index + 1} (${percent(share)})`);
    replaced(
      host,
      figure(
        fileName("pca", name),
        (width) => stacked(scatter(points, ...axes, Math.min(width, 560), 280), traitLegend(trait, width)),
        `The ${data.sampleNoun}s' first two principal components. Point at one for its name.`,
      ),
      data.tree.order.length > 0 &&
        figure(
          fileName("sample_tree", name),
          (width) => sampleTree(trait, width),
          "Their tree, by average linkage. An outlier joins it alone, at the top.",
        ),
    );
    drawFigures();
    return host;
  };
  const first = data.naturalTrait ?? data.traits[0]?.name;
  replaced(
    byId("sample-figures"),
    first &&
      html(
        "div",
        { class: "controls" },
        menu(
          "Colour by",
          data.traits.map(({ name }) => [name, name]),
          first,
          show,
        ),
      ),
    show(first),
  );
}

async function showTables() {
  const options = { noun: "test", rowClass: faintUnlessSignificant };
  replaced(
    byId("trait-table"),
    filteredTable(
      "Trait",
      "trait",
      [moduleColumn(), ...testColumns],
      tests.toSorted((a, b) => a.p - b.p),
      options,
    ),
  );
  for (const [id, read, columns] of [
    ["dataset-table", inDataSets, dataSetColumns],
    ["preservation-table", preserved, preservationColumns],
  ]) {
    const rows = [...(await read()).values()].flat();
    replaced(
      byId(id),
      rows.length > 0 &&
        filteredTable("Data set", "dataset", [moduleColumn(), ...columns], rows, { first: 10, noun: "test" }),
    );
  }
}

byId("copy-methods").addEventListener("click", ({ target }) =>
  copy([...byId("methods-text").children].map((part) => part.textContent).join("\n\n"), target),
);
