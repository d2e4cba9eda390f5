const ROWS_PER_PAGE = 10;
// In the order of a kind's values.
const FILTERS = ["config", "task", "difficulty", "split", "level", "verdict"];
const FIRST_OPTIONS = ["easy", "medium", "hard", "train", "validation", "test"];

const form = document.getElementById("filters");
const main = document.querySelector("main");
const all = (selector) => document.querySelectorAll(selector);
const files = new Map();
let searchable, page, pages;
let latest = 0;

// A row of each config in turn, so that the first page shows what the dataset holds.
const seen = new Map();
const ranks = site.kindOfRow.map((kind) => {
  const [config] = site.kinds[kind];
  return seen.set(config, (seen.get(config) ?? 0) + 1).get(config);
});
const order = [...ranks.keys()].sort((a, b) => ranks[a] - ranks[b]);

// Each data file calls this once, as in JSONP.
function receive(value) {
  document.currentScript.value = value;
}

function load(name) {
  if (!files.has(name)) {
    files.set(name, new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.src = `${site.folder}/${name}.js`;
      script.onload = script.onerror = () => {
        script.remove();
        if (script.value) return resolve(script.value);
        files.delete(name);
        reject(new Error(`Cannot load ${site.folder}/${name}.js. Copy the whole site, and reload.`));
      };
      document.head.append(script);
    }));
  }
  return files.get(name);
}

function fillFilters(state) {
  const rank = (value) => FIRST_OPTIONS.indexOf(value) >>> 0;
  FILTERS.forEach((name, index) => {
    const config = name === "task" && form.elements.config.value;
    const kinds = site.kinds.filter((kind) => !config || kind[0] === config);
    const values = [...new Set(kinds.map((kind) => kind[index]))];
    values.sort((a, b) => rank(a) - rank(b) || a.localeCompare(b, "en", { numeric: true }));
    const select = form.elements[name];
    select.replaceChildren(new Option("All", ""), ...values.map((value) => new Option(value, value)));
    select.value = values.includes(state.get(name)) ? state.get(name) : "";
  });
}

async function matchingRows() {
  const wanted = FILTERS.map((name) => form.elements[name].value);
  const fits = site.kinds.map((kind) => wanted.every((value, at) => !value || value === kind[at]));
  const rows = order.filter((row) => fits[site.kindOfRow[row]]);
  const search = form.elements.search.value.toLowerCase();
  const words = search.match(/\S+/g);
  if (!words) return rows;
  searchable ??= (await load("search")).map((text) => text.toLowerCase());
  // A whole id finds its own row, and not those whose ids contain it.
  const named = rows.filter((row) => searchable[row].startsWith(`${search.trim()}\n`));
  if (named.length) return named;
  return rows.filter((row) => words.every((word) => searchable[row].includes(word)));
}

async function rowHtml(row) {
  return (await load(`rows-${Math.floor(row / site.rowsPerFile)}`))[row % site.rowsPerFile];
}

function showPagers(status) {
  for (const nav of all("nav")) {
    nav.querySelector(".status").textContent = status;
    nav.querySelector(".pages").textContent = `of ${pages.toLocaleString("en")}`;
    Object.assign(nav.querySelector("input"), { value: page, max: pages });
    // A disabled button would drop the keyboard's focus.
    const [previous, next] = nav.querySelectorAll("button");
    previous.setAttribute("aria-disabled", page === 1);
    next.setAttribute("aria-disabled", page === pages);
  }
}

// The address holds the filters and page, so that a view can be shared and Back works.
async function show() {
  const request = ++latest;
  const state = new URLSearchParams(location.hash.slice(1));
  fillFilters(state);
  const search = state.get("search") ?? "";
  if (form.elements.search.value !== search) form.elements.search.value = search;
  main.setAttribute("aria-busy", true);
  try {
    const rows = await matchingRows();
    if (request !== latest) return;
    pages = Math.max(1, Math.ceil(rows.length / ROWS_PER_PAGE));
    page = Math.min(pages, Math.max(1, parseInt(state.get("page")) || 1));
    const count = rows.length.toLocaleString("en");
    showPagers(rows.length === 1 ? "1 row matches" : `${count} rows match`);
    const shown = rows.slice((page - 1) * ROWS_PER_PAGE, page * ROWS_PER_PAGE);
    const html = await Promise.all(shown.map(rowHtml));
    if (request === latest) main.innerHTML = html.join("");
  } catch (error) {
    if (request === latest) main.textContent = error.message;
  }
  if (request === latest) main.setAttribute("aria-busy", false);
}

function go(toPage, record = "pushState") {
  const state = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  if (toPage > 1) state.set("page", toPage);
  history[record](null, "", `#${state}`);
  show();
}

function turnTo(toPage, nav) {
  toPage = Math.min(pages, Math.max(1, toPage || 1));
  if (toPage === page) return;
  go(toPage);
  if (nav !== document.querySelector("nav")) {
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }
}

form.addEventListener("input", ({ target }) => {
  fillFilters(new FormData(form)); // another config drops a task that it lacks
  go(1, target.name === "search" ? "replaceState" : "pushState");
});
form.addEventListener("submit", (event) => event.preventDefault());
for (const nav of all("nav")) {
  nav.addEventListener("change", ({ target }) => turnTo(parseInt(target.value), nav));
  for (const button of nav.querySelectorAll("button")) {
    button.addEventListener("click", () => turnTo(page + Number(button.dataset.turn), nav));
  }
}
form.elements.verdict.parentNode.hidden = site.kinds.every((kind) => kind.at(-1) === "unchecked");
// Up to level 2, the difficulty says the same.
form.elements.level.parentNode.hidden = !site.kinds.some((kind) => kind[FILTERS.indexOf("level")] > 2);
addEventListener("hashchange", show);
show();
