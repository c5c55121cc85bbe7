# Selecting and reading HTML. The format is described in samples.yaml.

- name: block edges, inline elements and hidden source
  page: "<div>a<p>b<i>c</i></p><p> </p><ul><li>d<li>e</ul>f<!--x--><style>p{}</style><noscript>n</noscript><br><br>g&nbsp;&nbsp;h</div>"
  rule: {fields: {text: div}}
  items: [{text: "a\nbc\nd\ne\nf\ng h"}]

- name: cells share a line, rows do not
  page: <table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>
  rule: {fields: {text: table}}
  items: [{text: "a b\nc"}]

- name: a script keeps its source
  page: "<script> a  <b>\n&amp; </script>"
  rule: {fields: {whole: script, own: "script::text", path: //script/text()}}
  items: [{whole: "a  <b>\n&amp;", own: "a  <b>\n&amp;", path: "a  <b>\n&amp;"}]

- name: own text and all text nodes
  page: "<p>\n <b>Price</b> 12 <i>€</i> net</p>"
  rule:
    fields:
      own: "p::text"
      owns: {css: "p::text", many: true}
      all: {css: "p ::text", many: true}
      both: {css: "b::text, i::text", many: true}
  items: [{own: "12", owns: ["12", net], all: [Price, "12", €, net], both: [Price, €]}]

- name: attributes that are missing, bare or padded
  page: <img><img alt><img alt=" a ">
  rule:
    fields:
      first: {css: img, attr: alt}
      each: {css: img, attr: alt, many: true}
      present: {css: "img::attr(alt)", many: true}
      path: {xpath: //img/@alt, many: true}
      upper: {css: "img:last-child", attr: ALT}
  items: [{first: "", each: [null, "", a], present: ["", a], path: ["", a], upper: a}]

- name: no match is null, or an empty list
  page: <p>x</p>
  rule: {fields: {a: h1, b: {css: h1, many: true}, c: [h1, h2], d: {css: h1, default: 0}}}
  items: [{a: null, b: [], c: null, d: 0}]

- name: zero and false end the fallbacks, and empty text does not
  page: <p>0</p><b></b><i>no</i>
  rule: {fields: {a: [{css: p, as: int}, i], b: [b, p], c: [{css: i, as: bool}, p]}}
  items: [{a: 0, b: "0", c: false}]

- name: an element that two selectors match is one match
  page: <p class="a">1</p><b>2</b><p>3</p>
  rule: {fields: {all: {css: "b, p, .a", many: true}}}
  items: [{all: ["1", "2", "3"]}]

- name: a row's descendants come before the row itself
  page: <div class="r">a<div>b</div></div><div class="r">c</div>
  rule: {each: .r, fields: {inner: div, slow: "div:contains('')", own: ., class: {attr: class}}}
  items: [{inner: b, slow: b, own: "a\nb", class: r}, {inner: c, slow: c, own: c, class: r}]

- name: siblings of a row, and the page from a row
  page: <h1>T</h1><dl><dt>a</dt><dd>1</dd><dt>b</dt><dd>2</dd></dl>
  rule: {each: dt, fields: {css: + dd, path: "./following-sibling::dd[1]", top: //h1, own: "::text"}}
  items: [{css: "1", path: "1", top: T, own: a}, {css: "2", path: "2", top: T, own: b}]

- name: scope, and a list of children
  page: <div><b>1</b><p><b>x</b></p><i>2</i></div>
  rule: {each: div, fields: {a: {css: "> b, > i", many: true}, b: ":scope > p > b", c: "> b::text"}}
  items: [{a: ["1", "2"], b: x, c: "1"}]

- name: modern selectors
  page: <ul><li>a<li class="X"><b>b</b><li data-k="Yes">c</ul>
  rule: {fields: {has: "li:has(> b)", not: "li:not(:first-child, .X)", case: "[data-k=yes i]"}}
  items: [{has: b, not: c, case: c}]

- name: XPath gives numbers, text and truth too
  page: <p> a </p><p>b<!-- note --></p>
  rule:
    fields:
      n: {xpath: count(//p)}
      text: {xpath: normalize-space(//p)}
      truth: {xpath: boolean(//h1)}
      last: (//p)[last()]
      comment: //comment()
      nan: {xpath: number(//p)}
      exslt: "//p[re:test(., '^b')]"
  items: [{n: 2, text: a, truth: false, last: b, comment: note, nan: null, exslt: b}]

- name: names and characters that XML forbids
  page: "<div @click='x' :a='1' a\"b=2 {x}=3><fb:like data-n='5'>a\x0bb</fb:like><!-- a -- b --><p hidden>\x01</p></div>"
  rule: {fields: {n: //fb:like/@data-n, text: //fb:like, bare: {xpath: "count(//p[@hidden])"}}}
  items: [{n: "5", text: a b, bare: 1}]

- name: XPath operators are not names
  page: <div><div>6</div><mod>4</mod></div>
  type: application/xml
  rule: {fields: {n: {xpath: "div div 2 + mod mod 3 * 2"}, any: {xpath: "count(* | */text())"}}}
  items: [{n: 5, any: 4}]

- name: remove leaves the page as it was for other fields
  page: <div>a <span class="ad">buy <b>now</b></span>b<p>c</p></div>
  rule:
    fields:
      text: {css: div, remove: ".ad, b"}
      html: {css: div, remove: "span:contains('buy')", html: true}
      nested: {css: div, remove: .ad, fields: {own: ./text(), bold: b}}
      whole: div
  items: [{text: "a b\nc", html: <div>a b<p>c</p></div>, nested: {own: a b, bold: null}, whole: "a buy nowb\nc"}]

- name: nested objects, of which incomplete ones are withheld
  page: <li><b>a</b><i>1</i></li><li><i>2</i></li>
  rule: {fields: {rows: {css: li, many: true, fields: {name: {css: b, required: true}, n: {css: i, as: int}}}}}
  items: [{rows: [{name: a, n: 1}]}]
  notes: {"rows.name: required": 1}

- name: a regex takes the first match that it finds something in
  page: <script>x=1</script><script>id=7; id=8</script><!-- build 42 -->
  rule:
    fields:
      one: {css: script, regex: 'id=(\d)'}
      all: {css: script, regex: 'id=(\d)', many: true, as: int}
      whole: {css: script, regex: 'id=\d'}
      source: {regex: 'build (\d+)'}
      none: {css: script, regex: 'y=(\d)'}
  items: [{one: "7", all: [7, 8], whole: id=7, source: "42", none: null}]

- name: a regex on a row searches the row's source
  page: <li data-id="1">a</li><li data-id="2">b</li>
  rule: {each: li, fields: {id: {regex: 'id="(\d)"'}}}
  items: [{id: "1"}, {id: "2"}]

- name: fields refine the groups of a regex
  page: "<pre>tea 3\nmug 12</pre>"
  rule: {each: {css: pre, regex: '(?P<name>[a-z]+) (?P<n>\d+)'}, fields: {n: {json: n, as: int}}}
  items: [{name: tea, n: 3}, {name: mug, n: 12}]

- name: rows of a regex with no names are markup
  page: <!--r--><b>a</b><!--/r--><!--r--><b>b</b><!--/r-->
  rule: {each: {regex: '<!--r-->(.*?)<!--/r-->'}, fields: {name: b}}
  items: [{name: a}, {name: b}]

- name: constants and templates
  page: <p>x</p>
  top: {params: {city: Oslo}}
  rule: {fields: {a: {value: 0}, b: {value: "${city}/${task}"}, c: {value: "${url}", regex: '(\w+)\.html'}, d: {value: "$${x}"}}}
  items: [{a: 0, b: Oslo/task, c: list, d: "${x}"}]

- name: labels with odd space, case, colons and markup
  page: <table><tr><td><b> Net&nbsp;weight ：</b></td><td>2 kg</td><th>Size</th><td>:</td><td>L</td></tr><tr><th>Weight</th><td>3</td></tr></table><dl><div><dt>Tag</dt><dd>a</dd><dd>b</dd></div></dl>
  rule: {fields: {net: {label: Net weight}, size: {label: "size:"}, w: {label: Weight}, tags: {label: Tag, many: true}, no: {label: Net}}}
  items: [{net: 2 kg, size: L, w: "3", tags: [a, b], no: null}]

- name: labels along the top, and within a layout table
  page: <table><tr><td><table><thead><tr><th>A</th><th>B</th></tr></thead><tr><td>1</td><td><a href="/b">2</a></td></tr></table></td><td>side</td></tr><tr><td><table><tr><td>C</td></tr></table></td></tr></table>
  rule: {fields: {a: {label: A}, b: {label: B, fields: {url: "a::attr(href)"}}}}
  items: [{a: "1", b: {url: /b}}]

- name: a label within each row
  page: <dl><dt>N</dt><dd>1</dd></dl><dl><dt>N</dt><dd></dd></dl>
  rule: {each: dl, fields: {n: {label: N}}}
  items: [{n: "1"}, {n: ""}]

- name: a table with column spans, short rows and a nested table
  page: <table><tr><td>A</td><td>B</td><td>B</td></tr><tr><td colspan="2">x</td><td><table><tr><td>in</td></tr></table></td></tr><tr><td rowspan="9">y</td></tr></table>
  rule: {fields: {rows: {css: table, table: true}}}
  items: [{rows: [{A: x, B: x, B 2: in}, {A: "y", B: null, B 2: null}]}]

- name: a table with two rows of headings, and headings in its rows
  page: <div><table><tr><th rowspan="2"></th><th colspan="2">Size</th></tr><tr><th>W</th><th>H</th></tr><tr><th>Mug</th><td>1</td><td>2</td></tr></table></div>
  rule: {each: {css: div, table: true}}
  items: [{column 1: Mug, Size W: "1", Size H: "2"}]

- name: fields name a table's columns
  page: <table><thead><tr><th>Unit price</th></tr></thead><tfoot><tr><td>9</td></tr></tfoot><tr><td>$4</td></tr></table>
  rule: {each: {css: table, table: true}, fields: {price: {json: '"Unit price"', as: int}}}
  items: [{price: 4}, {price: 9}]

- name: JSON-LD in lists, with several types, comments and raw line breaks
  page: "<script type='application/ld+json'>{broken</script><script type='Application/LD+JSON'>/*<![CDATA[*/[{\"@type\":[\"Thing\",\"http://schema.org/Product\"],\"name\":\"a\nb\",\"offers\":[{\"@type\":\"Offer\",\"price\":\"1.50\"},{\"@type\":\"Offer\",\"price\":2}]}]/*]]>*/</script>"
  rule: {fields: {name: {jsonld: Product, json: name}, prices: {jsonld: Offer, json: price, many: true, as: number}, none: {jsonld: Event}}}
  items: [{name: "a\nb", prices: [1.5, 2], none: null}]

- name: JavaScript as bundlers write it
  page: <script>window.__S__ = {a:!0,b:null,c:undefined,/* d */e:'it\'s true,',f:0x10,g:[.5,true],h:{i:false}}; go({})</script>
  rule: {fields: {all: {css: script, json: "@"}}}
  items: [{all: {a: true, b: null, c: null, e: "it's true,", f: 16, g: [0.5, true], h: {i: false}}}]

- name: rows from JSON in a script, an attribute or a string
  page: <script id="d">{"rows":[{"n":1},{"n":2}]}</script><div data-x="{&quot;a&quot;:[1]}"></div>
  rule: {each: {css: "#d", json: rows}, fields: {n: n}}
  items: [{n: 1}, {n: 2}]

- name: JSON in an attribute, and in a call to JSON.parse
  page: <div data-x="{&quot;a&quot;:[1]}"></div><script>s = JSON.parse("{\"a\":\"\\u00e9\"}")</script>
  rule: {fields: {a: {css: div, attr: data-x, json: a}, b: {css: script, json: a}}}
  items: [{a: [1], b: é}]

- name: where counts an element with no text
  page: <li>a<i></i></li><li>b</li>
  rule: {each: li, where: i, fields: {name: .}}
  items: [{name: a}]

- name: where with a regex needs the regex to match
  page: <li>a1</li><li>b</li>
  rule: {each: li, where: {css: li, regex: '\d'}, fields: {name: .}}
  items: [{name: a1}]

- name: a page that where refuses still gives its links
  page: <h1>x</h1><a href="/p">p</a>
  rule: {where: {xpath: boolean(//h2)}, fields: {title: h1}, follow: a}
  links: [/p]

- name: fail_if
  page: <div class="captcha"></div>
  rule: {fail_if: [.blocked, .captcha], fields: {title: h1}}
  failure: fail_if matched

- name: a row without a required field is withheld
  page: <li><b>a</b></li><li><b></b></li>
  rule: {each: li, fields: {name: {css: b, required: true}}}
  items: [{name: a}]
  notes: {"name: required, so its item is withheld": 1}

- name: a page left with no item has failed
  page: <p>x</p>
  rule: {fields: {name: {css: b, required: true}}}
  failure: "required field is empty: name"

- name: text that does not convert is counted
  page: <p>n/a</p><p>3</p><p></p>
  rule: {fields: {n: {css: p, many: true, as: int}, d: {css: p, as: date, default: never}}}
  items: [{n: [null, 3, null], d: never}]
  notes: {"n: not an integer": 1, "d: not a date": 1}

- name: an empty body gives an item of nulls
  page: ""
  rule: {fields: {title: h1}}
  items: [{title: null}]

- name: content after the end of the document
  page: <html><body></body></html><h1>late</h1>
  rule: {fields: {a: h1, b: /html/body/h1}}
  items: [{a: late, b: late}]

- name: a stylesheet's repeated and plain children
  page: <p>a</p><p>b</p>
  rule:
    fields: {first: p}
    xslt: |
      <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
        <xsl:template match="/"><r><item>
          <xsl:for-each select="//p"><p><xsl:value-of select="."/></p></xsl:for-each>
          <one><item>x</item></one><none/>
        </item></r></xsl:template>
      </xsl:stylesheet>
  items: [{p: [a, b], one: [x], none: "", first: a}]
