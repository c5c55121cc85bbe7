# Feeds, and their URLs. The format is described in samples.yaml.

- name: xml:base on an entry
  page: <feed xmlns="http://www.w3.org/2005/Atom"><entry xml:base="/posts/2024/"><link href="tea"/></entry></feed>
  type: application/atom+xml
  rule: {follow: entry link}
  links: [/posts/2024/tea]

- name: a warning after a whole feed
  page: "<?xml version=\"1.0\"?><rss><channel><item><title>Tea</title></item></channel></rss>\n<br />\n<b>Warning</b>: no cache"
  type: application/rss+xml
  rule: {each: item, fields: {title: title}}
  items: [{title: Tea}]

- name: a notice before a feed that is served as HTML
  page: "<br />\n<b>Notice</b>: no cache<br />\n<?xml version=\"1.0\"?><rss><channel><item><title><![CDATA[Tea]]></title><link>/p/1</link></item></channel></rss>"
  rule: {each: item, fields: {title: title, link: link}}
  items: [{title: Tea, link: /p/1}]

- name: xml:base nests, and holds however a URL is read
  page: >-
    <feed xmlns="http://www.w3.org/2005/Atom" xml:base="http://shop.test/博客/"><entry xml:base="2024/">
    <link href="tea" xml:base="03/"/><icon>i.png<x/></icon><id>mug</id>
    <content type="html">&lt;a href="cup"&gt;Cup&lt;/a&gt;</content></entry></feed>
  rule:
    each: entry
    fields:
      text: {css: link, attr: href}
      attr: {css: link, attr: href, as: url}
      path: {xpath: ./link/@href, as: url}
      own: {css: "id::text", as: url}
      whole: {css: id, as: url}
      less: {css: icon, remove: x, as: url}
      body: {css: content, markdown: true}
    follow: ["link::attr(href)", {css: id, method: POST}]
  items:
    - text: tea
      attr: &tea http://shop.test/%E5%8D%9A%E5%AE%A2/2024/03/tea
      path: *tea
      own: &mug http://shop.test/%E5%8D%9A%E5%AE%A2/2024/mug
      whole: *mug
      less: http://shop.test/%E5%8D%9A%E5%AE%A2/2024/i.png
      body: "[Cup](http://shop.test/%E5%8D%9A%E5%AE%A2/2024/cup)"
  links: [/%E5%8D%9A%E5%AE%A2/2024/03/tea, /%E5%8D%9A%E5%AE%A2/2024/mug]

- name: plain text before a feed that declares its encoding
  page: "Deprecated: f() in a.php\n<?xml version='1.0' encoding='big5'?><rss><channel><item><link>茶</link></item></channel></rss>"
  charset: big5
  rule: &links {each: item, fields: {link: link}}
  items: [{link: 茶}]

- name: junk on both sides of a feed with no declaration
  page: "<pre>trace</pre><rss version='2.0'><channel><item><link>a&b</link></item></channel></rss><script>a<b</script>\0"
  rule: *links
  items: &one [{link: a&b}]

- {name: two byte order marks, page: "\ufeff<?xml version='1.0'?><rss><item><link>a&amp;b</link></item></rss>", charset: utf-8-sig, rule: *links, items: *one}
- {name: a comment before the declaration, page: "<!-- cached --><?xml version='1.0'?><rss><item><link>a&b</link></item></rss>0", rule: *links, items: *one}
- {name: junk around other XML, page: "<b>Notice</b><?xml version='1.0'?><r><item><link>a&b</link></item></r><br>", type: text/xml, rule: *links, items: *one}
- {name: a feed cut by an error, page: "<br /><?xml version='1.0'?><rss><channel><item><link>a</link></item><br /><b>Fatal error</b>", rule: *links, failure: not well-formed XML}
- {name: a feed cut within its last tag, page: "<rss><item><link>a</link></item></rss", rule: *links, failure: not well-formed XML}
- {name: a feed cut after a quoted end, page: "<rss><item><link><![CDATA[</rss> a", rule: *links, failure: not well-formed XML}
- {name: a second feed is not junk, page: "<rss><item/></rss><br><rss><item/>", rule: *links, failure: not well-formed XML}
- {name: items after the root are not junk, page: "<rss><item/></rss><item/>", rule: *links, failure: not well-formed XML}
- {name: a warning in place of a feed, page: "<b>Warning</b>: no database<br />", type: text/xml, rule: *links, failure: not well-formed XML}

- name: a page that shows a feed is HTML
  page: "<h1>RSS</h1><textarea><?xml version='1.0'?><rss><channel/></rss></textarea>"
  rule: {fields: {title: h1}}
  items: [{title: RSS}]

- name: JSON that holds a feed is JSON
  page: "cb({\"title\":\"RSS\",\"xml\":\"<?xml version='1.0'?><rss><channel/></rss>\"})"
  rule: {fields: {title: title}}
  items: [{title: RSS}]

- name: xml:base at too many levels
  page: <feed><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><a xml:base="a"><link>b</link></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></a></feed>
  rule: {follow: link}
  failure: nested too deep
