// The module table, the chosen module, and "find my gene".

const geneLabel = (gene) => data.symbols[gene] || data.genes[gene];
const moduleNamed = new Map(data.modules.map((module) => [module.module, Object.assign(module, { children: [] })]));
for (const module of data.modules) moduleNamed.get(module.parent)?.children.push(module);
const ancestors = (module) => (module.parent ? [moduleNamed.get(module.parent), ...ancestors(moduleNamed.get(module.parent))] : []);
const opened = new Set();
const topLevel = data.topLevel.map((index) => data.modules[index]);
let chosen = topLevel[0], moduleTable;

const moduleLink = (module, text = module.module) =>
  html("button", { class: "plain", onclick: () => choose(module) }, text);
const joined = (items) => items.flatMap((item, place) => (place ? [", ", item] : [item]));
const passes = (row) => row.fdr <= data.significant;

function choose(module) {
  chosen = module;
  ancestors(module).forEach((ancestor) => opened.add(ancestor));
  listModules();
  showModule(module);
  byId("detail").focus({ preventScroll: true });
  byId("detail").scrollIntoView({ block: "nearest" });
}

function listModules() {
  const query = byId("module-search").value.trim().toLowerCase(), everything = byId("every-module").checked;
  const beneath = (module) => [module, ...(everything || opened.has(module) ? module.children.flatMap(beneath) : [])];
  const words = (module) => [module.module, module.hubs, module.best_trait,
    ...module.terms.filter(passes).flatMap((term) => [term.term, term.name])];
  const rows = query
    ? data.modules.filter((module) => words(module).some((text) => text?.toLowerCase().includes(query)))
    : topLevel.flatMap(beneath);
  moduleTable.show(rows);
  byId("module-count").textContent = `${whole(rows.length)} of ${whole(data.modules.length)} listed`;
}

function nameCell(module) {
  const open = opened.has(module) || byId("every-module").checked, id = `open-${data.modules.indexOf(module)}`;
  const toggle = () => {
    if (!opened.delete(module)) opened.add(module);
    listModules();
    byId(id)?.focus();
  };
  const opener = module.children.length > 0 && html("button",
    { id, class: "plain toggle", "aria-expanded": open, "aria-label": `Modules inside ${module.module}`, onclick: toggle }, open ? "▾" : "▸");
  const indent = 0.9 * ancestors(module).length + (opener ? 0 : 1.3);
  return html("span", { style: `margin-left: ${indent}rem` }, opener, moduleLink(module));
}

function showModule(module) {
  const traitNamed = (name) => data.traits.find((trait) => trait.name === name);
  const heat = html("div"), chart = html("div");
  const draw = (name) => {
    heat.replaceChildren(heatmap(module, traitNamed(name)));
    chart.replaceChildren(eigengeneChart(module, traitNamed(name)));
  };
  const picker = html("select", { onchange: () => draw(picker.value) }, html("option", { value: "" }, "input order"),
    data.traits.map((trait) => html("option", { value: trait.name }, trait.name)));
  picker.value = module.best_trait;
  draw(picker.value);
  const panel = (title, ...content) => html("div", {}, html("h4", {}, title), content);
  const help = (...content) => html("p", { class: "help" }, content);
  const parent = moduleNamed.get(module.parent);
  byId("detail").replaceChildren(
    html("h3", {}, [module.module, module.best_term_name].filter(Boolean).join(" · ")),
    help(`${whole(module.size)} genes; the eigengene explains ${percent(module.variance_explained)} of their variance.`,
      module.driven_by && html("strong", {}, ` It rests mostly on the sample ${module.driven_by}.`),
      parent && [" Inside ", moduleLink(parent), "."],
      module.children.length > 0 && [" Holds ", joined(module.children.map((child) => moduleLink(child))), "."]),
    html("div", { class: "controls" }, data.traits.length > 0 && html("label", {}, "Arrange samples by ", picker),
      html("button", { onclick: () => offer(`${module.module}.txt`, module.genes.map((gene) => `${data.genes[gene]}\n`).join("")) },
        "Download gene list")),
    html("div", { class: "panels" },
      panel("Expression", heat),
      panel("Eigengene", chart),
      module.terms.length > 0 && panel("Terms", termTable(module),
        help("Grey terms are not significant. “+n” counts terms folded in because they rest on mostly the same genes.")),
      module.network.length > 0 && panel("Hub network", hubNetwork(module),
        help("The top hub is in the middle. Each hub is joined to the two others that it follows most closely.")),
      panel("Genes", geneTable(module)),
      module.tests.length > 0 && panel("Closest traits", testTable(module))));
}

