// Sorts, filters and pages the leaderboard, and opens the scorecards that are bundled with it.
// The address holds the whole view, so Back, reload and a shared link all show the same thing:
//   #moved=fell&sort=name        the leaderboard
//   #shop.example/check-sitemap  a place in a bundled scorecard

const PAGE_ROWS = 100;
const FILTERS = ["text", "group", "grade", "moved"];

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 */
function find(selector, kind) {
  const element = document.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${selector}`);
}

const board = find("#board", HTMLElement);
const viewer = find("#viewer", HTMLElement);
const form = find("#board form", HTMLFormElement);
const body = find("#board tbody", HTMLTableSectionElement);
const more = find("#more", HTMLButtonElement);
const headings = [...find("#board thead tr", HTMLTableRowElement).cells].filter((heading) => heading.dataset.sort);
const checkNames = [...find("#checks", HTMLDataListElement).options].map((option) =>
  `${option.value} ${option.dataset.id}`.toLowerCase(),
);
const rows = [...body.rows].map((row) => ({
  row,
  text: [...row.querySelectorAll("th, .cause")].map((cell) => cell.textContent.toLowerCase()).join(" "),
  // The checks on which the site lost points, by their places in `checkNames`.
  checks: (row.dataset.checks ?? "").split(" ").filter(Boolean).map(Number),
}));
const title = document.title;

let view = new URLSearchParams();
let shownCard = "";
let scrolled = 0;

/** @param {string} name */
function field(name) {
  const element = form.elements.namedItem(name);
  return element instanceof HTMLInputElement || element instanceof HTMLSelectElement ? element : null;
}

function matching() {
  const text = (view.get("text") ?? "").trim().toLowerCase();
  const named = checkNames.map((name) => name.includes(text));
  const chosen = FILTERS.filter((name) => name !== "text" && view.get(name));
  return rows
    .filter((entry) => entry.text.includes(text) || entry.checks.some((check) => named[check]))
    .map((entry) => entry.row)
    .filter((row) => chosen.every((name) => row.dataset[name] === view.get(name)));
}

/** @param {HTMLTableRowElement[]} unsorted */
function sorted(unsorted) {
  const heading = headings.find((heading) => heading.dataset.sort === (view.get("sort") ?? "score"));
  for (const other of headings) other.ariaSort = null;
  if (!heading) return unsorted;
  const direction = view.get("order") === "ascending" ? 1 : -1;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const collator = new Intl.Collator(undefined, { numeric: true });
  const keyed = unsorted.map((row) => {
    const text = row.cells[heading.cellIndex].textContent;
    return { row, text, number: parseFloat(text) };
  });
  keyed.sort((a, b) => {
    if (heading.dataset.sort === "name") return direction * collator.compare(a.text, b.text);
    // Rows with no figure go last in both directions.
    return Number(isNaN(a.number)) - Number(isNaN(b.number)) || direction * (a.number - b.number) || 0;
  });
  return keyed.map(({ row }) => row);
}

/** Only the rows on show are in the document, which keeps a list of thousands quick. */
function draw(most = Number(view.get("rows")) || PAGE_ROWS) {
  const found = sorted(matching());
  body.replaceChildren();
  for (const row of found.slice(0, most)) body.append(row);
  more.hidden = found.length <= most;
  find("#none", HTMLElement).hidden = found.length > 0;
  find("[name=shown]", HTMLOutputElement).value = `Showing ${body.rows.length} of ${found.length}`;
}

/** @param {Record<string, string>} changes An empty value takes its name out of the address. */
function change(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) view.set(name, value);
    else view.delete(name);
  }
  draw();
  history.replaceState(null, "", `#${view}`);
}

/** @param {string} address */
function showBoard(address) {
  const returning = board.hidden;
  view = new URLSearchParams(address);
  for (const name of FILTERS) {
    const control = field(name);
    if (control) control.value = view.get(name) ?? "";
    // A choice that this list does not offer would hide every row for no visible reason.
    if (!control?.value) view.delete(name);
  }
  viewer.hidden = true;
  board.hidden = false;
  document.title = title;
  draw();
  if (!returning) return;
  [...body.querySelectorAll("a")].find((link) => link.hash === `#${shownCard}`)?.focus({ preventScroll: true });
  scrollTo(0, scrolled);
}

/**
 * @param {HTMLElement} card
 * @param {string} slug
 * @param {string} address
 */
function showCard(card, slug, address) {
  if (!board.hidden) scrolled = scrollY;
  // The history entry remembers the leaderboard's view, so that the link back keeps it after a reload.
  const back = history.state?.view ?? String(view);
  view = new URLSearchParams(back);
  history.replaceState({ view: back }, "");
  find("#viewer .back a", HTMLAnchorElement).href = `#${back}`;
  if (shownCard !== slug) {
    // This is the page's own markup, escaped when it was written.
    find("#viewer > div", HTMLElement).innerHTML = card.textContent;
    shownCard = slug;
  }
  viewer.hidden = false;
  board.hidden = true;
  document.title = find("#viewer h1", HTMLElement).textContent;
  const place = document.getElementById(address);
  if (place && viewer.contains(place)) {
    for (let fold = place.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
      fold.open = true;
    }
    place.scrollIntoView();
  } else {
    viewer.focus();
    scrollTo(0, 0);
  }
}

function route() {
  const address = location.hash.slice(1);
  const [slug] = address.split("/");
  const card = [...document.querySelectorAll("noscript")].find((card) => card.dataset.site === slug);
  if (card) showCard(card, slug, address);
  else showBoard(address.includes("=") ? address : "");
}

for (const heading of headings) {
  heading.querySelector("button")?.addEventListener("click", () => {
    const sort = heading.dataset.sort ?? "";
    const ascending = heading.ariaSort ? heading.ariaSort === "descending" : sort === "name";
    change({ sort, order: ascending ? "ascending" : "" });
  });
}
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  change({ ...Object.fromEntries(FILTERS.map((name) => [name, field(name)?.value ?? ""])), rows: "" });
});
more.addEventListener("click", () => {
  const next = body.rows.length;
  change({ rows: String(next + 5 * PAGE_ROWS) });
  body.rows[next].querySelector("a")?.focus();
});
addEventListener("beforeprint", () => draw(Infinity));
addEventListener("afterprint", () => draw());
addEventListener("hashchange", route);

body.classList.add("paged");
form.hidden = false;
route();
