// Suggestions under the search box. Without them, Enter still searches.
"use strict";

function suggest(box) {
  const found = box.form.querySelector(".found");
  let timer;

  async function askServer() {
    const response = await fetch(`${box.dataset.suggest}?${new URLSearchParams(new FormData(box.form))}`);
    // A private site answers with its sign-in page.
    return response.ok && !response.redirected ? response.text() : "";
  }

  async function look() {
    const typed = box.value;
    const html = typed.trim() ? await (globalThis.suggestFromIndex ?? askServer)(typed).catch(() => "") : "";
    if (typed === box.value) found.innerHTML = html;
  }

  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(look, 150);
  });

  box.form.addEventListener("keydown", (event) => {
    if (event.key === "Escape") document.activeElement.blur();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [box, ...found.querySelectorAll("a")];
    stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
  });
}

document.querySelectorAll("[data-suggest]").forEach(suggest);
