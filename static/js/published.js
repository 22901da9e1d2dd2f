// What a published site does in the browser, since it has no server: search, sorting and a filter.
"use strict";

const made = document.getElementById("made");
const siteRoot = new URL(made.dataset.root, location);
made.hidden = Date.now() - new Date(made.dataset.at) < 86_400_000;

const wordsOf = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);
const holdsAll = (text, words) => words.every((word) => text.toLowerCase().includes(word));

let searchIndex;

// Returns [address, title, isExact] for each page that has all the words, with the exact ones first.
async function searchPages(typed) {
  searchIndex ??= fetch(new URL("search.json", siteRoot)).then((response) => response.json());
  const link = typed.match(/github\.com\/([^/]+\/[^/]+)\/(?:pull|issues)\/(\d+)/);
  const kind = link || typed.includes("#") ? "items/" : /\bkep-/i.test(typed) ? "keps/" : "";
  const words = wordsOf(link ? `${link[1]} ${link[2]}` : typed.replace(/[@#]|\bkep-/gi, " "));
  const isExact = (path) => path.toLowerCase().split("/").includes(words.at(-1));
  return (await searchIndex)
    .filter(([path, title]) => words.length && path.startsWith(kind) && holdsAll(`${path} ${title}`, words))
    .map(([path, title]) => [new URL(path, siteRoot).href, title, isExact(path)])
    .sort((a, b) => b[2] - a[2]);
}

// A file server minds the case of a login.
async function publishedLogin(typed) {
  const isTheirs = ([href]) => href.toLowerCase().endsWith(`/people/${typed.toLowerCase()}/`);
  return (await searchPages(typed)).find(isTheirs)?.[0].split("/").at(-2);
}

async function suggestFromIndex(typed) {
  const found = await searchPages(typed);
  const make = (tag, fields) => Object.assign(document.createElement(tag), fields).outerHTML;
  const rest = found.length ? `${found.length - 30} more. Add a word.` : "Nothing found. This site holds only what is open or recent.";
  const links = found.slice(0, 30).map(([href, textContent]) => make("a", { href, textContent }));
  return links.join("") + (found.length && found.length <= 30 ? "" : make("p", { className: "muted", textContent: rest }));
}

// A row comes with the one that it unfolds. Its place is that in the list as it was made.
const rowsAsMade = new WeakMap();

function rowsOf(table) {
  if (!rowsAsMade.has(table)) {
    const rows = [...table.querySelectorAll(":scope > tbody > [data-row]")];
    rowsAsMade.set(table, rows.map((row) => [row, ...(row.nextElementSibling?.matches(".rest") ? [row.nextElementSibling] : [])]));
  }
  return rowsAsMade.get(table);
}

// A list that is cut short gives way to the whole of it, from the list's own page.
const wholeLists = new WeakMap();

function whole(table) {
  const more = table.parentElement.querySelector(":scope > a.more");
  if (more && !wholeLists.has(table)) wholeLists.set(table, fetchWhole(table, more));
  return wholeLists.get(table) ?? table;
}

async function fetchWhole(table, more) {
  const page = new DOMParser().parseFromString(await (await fetch(more.href)).text(), "text/html");
  const fetched = page.getElementById(table.parentElement.id)?.querySelector("table.rows") ?? page.querySelector("table.rows");
  for (const link of fetched.querySelectorAll("a[href]")) link.href = new URL(link.getAttribute("href"), more.href);
  table.replaceWith(fetched);
  more.remove();
  return fetched;
}

// The server gives each column's order, so that it is the same as on a served page. Blanks stay last.
async function sortBy(table, sort) {
  table = await whole(table);
  const button = [...table.querySelectorAll("[data-sort]")].find((x) => x.dataset.sort === sort.replace(/^-/, ""));
  if (!button) return;
  const [filled, blank] = button.dataset.order.split(";").map((places) => places.split(" ").filter(Boolean));
  if (sort.startsWith("-")) filled.reverse();
  const rows = rowsOf(table);
  table.tBodies[0].append(...[...filled, ...blank].flatMap((place) => rows[place]));
  for (const heading of table.querySelectorAll("[aria-sort]")) heading.ariaSort = "none";
  button.parentElement.ariaSort = sort.startsWith("-") ? "descending" : "ascending";
  return button;
}

const filterBox = document.querySelector("[data-word-filter]");
const textOf = (row) => [...row.querySelectorAll(":scope > :not(.opener)")].map((cell) => cell.textContent).join(" ");
const lists = () => [...document.querySelectorAll("main table.rows")];

async function filterRows() {
  const tables = filterBox.value.trim() ? await Promise.all(lists().map(whole)) : lists();
  const words = wordsOf(filterBox.value);
  let shown = 0;
  for (const table of tables) {
    const rows = rowsOf(table);
    const kept = new Set(rows.filter((parts) => holdsAll(textOf(parts[0]), words)));
    for (const parts of rows) parts.forEach((part) => (part.hidden = !kept.has(parts)));
    table.hidden = rows.length > 0 && kept.size === 0;
    shown += kept.size;
  }
  const said = `${shown} row${shown === 1 ? " has" : "s have"} those words. The counts are of whole lists.`;
  document.getElementById("filtered").textContent = words.length ? said : "";
}

function remember(key, value) {
  const url = new URL(location);
  if (value) url.searchParams.set(key, value);
  else url.searchParams.delete(key);
  history.replaceState(null, "", url);
}

const failed = () => toast("The whole list could not be fetched");

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-sort]");
  if (!button) return;
  const sort = (button.parentElement.ariaSort === "ascending" ? "-" : "") + button.dataset.sort;
  remember("sort", sort);
  remember("list", button.closest("section")?.id);
  (await sortBy(button.closest("table"), sort).catch(failed))?.focus({ preventScroll: true });
});

document.addEventListener("submit", async (event) => {
  if (!event.target.matches("[role=search]")) return;
  event.preventDefault();
  const found = event.target.matches(".search") ? await searchPages(event.target.elements.q.value) : [];
  const meant = found.length > 1 ? found.filter((page) => page[2]) : found;
  if (meant.length === 1) location.assign(meant[0][0]);
  else event.target.querySelector(".found a")?.focus();
});

filterBox?.addEventListener("input", () => {
  remember("q", filterBox.value.trim());
  filterRows().catch(failed);
});

const asked = new URLSearchParams(location.search);
const canSort = (table) => [...table.querySelectorAll("[data-sort]")].some((x) => x.dataset.sort === asked.get("sort")?.replace(/^-/, ""));
const isMeant = (table) => (table.closest("section")?.id || null) === asked.get("list");
for (const table of lists().filter(isMeant).filter(canSort)) sortBy(table, asked.get("sort")).catch(failed);
if (filterBox && (filterBox.value = asked.get("q") ?? "")) filterRows().catch(failed);
