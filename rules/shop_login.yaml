# Orders behind the practice shop's login. Set CRAWLERHUB_SECRET_SHOP_PASSWORD=open-sesame.
params:
  base: http://127.0.0.1:8765
start: ${base}/orders
login:
  url: ${base}/login
  form:
    user: demo
    password: ${secret.SHOP_PASSWORD}
  check: .account
pages:
  order:
    each: tr.order
    key: number
    fields:
      number: {css: .number, as: int}
      date: {css: .date, as: date}
      product: a
      total: {css: .total, as: number}
