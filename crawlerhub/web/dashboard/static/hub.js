// Talking to the hub, and putting its answers into the page.

/**
 * The response to a request, or an Error that holds the hub's message and the `status`.
 *
 * A request that is to `leave` gets the address of the next page, or else a whole page to show.
 */
export async function ask(address, body, leave = false) {
  const headers = { "X-Dashboard": leave ? "leave" : "1" };
  const response = await fetch(address, { method: body ? "POST" : "GET", body, headers }).catch(() => {
    throw new Error("The hub does not answer. Try again when it is back.");
  });
  const { ok, status } = response;
  const type = response.headers.get("Content-Type") ?? "";
  if (ok) return response;
  const text = await response.clone().text();
  if (leave && type.startsWith("text/html") && parse(text).getElementById("main")) return response;
  // The dashboard words its errors as plain text. Any other comes from elsewhere, such as a proxy.
  const foreign = `The hub does not answer (HTTP ${status}). Try again when it is back.`;
  const message = type.startsWith("application/json") ? JSON.parse(text).error : type.startsWith("text/plain") && text;
  throw Object.assign(new Error(message || foreign), { status });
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
