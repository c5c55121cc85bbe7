# The Python manual: an item for each page. -a base=... names another release, or a copy.
params:
  base: https://docs.python.org/3
start: ${base}/index.html
scope:
  allow: ^${base}/
pages:
  page:
    follow: {css: a, allow: '\.html($|#)'}
    fields:
      title: [{css: h1, remove: .headerlink}, title]
      sections: {css: ".body h2", remove: .headerlink, many: true}
      defines: {css: "dt.sig[id]", attr: id, many: true}
