"""The JavaScript with which the worker reads and moves a page, with its shadow roots and frames."""

# It gives the document, and all open shadow roots and frames of its origin, at any depth.
_ROOTS = """const roots = [document];
    for (const root of roots)
        for (const element of root.querySelectorAll('*'))
            roots.push(...[element.shadowRoot, element.contentDocument].filter(Boolean));
    const all = css => roots.flatMap(root => [...root.querySelectorAll(css)]);
    const text = () => roots.map(root => (root.documentElement ?? root).textContent).join();
"""
_USABLE = """element => element.checkVisibility({visibilityProperty: true})
    && !element.matches(':disabled, [aria-disabled=true]')"""


def _with_roots(body: str) -> str:
    return f"async limit => {{ {_ROOTS} {body} }}"


LOADED = _with_roots("""
    for (const frame of all('iframe[loading=lazy]')) frame.loading = 'eager';
    return document.readyState == 'complete';
""")
SIZE = _with_roots("return all('*').length + ' ' + text().length;")
TEXT = _with_roots("return location.href + text() + all('a[href], area[href]').join();")
CLICKABLE = f"elements => elements.some({_USABLE})"
CLICK = f"""elements => {{
    const button = elements.find({_USABLE});
    const options = {{bubbles: true, cancelable: true, composed: true, view: window}};
    button?.dispatchEvent(new MouseEvent('click', options));
    return Boolean(button);
}}"""
# A list may scroll in a box of its own. One that is at its end already must move to notice.
SCROLL = _with_roots("""
    const boxes = all('*').filter(box =>
        box.scrollHeight > box.clientHeight && /auto|scroll/.test(getComputedStyle(box).overflowY));
    for (const share of [0.5, 1]) {
        for (const box of [...roots.map(root => root.scrollingElement), ...boxes])
            box?.scrollTo({top: share * (box.scrollHeight - box.clientHeight),
                behavior: 'instant'});
        await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    }
    for (const root of roots) root.defaultView?.dispatchEvent(new Event('scroll'));
""")
# It gives the page's HTML, or null if that is longer than the limit. A shadow root is written in
# its declarative form. So are the bodies of visible frames, after all of the page's own elements,
# which are then the first matches.
# The page itself is not changed, as its scripts would notice.
HTML = _with_roots("""
    const inert = document.implementation.createHTMLDocument();
    const declared = html => `<template shadowrootmode="open">${html}</template>`;
    const links = ['href', 'src', 'action', 'formaction', 'poster'];
    const moved = element => element.baseURI != document.baseURI
        ? links.filter(name => element.getAttribute(name)?.trim()) : [];
    const framed = element => {
        const body = element.contentDocument?.body;
        if (!body?.hasChildNodes() || !element.checkVisibility()) return '';
        const holder = inert.createElement('frame-content');
        holder.setAttribute('for', element.id || element.name);
        const html = body.localName == 'frameset' ? frames(body) : inner(body);
        const end = '</frame-content>';
        return holder.outerHTML.slice(0, -end.length) + declared(html) + end;
    };
    // Only within SVG does the parser keep the elements of a frameset in a page that has a body.
    const frames = set => {
        const own = [...set.querySelectorAll('frame')];
        const tags = own.map(frame => shell(frame).outerHTML.replace(/>$/, '/>'));
        return `<svg><frameset>${tags.join('')}</frameset></svg>`;
    };
    const shell = element => {
        const copy = inert.importNode(element);
        for (const name of moved(element))
            copy.setAttribute(name, URL.parse(copy.getAttribute(name), element.baseURI) ?? '');
        return copy;
    };
    // These are the elements for which `outerHTML` would not do.
    const special = new Set();
    for (const element of all('*'))
        if (element.shadowRoot || element.contentDocument || moved(element).length)
            for (let one = element; one && !special.has(one); one = one.parentElement)
                special.add(one);
    const inner = parent => [...parent.childNodes].map(outer).join('');
    const outer = node => {
        if (!special.has(node))
            return node.outerHTML ?? new XMLSerializer().serializeToString(node);
        if (node.localName == 'frameset') return `<body>${frames(node)}</body>`;
        const tags = shell(node).outerHTML, end = `</${node.localName}>`;
        if (!tags.endsWith(end)) return tags;
        const shadow = node.shadowRoot ? declared(inner(node.shadowRoot)) : '';
        return tags.slice(0, -end.length) + shadow + inner(node) + end;
    };
    const html = [document.doctype, document.documentElement].filter(Boolean).map(outer).join('')
        + all('iframe, frame').map(framed).join('');  // The parser puts these into the body.
    return limit && html.length > limit ? null : html;
""")
