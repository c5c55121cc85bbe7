# The practice shop's offers, which JavaScript draws. Needs Chromium and the render extra.
params:
  base: http://127.0.0.1:8765
start: ${base}/offers
fetch:
  render: {wait_for: .offer, click: "#more"}
pages:
  offer:
    each: .offer
    key: name
    fields:
      name: h2
      price: {css: .price, as: number}
