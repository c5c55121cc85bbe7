// Colours lines of YAML: keys, quoted text and comments.

const TOKEN = /(?<comment>(?<=^|\s)#.*)|(?<quoted>(?<=^|[\s[{,])(?:'[^']*'|"(?:\\.|[^"\\])*"))|(?<key>(?<=^|[\s{,])[\p{L}_][\p{L}\d_-]*(?=:(?:\s|$)))/gu;

export function coloured(line) {
  const element = document.createElement("div");
  let end = 0;
  for (const found of line.matchAll(TOKEN)) {
    const span = document.createElement("span");
    span.className = Object.keys(found.groups).find((name) => found.groups[name]);
    span.textContent = found[0];
    element.append(line.slice(end, found.index), span);
    end = found.index + found[0].length;
  }
  element.append(`${line.slice(end)}\n`);
  return element;
}
