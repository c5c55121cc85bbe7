// The picker: sends clicks on the framed page to the hub, and shows what it makes of them.

import { ask, busy, fieldsOf, parse } from "./hub.js";
import { morph } from "./morph.js";
import { coloured } from "./yaml.js";

const NUMBER = "data-crawlerhub";
const TOUCH = matchMedia("(pointer: coarse)").matches;
const plain = document.getElementById("plain");
const pane = document.getElementById("window");
const frame = pane.querySelector("iframe");
const bar = document.getElementById("bar");
let steps = Promise.resolve();
let cursor = null;

const all = (selector) => [...frame.contentDocument.querySelectorAll(selector)];

/** Steps reach the hub in the order in which they were taken. */
function take(fields) {
  steps = steps.catch(() => {}).then(async () => {
    const fresh = parse(await (await ask(location.pathname, fields)).text());
    const shown = bar.dataset.frame;
    for (const id of ["bar", "panel", "save", "outcome"]) {
      morph(document.getElementById(id), fresh.getElementById(id));
    }
    if (bar.dataset.frame === shown) mark();
    else frame.contentWindow.location.replace(bar.dataset.frame);
    colourRule();
    // On a touch screen, a focused input would raise the keyboard over the page.
    const name = TOUCH ? null : document.querySelector(".naming input");
    (name ?? pane).focus({ preventScroll: true });
    name?.select();
  });
  return steps;
}

function select(element) {
  moveCursor(element, false);
  const fields = new URLSearchParams({ action: "click", number: element.getAttribute(NUMBER) });
  busy(null, () => take(fields));
}

function mark() {
  for (const tag of all("crawlerhub-tag")) tag.remove();
  for (const element of all(`[${NUMBER}-mark]`)) element.removeAttribute(`${NUMBER}-mark`);
  const elements = new Map(all(`[${NUMBER}]`).map((one) => [+one.getAttribute(NUMBER), one]));
  const labels = new Map();
  for (const { kind, label, numbers } of JSON.parse(bar.dataset.marks)) {
    const found = numbers.map((number) => elements.get(number)).filter(Boolean);
    for (const element of found) element.setAttribute(`${NUMBER}-mark`, kind);
    if (!label || !found[0]) continue;
    const [, earlier] = labels.get(found[0]) ?? [];
    labels.set(found[0], [kind, earlier ? `${earlier} · ${label}` : label]);
  }
  for (const [element, [kind, label]] of labels) pin(element, kind, label);
}

function pin(element, kind, label) {
  const { contentDocument: page, contentWindow: view } = frame;
  const { top, right } = element.getBoundingClientRect();
  const tag = page.createElement("crawlerhub-tag");
  tag.setAttribute(`${NUMBER}-kind`, kind);
  tag.textContent = label;
  tag.style.left = `${right + view.scrollX}px`;
  tag.style.top = `${top + view.scrollY}px`;
  page.documentElement.append(tag);
}

function moveCursor(element, visibly) {
  cursor?.removeAttribute(`${NUMBER}-cursor`);
  cursor = element;
  if (!visibly) return;
  cursor.setAttribute(`${NUMBER}-cursor`, "");
  cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
  document.getElementById("cursor").textContent = cursor.innerText?.slice(0, 200) || cursor.localName;
}

/** The arrow keys stop at images, and at elements with text of their own. */
function stops() {
  const says = (node) => node.nodeType === Node.TEXT_NODE && node.data.trim();
  const stop = (one) => one === cursor || one.localName === "img" || [...one.childNodes].some(says);
  return all(`body [${NUMBER}]`).filter((one) => stop(one) && one.getClientRects().length);
}

function steer(event) {
  const stride = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 10, PageUp: -10 };
  if (event.key in stride) {
    const list = stops();
    const index = Math.min(Math.max(list.indexOf(cursor) + stride[event.key], 0), list.length - 1);
    if (list[index]) moveCursor(list[index], true);
  } else if ((event.key === "Enter" || event.key === " ") && cursor) {
    select(cursor);
  } else {
    return;
  }
  event.preventDefault();
}

function restyle() {
  for (const style of all("style[media]")) style.disabled = plain.ariaPressed === "true";
  mark();
}

function colourRule() {
  const rule = document.getElementById("rule-text");
  rule.replaceChildren(...rule.textContent.trimEnd().split("\n").map(coloured));
}

function attach() {
  const page = frame.contentDocument;
  cursor = null;
  for (const kind of ["mousedown", "auxclick", "dragstart"]) {
    page.addEventListener(kind, (event) => event.preventDefault());
  }
  page.addEventListener("click", (event) => {
    event.preventDefault();
    const element = (event.target.closest("svg") ?? event.target).closest(`body [${NUMBER}]`);
    if (element) select(element);
  });
  page.addEventListener("mouseover", ({ target }) => target.setAttribute(`${NUMBER}-hover`, ""));
  page.addEventListener("mouseout", ({ target }) => target.removeAttribute(`${NUMBER}-hover`));
  frame.contentWindow.addEventListener("resize", mark);
  pane.dataset.ready = bar.dataset.frame;
  restyle();
}

document.querySelector("main").addEventListener("submit", (event) => {
  event.preventDefault();
  const { target: form, submitter: button } = event;
  const fields = fieldsOf(form, button);
  busy(button, async () => {
    if (form.id !== "save") return take(fields);
    await steps.catch(() => {});
    location.assign((await ask(form.action, fields)).headers.get("Location"));
  });
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector("[value=clear]")?.click();
  if (/^Arrow(Up|Down)$/.test(event.key) && event.target.matches(".naming input")) {
    pane.focus();
    steer(event);
  }
});

plain.addEventListener("click", () => {
  plain.ariaPressed = String(plain.ariaPressed !== "true");
  restyle();
});

pane.addEventListener("keydown", steer);
frame.addEventListener("load", attach);
if (frame.contentDocument.readyState === "complete" && all(`[${NUMBER}]`).length) attach();
colourRule();
