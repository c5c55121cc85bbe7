params: {base: "http://127.0.0.1:8080"}
start: ${base}/index.html
fetch: {delay: 0, concurrency: 32}
pages:
  list:
    follow: {css: .tile h3 a, to: product}
    next: a.next
  product:
    fields:
      title: h1
      brand: .brand
      price: {css: "#buy .price", as: number}
      stock: {css: "#buy .stock", regex: '(\d+) left', as: int}
      sku: td.sku
      image: {css: "#gallery img", attr: src, as: url}
      tags: {css: .tags li, many: true}
      description: "#description"
