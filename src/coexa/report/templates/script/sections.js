// The sections across modules and samples.

const PANELS_AT_FIRST = 20;

// A small drawing of each module, and a button for those that are left out at first.
function smallMultiples(name, shown, draw, key, caption) {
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
          const each = Math.floor(width / Math.max(1, Math.floor(width / (innerWidth < NARROW ? 170 : 260))));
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

// The main modules, led by those that follow a trait at the FDR, the closest first.
function ledByFollowers(trait) {
  const p = (module) => module.tests.find((test) => test.trait === trait?.name && passes(test))?.p ?? 1;
  return mainModules.toSorted((a, b) => p(a) - p(b));
}

function showProfiles() {
  if (!modules.length) return;
  const draw = (trait, by) =>
    smallMultiples(
      fileName("profiles", trait?.name),
      ledByFollowers(trait),
      (module, width) =>
        profile(module, trait, by, { width, height: 110, heading: moduleHeading(module, width), title: "" }),
      (width) => groupLegend(by, width),
      `Each module's eigengene${trait ? `, those that follow ${trait.name} first` : ""}. ${profileCaption(trait)}`,
    );
  const trait = data.naturalTrait ?? "";
  replaced(byId("profile-figure"), arranged(trait, colouringOf.get(trait) ?? "", draw));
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

// Each gene's correlation with these modules' eigengenes. A gap counts as the gene's mean.
function kmeFile(names) {
  const unit = (values) => {
    const known = values.map((value) => value || 0);
    const length = Math.sqrt(known.reduce((sum, value) => sum + value * value, 0)) || 1;
    return known.map((value) => value / length);
  };
  const profiles = names.map((name) => unit(standardised(Float64Array.from(moduleNamed.get(name).eigengene))));
  const texts = range(2001).map((step) => String((step - 1000) / 1000));
  const lines = genes.map((gene) => {
    const own = hasProfile(gene) && unit(zScores(gene));
    const cells = profiles.map((profile) => {
      if (!own) return "";
      let r = 0;
      for (let sample = 0; sample < sampleCount; sample++) r += own[sample] * profile[sample];
      return texts[Math.round(1000 * (r + 1))];
    });
    return `${tsvCell(gene.gene)}\t${cells.join("\t")}\n`;
  });
  return new Blob([asTsv([["gene", ...names]]), ...lines]);
}

byId("compute-kme")?.addEventListener("click", () => offer("kme.tsv", kmeFile(data.kmeColumns)));
byId("copy-methods").addEventListener("click", ({ target }) =>
  copy([...byId("methods-text").children].map((part) => part.textContent).join("\n\n"), target),
);
