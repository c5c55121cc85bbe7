# Pages whose text, numbers or dates are easily misread (model-labelled). The format is that of
# samples.yaml.

- name: an icon's title is not text
  page: <h1><svg><title>star icon</title></svg>Tea</h1>
  rule: {fields: {name: h1}}
  items: [{name: Tea}]

- name: cents in a sup
  page: <p><sup>$</sup>24<sup>95</sup> a box</p>
  rule: {fields: {price: {css: p, as: number}}}
  items: [{price: 24.95}]

- name: a footnote mark after a number
  page: <table><tr><th>People</th><td>4,210<sup>3</sup></td></tr></table>
  rule: {fields: {people: {label: People, as: number}}}
  items: [{people: 4210}]
  notes: {'people: guessed whether a mark is decimal or groups thousands; set `locale`': 1}

- name: an old and a new price are two numbers
  page: <p><del>199</del> <ins>149</ins> kr</p>
  rule: {fields: {first: {css: p, as: number}}}
  items: [{first: 199}]

- name: a space after the decimal mark
  page: <p id="a">$ 7. 45</p><p id="b">2.416, 80 €</p>
  rule: {fields: {a: {css: "#a", as: number}, b: {css: "#b", as: number}}}
  items: [{a: 7.45, b: 2416.8}]

- name: a currency sign as the decimal mark
  page: <p>19€99</p>
  rule: {fields: {price: {css: p, as: number, locale: fr}}}
  items: [{price: 19.99}]

- name: Chinese multipliers in a row
  page: <p>1.2万亿</p><p>2.5千万</p><p>5百万</p><p>3千</p>
  rule: {fields: {n: {css: p, many: true, as: number}}}
  items: [{n: [1200000000000, 25000000, 5000000, 3000]}]

- name: w for ten thousand on a Chinese site
  page: <p>1.2w</p><p>3.5W+</p>
  top: {locale: zh}
  rule: {fields: {likes: {css: p, many: true, as: number}}}
  items: [{likes: [12000, 35000]}]

- name: millions and billions, as k is thousands
  page: <p>1.2M views</p><p>$3.4B</p><p>$1.5 million</p><p>2,5 Mio. €</p><p>₹ 45 Lakh</p>
  rule: {fields: {n: {css: p, many: true, as: number}}}
  items: [{n: [1200000, 3400000000, 1500000, 2500000, 4500000]}]

- name: a JSON-LD price has a decimal point under any locale
  page: <script type="application/ld+json">{"@type":"Product","offers":{"price":"24.900"}}</script>
  top: {locale: de}
  rule: {fields: {price: {jsonld: Product, json: offers.price, as: number}}}
  items: [{price: 24.9}]

- name: Chinese parts of the day, and weekdays, before a time
  page: <p>2024年3月5日 晚上8:30</p><p>2024年3月5日 下午3点</p><p>2024年3月5日 周二 15:30</p><p>2024年3月5日（星期二）15:30</p>
  rule: {fields: {at: {css: p, many: true, as: datetime}}}
  items: [{at: ["2024-03-05T20:30:00", "2024-03-05T15:00:00", "2024-03-05T15:30:00", "2024-03-05T15:30:00"]}]

- name: p.m. after a leading word
  page: <p>Updated March 5, 2024 at 3:30 p.m.</p>
  rule: {fields: {at: {css: p, as: datetime}}}
  items: [{at: "2024-03-05T15:30:00"}]

- name: CST in China
  page: <p>Tue Mar 05 15:30:00 CST 2024</p>
  top: {locale: zh, timezone: Asia/Shanghai}
  rule: {fields: {at: {css: p, as: datetime}}}
  items: [{at: "2024-03-05T15:30:00+08:00"}]

- name: a compact date and time is no Unix time
  page: <p>202403051530</p><p>20240305153000</p>
  rule: {fields: {at: {css: p, many: true, as: datetime}}}
  items: [{at: ["2024-03-05T15:30:00", "2024-03-05T15:30:00"]}]

- name: the year after the offset, as microblogs write it
  page: <p>Tue Mar 05 08:36:13 +0800 2024</p>
  rule: {fields: {at: {css: p, as: datetime}}}
  items: [{at: "2024-03-05T08:36:13+08:00"}]

- name: Thai years
  page: <p>9 มิถุนายน 2566</p><p>5 มี.ค. 2567</p>
  top: {locale: th}
  rule: {fields: {day: {css: p, many: true, as: date}}}
  items: [{day: ["2023-06-09", "2024-03-05"]}]

- name: a Japanese era, and a date in Chinese numerals
  page: <p>令和6年3月5日</p><p>二〇二四年三月五日</p>
  rule: {fields: {day: {css: p, many: true, as: date}}}
  items: [{day: ["2024-03-05", "2024-03-05"]}]

