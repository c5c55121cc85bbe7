"""The ordinary words, in many languages, by which shops label a product's values."""

import re


def _any_of(words: str) -> str:
    """A pattern for any of the words, which are parted by commas. A star stands for any ending."""
    patterns = (" ".join(word.split()).replace("*", r"\w*") for word in words.split(","))
    return "|".join(pattern.replace(" ", r"[\s./-]*") for pattern in patterns)


def _within(spaced: str, unspaced: str) -> re.Pattern[str]:
    """Finds the words in a text. Some scripts put no spaces around a word."""
    return re.compile(rf"(?<!\w)(?:{_any_of(spaced)})(?!\w)|{_any_of(unspaced)}", re.I)


def _label(words: str) -> re.Pattern[str]:
    """Matches a label that is one of the words."""
    return re.compile(rf"(?:{_any_of(words)})[\s.:：#№°º]*", re.I)


BUY = _within(
    """add to (my |shopping )?(cart|basket|bag|trolley), buy( it)? now, buy, place bid, pre order,
    warenkorb, kaufen, au panier, acheter, al carrito, a la cesta, comprar, al carrello, acquista,
    ao carrinho, winkelwagen, winkelmand*, bestellen, do koszyka, kup teraz, do košíku, koupit,
    kosárba, în coș, in cos, sepete ekle, satın al, varukorg*, köp, kjøp, køb, i kurv*, ostoskoriin,
    в корзину, купить, купити, в кошик, купи, στο καλάθι, keranjang, beli, mua ngay, vào giỏ""",
    """加入购物车, 加入購物車, 立即购买, 立即購買, カートに, 購入, 장바구니, 구매, ใส่ตะกร้า,
    السلة, לסל""",
)
FORMER_PRICE = _within(
    """was, rrp, msrp, srp, list price, (regular|original|old|retail|previous) price, compare at,
    uvp, statt, vorher, bisher, ancien prix, prix conseillé, au lieu de, antes, pvpr?, listino,
    prezzo consigliato, anziché, adviesprijs, stara cena, původní, старая цена, стара ціна""",
    "原价, 原價, 市场价, 市價, 定价, 定價, 建議售價, 参考価格, 希望小売, 정가",
)
OTHER_AMOUNT = _within(
    """sav(e|ings?), off, shipping, delivery, postage, orders?, over, spend, month*, mo, week*,
    instal*, payments, deposit, fee, coupon, voucher, cashback, warranty, total, subtotal, approx*,
    spar(en|st), ersparnis, versand, lieferung, monat*, mtl, raten?, économi*, livraison, mois,
    ahorr*, envío, cuotas?, mes, risparmi*, spedizione, mese, economi[az]*, poup*, frete, portes,
    parcelas?, juros, verzend*, maand, dostaw*, raty, doprav*, kargo, taksit, экономия, скидка,
    доставк*, мес, месяц*, кредит*, рассрочк*, бонус*, estimate, \\d+ x""",
    "运费, 運費, 免運, 分期, 每期, 节省, 送料, ポイント, 배송, 적립",
)
LESSER_PRICE = _within(
    """starting (price|bid), members?, ex(cl|cluding)? (vat|tax|gst|btw), zzgl, netto, ht, sin iva,
    per (kg|l|litre|liter|unit|oz|lb|100 g|100 ml), grundpreis, bez dph, без ндс""",
    "会员, 會員, 税抜, 税別",
)
PRICE = _within(
    """price, now, preis, prix, precio, prezzo, preço, prijs, pris, hinta, cena, ár, preț, pret,
    fiyat*, цена, ціна, τιμή, harga, giá""",
    "价, 價, 価格, 가격, 판매가, ราคา, السعر, מחיר",
)
_THING = "(item|article|art|product|prod|catalog(ue)?|cat|stock|style|order|listing|lot|ad|post)"
_SKU_LABELS = rf"""(product |item )?sku( code| number| id)?,
    {_THING} (number|num|no|nr|code|id|ref*|\#),
    (art|artikel|bestell|produkt|anzeigen|vare|varu|tuote) (nummer|numero|nr|code|id|koodi),
    r[eé]f([eé]rence)?( produit| article)?, refer[eê]ncia( d[eo])?( produ*)?,
    c[oó]d(e|igo|ice)?( d[eou]l?)? (produ*|prodotto|art[ií]c*), n(um[eé]ro|°|º) d.article, rif,
    (kod|kód|numer|nr|číslo) (produktu|towaru|zboží|artykułu|katalogowy), cikkszám, termékkód,
    (ürün|stok) kodu, артикул, арт, код (товара|товару|продукта|на продукта), κωδικός( προϊόντος)?,
    kode produk, mã (sản phẩm|sp), 商品(编号|編號|货号|貨號|编码|番号|コード), 货号, 貨號, 品番,
    상품 (번호|코드), รหัสสินค้า, מק.ט"""
SKU = _label(_SKU_LABELS)
SKU_IN_TEXT = re.compile(
    rf"(?<!\w)(?P<label>{_any_of(_SKU_LABELS)})[\s.:：#№°º]+(?P<code>(?=[\w./-]*\d)\w[\w./-]*\w)",
    re.I,
)
CODE = _label("code, c[oó]d(igo|ice)?, k[oó]d, код, id, item, art, 编号, 編號")
MAKERS_CODE = _label(
    "mpn, (mfr |manufacturer )?(model|part) (number|no|\\#), isbn( 13)?, ean, upc, gtin, 型番"
)
BRAND = _label(
    """brand( name)?, manufacturer, marke, hersteller, marque, fabricant, marca, fabricante, merk,
    marka, producent, značka, výrobce, márka, varumärke, mærke, бренд, производитель, виробник,
    品牌, ブランド, メーカー, 브랜드"""
)
AVAILABILITY = _label(
    """availability, stock( status)?, verfügbarkeit, disponibilit[éà], disponibilidade?,
    beschikbaarheid, dostępność, dostupnost, наличие, наявність, 库存, 庫存, 在庫, 재고"""
)
IN_OR_OUT = _within(
    """(in|out of|en|em|sin) stock, sold out, (un)?available, auf lager, lieferbar, verfügbar,
    ausverkauft, (in)?disponible, épuisé, rupture, agotado, disponibile, esaurito, disponível,
    esgotado, op voorraad, uitverkocht, (nie)?dostępny, skladem, i lager, på lager, stokta,
    в наличии, в наявності""",
    "有货, 无货, 缺货, 現貨, 售完, 在庫あり, 在庫切れ, 품절",
)
BYLINE = re.compile(
    r"(?:(?:written|posted) )?(?:by|von|par|por|di|door|av|af|автор|作者)[\s:：]+", re.I
)
