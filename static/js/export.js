// Copies a report as Markdown and as HTML at once: GitHub pastes the one, Google Docs the other.
"use strict";

async function fetchReport(url, type) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  return new Blob([await response.text()], { type });
}

// Browsers offer the clipboard API only to HTTPS and loopback. The older way works elsewhere.
function copyThroughEvent(markdown, html) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", markdown);
    event.clipboardData.setData("text/html", html);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}

async function copyReport(button) {
  const markdown = fetchReport(button.dataset.markdown, "text/plain");
  const html = fetchReport(button.dataset.html, "text/html");
  try {
    // Not awaited first: Safari allows the write only during the click.
    const item = new ClipboardItem({ "text/plain": markdown, "text/html": html });
    await navigator.clipboard.write([item]);
    return true;
  } catch {
    const blobs = await Promise.all([markdown, html]);
    return copyThroughEvent(...(await Promise.all(blobs.map((blob) => blob.text()))));
  }
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-markdown]");
  if (!button) return;
  try {
    toast((await copyReport(button)) ? "Copied" : "This browser cannot copy: use Export");
  } catch {
    toast("The report could not be fetched");
  }
});
