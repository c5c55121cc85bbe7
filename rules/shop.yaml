# The practice shop (crawlerhub demo --serve): categories, then lists, then products.
params:
  base: http://127.0.0.1:8765
start: ${base}/
fetch:
  delay: 0  # the shop is on this machine
pages:
  home:
    follow:
      each: .category
      css: h2 a
      to: list
      carry: {category: h2}
  list:
    match: /category/
    follow: {css: .product h2 a, to: product}
    next: a.next
  product:
    match: /product/
    key: sku
    fields:
      sku: {label: SKU, required: true}
      name: h1
      price: {css: .price, as: number}
      stock: {css: .stock, regex: '(\d+) in stock', as: int, default: 0}
