# The PostgreSQL manual: an item for each page. -a base=... names another release, or a copy.
params:
  base: https://www.postgresql.org/docs/current
start: ${base}/index.html
scope:
  allow: ^${base}/
pages:
  page:
    follow: {css: a, allow: '\.html($|#)'}
    fields:
      title: [".navheader th", title]
      up: {css: "a[accesskey=u]", attr: title}
      text: {css: "#docContent", remove: ".navheader, .navfooter"}
