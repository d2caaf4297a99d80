// Sorts, filters and pages the leaderboard, and opens the scorecards that are bundled with it.

const PAGE_ROWS = 100;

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
const headings = [...find("#board thead tr", HTMLTableRowElement).cells];

let rows = [...body.rows].map((row) => ({ row, text: row.textContent.toLowerCase() }));
let limit = PAGE_ROWS;

/** Only the rows on show are in the document, which keeps a list of thousands quick. */
function draw(most = limit) {
  const text = find("[name=text]", HTMLInputElement).value.trim().toLowerCase();
  const grade = find("[name=grade]", HTMLSelectElement).value;
  const moved = find("[name=moved]", HTMLSelectElement).value;
  const matching = rows.filter(
    (entry) =>
      entry.text.includes(text) &&
      (!grade || entry.row.dataset.grade === grade) &&
      (!moved || Math.sign(Number(entry.row.dataset.change)) === Number(moved)),
  );
  body.replaceChildren();
  for (const { row } of matching.slice(0, most)) body.append(row);
  more.hidden = matching.length <= most;
  find("[name=shown]", HTMLOutputElement).value = `Showing ${body.rows.length} of ${matching.length}`;
}

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  const byText = heading.dataset.sort === "text";
  const ascending = heading.ariaSort ? heading.ariaSort === "descending" : byText;
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = ascending ? "ascending" : "descending";
  const collator = new Intl.Collator(undefined, { numeric: true });
  const keyed = rows.map((entry) => {
    const text = entry.row.cells[heading.cellIndex].textContent;
    return { entry, text, number: parseFloat(text) };
  });
  const direction = ascending ? 1 : -1;
  keyed.sort((a, b) => {
    if (byText) return direction * collator.compare(a.text, b.text);
    // Rows with no figure go last in both directions.
    return Number(isNaN(a.number)) - Number(isNaN(b.number)) || direction * (a.number - b.number) || 0;
  });
  rows = keyed.map(({ entry }) => entry);
  draw();
}

/** Shows the scorecard that the address names, or else the leaderboard. A link within a scorecard changes neither. */
function route() {
  const target = document.getElementById(location.hash.slice(1));
  if (viewer.contains(target)) return;
  const card = target?.localName === "noscript" ? target : null;
  viewer.hidden = !card;
  board.hidden = Boolean(card);
  if (!card) return;
  // This is the page's own markup, escaped when it was written.
  find("#viewer > div", HTMLElement).innerHTML = card.textContent;
  viewer.focus();
  scrollTo(0, 0);
}

for (const heading of headings) heading.querySelector("button")?.addEventListener("click", () => sortBy(heading));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => draw((limit = PAGE_ROWS)));
more.addEventListener("click", () => {
  const next = limit;
  draw((limit += 5 * PAGE_ROWS));
  body.rows[next].querySelector("a")?.focus();
});
addEventListener("beforeprint", () => draw(Infinity));
addEventListener("afterprint", () => draw());
addEventListener("hashchange", route);

body.classList.add("paged");
form.hidden = false;
draw();
route();
