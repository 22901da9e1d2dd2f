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
  for (const menu of document.querySelectorAll(".menu[open]")) {
    menu.open = menu.contains(target) && !(button && menu.matches(".choices"));
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-autosubmit] select")) target.form.requestSubmit();
});

showLocalTimes();
document.querySelectorAll("[data-live]").forEach(keepLive);
