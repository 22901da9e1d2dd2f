// The keyboard shortcuts that "?" lists.
"use strict";

function focusedRow() {
  const focused = document.activeElement;
  return focused.closest("[data-row]") ?? focused.closest(".rest")?.previousElementSibling;
}

function copyComment() {
  const button = focusedRow()?.nextElementSibling?.querySelector(".rest [data-key=c]");
  if (button) {
    focusedRow().querySelector(".opener details").open ||= !navigator.clipboard;
    button.click();
  } else if (document.querySelector(".board")) {
    toast(focusedRow() ? "No comment is due for this row" : "Choose a KEP with j or k first");
  }
}

function moveBy(step) {
  const rows = [...document.querySelectorAll("[data-row]:has([data-open])")].filter((row) => row.checkVisibility());
  const current = rows.indexOf(focusedRow());
  const row = rows[Math.max(current + step, 0)];
  row?.querySelector("[data-open]").focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
}

const slide = document.querySelector(".slide");
const scrollSlide = (way) => slide.scrollBy(0, (way * slide.clientHeight) / 2);
const arrowFor = (key) => [...document.querySelectorAll(".presenting [data-arrow]")].find((x) => x.dataset.arrow === key);

// A presenter's clicker sends these keys: through a long slide, and then on to the next.
function turn(way, key) {
  const before = slide.scrollTop;
  scrollSlide(way);
  if (slide.scrollTop === before) arrowFor(key)?.click();
}

const shortcuts = {
  j: () => moveBy(1),
  k: () => moveBy(-1),
  o: () => focusedRow()?.querySelector(".opener summary")?.click(),
  x: () => focusedRow()?.querySelector("[data-kep]")?.click(),
  c: copyComment,
  "/": () => (document.querySelector("main [type=search]") ?? document.querySelector("[type=search]"))?.focus(),
  s: () => document.getElementById("search")?.focus(),
  ...(slide && { ArrowDown: () => scrollSlide(1), ArrowUp: () => scrollSlide(-1) }),
  ...(slide && { PageDown: () => turn(1, "ArrowRight"), PageUp: () => turn(-1, "ArrowLeft") }),
  "?": () => document.getElementById("keys").showModal(),
};

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    document.querySelectorAll(".menu[open]").forEach((menu) => (menu.open = false));
  }
  const isTyping = event.target.closest("input:not([type=checkbox]), select, textarea");
  const arrow = arrowFor(event.key);
  const act = arrow ? () => arrow.click() : shortcuts[event.key];
  // An open form may hold what someone has typed, or be about to take it.
  if (isTyping || document.querySelector(".edit[open]") || event.ctrlKey || event.metaKey || event.altKey || !act) return;
  event.preventDefault();
  act();
});
