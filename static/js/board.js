// The KEP board has one form of each kind. A row's buttons and the ticks say which KEPs it is about.
"use strict";

function aimFormsAt(numbers) {
  for (const input of document.querySelectorAll(".bulk [name=kep]")) input.value = numbers.join(", ");
}

const ticked = () => [...new Set([...document.querySelectorAll("[data-kep]:checked")].map((box) => box.dataset.kep))];

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-kep]")) return;
  const { length } = ticked();
  document.querySelector("[data-ticked]").textContent = `${length} KEP${length === 1 ? "" : "s"} ticked`;
});

document.addEventListener("click", ({ target }) => {
  if (target.matches(".bulk summary")) aimFormsAt(ticked());
  if (!target.matches("[data-edit]")) return;
  const form = document.querySelector(`.bulk form[action$="/${target.dataset.edit}/"]`);
  aimFormsAt([target.value]);
  form.closest("details").open = true;
  form.querySelector("label:nth-of-type(2) > *").focus();
});
