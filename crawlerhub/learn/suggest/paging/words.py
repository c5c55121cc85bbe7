"""The words and signs that lead to a list's next page, or away from it."""

import re
import unicodedata


def _any_of(words: str) -> re.Pattern[str]:
    """Finds one of the words. One that ends in `*` is a stem, and CJK needs no space around it."""
    parts = (
        word
        if word[0] > "\u0dff"
        else rf"(?<!\w){word.removesuffix('*')}" + r"(?!\w)" * (word[-1] != "*")
        for word in unicodedata.normalize("NFKC", words).replace("_", r"\s").split()
    )
    return re.compile("|".join(parts))


NEXT = _any_of(
    """next forward older weiter vor vorwärts nächste* naechste* ältere* suivant* suiv prochain*
    anciens siguiente* sig próxim* proxim* seguinte* següent seguent* antigu* antig* successiv*
    avanti prossim* vecchi volgende verder ouder* nästa äldre næste ældre neste eldre næsta
    seuraava* vanhem* następn* nastepn* dalej starsze další dalsi následující starší ďalší ďalej
    ďalšia nasledujúc* következő tovább régebbi următo* urmato* înainte inainte sonraki* ileri
    i̇leri sljedeć* sledeć* slijedeć* naslednj* naprej dalje järgmine edasi nākam* tālāk kitas
    sekantis toliau pirmyn hurrengoa nesaf tjetër növbəti keyingi berikut* selanjutnya lanjut
    seterusnya susunod tiếp sau след* далее дальше вперед вперёд наступн* далі напред наредн*
    келесі επόμεν* επομεν* הבא הבאה التالي التالى التالية بعدی بعد اگلا अगला अगले आगे পরবর্তী পরের
    அடுத்த* შემდეგი հաջորդ ถัดไป ต่อไป 下一 下页 下頁 后页 後頁 后一页 次へ 次の 次ページ 다음"""
)
MORE = _any_of(
    """more mehr weitere* plus davantage más mas mais altri altro più meer mer mere fler flere lisää
    więcej více další viac több daha ещё еще больше ще більше περισσότερα المزيد بیشتر עוד lagi
    lainnya thêm เพิ่มเติม 更多 もっと さらに 더보기 더_보기"""
)
PAGE = _any_of(
    """pages? seite* página* pagina* pàgina sida sidan side sivu* stron* stran* strán* oldal* sayfa*
    halaman trang страниц* сторінк* σελίδα صفحة الصفحة صفحه עמוד หน้า 页 頁 ページ 페이지 results?
    entries posts articles items products ergebnisse beiträge einträge résultats resultados
    entradas risultati articoli berichten записи"""
)
# These lead back, or to the end.
OTHER = _any_of(
    """prev previous back newer last first end zurück vorherige* letzte* erste* neuere* ende
    précédent* derni* premi* fin anterior* últim* ultim* primer* primeir* precedent* indietro
    vorige laatste eerste föregående sista forrige sidste siste edellinen viimeinen poprzedni*
    ostatni* předchozí poslední předešlé előző utolsó önceki son sebelum* terakhir trước cuối пред*
    назад послед* перв* конец попередн* останн* προηγούμεν* τελευταία הקודם السابق* الأخير* قبلی
    ก่อนหน้า สุดท้าย 上一 上页 上頁 前页 前へ 前の 尾页 末页 尾頁 末頁 最后 最後 首页 이전 마지막"""
)
# What comes next may be no page of this list.
NOT_A_PAGE = _any_of(
    """post article story topic thread product item image photo picture slide video chapter lesson
    step day week month year 篇 条 章 记事 記事"""
)
ARROWS = frozenset("> › » → ▶ ► ▸ ❯ 〉 ⟩ ⇒ ➔ ➜ ⟶ ≫ >> ›› -> -->".split())  # noqa: SIM905
BACK_ARROWS = frozenset("<‹«←◀◄❮〈⟨⇐")

# These are the words of markup, which is in English on most sites.
NAMED_NEXT = re.compile(r"next|nxt|forward|older|weiter|suivant|siguiente", re.I)
NAMED_ARROW = re.compile(r"(arrow|chevron|angle|caret|arr)[\w-]*right|right[\w-]*(arr|chev)", re.I)
NAMED_OTHER = re.compile(r"prev|(?<![a-z])(last|first|end|back)(?![a-z])|double|disabled", re.I)
NAMED_MORE = re.compile(
    r"(load|show|view|see)[-_]?more|more[-_]?(results|items|posts|btn|button)", re.I
)
NAMED_PAGER = re.compile(r"pag(in|er|enav|e[-_]?(nav|num|link|list|bar)|es\b)", re.I)
NAMED_SLIDES = re.compile(r"carousel|slide|swiper|slick|owl-|gallery|calendar|lightbox", re.I)
NAMED_CURRENT = re.compile(r"current|active|selected|(?<![a-z])(on|cur|now|this)(?![a-z])", re.I)
# These may be added to a list's URL on its later pages.
IN_URLS = frozenset(
    """p pg pn page paged pages pagenum pageno pageindex pagina seite strona sayfa start offset
    from skip index cursor after before next limit size per or o s st html htm php""".split()  # noqa: SIM905
)


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())
