# Lists of images. The format is described in samples.yaml.

- name: a srcset is a list, not one URL
  page: <img srcset="/i/a.jpg 1x, /i/b.jpg 2x">
  rule: {follow: {css: img, attr: srcset}}
  links: [/i/b.jpg]

- name: a srcset stays text, and as a URL is its largest image
  page: <img data-srcset="a.jpg 1200w,b.jpg 800w" srcset="c.jpg 2x"><link imagesrcset="d.jpg, e.jpg 1.5x">
  rule:
    fields:
      text: {css: img, attr: data-srcset}
      attr: {css: img, attr: data-srcset, as: url}
      pseudo: {css: "img::attr(srcset)", as: url}
      path: {xpath: //link/@imagesrcset, as: url}
      file: {css: img, attr: srcset, download: true}
      picked: {css: img, attr: data-srcset, regex: '([\w.]+) 800w', as: url}
    follow: ["img::attr(data-srcset)", //img/@srcset]
  items:
    - text: a.jpg 1200w,b.jpg 800w
      attr: http://shop.test/cat/a.jpg
      pseudo: http://shop.test/cat/c.jpg
      path: http://shop.test/cat/e.jpg
      file: http://shop.test/cat/c.jpg
      picked: http://shop.test/cat/b.jpg
  links: [/cat/a.jpg, /cat/c.jpg]

- name: commas within the URLs of a srcset, placeholders and bad sizes
  page: |-
    <img srcset="/w_90,h_90/a.jpg 90w,
      /w_100,h_100/a.jpg 100w,">
    <img srcset="/b,1.jpg"><img srcset="/c.jpg .5x, /d.jpg">
    <img srcset="data:image/gif;base64,R0lG 2x, /e.jpg 1x"><img srcset="/f.jpg big (1, 2), /g.jpg 1x">
    <img srcset=""><img srcset=" , "><img srcset="data:image/gif;base64,R0lG">
  rule: {follow: {css: img, attr: srcset}}
  links: ["/w_100,h_100/a.jpg", "/b,1.jpg", /d.jpg, /e.jpg, /g.jpg]

- name: elsewhere, only several sized images make a srcset
  page: '{"set": "/a.jpg 1x, /b.jpg 2x", "search": "/s?q=zoom 2x"}'
  rule: {follow: [set, search]}
  links: [/b.jpg, "/s?q=zoom%202x"]
