// The page in the picker's frame: marking its elements, and picking them by mouse or keyboard.

const NUMBER = "data-crawlerhub";
const plain = document.getElementById("plain");
const pane = document.getElementById("window");
const frame = pane.querySelector("iframe");
const bar = document.getElementById("bar");
let shown = bar.dataset.frame;
let cursor = null;
let picked;

const all = (selector) => [...frame.contentDocument.querySelectorAll(selector)];

/** `onPick` gets an element's number, and the part of its text that was dragged over. */
export function watchFrame(onPick) {
  picked = onPick;
  plain.addEventListener("click", () => {
    plain.ariaPressed = String(plain.ariaPressed !== "true");
    restyle();
  });
  pane.addEventListener("keydown", steer);
  frame.addEventListener("load", attach);
  if (frame.contentDocument.readyState === "complete") attach();
}

/** Show the page and the marks that the bar now names. */
export function updateFrame() {
  pane.hidden = !bar.dataset.frame;
  if (bar.dataset.frame === shown) return mark();
  shown = bar.dataset.frame;
  delete pane.dataset.ready;
  if (shown) frame.contentWindow.location.replace(shown);
}

export function steer(event) {
  const stride = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 10, PageUp: -10 };
  if (event.key in stride) {
    const list = stops();
    const index = Math.min(Math.max(list.indexOf(cursor) + stride[event.key], 0), list.length - 1);
    if (list[index]) moveCursor(list[index], true);
  } else if ((event.key === "Enter" || event.key === " ") && cursor) {
    pick(cursor, "");
  } else {
    return;
  }
  event.preventDefault();
}

function pick(node, part) {
  const around = node.nodeType === Node.ELEMENT_NODE ? node : node.parentElement;
  const element = (around.closest("svg") ?? around).closest(`body [${NUMBER}]`);
  if (!element) return;
  moveCursor(element, false);
  picked(element.getAttribute(NUMBER), part);
}

function mark() {
  if (!pane.dataset.ready) return;
  for (const tag of all("crawlerhub-tag")) tag.remove();
  for (const element of all(`[${NUMBER}-mark]`)) element.removeAttribute(`${NUMBER}-mark`);
  const elements = new Map(all(`[${NUMBER}]`).map((one) => [+one.getAttribute(NUMBER), one]));
  const labels = new Map();
  for (const { kind, label, numbers } of JSON.parse(bar.dataset.marks)) {
    const found = numbers.map((number) => elements.get(number)).filter(Boolean);
    for (const element of found) element.setAttribute(`${NUMBER}-mark`, kind);
    if (!label || !found[0]?.getClientRects().length) continue;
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

function restyle() {
  for (const style of all("style[media]")) style.disabled = plain.ariaPressed === "true";
  mark();
}

function attach() {
  const page = frame.contentDocument;
  if (!page?.documentElement?.hasAttribute(NUMBER)) return;
  cursor = null;
  for (const kind of ["auxclick", "dragstart"]) page.addEventListener(kind, (event) => event.preventDefault());
  // A double click would select a word, and a form's control would open.
  page.addEventListener("mousedown", (event) => {
    if (event.detail > 1 || event.target.closest("input, select, textarea")) event.preventDefault();
  });
  page.addEventListener("click", (event) => {
    event.preventDefault();
    const selection = page.getSelection();
    const range = selection.isCollapsed ? null : selection.getRangeAt(0);
    const part = range?.toString().trim() ?? "";
    pick(part ? range.commonAncestorContainer : event.target, part);
    selection.removeAllRanges();
  });
  page.addEventListener("mouseover", ({ target }) => target.setAttribute(`${NUMBER}-hover`, ""));
  page.addEventListener("mouseout", ({ target }) => target.removeAttribute(`${NUMBER}-hover`));
  frame.contentWindow.addEventListener("resize", mark);
  pane.dataset.ready = shown;
  restyle();
  all(`[${NUMBER}-mark]`).find((one) => one.getClientRects().length)?.scrollIntoView({ block: "center", container: "nearest" });
}
