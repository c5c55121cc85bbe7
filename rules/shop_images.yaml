# Every product in the practice shop's sitemap, with its picture stored as a file.
params:
  base: http://127.0.0.1:8765
start: {sitemap: "${base}/sitemap.xml"}
fetch:
  delay: 0  # the shop is on this machine
pages:
  product:
    fields:
      name: h1
      picture: {css: img.photo, attr: src, download: true}
