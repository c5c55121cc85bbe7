// Talking to the hub, and putting its answers into the page.

/** The response to a request, or an Error that holds the hub's message. */
export async function ask(address, body) {
  const options = { method: body ? "POST" : "GET", body, headers: { "X-Dashboard": "1" } };
  const response = await fetch(address, options).catch(() => {
    throw new Error("The hub does not answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** A form's fields, with those of the button that sent it. */
export function fieldsOf(form, button) {
  return new URLSearchParams(new FormData(form, button));
}

export function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

let fading;

export function notify(message) {
  const notice = document.getElementById("notice");
  notice.textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => notice.replaceChildren(), 4000 + 50 * message.length);
}

/** Show on a button that its work is under way, and show what went wrong with it. */
export async function busy(button, work) {
  if (button?.hasAttribute("aria-busy")) return;
  button?.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    notify(error.message);
  } finally {
    button?.removeAttribute("aria-busy");
  }
}

/** Make a node like another by changing only what differs, so focus and selection survive. */
export function morph(node, model) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== model.data) node.data = model.data;
    return;
  }
  for (const { name } of [...node.attributes]) {
    if (name !== "open" && !model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  morphChildren(node, model);
}

function morphChildren(node, model) {
  const kind = (child) => `${child.nodeName}#${child.id ?? ""}`;
  let next = node.firstChild;
  for (const wanted of [...model.childNodes]) {
    let match = next;
    // A node further on counts as the same one only if its id matches.
    while (wanted.id && match && kind(match) !== kind(wanted)) match = match.nextSibling;
    if (!match || kind(match) !== kind(wanted)) {
      node.insertBefore(wanted, next);
      continue;
    }
    while (next !== match) next = dropped(next);
    morph(match, wanted);
    next = match.nextSibling;
  }
  while (next) next = dropped(next);
}

function dropped(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}
