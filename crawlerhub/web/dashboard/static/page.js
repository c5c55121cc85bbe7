// What every page does: live updates, forms, and long searches.

import { handleForms } from "./forms.js";
import { ask, busy, notify, parse } from "./hub.js";
import { morph, morphKeepingInput } from "./morph.js";

const EVERY = 1500;
let latest = 0;

/** Reload a live region from the address in `data-live`, or else from the page's own. */
async function refresh() {
  const regions = [...document.querySelectorAll("[data-live]")];
  const source = (region) => region.dataset.live || location.href;
  const turn = ++latest;
  for (const address of new Set(regions.map(source))) {
    const fresh = parse(await (await ask(address)).text());
    if (turn !== latest) return;
    for (const region of regions) {
      const model = fresh.getElementById(region.id);
      if (model && source(region) === address) morphKeepingInput(region, model);
    }
    noteTicks();
  }
}

async function refreshOrTell() {
  const connection = document.getElementById("connection");
  try {
    await refresh();
    connection.textContent = "";
  } catch (error) {
    connection.textContent = `Not live. ${error.message.split(". ")[0]}`;
  }
}

async function keepLive() {
  if (!document.hidden) await refreshOrTell();
  setTimeout(keepLive, EVERY);
}

/** The hub searches for a short time in each request. Ask again until it finds something. */
async function searchFurther() {
  for (let link; (link = document.querySelector("[data-further]")); ) {
    const fresh = parse(await (await ask(link.href)).text());
    morph(document.getElementById("results"), fresh.getElementById("results"));
  }
  noteTicks();
}

async function load(region) {
  try {
    region.replaceChildren(...parse(await (await ask(region.dataset.load)).text()).body.childNodes);
  } catch (error) {
    region.firstElementChild.textContent = error.message;
  }
}

/** The checkboxes that choose the rows for a form, wherever in the page they are. */
function ticksOf(form) {
  return [...form.elements].filter((box) => box.matches("[type=checkbox][name]"));
}

function noteTicks() {
  for (const button of document.querySelectorAll("[data-needs-tick]")) {
    button.disabled = !ticksOf(button.form).some((box) => box.checked);
  }
}

document.addEventListener("change", ({ target }) => {
  if (target.hasAttribute("data-tick-all")) {
    for (const box of ticksOf(target.form)) box.checked = target.checked;
  }
  noteTicks();
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-back]")) history.back();
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape") {
    document.querySelector(".menu[open] summary")?.focus();
    document.querySelector(".menu[open]")?.removeAttribute("open");
  }
});

// The browser's Back button restores a page as it was left.
addEventListener("pageshow", noteTicks);

handleForms(refreshOrTell);
notify(document.getElementById("notice").textContent);
busy(null, searchFurther);
document.querySelectorAll("[data-load]").forEach(load);
if (document.querySelector("[data-live]")) setTimeout(keepLive, EVERY);