const faintUnlessSignificant = (row) => (passes(row) ? null : "faint");
const fdrColumn = (title = "FDR", key = "fdr") => numberColumn(title, key, probability, { rising: true });

const termTable = (module) => table([
  textColumn("Term", "name", { cell: (row) => html("span", { title: row.term }, row.name, row.similar ? ` +${row.similar}` : "") }),
  textColumn("Source", "source"),
  numberColumn("Genes", "overlap", whole, { cell: (row) => `${row.overlap} of ${whole(row.term_size)}` }),
  fdrColumn(),
], module.terms, faintUnlessSignificant);

const testTable = (module) => table([
  textColumn("Trait", "trait"), numberColumn("r or η", "effect", fixed(2)), textColumn("Highest in", "highest"), fdrColumn(),
], module.tests, faintUnlessSignificant);

const geneTable = (module) => table([
  numberColumn("Hub rank", "rank", whole, { rising: true }), textColumn("Gene", "id"), textColumn("Symbol", "symbol"),
  numberColumn("Membership", "membership", fixed(2)),
], module.genes.map((gene, place) =>
  ({ rank: place + 1, id: data.genes[gene], symbol: data.symbols[gene], membership: module.membership[place] })));

function whereIs(gene) {
  const name = html("strong", {}, data.symbols[gene] ? `${data.symbols[gene]} (${data.genes[gene]})` : data.genes[gene]);
  if (gene >= data.measured) return [name, ` was not analysed: ${data.reasons[data.dropped[gene - data.measured]]}.`];
  const homes = data.modules.filter((module) => module.genes.includes(gene)).map((module) => [
    moduleLink(module), module.best_term_name && ` ${module.best_term_name}`,
    ` (hub ${module.genes.indexOf(gene) + 1} of ${module.size})`]);
  return homes.length ? [name, " is in ", joined(homes), "."] : [name, " was analysed, and is in no module."];
}

const searchable = data.genes.map((id, gene) => [id.toLowerCase(), (data.symbols[gene] ?? "").toLowerCase()]);
const genesWhere = (test) => [...searchable.keys()].filter((gene) => searchable[gene].some(test));

function findGenes() {
  const text = byId("gene").value.trim().toLowerCase();
  const words = genesWhere((name) => name === text).length ? [text] : text.split(/[\s,;]+/);
  const answers = words.filter(Boolean).slice(0, 50).flatMap((word) => {
    const exact = genesWhere((name) => name === word);
    const genes = exact.length ? exact : genesWhere((name) => name.startsWith(word));
    return genes.length ? genes.slice(0, 6).map(whereIs) : [[`No gene is called “${word}”.`]];
  });
  byId("gene-answer").replaceChildren(...answers.map((answer) => html("p", {}, answer)));
}

byId("gene").addEventListener("input", findGenes);
if (chosen) {
  moduleTable = new Table(byId("module-table"), [
    textColumn("Module", "module", { cell: nameCell, class: "tight" }),
    numberColumn("Genes", "size", whole),
    numberColumn("Stability", "stability", fixed(2)),
    textColumn("Best term", "best_term_name"), fdrColumn("Term FDR", "best_term_fdr"),
    textColumn("Best trait", "best_trait"), fdrColumn("Trait FDR", "best_trait_fdr"),
    textColumn("Hubs", "hubs", { cell: (module) => module.genes.slice(0, 3).map(geneLabel).join(", "), class: "tight" }),
    textColumn("One sample", "driven_by"),
  ], data.modules, (module) => (module === chosen ? "chosen" : null));
  for (const id of ["module-search", "every-module"]) byId(id).addEventListener("input", listModules);
  listModules();
  showModule(chosen);
}
