# HTML tables, labels and CSV. The format is described in samples.yaml.

# Hidden cells.

- name: a hidden sort key in a table cell
  page: <table><tr><th>Name</th></tr><tr><td><span style="display:none">Roe, Ann</span><a>Ann Roe</a></td></tr></table>
  rule: &table {each: {css: table, table: true}}
  items: [{Name: Ann Roe}]

- name: a hidden cell shifts no column
  page: <table><tr><th>Name</th><th>Price</th></tr><tr><td style="display:none">8812</td><td>Tea</td><td>2</td></tr></table>
  rule: *table
  items: [{Name: Tea, Price: "2"}]

- name: a hidden cell is not the value of a label
  page: <table><tr><th>Price<td hidden>8812<td>2</table><table><tr><th>Name<th>Size<tr><td hidden>9<td>Tea<td>L</table>
  rule: {fields: {price: {label: Price}, name: {label: Name}, size: {label: Size}}}
  items: [{price: "2", name: Tea, size: L}]

- name: a label's only value may be hidden
  page: <table><tr><th>Phone<td hidden>555<th>Fax<td>556</table>
  rule: {fields: {phone: {label: Phone}}}
  items: [{phone: "555"}]

# Titles and headers in HTML.

- name: a title row above a header of plain cells
  page: <table><tr><td colspan="2">三月价格表</td></tr><tr><td>名称</td><td>价格</td></tr><tr><td>茶</td><td>2</td></tr></table>
  rule: *table
  items: &tea [{名称: 茶, 价格: "2"}]

- {name: a title above headings, page: "<table><tr><td colspan=2>表一<tr><th>名称<th>价格<tr><td>茶<td>2", rule: *table, items: *tea}
- {name: a title beside an empty cell, page: "<table><tr><td>表一<td><tr><td>名称<td>价格<tr><td>茶<td>2", rule: *table, items: *tea}
- {name: a title alone in the head, page: "<table><thead><tr><th colspan=2>表一<tbody><tr><td>名称<td>价格<tr><td>茶<td>2", rule: *table, items: *tea}
- {name: several titles in the head, page: "<table><thead><tr><th colspan=2>附件<tr><th colspan=2>表一<tr><th>名称<th>价格<tbody><tr><td>茶<td>2", rule: *table, items: *tea}
- {name: empty rows, page: "<table><tr><td><td><tr></tr><tr><td>名称<td>价格<tr><td>&nbsp;<td><tr><td>茶<td>2<tr><td colspan=2>", rule: *table, items: *tea}
- {name: a header that is repeated, page: "<table><tr><th>名称<th>价格<tr><td>茶<td>2<tr><th>名称<th>价格", rule: *table, items: *tea}

- name: a title above a table of text
  page: <table><tr><td colspan=2>名单<tr><td>姓名<td>职务<tr><td>张三<td>局长</table>
  rule: *table
  items: [{姓名: 张三, 职务: 局长}]
  notes: {"guessed that a table begins with a title, and took its header from below that": 1}

- name: a header that names few of its columns is no title
  page: <table><tr><td>名称<td>地区<td colspan=4>操作<tr><td>绿茶<td>杭州<td>查看<td>编辑<td>删除<td>下载</table>
  rule: {each: {css: table, table: true}, fields: {a: 名称, b: 地区}}
  items: [{a: 绿茶, b: 杭州}]

- name: a title, notes and a header of two rows in plain cells
  page: <table><tr><td colspan=3>价格表<tr><td colspan=2>填报单位：茶厂<td>单位：元<tr><td rowspan=2>名称<td colspan=2>价格<tr><td>最低<td>最高<tr><td>茶<td>2<td>3</table>
  rule: *table
  items: [{名称: 茶, 价格 最低: "2", 价格 最高: "3"}]

