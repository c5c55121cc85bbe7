// The picker: sends each step to the hub, and shows what it makes of them.

import { steer, updateFrame, watchFrame } from "./frame.js";
import { ask, busy, fieldsOf, notify, parse } from "./hub.js";
import { morph } from "./morph.js";
import { coloured } from "./yaml.js";

const TOUCH = matchMedia("(pointer: coarse)").matches;
const SELECTING = ["click", "widen", "piece", "heading"];
const main = document.querySelector("main");
const pane = document.getElementById("window");
const bar = document.getElementById("bar");
let steps = Promise.resolve();
let waiting = 0;

/** Steps reach the hub in the order in which they were taken. */
function queue(work) {
  waiting++;
  steps = steps.catch(() => {}).then(work).finally(() => --waiting || resetParts());
  return steps;
}

async function show(response) {
  const fresh = parse(await response.text());
  for (const id of ["bar", "unclickable", "panel", "save", "outcome"]) {
    morph(document.getElementById(id), fresh.getElementById(id));
  }
  if (bar.dataset.told) notify(bar.dataset.told);
  updateFrame();
  draw();
}

function draw() {
  const rule = document.getElementById("rule-text");
  rule.replaceChildren(...rule.textContent.trimEnd().split("\n").map(coloured));
  for (const input of document.querySelectorAll("[data-keep]")) {
    const typed = sessionStorage.getItem(keyOf(input)) ?? input.defaultValue;
    if (input.value !== typed) input.value = typed;
    checkName(input);
  }
}

/** Once no step is under way, the list's ticks and types are the rule's, even after a refusal. */
function resetParts() {
  for (const box of document.querySelectorAll(".parts [type=checkbox]")) box.checked = box.defaultChecked;
  for (const list of document.querySelectorAll(".parts select")) list.selectedIndex = 0;
}

/** What is typed but not yet sent is kept under this key, so that it outlasts a reload. */
function keyOf(input) {
  return `${location.pathname} ${input.id}`;
}

function checkName(input) {
  if (!input.hasAttribute("data-name")) return;
  const name = input.value.trim().split(/\s+/).join("_");
  const ticked = [...document.querySelectorAll(".parts li:not(.unticked) [data-name]")];
  let problem = "";
  if (name === input.defaultValue || !name) problem = "";
  else if (bar.dataset.reserved.split(" ").includes(name)) problem = `The name ${name} is reserved. Choose another.`;
  else if (ticked.some((other) => other.defaultValue === name)) problem = `This page has a field ${name} already.`;
  else if (!/^\p{L}[\p{L}\p{N}_-]*$/u.test(name)) problem = "Begin with a letter, and use letters, digits, _ and -.";
  input.setCustomValidity(problem);
  input.form.querySelector(".refusal").textContent = problem;
}

function focusAfter(action) {
  if (SELECTING.includes(action)) {
    document.getElementById("panel").scrollTop = 0;
    // On a touch screen, a focused input would raise the keyboard over the page.
    const name = TOUCH ? null : document.querySelector(".naming input");
    (name ?? pane).focus({ preventScroll: true });
    name?.select();
  } else if (document.activeElement === document.body) {
    pane.focus({ preventScroll: true });
  }
}

function send(form, button) {
  const fields = fieldsOf(form, button);
  const kept = [...form.querySelectorAll("[data-keep]")].map(keyOf);
  busy(button, () => queue(async () => {
    const response = await ask(location.pathname, fields);
    for (const key of kept) sessionStorage.removeItem(key);
    document.getElementById("pages").open = false;
    await show(response);
    focusAfter(fields.getAll("action").pop());
  }));
}

function save(form, button) {
  const fields = fieldsOf(form, button);
  busy(button, () => queue(async () => {
    const response = await ask(form.getAttribute("action"), fields, true);
    if (response.headers.has("Location")) location.assign(response.headers.get("Location"));
    else await show(response);
  }));
}

watchFrame((number, text) => busy(null, () => queue(async () => {
  await show(await ask(location.pathname, new URLSearchParams({ action: "click", number, text })));
  focusAfter("click");
})));

main.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (form.id === "outdated") return;
  event.preventDefault();
  // Enter in such a form's box is a change as well, which has sent it.
  if (!form.hasAttribute("data-on-change")) (form.id === "save" ? save : send)(form, button);
});

main.addEventListener("change", ({ target: { form } }) => {
  if (form?.hasAttribute("data-on-change") && form.checkValidity()) send(form, null);
});

main.addEventListener("input", ({ target }) => {
  if (!target.hasAttribute("data-keep")) return;
  sessionStorage.setItem(keyOf(target), target.value);
  checkName(target);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector("[value=clear]")?.click();
  if (/^Arrow(Up|Down)$/.test(event.key) && event.target.matches(".naming input")) {
    pane.focus();
    steer(event);
  }
});

draw();
// A new name that was typed before a reload has not been sent yet.
for (const input of document.querySelectorAll(".parts [data-keep]")) {
  if (input.value !== input.defaultValue && input.checkValidity()) send(input.form, null);
}
