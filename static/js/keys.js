// The keyboard shortcuts that "?" lists.
"use strict";

function moveBy(step) {
  const rows = [...document.querySelectorAll("[data-row]:has([data-open])")].filter((row) => row.checkVisibility());
  const current = rows.indexOf(document.activeElement.closest("[data-row]"));
  const row = rows[Math.max(current + step, 0)];
  row?.querySelector("[data-open]").focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
}

const shortcuts = {
  j: () => moveBy(1),
  k: () => moveBy(-1),
  "/": () => (document.querySelector("main [type=search]") ?? document.querySelector("[type=search]"))?.focus(),
  s: () => document.getElementById("search")?.focus(),
  "?": () => document.getElementById("keys").showModal(),
};

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    document.querySelectorAll(".menu[open]").forEach((menu) => (menu.open = false));
  }
  const isTyping = event.target.closest("input, select, textarea");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !shortcuts[event.key]) return;
  event.preventDefault();
  shortcuts[event.key]();
});
