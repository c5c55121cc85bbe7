extends: _common.yaml
params: {branch: main}
start: http://shop.test/${branch}/list?page=1
scope: {deny: /basket}
outputs:
  - webhook: http://hook.test/changes
pages:
  list:
    follow: {each: li, css: a, to: product, carry: {shelf: .shelf}}
    next: a.next
  product:
    match: /product/
    key: sku
    follow: nav a
    fields:
      sku: .sku
      price: {css: .price, as: number}
      name: h1
