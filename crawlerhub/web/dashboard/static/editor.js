// The rule editor: a plain textarea over a coloured copy of its text, checked as it is typed.

import { ask, busy, fieldsOf, parse } from "./hub.js";
import { coloured } from "./yaml.js";

const PAUSE = 350;
const form = document.getElementById("rules");
const { text, stored, page } = form.elements;
const lines = form.querySelector(".lines");
const verdict = document.getElementById("verdict");
const result = document.getElementById("result");
const stale = document.getElementById("stale");
const preview = document.getElementById("preview");
let timer;
let latest = 0;
let saved = form.hasAttribute("data-unsaved") ? null : text.defaultValue;
let shown;
let previewing = false;

function draw() {
  lines.replaceChildren();
  for (const line of text.value.split("\n")) lines.append(coloured(line));
}

async function check() {
  const checked = text.value;
  const { problem, line, types } = await ask(form.dataset.check, fieldsOf(form)).then(
    (answer) => answer.json(),
    (error) => ({ problem: `Not checked. ${error.message}` }),
  );
  if (checked !== text.value) return;
  verdict.className = problem ? "bad" : "good";
  verdict.textContent = problem ? `${line ? `Line ${line}: ` : ""}${problem}` : "No errors";
  text.setAttribute("aria-invalid", Boolean(problem));
  if (line) (lines.children[line - 1] ?? lines.lastChild).classList.add("wrong");
  if (problem) return noteStale();
  const options = types.map((type) => new Option(type, type, false, type === page.value));
  page.replaceChildren(page.options[0], ...options);
  if (followsTyping()) await show(preview);
}

/** A stored page costs no request to the site, so its preview is made again after each edit. */
function followsTyping() {
  return previewing && stored.value !== "0";
}

async function show(button) {
  const asked = text.value;
  const turn = ++latest;
  let parts;
  previewing = button === preview;
  try {
    const answer = await ask(button.dataset.ask, fieldsOf(form));
    parts = parse(await answer.text()).body.childNodes;
  } catch (error) {
    const message = document.createElement("p");
    message.className = "padded bad wrap";
    message.textContent = error.message;
    parts = [message];
  }
  if (turn !== latest) return;
  result.replaceChildren(...parts);
  result.hidden = false;
  shown = asked;
  noteStale();
}

function noteStale() {
  stale.hidden = result.hidden || shown === text.value;
}

function keepIndent(event) {
  const line = text.value.slice(0, text.selectionStart).split("\n").at(-1);
  const indent = line.match(/^ */)[0] + (line.endsWith(":") ? "  " : "");
  // Unlike setting the value, this keeps the browser's undo history.
  if (document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
}

function noteSource() {
  for (const label of form.querySelectorAll(".live")) label.hidden = stored.value !== "0";
}

text.addEventListener("input", () => {
  draw();
  if (!followsTyping()) noteStale();
  clearTimeout(timer);
  timer = setTimeout(() => busy(null, check), PAUSE);
});

form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  if (event.ctrlKey || event.metaKey || event.target.matches("#trial input")) {
    event.preventDefault();
    preview.click();
  } else if (event.target === text) {
    keepIndent(event);
  }
});

form.addEventListener("click", ({ target }) => {
  if (target.dataset.ask) busy(target, () => show(target));
});

stored.addEventListener("change", () => {
  noteSource();
  if (stored.value !== "0") preview.click();
});

form.addEventListener("accepted", ({ detail: fields }) => (saved = fields.get("text")));

addEventListener("beforeunload", (event) => {
  if (text.value !== saved) event.preventDefault();
});

previewing = stored.value !== "0";
draw();
noteSource();
busy(null, check);
