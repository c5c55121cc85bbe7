# Data in scripts. The format is described in samples.yaml.

- name: Nuxt 2 state, whose values are a function's arguments
  page: <script>window.__NUXT__=(function(a,b){return {data:[{name:"Mug",price:a,sale:b}]}}(4.5,false));</script>
  rule: {fields: {price: {css: script, regex: '__NUXT__=(.*);', json: "data[0].price"}}}
  items: [{price: 4.5}]

- name: void 0 is no value
  page: <script>window.state={name:"Mug",tax:void 0}</script>
  rule: {fields: {name: {css: script, json: name}, tax: {css: script, json: tax}}}
  items: [{name: Mug, tax: null}]

- name: a hex escape in a JavaScript string
  page: <script>var p={path:'/s?a=1\x26b=2',sku:'A1'};</script>
  rule: {fields: {sku: {css: script, json: sku}, path: {css: script, json: path}}}
  items: [{sku: A1, path: "/s?a=1&b=2"}]

- name: a script within CDATA block comments
  page: "<script>/* <![CDATA[ */\nvar shop = {\"sku\":\"A1\"};\n/* ]]> */</script>"
  rule: {fields: {sku: {css: script, json: sku}}}
  items: [{sku: A1}]

- name: JSON-LD that Next.js pushes
  page: <script>(self.__next_s=self.__next_s||[]).push([0,{"type":"application/ld+json","children":"{\"@type\":\"Recipe\",\"name\":\"Soup\"}"}])</script>
  rule: {fields: {name: {jsonld: Recipe, json: name}}}
  items: [{name: Soup}]

- name: JSON-LD with an inch mark that is not escaped
  page: <script type="application/ld+json">{"@type":"Product","name":"Pan","description":"A 12" pan","sku":"A1"}</script>
  rule: {fields: {name: {jsonld: Product, json: name}}}
  items: [{name: Pan}]

- name: Nuxt 2 state needs no regex
  page: <script>window.__NUXT__=(function(a,b){b.price=a;return {data:[{mug:b}]}})(4.5,{});</script>
  rule: {fields: {price: {css: script, json: data.0.mug.price}}}
  items: [{price: 4.5}]

- name: Nuxt 3 state, whose objects hold places in a table
  page: >-
    <script id="__NUXT_DATA__" type="application/json">[["ShallowReactive",1],{"data":2},
    ["ShallowReactive",3],{"mugs":4},[5],{"name":6,"price":7,"tax":-1,"day":8,"tags":9,"stock":10,
    "list":4,"own":12,"by":13},"Mug",4.5,["Date","2024-03-05T00:00:00.000Z"],["Set",6],
    ["EmptyRef",11],"0",["Money",7],["Map",6,7]]</script>
  rule: {fields: {mug: {css: script, json: "data.mugs[0]"}, raw: {css: script, json: "[6]"}}}
  items:
    - mug: {name: Mug, price: 4.5, tax: null, day: "2024-03-05T00:00:00.000Z", tags: [Mug], stock: 0, list: null, own: null, by: {Mug: 4.5}}
      raw: Mug

- name: Nuxt 3 state in a file of its own
  page: '[{"data":1,"prerenderedAt":3},{"price":2},4.5,1709632800000]'
  type: application/json
  rule: {fields: {price: {json: data.price}}}
  items: [{price: 4.5}]

- name: a warning before JSON
  page: "<br />\n<b>Warning</b>: no cache in <b>/a.php</b> on line <b>3</b><br />\n{\"rows\": [{\"n\": 1}]}"
  rule: {each: rows, fields: {n: n}}
  items: [{n: 1}]

- name: a number with a leading zero in JSON is a code
  page: '{"shop": {"zip": 01234, "n": 2}}'
  type: application/json
  rule: {fields: {zip: shop.zip, n: shop.n}}
  items: [{zip: "01234", n: 2}]

- name: numbers that a script converts
  page: <script>var p={a:parseFloat("12.5"),b:Number('3'),c:parseInt('4.9'),d:parseInt(x)}</script>
  rule: {fields: {p: {css: script, json: "@"}}}
  items: [{p: {a: 12.5, b: 3, c: 4, d: null}}]
