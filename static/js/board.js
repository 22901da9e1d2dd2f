// The KEP board has one form of each kind for several KEPs. The ticks say which it is about.
"use strict";

const ticked = () => [...new Set([...document.querySelectorAll("[data-kep]:checked")].map((box) => box.dataset.kep))];

// A draft stays with the KEPs that it was written for.
const drafts = new Map();

function aim(form, keps) {
  const { kep } = form.elements;
  const fields = [...form.querySelectorAll("label > [name]:not([name=kep])")];
  if (kep.value && kep.value !== keps) {
    drafts.set(`${form.action} ${kep.value}`, fields.map((field) => field.value));
    form.reset();
  }
  drafts.get(`${form.action} ${keps}`)?.forEach((value, place) => (fields[place].value = value));
  drafts.delete(`${form.action} ${keps}`);
  kep.value = keps;
}

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-kep]")) return;
  const { length } = ticked();
  document.querySelector("[data-ticked]").textContent = `${length} KEP${length === 1 ? "" : "s"} ticked`;
});

document.addEventListener("click", ({ target }) => {
  if (target.matches(".bulk details:not([open]) > summary") && ticked().length) {
    aim(target.parentElement.querySelector("form"), ticked().join(", "));
  }
});
