// Remembers who the reader is, and when they last saw their page. Nothing leaves the browser.
"use strict";

// Published sites can share a host, and each has pages for other people.
const site = document.getElementById("made") ? siteRoot.pathname : "";
const LOGIN_KEY = `sigtrack-login${site}`;
const myWork = document.getElementById("my-work");
const person = document.querySelector("[data-person]");
const me = () => localStorage.getItem(LOGIN_KEY) || myWork?.dataset.login;
const pageOf = (login) => (myWork.dataset.page ?? `${siteRoot}people/LOGIN/`).replace("LOGIN", encodeURIComponent(login));
const isMine = () => me()?.toLowerCase() === person.dataset.person.toLowerCase();

function showWhoIAm() {
  if (myWork) {
    myWork.querySelector("a").hidden = !me();
    myWork.querySelector("details").hidden = Boolean(me());
    if (me()) myWork.querySelector("a").href = pageOf(me());
  }
  const button = document.getElementById("this-is-me");
  if (button) {
    button.hidden = isMine() && !localStorage.getItem(LOGIN_KEY);
    button.textContent = isMine() ? "Forget me" : "This is me";
  }
}

// A look lasts until an hour passes without one, so that a reload or a second tab clears nothing.
function markWhatIsNew(login) {
  const key = `sigtrack-seen-${site}${login.toLowerCase()}`;
  const last = JSON.parse(localStorage.getItem(key)) ?? {};
  const marks = [...document.querySelectorAll("[data-came]")];
  const seen = marks.map((mark) => mark.dataset.came);
  const before = Date.now() - last.at < 3_600_000 ? last.before : last.seen;
  localStorage.setItem(key, JSON.stringify({ at: Date.now(), seen, before: before ?? seen }));
  for (const mark of marks) mark.hidden = (before ?? seen).includes(mark.dataset.came);
}

myWork?.querySelector("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const typed = event.target.elements.q.value.trim().replace(/^@/, "");
  const login = globalThis.publishedLogin ? await publishedLogin(typed) : typed;
  if (!login) return toast(`Nothing on this site names ${typed}`);
  localStorage.setItem(LOGIN_KEY, login);
  location.assign(pageOf(login));
});

document.getElementById("this-is-me")?.addEventListener("click", ({ detail: clicks }) => {
  if (clicks > 1) return;
  if (isMine()) localStorage.removeItem(LOGIN_KEY);
  else localStorage.setItem(LOGIN_KEY, person.dataset.person);
  showWhoIAm();
});

// Their page has left a published site, so ask again.
if (site && document.querySelector(".empty h1") && location.pathname.startsWith(`${site}people/${me()}/`)) localStorage.removeItem(LOGIN_KEY);

addEventListener("storage", showWhoIAm);
showWhoIAm();
if (person?.dataset.isWhole) markWhatIsNew(person.dataset.person);
