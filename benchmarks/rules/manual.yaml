params: {base: "http://127.0.0.1:8080"}
start: ${base}/index.html
fetch: {delay: 0, concurrency: 32}
pages:
  page:
    follow: {css: a, allow: '\.html($|#)'}
    fields:
      title: title
      headings: {css: "h1, h2, h3", many: true}
