params: {base: "http://127.0.0.1:8080"}
start: ${base}/index.html
fetch: {delay: 0, concurrency: 32}
pages:
  page:
    follow: {xpath: //a, allow: '\.html($|#)'}
    fields:
      title: //title
      headings: {xpath: "//*[self::h1 or self::h2 or self::h3]", many: true}
