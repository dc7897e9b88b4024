
// A link to a claim shows it, whatever the filter says.
function clearFilter() {
  if (linkedElement()?.matches(".claim")) document.querySelector('.filter [value="all"]').checked = true;
}
addEventListener("hashchange", clearFilter, { capture: true });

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

// Not every browser lets a style sheet open <details> for print. A ledger that is folded stays so.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open], #ledger)")];
  folded.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));
