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

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-dismiss]")) target.closest(".message").remove();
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
let sentAt = -Infinity;
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (sent === event.target && event.timeStamp - sentAt < 1000) return event.preventDefault();
  [sent, sentAt] = [event.target, event.timeStamp];
  if (document.querySelector("[data-form-part]")) return;
  const open = folds().filter((fold) => fold.open).map(nameOf);
  const slide = document.querySelector(".slide")?.scrollTop;
  sessionStorage.setItem("place", JSON.stringify({ here, top: scrollY, slide, open }));
});

function restorePlace() {
  if (document.querySelector("[data-form-part]")) return;
  const place = JSON.parse(sessionStorage.getItem("place"));
  sessionStorage.removeItem("place");
  if (place?.here !== here) return;
  for (const fold of folds()) fold.open ||= place.open.includes(nameOf(fold));
  document.querySelector(".slide")?.scrollTo(0, place.slide);
  scrollTo(0, place.top);
}

restorePlace();
