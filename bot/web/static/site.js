// The pages work without this file. It tells times in words, and keeps a pull request's page up to date.
"use strict";

const UNITS = [["year", 31536000], ["month", 2592000], ["day", 86400], ["hour", 3600], ["minute", 60]];
const relative = new Intl.RelativeTimeFormat("en");
const RETRY_SECONDS = 10;

function tellTimes() {
  for (const time of document.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    const seconds = (Date.now() - moment) / 1000;
    const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? [];
    time.textContent = unit ? relative.format(-Math.floor(seconds / size), unit) : "just now";
    time.title = moment.toLocaleString();
  }
}

// What the reader opened or closed stays so. The rest follows the server, so that a gate that fails opens by itself.
const toggled = new Map([...document.querySelectorAll(".action[open]")].map(({ id }) => [id, true]));
document.addEventListener("click", ({ target }) => {
  const details = target.closest("summary")?.parentElement;
  if (details?.id) toggled.set(details.id, !details.open);
});

// Kept across updates, because a finding's form is absent while its gate runs again.
const typed = new Map();

function replaceMain(page) {
  const [main, fresh] = [document.querySelector("main"), page.querySelector("main")];
  const { activeElement: focused } = document;
  const { selectionStart, selectionEnd } = focused;
  const scrolled = [...main.querySelectorAll("pre[id]")].map((pre) => [pre.id, pre.scrollLeft, pre.scrollTop]);
  const headline = document.getElementById("headline").innerText;
  for (const [id, open] of toggled) page.getElementById(id)?.toggleAttribute("open", open);
  for (const input of main.querySelectorAll("input[id]")) typed.set(input.id, input.value);
  for (const input of fresh.querySelectorAll("input[id]")) input.value = typed.get(input.id) ?? "";
  document.title = page.title;
  main.replaceWith(fresh);
  for (const [id, left, top] of scrolled) document.getElementById(id)?.scrollTo(left, top);
  const refocused = focused.id ? document.getElementById(focused.id) : null;
  refocused?.focus({ preventScroll: true });
  refocused?.setSelectionRange?.(selectionStart, selectionEnd);
  const news = document.getElementById("headline").innerText;
  if (news !== headline) document.getElementById("announcer").textContent = news;
  tellTimes();
}

// Resolves to whether the server answered.
async function refresh(address) {
  const response = await fetch(address, { signal: AbortSignal.timeout(30000) });
  if (response.status === 404) location.replace(address.split("?")[0]); // they may no longer see it
  if (response.status === 200) replaceMain(new DOMParser().parseFromString(await response.text(), "text/html"));
  return response.ok;
}

async function follow() {
  for (let answered = true; ; ) {
    const { live, seconds } = document.querySelector("main").dataset;
    if (!live) return;
    await new Promise((resume) => setTimeout(resume, 1000 * (answered ? seconds : RETRY_SECONDS)));
    if (document.hidden) continue;
    answered = await refresh(live).catch(() => false);
    document.getElementById("offline").hidden = answered;
  }
}

tellTimes();
setInterval(tellTimes, 30000);
follow();