- name: elements in a declarative shadow root
  page: <x-card><template shadowrootmode="open"><h2>Tea</h2><a href="/p/1">more</a></template></x-card>
  rule: {fields: {name: h2}, follow: a}
  items: [{name: Tea}]
  links: [/p/1]

- name: a spreadsheet's error is not zero
  page: "name,price\nTea,#DIV/0!\n"
  type: text/csv
  rule: {fields: {name: name, price: {json: price, as: number}}}
  items: [{name: Tea, price: null}]
  notes: {'price: not a number': 1}

- name: a page with no charset that ends within a meta tag's name
  page: <h1>Tea</h1><meta
  rule: {fields: {name: h1}}
  items: [{name: Tea}]

- name: a later row shows that the day comes first
  page: <table><tr><td>03/01/2024</td></tr><tr><td>25/01/2024</td></tr></table>
  rule: {each: tr, fields: {day: {css: td, as: date}}}
  items: [{day: "2024-01-03"}, {day: "2024-01-25"}]

- name: a unit is no multiplier
  page: <p>12 m cable</p><p>5 MB</p><p>60 W bulb</p><p>2 kg</p><p>3 Billy shelves</p>
  rule: {fields: {n: {css: p, many: true, as: number}}}
  items: [{n: [12, 5, 60, 2, 3]}]

- name: text behind "read more", and in a closed tab
  page: '<p>Green tea <span style="display:none">from the hills</span></p><div hidden><b>4.50</b></div>'
  rule: {fields: {about: p, price: {css: b, as: number}}}
  items: [{about: Green tea from the hills, price: 4.5}]

- name: a drawing's title is its text where it has no other
  page: <a><svg><title>Basket</title><path/></svg></a><p><svg><desc>A star</desc><text>4</text></svg> stars</p>
  rule: {fields: {icon: a, stars: p}}
  items: [{icon: Basket, stars: 4 stars}]

- name: nested shadow roots, and a slot's default only where nothing fills it
  page: >-
    <x-a><template shadowRootMode="closed"><slot name="n">No name</slot> <slot name="p">No price</slot>
    <x-b><template shadowrootmode="open"><i>new</i></template></x-b></template> <b slot="n">Tea</b></x-a>
    <template><i>unused</i></template><svg><template shadowrootmode="open"></template></svg>
  rule: {fields: {all: x-a, marks: {xpath: //i, many: true}}}
  items: [{all: Tea No price new, marks: [new]}]

- name: the edges of elements outlast a regex and cleaners
  page: <p>2 for $1'299<sup>95</sup></p>
  rule:
    fields:
      cut: {css: p, regex: 'for (.*)', as: number}
      cleaned: {css: p, regex: 'for (.*)', clean: [{replace: ["'", ""]}], as: number}
      text: p
  items: [{cut: 1299.95, cleaned: 1299.95, text: "2 for $1'29995"}]

- name: rows and nested fields of JSON-LD have a decimal point too
  page: <script type="application/ld+json">{"@type":"Product","weight":"1.250","offers":{"price":"24.900"}}</script>
  top: {locale: de}
  rule:
    each: {jsonld: Product}
    fields:
      weight: {json: weight, as: number}
      offer: {json: offers, fields: {price: {json: price, as: number}}}
  items: [{weight: 1.25, offer: {price: 24.9}}]

- name: a content attribute has a decimal point, which is noted where the locale disagrees
  page: <meta itemprop="price" content="24.900"><p>24.900</p>
  top: {locale: de}
  rule: {fields: {price: {css: "meta::attr(content)", as: number}, shown: {css: p, as: number}}}
  items: [{price: 24.9, shown: 24900}]
  notes: {'price: read a point as decimal, as schema.org has it; if it is not, `replace` it': 1}

- name: the cells of a table keep their edges, and are plain text in items
  page: <table><tr><th>P<tr><td>$24<sup>95</sup><tr><td><del>199</del> <ins>149</ins></table>
  rule:
    each: {css: table, table: true}
    fields: {n: {json: P, as: number}, size: length(P), low: {json: P, then: value | lower}, text: P}
  items:
  - {n: 24.95, size: 5, low: $2495, text: $2495}
  - {n: 199, size: 7, low: 199 149, text: 199 149}

- name: what follows a slot follows the host's own text
  page: <x-c><template shadowrootmode="open">$<b><slot></slot></b>for 2</template><i>4.50</i></x-c>
  rule: {fields: {text: x-c, price: {css: x-c, as: number}, own: x-c > i}}
  items: [{text: $4.50 for 2, price: 4.5, own: "4.50"}]
