# Links. The format is described in samples.yaml.

- name: links in scripts
  page: |
    <a href="#" onclick="window.open('/1', '_blank'); return false">a</a>
    <a href="javascript:location.assign(&quot;/2&quot;)">b</a>
    <a href=" JavaScript:window.open(%27/3%27)">c</a>
    <tr onclick="x"><div onclick="document.location = '\/4?a=1\x26b=2';">d</div>
    <a href="/5" onclick="location.href='/no'">e</a>
    <div onclick="top.location.replace(`/6`)">f</div>
    <div onclick="location.href='/no/' + id">g</div>
    <div onclick="if (location.href == '/no') go()">h</div>
    <div data-href="/7">i</div>
    <div onclick="dialog.open('settings')">j</div>
    <a href="jobs">k</a>
  rule: {follow: "a, div"}
  links: [/1, /2, /3, "/4?a=1&b=2", /5, /6, /7, /cat/jobs]

- name: a script link read as an attribute
  page: <a href="javascript:window.open('/1')">a</a>
  rule: {follow: "a::attr(href)"}
  links: [/1]

- name: relative forms
  page: <a href="?p=2">a</a><a href="//other.test/x">b</a><a href="../a b">c</a><a href="HTTP://SHOP.test:80/./u">d</a><a href="tel:1">e</a><a href="data:,x">f</a><a href="http://bücher.test/">g</a><a href="ftp://x.test/">h</a>
  rule: {follow: a}
  links: ["/cat/list.html?p=2", "http://other.test/x", /a%20b, /u, "http://xn--bcher-kva.test/"]

- name: the first spelling stays, fragment and all
  page: <a href="/p?b=2&a=1#x y">a</a><a href="/p?a=1&b=2">b</a>
  rule: {follow: a}
  links: ["/p?b=2&a=1#x%20y"]

- name: fragments that the rule keeps
  page: <a href="/#/a">a</a><a href="/#/b">b</a>
  top: {scope: {keep_fragments: true}}
  rule: {follow: a}
  links: ["/#/a", "/#/b"]

- name: the first base with an href counts, for values too
  page: <base target="_top"><base href="//cdn.test/v/"><base href="/no/"><img src="i.png"><a href="p">x</a>
  rule: {follow: a, fields: {image: {css: img, attr: src, as: url}}}
  items: [{image: "http://cdn.test/v/i.png"}]
  links: ["http://cdn.test/v/p"]

- name: a query in Shift_JIS, with a character that it lacks
  page: <a href="/s?q=表&amp;e=&#128512;#表">x</a>
  charset: shift_jis
  type: text/html; charset=shift_jis
  rule: {follow: a}
  links: ["/s?q=%95%5C&e=%26%23128512%3B#%E8%A1%A8"]

- name: a query in Big5
  page: <meta charset="big5"><a href="/s?q=中">x</a>
  charset: big5
  rule: {follow: a}
  links: ["/s?q=%A4%A4"]

- name: a query on a UTF-16 page is UTF-8
  page: <a href="/s?q=é">x</a>
  charset: utf-16
  rule: {follow: a}
  links: ["/s?q=%C3%A9"]

- name: allow and deny search the absolute URL
  page: <a href="p1">a</a><a href="p2.pdf">b</a><a href="/p3">c</a>
  rule: {follow: {css: a, allow: ^http://shop.test/cat/, deny: '\.pdf$'}}
  links: [/cat/p1]

- name: one URL for two page types
  page: <a href="/p">a</a>
  rule: {follow: [a, {css: a, to: detail}, //a/@href]}
  links: [/p, /p]

- name: links by attribute, regex, frame and row
  page: <i data-u="/1"></i><script>go("/2");go("/3")</script><iframe src="/4"></iframe><a class="r" href="/5">x</a>
  rule: {follow: [{css: i, attr: data-u}, {regex: 'go\("(.*?)"'}, iframe, {each: a.r}]}
  links: [/1, /2, /3, /4, /5]

- name: scraped text is encoded in a template
  page: <b>a&amp;b c</b><b>${secret.X}</b>
  rule: {follow: {css: b, url: "/s?q=${value}"}}
  links: ["/s?q=a%26b%20c", "/s?q=%24%7Bsecret.X%7D"]

- name: a template of carried values alone
  page: '{"rows":[{"id":1},{"id":2}]}'
  rule: {follow: {each: rows, carry: {id: id}, url: "/api/${id}"}}
  links: [/api/1, /api/2]

- name: URLs in JSON
  page: '{"rows":[{"u":"/1"},{"u":null},{"u":"2"}],"next":false}'
  rule: {follow: "rows[*].u", next: next}
  links: [/1, /cat/2]

- name: next takes the first link that leads elsewhere
  page: <a class="n" href="#">x</a><a class="n" href="list.html">x</a><a class="n" href="?p=2">x</a><a class="n" href="?p=3">x</a>
  rule: {next: [a.none, a.n]}
  links: ["/cat/list.html?p=2"]

- name: next from the head
  page: <link rel="next" href="/2"><p>x</p>
  rule: {next: "link[rel=next]"}
  links: [/2]

- name: a search form sent by GET in the page's encoding
  page: <form action="/s?old=1#f"><input name="q"><input type="hidden" name="k" value="中"><input type="submit" value="go"></form>
  charset: gbk
  type: text/html; charset=gbk
  rule: {follow: {submit: form, form: {q: 文}}}
  links: ["/s?q=%CE%C4&k=%D6%D0"]
