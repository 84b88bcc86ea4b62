// A module's figures, and the menus that arrange them by a trait.

const colouringOf = new Map(data.colouring);

// Menus for the trait along a figure and the one that colours it. `choose(trait, by)` gets names.
function arrangementMenus(trait, by, choose) {
  const options = (traits, none) => [["", none], ...traits.map(({ name }) => [name, name])];
  const colours = data.traits.filter((each) => each.canColour && each.name !== trait);
  return [
    data.traits.length > 0 &&
      menu("Trait", options(data.traits, "input order"), trait, (name) => choose(name, colouringOf.get(name) ?? "")),
    colours.length > 0 && menu("Colour by", options(colours, "nothing"), by, (name) => choose(trait, name)),
  ];
}

// Figures under those menus, which keep the focus when they redraw them.
function arranged(trait, by, figures, onChoice) {
  const host = html("div");
  const show = (trait, by) => {
    const focused = [...host.querySelectorAll("select")].indexOf(document.activeElement);
    const menus = arrangementMenus(trait, by, (...names) => (show(...names), onChoice?.(...names)));
    replaced(host, html("div", { class: "controls" }, menus), figures(traitNamed.get(trait), traitNamed.get(by)));
    host.querySelectorAll("select")[focused]?.focus();
    drawFigures();
  };
  show(trait, traitNamed.get(by)?.canColour ? by : "");
  return host;
}

const fileName = (...parts) => parts.filter(Boolean).join("_");

function profileFigure(module, trait, by) {
  const sets = traitNamed.get(data.dataSet),
    sideBySide = sets && sets !== trait;
  return figure(
    fileName(module.module, "profile", trait?.name),
    (width) => {
      const each = Math.max(240, Math.floor(width / (sideBySide ? sets.levels.length : 1)));
      const plots = !sideBySide
        ? [profile(module, trait, by, { width, height: 230 })]
        : sets.levels.map((name, set) =>
            profile(module, trait, by, {
              width: each,
              height: 200,
              heading: label(fitted(name, each), 0, 0, { anchor: "start" }),
              among: everySample.filter((sample) => sets.values[sample] === set),
              scale: module.eigengene,
            }),
          );
      return stacked(flowed(plots, width), groupLegend(by, width));
    },
    profileCaption(trait),
  );
}

function significancePanel(module, own, trait, effects) {
  const name = effects.has(trait?.name) ? trait.name : module.tests.find((test) => effects.has(test.trait))?.trait;
  if (!name) return null;
  // The sign of an effect of three levels or more says little.
  const isShape =
    traitNamed.get(name)?.levels.length > 2 &&
    !module.tests.find((test) => test.trait === name)?.test.endsWith("correlation");
  const effectOf = new Map(
    effects.get(name).map(({ gene, effect }) => [gene, effect && (isShape ? Math.abs(effect) : effect)]),
  );
  const points = own
    .map((gene) => ({
      x: correlation(zScores(gene), module.eigengene),
      y: effectOf.get(gene.gene),
      title: geneLabel(gene),
    }))
    .filter(({ y }) => y != null);
  const r =
    points.length > 5 &&
    ` Here r = ${correlation(
      points.map(({ x }) => x),
      points.map(({ y }) => y),
    ).toFixed(2)}.`;
  return panel(
    "Gene significance against membership",
    figure(
      fileName(module.module, "significance", name),
      (width) => scatter(points, "Module membership (kME)", `Effect for ${name}`, width, 230),
      `Each point is a gene, with its own effect for ${name}.`,
      r,
    ),
  );
}

function moduleFigures(module, all, trait, by, effects) {
  const own = all.filter(hasProfile),
    pointer = html("p", { class: "help pointer" });
  const part =
    own.length < all.length &&
    ` The page holds the profiles of ${whole(own.length)} of its ${counted(all.length, "gene")}.`;
  return [
    html(
      "div",
      { class: "columns" },
      panel("Profile", profileFigure(module, trait, by)),
      significancePanel(module, own, trait, effects),
      isOnEmbedding(module) &&
        panel(
          "In the cells",
          figure(
            fileName(module.module, "cells"),
            (width) => scoresOnEmbedding(module, Math.min(width, 360)),
            `Its score on ${data.cells.embedding}; darker is higher.`,
          ),
        ),
    ),
    own.length > 0 &&
      panel(
        "Expression",
        figure(
          fileName(module.module, "heatmap", trait?.name),
          (width) => heatmap(own, trait, by, width, (text) => (pointer.textContent = text)),
          "Genes, hubs first; grey is a gap.",
          part,
          own.length > MOST_ROWS && ` One gene in ${Math.ceil(own.length / MOST_ROWS)} is drawn.`,
        ),
        pointer,
      ),
  ];
}
