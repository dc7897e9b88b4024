"use strict";
// The page is complete without this script, which only saves the reader from scrolling.
// Selecting a `.statement` shows its `.note` in the panel. A link to a `.card` shows that card.
const panel = document.getElementById("panel");
const panelBody = document.getElementById("panel-body");
const closeButton = document.getElementById("panel-close");
// Where the panel fits beside the text, the text stays usable. The style sheet has the same width.
const roomy = matchMedia("(min-width: 72rem)");
const statements = [...document.querySelectorAll(".statement[id]")];
// What the reader selected, and goes back to. `statement` is the first span of its sentence, or null.
let opener = null;
let statement = null;
// A link in the panel that is followed once the panel has left the browser's history.
let pendingAddress = "";

const byId = (id) => document.getElementById(id);
const linkedElement = () => byId(location.hash.slice(1));

function copyOf(element) {
  const copy = element.cloneNode(true);
  copy.removeAttribute("id");
  copy.querySelectorAll("details").forEach((details) => (details.open = true));
  return copy;
}

function highlight(elements) {
  document.querySelectorAll(".chosen").forEach((element) => element.classList.remove("chosen"));
  elements.forEach((element) => element.classList.add("chosen"));
}

// Shows the verdict on the sentence that holds `selected`, if any, and then its evidence, `card` first.
function openPanel(selected, card) {
  opener = selected;
  statement = byId(selected.closest("[data-statement]")?.dataset.statement ?? selected.dataset.for ?? "");
  const note = statement && byId(`${statement.id}-note`);
  const cards = note ? note.dataset.cards.split(" ").map(byId) : [];
  panelBody.replaceChildren(...[...new Set([note, card, ...cards])].filter(Boolean).map(copyOf));
  panel.querySelectorAll("[data-step]").forEach((button) => (button.hidden = !statement));
  const spans = statement ? document.querySelectorAll(`[data-statement="${statement.id}"]`) : [];
  highlight([selected, ...spans]);

  const address = `#${(card ?? statement).id}`;
  if (panel.open) {
    history.replaceState(null, "", address);
  } else {
    // The open panel is an entry in the history, so that Back closes it and leaves the reader in place.
    history.replaceState(null, "", location.pathname + location.search);
    history.scrollRestoration = "manual";
    history.pushState(null, "", address);
    roomy.matches ? panel.show() : panel.showModal();
  }
  panelBody.scrollTop = 0;
  panelBody.focus();
}

function hidePanel() {
  panel.close();
  highlight([]);
  if (!opener.matches("a")) opener.tabIndex = -1;
  opener.focus({ preventScroll: true });
}

function closePanel() {
  if (!panel.open) return;
  hidePanel();
  history.back();
}

function step(button) {
  const next = statements[statements.indexOf(statement) + Number(button.dataset.step)];
  if (!next) return;
  openPanel(next);
  next.scrollIntoView({ block: roomy.matches ? "center" : "start" });
  button.focus();
}

async function copyAddress(link) {
  if (panel.open) history.replaceState(null, "", link.hash);
  try {
    await navigator.clipboard.writeText(link.href);
    link.dataset.copied = panel.dataset.copied;
  } catch {
    // Without a clipboard, the address bar is where the link is copied from.
    history.replaceState(null, "", link.hash);
  }
}

function followLink(link, event) {
  const target = byId(link.hash.slice(1));
  const inPanel = panel.contains(link);
  if (link.matches(".permalink")) {
    copyAddress(link);
  } else if (target?.matches(".note")) {
    openPanel(link);
  } else if (target?.matches(".card") && !inPanel) {
    openPanel(link, target);
  } else if (panel.open) {
    pendingAddress = link.hash;
    closePanel();
  } else {
    return;
  }
  event.preventDefault();
}

document.addEventListener("click", (event) => {
  // A click on the backdrop has the dialog itself as its target.
  if (event.target === panel || event.target === closeButton) return closePanel();
  if (event.target.matches("[data-step]")) return step(event.target);
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const link = event.target.closest("a");
  const span = event.target.closest("[data-statement]");
  if (link?.matches('[href^="#"]')) followLink(link, event);
  // A reader who drags over words wants to copy them.
  else if (span && !link && getSelection().isCollapsed) openPanel(span);
});

document.addEventListener("keydown", (event) => {
  if (!panel.open) return;
  const tabsOut = event.key === "Tab" && event.target === (event.shiftKey ? panelBody : closeButton);
  if (event.key === "Escape" || tabsOut) {
    event.preventDefault();
    closePanel();
  }
});
panel.addEventListener("cancel", closePanel);
roomy.addEventListener("change", closePanel);

addEventListener("popstate", () => {
  if (panel.open) hidePanel();
  // Left at "manual" until the browser has finished going back.
  setTimeout(() => {
    history.scrollRestoration = "auto";
    if (pendingAddress) location.hash = pendingAddress;
    pendingAddress = "";
  });
});

function showLinkedElement() {
  const target = linkedElement();
  if (!target || panel.open) return;
  for (let outer = target; outer; outer = outer.parentElement) {
    if (outer.matches("details")) outer.open = true;
  }
  if (target.matches(".card")) target.querySelector("details")?.setAttribute("open", "");
  target.scrollIntoView();
  if (target.matches(".statement")) highlight([...document.querySelectorAll(`[data-statement="${target.id}"]`)]);
}
addEventListener("hashchange", showLinkedElement);
showLinkedElement();

// A source's age is worked out when the page is read, since the file may be years old by then.
const relativeTime = new Intl.RelativeTimeFormat(document.documentElement.lang);
for (const time of document.querySelectorAll("time")) {
  const days = Math.floor((Date.now() - Date.parse(time.textContent)) / 86_400_000);
  const [unit, length] = days >= 730 ? ["year", 365.25] : days >= 60 ? ["month", 30.44] : ["day", 1];
  // A date that gives only a year or a month says nothing of days.
  if (days >= 730 || (days > 0 && time.textContent.length >= 10)) {
    time.after(` (${relativeTime.format(-Math.floor(days / length), unit)})`);
  }
}
