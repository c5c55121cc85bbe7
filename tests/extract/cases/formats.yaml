# Encodings, XML, JSON and CSV. The format is described in samples.yaml.

- {name: Big5 undeclared, page: <h1>臺灣高等法院公告事項</h1>, charset: big5, rule: &title {fields: {t: h1}}, items: [{t: 臺灣高等法院公告事項}]}
- {name: Shift_JIS undeclared, page: <h1>新着情報のお知らせ</h1>, charset: shift_jis, rule: *title, items: [{t: 新着情報のお知らせ}]}
- {name: EUC-KR undeclared, page: <h1>공지사항 안내</h1>, charset: euc_kr, rule: *title, items: [{t: 공지사항 안내}]}
- {name: Cyrillic undeclared, page: <h1>Новости компании</h1>, charset: cp1251, rule: *title, items: [{t: Новости компании}]}
- {name: GB18030 under a gbk label, page: <meta charset=gbk><h1>𠮷€</h1>, charset: gb18030, rule: *title, items: [{t: 𠮷€}]}
- {name: Windows characters under a Shift_JIS label, page: <h1>①髙</h1>, charset: cp932, type: text/html; charset=Shift_JIS, rule: *title, items: [{t: ①髙}]}
- {name: Windows characters under a Latin-1 label, page: <h1>“€”</h1>, charset: cp1252, type: text/html; charset=iso-8859-1, rule: *title, items: [{t: “€”}]}
- {name: a byte order mark beats the header, page: <h1>é</h1>, charset: utf-8-sig, type: text/html; charset=gbk, rule: *title, items: [{t: é}]}
- {name: UTF-16, page: <h1>é</h1>, charset: utf-16, rule: *title, items: [{t: é}]}
- {name: the header beats the page, page: <meta charset=gbk><h1>中文</h1>, type: text/html; charset="UTF-8", rule: *title, items: [{t: 中文}]}
- {name: an unknown label, page: <h1>é</h1>, type: text/html; charset=none, rule: *title, items: [{t: é}]}
- {name: a rule's gb2312 is as wide as a browser's, page: <h1>硚</h1>, charset: gbk, top: {fetch: {encoding: gb2312}}, rule: *title, items: [{t: 硚}]}
- {name: XHTML after a prolog, page: "<?xml version='1.0'?><!DOCTYPE html><html xmlns='http://www.w3.org/1999/xhtml'><h1>a&nbsp;b<br></h1>", type: application/xml, rule: *title, items: [{t: a b}]}
- {name: HTML served as JSON, page: <h1>x</h1>, type: application/json, rule: *title, items: [{t: x}]}
- {name: HTML after a warning, page: "Notice: a, b\nin c, d<h1>x</h1>", rule: *title, items: [{t: x}]}
- {name: HTML that starts with a bracket, page: "[1] <h1>x</h1>", rule: *title, items: [{t: x}]}
- {name: a PDF served as HTML, page: "%PDF-1.7 <h1>x</h1>", rule: *title, failure: "not a page: a PDF"}
- {name: binary data, page: "\0\0\0\x18ftypmp42\0\0", type: video/mp4, rule: *title, failure: "not a page: binary data (video/mp4)"}

- name: plain text
  page: "Hello, world\nHello, moon"
  type: text/plain
  rule: {fields: {who: {regex: 'Hello, (\w+)'}}}
  items: [{who: world}]

- name: RSS served as HTML, with prefixed elements
  page: "\n <?xml version='1.0' encoding='gbk'?><rss xmlns:atom='a' xmlns:dc='d' xmlns:media='m'><channel><item><atom:link href='/self'/><link>/p/1</link><dc:creator>张</dc:creator><media:content url='/i.jpg'/><pubDate>Mon, 04 Mar 2024 10:00:00 GMT</pubDate></item></channel></rss>"
  charset: gbk
  rule:
    each: item
    fields:
      link: link
      a: ./dc:creator
      b: ./creator
      c: creator
      d: dc|creator
      e: 'dc\:creator'
      image: ./media:content/@url
      date: {css: pubDate, as: datetime}
    follow: item > link
  items: [{link: /p/1, a: 张, b: 张, c: 张, d: 张, e: 张, image: /i.jpg, date: "2024-03-04T10:00:00+00:00"}]
  links: [/p/1]

