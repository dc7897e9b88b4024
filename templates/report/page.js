"use strict";
// The page is complete without this script, which only saves the reader from scrolling.
const panel = document.getElementById("panel");
const panelTitle = document.getElementById("panel-title");
const panelBody = document.getElementById("panel-body");
// Where the panel fits beside the text, the text stays usable. The style sheet has the same width.
const roomy = matchMedia("(min-width: 72rem)");
let citation = null;

function showClaim(link, claim) {
  const copy = claim.cloneNode(true);
  copy.removeAttribute("id");
  copy.querySelector("details").open = true;
  panelBody.replaceChildren(copy);
  panelTitle.textContent = panelTitle.dataset.pattern.replace("{}", claim.id.replace("claim_", ""));
  citation?.classList.remove("chosen");
  citation = link;
  link.classList.add("chosen");
  if (!panel.open) roomy.matches ? panel.show() : panel.showModal();
  panelBody.scrollTop = 0;
  panelBody.focus();
}

function closePanel() {
  if (!panel.open) return;
  panel.close();
  citation.classList.remove("chosen");
  citation.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  // A click on the backdrop has the dialog itself as its target.
  if (event.target === panel || event.target.closest("#panel button")) return closePanel();
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const target = document.getElementById(link.hash.slice(1));
  if (target?.matches(".claim")) {
    event.preventDefault();
    showClaim(link, target);
  } else if (!roomy.matches) {
    closePanel();
  }
});
document.addEventListener("keydown", (event) => event.key === "Escape" && closePanel());
panel.addEventListener("cancel", closePanel);
roomy.addEventListener("change", closePanel);

function openLinkedClaim() {
  const claim = document.getElementById(location.hash.slice(1));
  if (!claim?.matches(".claim")) return;
  document.querySelector('.filter [value="all"]').checked = true;
  claim.querySelector("details").open = true;
  claim.scrollIntoView();
}
addEventListener("hashchange", openLinkedClaim);
openLinkedClaim();

const map = document.querySelector(".map");

function trace(node) {
  const reached = new Set([node]);
  for (const line of map.querySelectorAll("path")) {
    const ends = line.dataset.ends.split(" ");
    line.classList.toggle("dim", Boolean(node) && !ends.includes(node));
    if (ends.includes(node)) ends.forEach((end) => reached.add(end));
  }
  for (const link of map.querySelectorAll("a")) {
    link.classList.toggle("dim", Boolean(node) && !reached.has(link.dataset.node));
  }
}
for (const name of ["mouseover", "focusin"]) {
  map?.addEventListener(name, (event) => trace(event.target.closest("a")?.dataset.node));
}
for (const name of ["mouseleave", "focusout"]) map?.addEventListener(name, () => trace());

// Not every browser lets a style sheet open <details> for print.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));
