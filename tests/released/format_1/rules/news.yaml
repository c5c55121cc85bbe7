extends: _common.yaml
start: http://news.test/
pages:
  front:
    follow: {css: a, to: story}
  story:
    fields:
      title: h1
      author: .author
      mistake: h2
