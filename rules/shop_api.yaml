# The practice shop's JSON API, which pages with a cursor.
params:
  base: http://127.0.0.1:8765
start: ${base}/api/products
pages:
  product:
    each: products
    key: sku
    fields:
      sku: sku
      name: name
      price: price.amount
      stock: stock
    next:
      json: next_cursor
      url: ${base}/api/products?cursor=${value}