- name: years are headings
  page: <table><tr><td colspan=3>Sales<tr><td>Name<td>2023<td>2024<tr><td>Tea<td>1<td>2</table>
  rule: *table
  items: [{Name: Tea, "2023": "1", "2024": "2"}]

- name: data under a title is no header
  page: <table><tr><td colspan=2>News<tr><td>Tea is up<td>2024-03-05<tr><td>Tea is down<td>2024-03-06</table>
  rule: *table
  items: [{News: Tea is up, News 2: "2024-03-05"}, {News: Tea is down, News 2: "2024-03-06"}]

- name: labels and values under a title are no header
  page: <table><tr><td colspan=2>Facts<tr><td class=k>Colour<td>Red<tr><td class=k>Size<td>L</table>
  rule: *table
  items: [{Facts: Colour, Facts 2: Red}, {Facts: Size, Facts 2: L}]

# Spellings of labels and headings.

- name: a Chinese label padded to line up
  page: <table><tr><td>品　　名：</td><td>绿茶</td></tr><tr><td>产&nbsp;&nbsp;地：</td><td>杭州</td></tr></table>
  rule: {fields: {name: {label: 品名}, origin: {label: 产地}, padded: {label: 产 地}}}
  items: [{name: 绿茶, origin: 杭州, padded: 杭州}]

- name: labels padded in other ways, or in full width
  page: <dl><dt>品<i style="visibility:hidden">占位</i>名<dd>1<dt>出 版&emsp;社 :<dd>2<dt>重量（克）<dd>3<dt>ＩＳＢＮ<dd>4<dt>성 명<dd>5<dt>产<br>地&#8203;<dd>6</dl>
  rule: {fields: {a: {label: 品名}, b: {label: 出版社}, c: {label: 重量(克)}, d: {label: isbn}, e: {label: 성명}, f: {label: 产地}}}
  items: [{a: "1", b: "2", c: "3", d: "4", e: "5", f: "6"}]

- name: a label along the top, after a cell that spans
  page: <table><tr><th colspan=2>Name<th>Size<th>Price<tr><td>Green<td>tea<td>L<td>2</table>
  rule: {fields: {size: {label: Size}, price: {label: Price}}}
  items: [{size: L, price: "2"}]

- {name: padded headings, page: "<table><tr><th>名　　称<th>价<br>格<tr><td>茶<td>2", rule: {each: {css: table, table: true}, fields: {名称: 名称, 价格: 价格}}, items: *tea}
- {name: padded headings in CSV, page: "名　　称,价 格\n茶,2\n", rule: {fields: {名称: 名称, 价格: 价格}}, items: *tea}

- name: a heading is found by its padded name, or in another case
  page: <table><tr><th>名　称<th>UNIT PRICE<th>商品 编号<tr><td>茶<td>2<td>7</table>
  rule: {each: {css: table, table: true}, fields: {a: '"名 称"', b: Unit price, c: 商品编号}}
  items: [{a: 茶, b: "2", c: "7"}]

- name: a CSV header in another case, however the rule reads it
  page: "NAME,Unit Price\nTea,2\n"
  rule: {fields: {a: name, b: {json: '"unit price"', as: int}, c: {expr: row.name}, d: length(name), e: keys(@)}}
  items: [{a: Tea, b: 2, c: Tea, d: 3, e: [NAME, Unit Price]}]

- name: a column in the rule's case comes first, and two others are not guessed between
  page: "Name,name,ID,Id\n1,2,3,4\n"
  rule: {fields: {name: name, id: id}}
  items: [{name: "2", id: null}]
  notes: {"id: no column is named `id`": 1}

- name: the keys of JSON keep their case
  page: '{"Name": "Tea", "price": 2}'
  rule: {fields: {name: name, price: price}}
  items: [{name: null, price: 2}]

- name: a quoted name alone gives an item for each row
  page: "Unit price,n\n1,x\n2,y\n"
  rule: {fields: {price: '"Unit price"'}}
  items: [{price: "1"}, {price: "2"}]

