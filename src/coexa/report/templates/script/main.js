// The address says what is shown: a section, a module, a gene or a search.

const pageTitle = document.title;
let visit = 0;

async function route() {
  const wanted = new URLSearchParams(location.hash.slice(1)),
    module = moduleNamed.get(wanted.get("module")),
    own = ++visit;
  const content = module && (await modulePage(module, wanted));
  if (wanted.get("search") && modules.length) {
    byId("module-search").value = wanted.get("search");
    await listModules();
  }
  if (own !== visit) return;
  if (wanted.get("gene")) {
    byId("gene-search").value = wanted.get("gene");
    findGenes();
  }
  replaced(byId("detail"), content).hidden = !module;
  byId("overview").hidden = Boolean(module);
  document.title = module ? `${module.module} · ${pageTitle}` : pageTitle;
  drawFigures();
  const section = wanted.has("search") ? byId("modules") : byId([...wanted.keys()][0]);
  if (history.state?.scrolled != null) scrollTo(0, history.state.scrolled);
  else if (section && !module) section.scrollIntoView();
  else scrollTo(0, 0);
  byId("detail").querySelector("h1")?.focus({ preventScroll: true });
}

// Going back returns to the place from which a link was followed.
history.scrollRestoration = "manual";
const keepPlace = () => history.replaceState({ scrolled: scrollY }, "");
document.addEventListener("click", ({ target }) => {
  const link = target.closest('a[href^="#"]');
  if (!link) return;
  if (link.getAttribute("href") !== location.hash) return keepPlace();
  history.replaceState(null, "");
  route();
});
addEventListener("hashchange", route);
addEventListener("resize", drawFigures);

showProfiles();
showCells();
showSamples();
await Promise.all([modules.length && listModules(), showTables(), showComparison()]);
await route();
document.body.dataset.ready = "true";
