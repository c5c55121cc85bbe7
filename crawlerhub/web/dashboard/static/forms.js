// Sending the forms that change something: once only, and without losing what was typed.
//
// `data-confirm`, on a button or its form, asks first. With `data-stay`, the page stays and shows the
// hub's answer as a notice. A form with a textarea stays until the hub has taken it.

import { ask, fieldsOf, notify, parse } from "./hub.js";
import { morph } from "./morph.js";

const sending = new Map(); // This holds each form that is under way, with its button.

/** `refresh` brings the page up to date after a form that stays on it. */
export function handleForms(refresh) {
  let repeated = false;
  // A quick hub has answered before the second click, which then lands on a new button or page.
  document.addEventListener("click", ({ detail }) => (repeated = detail > 1), { capture: true });

  document.addEventListener("submit", (event) => {
    const { target: form, submitter: button } = event;
    if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
    const question = button?.dataset.confirm ?? form.dataset.confirm;
    if (repeated || sending.has(form) || (question && !confirm(question))) return event.preventDefault();
    sending.set(form, button);
    button?.setAttribute("aria-busy", "true");
    if (form.hasAttribute("data-stay") || form.querySelector("textarea")) {
      event.preventDefault();
      send(form, button, refresh);
    }
  });

  // The page is in use again after Back, and after a navigation that the user has stopped.
  const releaseAll = () => [...sending.keys()].forEach(release);
  addEventListener("pageshow", ({ persisted }) => persisted && releaseAll());
  window.navigation?.addEventListener("navigateerror", releaseAll);
}

async function send(form, button, refresh) {
  const stays = form.hasAttribute("data-stay");
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? location.href;
  const fields = form.enctype === "multipart/form-data" ? new FormData(form, button) : fieldsOf(form, button);
  document.getElementById("unsent")?.remove();
  try {
    const response = await ask(address, fields, !stays);
    const text = await response.text();
    if (response.headers.has("Location")) {
      form.dispatchEvent(new CustomEvent("accepted", { detail: fields }));
      location.assign(response.headers.get("Location"));
    } else if (stays) {
      notify(text);
      await refresh();
    } else {
      morph(document.getElementById("main"), parse(text).getElementById("main"));
      document.querySelector("main [role=alert]")?.scrollIntoView({ block: "nearest" });
    }
  } catch (error) {
    if (stays) notify(error.message);
    else tellUnsent(form, error);
  }
  release(form);
}

function release(form) {
  sending.get(form)?.removeAttribute("aria-busy");
  sending.delete(form);
}

function tellUnsent(form, error) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const banner = make("p", { id: "unsent", className: "banner bad", role: "alert" });
  banner.append(make("span", { textContent: `Not saved, but your text is still here. ${error.message}` }));
  if (error.status === 401) {
    banner.append(make("a", { className: "button small", href: "/sign-in", target: "_blank", textContent: "Sign in" }));
  }
  form.before(banner);
  banner.scrollIntoView({ block: "nearest" });
}
