// Changing a part of the page into a newer copy of it, without disturbing whoever is using it.

// The user and the scripts set these attributes, so the hub's copy never has them.
const LOCAL = ["open", "aria-busy"];
const CONTROLS = "input:not([type=hidden]), textarea, select, button, a, details, summary, [tabindex]";

/**
 * Make a node like another by changing only what differs, so focus and selection survive.
 *
 * An element with an id is kept wherever it moves to. One with `data-drawn` is left to its script.
 */
export function morph(root, model) {
  const byId = new Map([...root.querySelectorAll("[id]")].map((node) => [idOf(node), node]));
  const focused = document.activeElement;

  function update(node, model) {
    if (node.nodeType !== Node.ELEMENT_NODE) {
      if (node.data !== model.data) node.data = model.data;
    } else if (!node.hasAttribute("data-drawn")) {
      copyAttributes(node, model);
      updateChildren(node, [...model.childNodes]);
    }
  }

  function updateChildren(node, models) {
    let next = node.firstChild;
    for (const wanted of models) {
      const alike = next?.nodeName === wanted.nodeName && !idOf(next) ? next : null;
      const match = (idOf(wanted) ? byId.get(idOf(wanted)) : alike) ?? wanted.cloneNode();
      byId.delete(idOf(wanted));
      // Moving a node costs it its scroll position, so those in its way make room instead.
      if (match.parentNode === node) while (next !== match) next = dropped(next);
      else node.insertBefore(match, next);
      update(match, wanted);
      next = match.nextSibling;
    }
    while (next) next = dropped(next);
  }

  update(root, model);
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/** Like `morph`, but ticks, typed text and the focus follow their controls, even without ids. */
export function morphKeepingInput(root, model) {
  const before = new Map([...controlsOf(root)].map(([key, control]) => [key, stateOf(control)]));
  morph(root, model);
  for (const [key, control] of controlsOf(root)) restore(control, before.get(key) ?? {});
}

/** Each control by what it is for, since its element may come to stand for another row's. */
function controlsOf(root) {
  const seen = new Map();
  const keyed = (control) => {
    const value = control.matches("button, [type=checkbox], [type=radio]") && control.value;
    const target = control.href ?? control.form?.getAttribute("action");
    const purpose = JSON.stringify([control.nodeName, control.id, control.name, value, target]);
    seen.set(purpose, (seen.get(purpose) ?? 0) + 1);
    return [purpose + seen.get(purpose), control];
  };
  return new Map([...root.querySelectorAll(CONTROLS)].map(keyed));
}

/** What the user has done to a control. */
function stateOf(control) {
  const { checked, defaultChecked, value, defaultValue, open, selectionStart, selectionEnd } = control;
  return {
    checked: checked === defaultChecked ? undefined : checked,
    value: value === defaultValue ? undefined : value,
    open,
    selection: selectionStart == null ? null : [selectionStart, selectionEnd],
    focused: control === document.activeElement,
  };
}

function restore(control, state) {
  const set = (name, value) => value === undefined || control[name] === value || (control[name] = value);
  if (control.matches("[type=checkbox], [type=radio]")) set("checked", state.checked ?? control.defaultChecked);
  else if (control.matches("input:not([type=file]), textarea, select")) set("value", state.value ?? control.defaultValue);
  else set("open", state.open);
  if (state.focused && control !== document.activeElement) {
    control.focus({ preventScroll: true });
    if (state.selection) control.setSelectionRange(...state.selection);
  }
}

function idOf(node) {
  // A form's `id` property gives its field of that name, if it has one.
  const id = node.getAttribute?.("id");
  return id ? `${node.nodeName}#${id}` : null;
}

function copyAttributes(node, model) {
  for (const { name } of [...node.attributes]) {
    if (!LOCAL.includes(name) && !model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
}

function dropped(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}