- name: Atom by any prefix, with links and XHTML content
  page: <feed xmlns="http://www.w3.org/2005/Atom"><entry xml:lang="de"><link href="/e/1"/><content><div xmlns="http://www.w3.org/1999/xhtml"><p>a</p><p>b</p></div></content></entry></feed>
  rule: {each: //atom:entry, fields: {text: content, lang: {attr: "xml:lang"}, lang2: ./@xml:lang}, follow: entry link}
  items: [{text: "a\nb", lang: de, lang2: de}]
  links: [/e/1]

- name: a feed with the usual slips
  page: "<rss><item><title>Q&A&nbsp;&eacute;\x0b&amp;</title><x:y>1</x:y><d><![CDATA[<p>a &amp; b</p>]]></d></item></rss>"
  rule: {each: item, fields: {title: title, y: y, raw: d, text: {css: d, clean: [text]}}}
  items: [{title: Q&A é &, y: "1", raw: <p>a &amp; b</p>, text: a & b}]

- name: a feed that is cut short
  page: <rss><item><title>a</title></item><item><tit
  rule: {each: item, fields: {title: title}}
  failure: not well-formed XML

- name: XML keeps case, and its own entities
  page: <?xml version="1.0"?><!DOCTYPE r [<!ENTITY co "Acme">]><r><Name>&co; <b>x</b>Ltd</Name><name>n</name></r>
  type: text/plain
  rule: {fields: {a: Name, b: name, c: {css: Name, remove: b}, d: {css: name, html: true}}}
  items: [{a: Acme xLtd, b: n, c: Acme Ltd, d: <name>n</name>}]

- name: JMESPath, with types kept
  page: '{"a":[{"n":1,"t":["x"]},{"n":2.5,"t":[]}],"ok":false,"o":{},"a.b":" s "}'
  rule:
    fields:
      list: "a[*].n"
      many: {json: "a[].n", many: true}
      filtered: "a[?n > `1`].n | [0]"
      index: a.0.t
      ok: ok
      object: o
      dotted: a.b
      missing: length(nothing)
      digits: {json: "a[1].n", regex: '.*'}
  items: [{list: [1, 2.5], many: [1, 2.5], filtered: 2.5, index: [x], ok: false, object: {}, dotted: " s ", missing: null, digits: 2.5}]

- name: an array at the top, filtered by where
  page: '[{"n":0,"on":true},{"n":1,"on":false},{"n":2,"on":0},{"n":3}]'
  rule: {each: "@", where: "on", fields: {n: n}}
  items: [{n: 0}, {n: 2}]

- name: rows that are plain values, lists or keys
  page: '{"rows":[["a",1],["b",2]],"ids":[4,5]}'
  rule: {each: rows, fields: {name: "[0]", n: "[1]"}, follow: {json: ids, url: "/p/${value}"}}
  items: [{name: a, n: 1}, {name: b, n: 2}]
  links: [/p/4, /p/5]

- name: rows that are strings
  page: '{"tags":["a","b"]}'
  rule: {each: tags, fields: {tag: "@"}}
  items: [{tag: a}, {tag: b}]

- name: lists in a field with many stay lists
  page: '{"m":[[1,2],[3]]}'
  rule: {fields: {m: {json: m, many: true}}}
  items: [{m: [[1, 2], [3]]}]

- name: nested fields on JSON
  page: '{"a":{"x":"1"},"l":[{"x":1},{"x":2}]}'
  rule: {fields: {a: {json: a, fields: {n: {json: x, as: int}}}, l: {json: l, many: true, fields: {n: x}}}}
  items: [{a: {n: 1}, l: [{n: 1}, {n: 2}]}]

- name: values that JSON libraries refuse
  page: '{"big":123456789012345678901234567890,"nan":NaN,"inf":1e999,"half":"a\ud83d","nul":"a\u0000","id":9007199254740993}'
  rule: {fields: {all: "@"}}
  items: [{all: {big: "123456789012345678901234567890", nan: null, inf: null, half: "a\ufffd", nul: "a\ufffd", id: 9007199254740993}}]

- {name: JSONP, page: '/**/ cb_1({"n":1});', type: text/javascript, rule: &n {fields: {n: n}}, items: [{n: 1}]}
- {name: guarded JSON, page: ")]}',\n{\"n\":1}", rule: *n, items: [{n: 1}]}
- {name: JSON with a byte order mark, page: '{"n":"é"}', charset: utf-8-sig, type: text/plain, rule: *n, items: [{n: é}]}
- {name: a JavaScript object served as JSON, page: "{n:1,}", type: application/json, rule: *n, items: [{n: 1}]}
- {name: JSON that is cut short, page: '{"n":1,"rows":[{"a":1}', type: application/json, rule: *n, failure: not valid JSON}
- {name: JSON Lines, page: "{\"n\":1}\n{\"n\":2}\n", rule: {each: "@", fields: {n: n}}, items: [{n: 1}, {n: 2}]}
- {name: JSON Lines cut short, page: "{\"n\":1}\n{\"n\":{}", type: application/json, rule: *n, failure: not valid JSON}

- name: markup inside JSON
  page: '{"html":"<tr><td><a href=\"/p/1\">a</a></td></tr><tr><td>b</td></tr>"}'
  rule: {each: html, fields: {cells: {css: td, many: true}}, follow: {each: html, css: a}}
  items: [{cells: [a, b]}]
  links: [/p/1]

- name: CSV as Excel saves it
  page: "名称;Unit price;note\r\nTea;1,50;\"a;\r\nb\"\r\n\r\nMug;2;\r\n"
  charset: utf-8-sig
  type: application/octet-stream
  rule: {each: "@", fields: {name: 名称, price: {json: '"Unit price"', as: number}, note: note}}
  items: [{name: Tea, price: 1.5, note: "a;\r\nb"}, {name: Mug, price: 2, note: ""}]

- name: CSV needs no each, and may be served as HTML
  page: "name,Unit price\nTea,007\n"
  rule: {fields: {name: name, price: Unit price}}
  items: [{name: Tea, price: "007"}]

- name: CSV as one table
  page: "a\tb\n1\t2\t3\n4"
  type: text/tab-separated-values
  rule: {fields: {rows: "@"}}
  items: [{rows: [{a: "1", b: "2", column 3: "3"}, {a: "4", b: null, column 3: null}]}]

- name: CSV with an unclosed quote
  page: "a,b\n1,\"2\n3,4\n"
  type: text/csv
  rule: {fields: {a: a}}
  failure: not valid CSV

- name: the rule names the type
  page: "id\n1\n2"
  top: {fetch: {type: csv}}
  rule: {each: "[*]", fields: {id: id}}
  items: [{id: "1"}, {id: "2"}]

- name: objects are items as they are, where the type reads nothing else
  page: '{"rows":[{"a":1,"b":{"c":2}},3]}'
  rule: {each: rows}
  items: [{a: 1, b: {c: 2}}]
