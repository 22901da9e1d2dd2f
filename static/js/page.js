// What every page does beyond its HTML. Each page is complete without it.
"use strict";

function toast(message) {
  const element = document.getElementById("toast");
  element.textContent = message;
  setTimeout(() => (element.textContent = ""), 2000);
}

async function copy(button) {
  const { copy: id } = button.dataset;
  const source = id === "next" ? button.nextElementSibling : (document.getElementById(id) ?? button);
  try {
    await navigator.clipboard.writeText(source.textContent.trim());
    toast("Copied");
  } catch {
    // Browsers offer the clipboard only to HTTPS and loopback.
    source.hidden = false;
    getSelection().selectAllChildren(source);
    toast("Selected: press Ctrl-C or ⌘C");
  }
}

function showLocalTimes() {
  const format = new Intl.DateTimeFormat("en-GB", {
    weekday: "short", day: "numeric", month: "short", year: "numeric",
    hour: "2-digit", minute: "2-digit", timeZoneName: "short",
  });
  for (const time of document.querySelectorAll("time[data-local]")) {
    time.textContent = format.format(new Date(time.dateTime));
  }
}

// Only notes on the sync are live. Rows never move under a reader.
function keepLive(element) {
  setTimeout(async () => {
    try {
      const response = document.hidden ? null : await fetch(element.dataset.live || location.href);
      if (response?.ok) {
        const page = new DOMParser().parseFromString(await response.text(), "text/html");
        const fresh = page.getElementById(element.id);
        if (!fresh) return location.reload(); // what we waited for has arrived
        if (!fresh.isEqualNode(element) && !element.contains(document.activeElement)) {
          element.replaceWith(fresh);
          element = fresh;
        }
      }
    } catch {
      // The server is restarting.
    }
    keepLive(element);
  }, element.dataset.every * 1000);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-copy]");
  if (button) copy(button);
  if (!target.closest(".message")) document.querySelector(".message")?.remove();
  for (const menu of document.querySelectorAll(".menu[open]")) {
    menu.open = menu.contains(target) && !(button && menu.matches(".choices"));
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-autosubmit] select")) target.form.requestSubmit();
});

// Or else what is typed next would be taken for shortcuts.
document.addEventListener("toggle", ({ target }) => {
  if (!target.matches(".edit[open]") || target.querySelector("form :focus")) return;
  const fields = [...target.querySelectorAll("textarea, select, input:not([type=hidden])")];
  (fields.find((field) => field.required && !field.value) ?? fields[0])?.focus();
}, true);

// Leaving the page would lose a draft.
let sent = null;
addEventListener("beforeunload", (event) => {
  const boxes = [...document.querySelectorAll(".edit textarea")];
  if (boxes.some((box) => box.form !== sent && box.value.trim() !== box.defaultValue.trim())) event.preventDefault();
});

// An edit comes back to the same page, which should stay where it was.
document.addEventListener("submit", ({ target }) => {
  sent = target;
  if (target.method === "post") sessionStorage.setItem("place", `${scrollY} ${location.href}`);
});

function restorePlace() {
  const [top, url] = (sessionStorage.getItem("place") ?? "").split(" ");
  sessionStorage.removeItem("place");
  if (url?.split("#")[0] === location.href) scrollTo(0, Number(top));
}

restorePlace();
showLocalTimes();
document.querySelectorAll("[data-live]").forEach(keepLive);