# CSV as people save it.

- name: a title above a CSV header
  page: "Price list March\n\nname,price\nTea,2\nMug,3\n"
  type: text/csv
  rule: &named {fields: {name: name, price: price}}
  items: &two [{name: Tea, price: "2"}, {name: Mug, price: "3"}]

- {name: a title in CSV that is served as HTML, page: "Prices\nname,price\nTea,2\nMug,3\n", rule: *named, items: *two}
- {name: a title as wide as the table, page: "Prices, March\nname,price\nTea,2\nMug,3\n", type: text/csv, rule: *named, items: *two}
- {name: a title with another delimiter, page: "Prices, March, net\nname;price\nTea;2\nMug;3\n", type: text/csv, rule: &rows {each: "@"}, items: *two}
- {name: titles padded by a spreadsheet, page: "Acme,\nPrices,\n,\nname,price\nTea,2\n,\nMug,3\n", type: text/csv, rule: *rows, items: *two}
- {name: more titles than rows, page: "a\nb\nc\nd\ne\nf\nname\tprice\nTea\t2\nMug\t3\n", type: text/csv, rule: *rows, items: *two}
- {name: Excel's line for the delimiter, page: "sep=;\r\nname;price\r\nTea;2\r\nMug;3\r\n\x1a", rule: *rows, items: *two}
- {name: two files joined, page: "name,price\nTea,2\nname,price\nMug,3\n", rule: *rows, items: *two}

- name: a title with a comma above three columns
  page: "Prices, March\nname,size,price\nTea,L,2\n"
  type: text/csv
  rule: *rows
  items: [{name: Tea, size: L, price: "2"}]

- name: a header that names few of its columns is no title
  page: "name,,\nTea,green,loose\nMug,blue,large\n"
  rule: {fields: {name: name}}
  items: [{name: Tea}, {name: Mug}]

- {name: a header that lacks its corner, page: ",size\nTea,L\nMug,2\n", rule: *rows, items: [{column 1: Tea, size: L}, {column 1: Mug, size: "2"}]}

- name: commas in every line of a file that is parted by semicolons
  page: "name;price, EUR\nTea;1,50\n"
  rule: *rows
  items: [{name: Tea, "price, EUR": "1,50"}]

- name: one column with decimal commas
  page: "price\n1,50\n2,75\n"
  type: text/csv
  rule: {fields: {price: price}}
  items: [{price: "1,50"}, {price: "2,75"}]

- name: a delimiter that is not quoted is told of
  page: "name,price\nTea,1,50\nMug,3\n"
  type: text/csv
  rule: {fields: {name: name}}
  items: [{name: Tea}, {name: Mug}]
  notes: {"a CSV row has more cells than its header: is a delimiter in its text not quoted?": 1}

- name: a missing column is told of, unless the field has another way
  page: "name,cost\nTea,2\n"
  rule: {fields: {name: name, a: price, b: [price, cost], c: {json: price, default: 0}}}
  items: [{name: Tea, a: null, b: "2", c: 0}]
  notes: {"a: no column is named `price`": 1}

- name: prose with commas is not CSV
  page: "Notice\nDear all, hello\nYours, Ann\n"
  type: text/plain
  rule: {fields: {text: body}}
  items: [{text: "Notice Dear all, hello Yours, Ann"}]

- {name: CSV copied from Markdown, page: "```csv\nname,price\nTea,2\nMug,3\n```\n", rule: *named, items: *two}

- name: a total is told of
  page: "名称,价格\n茶,2\n合　计,2\n"
  rule: {fields: {price: 价格}}
  items: [{price: "2"}, {price: "2"}]
  notes: {"a table's last row looks like a total: `where` can leave it out": 1}

- {name: an empty last cell, page: "a\tb\r\n7\t\r\n", rule: *rows, items: [{a: "7", b: ""}]}
