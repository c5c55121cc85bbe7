params: {base: "http://127.0.0.1:8080"}
start: ${base}/index.html
fetch: {delay: 0, concurrency: 32}
pages:
  list:
    follow: {xpath: "//*[@class='tile']//h3/a", to: product}
    next: //a[@class='next']
  product:
    fields:
      title: //h1
      brand: //*[@class='brand']
      price: {xpath: "//*[@id='buy']/*[@class='price']", as: number}
      stock: {xpath: "//*[@id='buy']/*[@class='stock']", regex: '(\d+) left', as: int}
      sku: //td[@class='sku']
      image: {xpath: "//*[@id='gallery']/img", attr: src, as: url}
      tags: {xpath: "//*[@class='tags']/li", many: true}
      description: //*[@id='description']
