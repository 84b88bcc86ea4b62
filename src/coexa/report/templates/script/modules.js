// The table of modules, and its search.

const opened = new Set();
let matches = null; // while there is a search: each module that it found, and why

const isOpen = (module) => opened.has(module) !== Boolean(byId("every-module")?.checked);

function nameCell(module) {
  if (matches) return moduleLink(module.module);
  const id = `open-${modules.indexOf(module)}`;
  const toggle = () => {
    if (!opened.delete(module)) opened.add(module);
    moduleTable.draw();
    byId(id).focus();
  };
  const opener =
    module.children.length > 0 &&
    html(
      "button",
      {
        id,
        class: "plain toggle",
        "aria-expanded": String(isOpen(module)),
        "aria-label": `Modules inside ${module.module}`,
        onclick: toggle,
      },
      isOpen(module) ? "▾" : "▸",
    );
  const indent = 0.8 * ancestors(module).length + (opener || mainModules.length === modules.length ? 0 : 1.4);
  return html("span", { style: `margin-left: ${indent}rem` }, opener, moduleLink(module.module));
}

// A term that is too weak to be the label, or that stands beside a pattern's, is shown in grey.
const aboutCell = (module) => [
  module.label,
  (!module.label || module.evidence === "response") &&
    module.best_term_name &&
    html("span", { class: "help" }, ` (${module.best_term_name})`),
  module.flags && html("span", { class: "flag" }, ` ⚠ ${module.flags}`),
];
const follows = (test) => test && [test.trait, direction(test)].filter(Boolean).join(": ");
const closestTest = (module) => module.tests.find(passes);

const moduleTable = new Table(
  [
    textColumn("Module", "module", { cell: nameCell, class: "tight" }),
    numberColumn("Genes", "size", whole),
    textColumn("Name", null, {
      value: (module) => module.label || module.best_term_name || module.flags,
      cell: aboutCell,
      class: "wordy",
      about:
        "what the evidence supports. A term in brackets is enriched, but does not name the module; ⚠ is a reason for care.",
    }),
    textColumn("Match", null, { value: (module) => matches?.get(module), class: "wordy" }),
    numberColumn("Stability", "stability", fixed(2), {
      about: "how well its genes recur when only some of the samples are used, from 0 to 1.",
    }),
    textColumn("Follows", null, {
      value: (module) => follows(closestTest(module)),
      class: "wordy",
      about: `its closest trait, if that passes ${percent(data.significant)} FDR.`,
    }),
    fdrColumn("Trait FDR", null, { value: (module) => closestTest(module)?.fdr }),
    fdrColumn("Term FDR", "best_term_fdr"),
    textColumn("Hubs", "hubs", {
      cell: (module) => module.hubs.split(", ").slice(0, 3).join(", "),
      class: "tight",
      about: "the genes closest to the eigengene, the module's summary profile.",
    }),
  ],
  {
    first: data.modulesListed,
    noun: "module",
    beneath: (module) => (!matches && isOpen(module) ? module.children : []),
  },
);

// Why a module answers a query, and the FDR of that; nothing if it does not.
function matchOf(module, query, terms) {
  const has = (text) => text.toLowerCase().includes(query),
    is = (text) => text.toLowerCase() === query;
  if (is(module.module)) return [module.module, -1];
  const tests = module.tests
    .filter((test) => passes(test) && has(test.trait))
    .sort((a, b) => is(b.trait) - is(a.trait));
  const found = [
    ...tests.map((test) => [follows(test), test.fdr]),
    ...terms
      .filter((term) => passes(term) && (has(term.name) || has(term.term)))
      .map((term) => [term.name || term.term, term.fdr]),
  ];
  if (found.length)
    return [
      `${found[0][0]} (FDR ${probability(found[0][1])})${found.length > 1 ? `, and ${found.length - 1} more` : ""}`,
      found[0][1],
    ];
  const text = [module.module, module.label, module.flags, ...module.hubs.split(", ")].find(has);
  return text && [text, 1];
}

async function listModules() {
  const query = () => byId("module-search").value.trim().toLowerCase();
  const terms = query() && (await enrichment());
  if (query() && !terms) return; // a later call has this query
  const found = !query()
    ? []
    : modules
        .map((module) => [module, matchOf(module, query(), terms.get(module.module) ?? [])])
        .filter(([, match]) => match)
        .sort(([, a], [, b]) => a[1] - b[1]);
  matches = query() ? new Map(found.map(([module, [why]]) => [module, why])) : null;
  moduleTable.first = matches ? 50 : data.modulesListed;
  replaced(byId("module-table"), moduleTable.show(matches ? [...matches.keys()] : mainModules));
}

byId("module-search")?.addEventListener("input", ({ target }) => {
  remember({ search: target.value });
  listModules();
});
byId("every-module")?.addEventListener("input", () => {
  opened.clear();
  moduleTable.draw();
});
