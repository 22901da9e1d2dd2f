// The forms that add and change entries. Each also works without this.
"use strict";

const typedFields = (within) => [...within.querySelectorAll("textarea, input:not([type=hidden])")];
const isChanged = (field) => field.value.trim() !== field.defaultValue.trim();

// It is fetched each time, so that it opens with what holds now, unless that would lose a draft.
async function loadForm(menu) {
  if (typedFields(menu).some(isChanged)) return;
  const box = menu.querySelector(":scope > div");
  box.inert = Boolean(box.querySelector("form"));
  try {
    const response = await fetch(menu.dataset.form);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const part = page.querySelector("[data-form-part]");
    if (part) box.replaceChildren(...part.children);
  } catch {
    // The link to the form's own page stays, and that will say what is wrong.
  }
  box.inert = false;
}

document.addEventListener("toggle", async ({ target }) => {
  if (!target.matches(".edit[open]")) return;
  if (target.dataset.form) await loadForm(target);
  // Or else what is typed next would be taken for shortcuts.
  if (!target.open || target.querySelector("form :focus")) return;
  const fields = [...target.querySelectorAll("textarea, select, input:not([type=hidden])")];
  const first = fields.find((field) => field.required && !field.value) ?? fields[0];
  first?.focus();
  if (first?.matches("textarea")) first.selectionStart = first.value.length;
  if (first?.matches("[type=text]")) first.select();
}, true);

// Some fields were filled in for the choice that held, and do not apply to another.
document.addEventListener("change", ({ target }) => {
  const isBack = target.selectedOptions?.[0].defaultSelected;
  for (const name of target.dataset.clears?.split(" ") ?? []) {
    const field = target.form.elements[name];
    if (isBack ? !field.value : !isChanged(field)) field.value = isBack ? field.defaultValue : "";
  }
});

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches("[data-dismiss]")) (target.closest(".message-row") ?? target.closest(".message")).remove();
  // The second half of a double click may land on the next page, where another row has moved up.
  if (event.detail > 1 && target.closest("form[method=post] button")) event.preventDefault();
});

// Leaving the page would lose a draft.
let sent = null;
addEventListener("beforeunload", (event) => {
  const boxes = [...document.querySelectorAll(".edit textarea")];
  if (boxes.some((box) => box.form !== sent && isChanged(box))) event.preventDefault();
});

const folds = () => [...document.querySelectorAll("main details:not(.menu, .menu details)")];
const nameOf = (fold) => fold.id || fold.firstElementChild.ariaLabel || fold.firstElementChild.textContent.replace(/\d+/, "");
const here = location.pathname + location.search;

// An edit comes back to the same page, perhaps by way of a form's own, and should find it as it was.
document.addEventListener("submit", ({ target }) => {
  sent = target;
  if (target.method !== "post" || document.querySelector("[data-form-part]")) return;
  const y = (target.closest(".edit") ?? target).getBoundingClientRect().top;
  const old = document.querySelector(".message")?.getBoundingClientRect();
  const top = scrollY - (old && old.bottom <= y ? old.height : 0);
  const open = folds().filter((fold) => fold.open).map(nameOf);
  const slide = document.querySelector(".slide")?.scrollTop;
  sessionStorage.setItem("place", JSON.stringify({ here, top, y, slide, open }));
});

// A message takes room of its own below the row that was changed, so it covers nothing and is in view.
function showBelow(y, message) {
  const blocks = [...document.querySelectorAll(".page > *, .page :is(section, section > *, ol > li, ul > li, tbody > tr)")]
    .filter((each) => !each.closest(".menu, nav, aside") && each.checkVisibility())
    .filter((each) => ["block", "table-row-group"].includes(getComputedStyle(each.parentElement).display))
    .filter((each) => !(each.nextElementSibling?.matches(".rest") && each.nextElementSibling.checkVisibility()))
    .map((each) => [each, each.getBoundingClientRect().bottom])
    .filter(([, bottom]) => bottom > 60 && bottom < innerHeight - 80)
    .sort(([, a], [, b]) => a - b);
  const [block] = blocks.find(([, bottom]) => bottom > y) ?? blocks.at(-1) ?? [];
  if (!block) return document.querySelector("main").prepend(message);
  if (!block.matches("tr")) return block.after(message);
  const row = Object.assign(document.createElement("tr"), { className: "message-row" });
  const columns = [...block.cells].filter((cell) => cell.checkVisibility()).reduce((sum, cell) => sum + cell.colSpan, 0);
  Object.assign(row.insertCell(), { colSpan: columns }).append(message);
  (block.nextElementSibling?.matches(".rest") ? block.nextElementSibling : block).after(row);
}

function restorePlace() {
  if (document.querySelector("[data-form-part]")) return;
  const place = JSON.parse(sessionStorage.getItem("place"));
  sessionStorage.removeItem("place");
  if (place?.here !== here) return;
  const message = document.querySelector(".message");
  message?.remove();
  for (const fold of folds()) fold.open ||= place.open.includes(nameOf(fold));
  document.querySelector(".slide")?.scrollTo(0, place.slide);
  scrollTo(0, place.top);
  if (message) showBelow(place.y, message);
}

restorePlace();
